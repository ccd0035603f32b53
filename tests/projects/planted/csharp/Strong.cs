namespace Shop;

public static class Strong
{
    public static readonly Dictionary<string, int> Rates = new();

    public static void Forget()
    {
        Rates.Clear();
    }
}
