namespace Shop;

public static class Weak
{
    public static readonly Dictionary<string, int> Rates = new();

    public static void Forget()
    {
        Rates.Clear();
    }
}
