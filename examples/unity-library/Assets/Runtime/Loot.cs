namespace Game
{
    /// <summary>Reads a drop such as "6 Potion".</summary>
    public static class Loot
    {
        public static bool TryParse(string drop, out int count)
        {
            return int.TryParse(drop.Split(' ')[0], out count) && count > 0;
        }
    }
}
