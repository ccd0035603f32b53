namespace Game
{
    public class Bag
    {
        public int Count { get; private set; }

        public bool PickUp(string drop)
        {
            if (!Loot.TryParse(drop, out var count))
                return false;
            Store(count);
            return true;
        }

        private void Store(int count) => Count += count;
    }
}
