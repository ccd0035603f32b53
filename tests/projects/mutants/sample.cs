namespace Unique
{
    class Stock
    {
        string name;
        void Rename(string suffix) => name += suffix;

        bool TryCount(object item, out int count)
        {
            int size;
            count = 0;
            if (!(item is string text))
                return false;
            if (text.Length > 255 && int.TryParse(text, out var parsed))
                size = parsed;
            else
                size = text.Length;
            count += size;
            return count != 2;
        }

        async System.Threading.Tasks.Task<int> Later(int delay)
        {
            await System.Threading.Tasks.Task.Delay(delay);
            return delay;
        }
    }
}
