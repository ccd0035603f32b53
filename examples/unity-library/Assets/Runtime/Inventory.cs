namespace Game
{
    public static class Inventory
    {
        public static int SlotsFor(int count, int stackSize) => (count + stackSize - 1) / stackSize;
    }
}
