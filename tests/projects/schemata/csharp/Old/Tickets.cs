// Each test framework has one of these classes to itself. If static state outlived an order, the
// next would find the first ticket drawn.
namespace Old
{
    public static class Xunit2Tickets
    {
        private static int drawn;

        public static int Draw(int price)
        {
            drawn++;
            return price > 9 ? drawn : -drawn;
        }
    }

    public static class Xunit3Tickets
    {
        private static int drawn;

        public static int Draw(int price)
        {
            drawn++;
            return price > 9 ? drawn : -drawn;
        }
    }

    public static class NUnitTickets
    {
        private static int drawn;

        public static int Draw(int price)
        {
            drawn++;
            return price > 9 ? drawn : -drawn;
        }
    }

    public static class MSTestTickets
    {
        private static int drawn;

        public static int Draw(int price)
        {
            drawn++;
            return price > 9 ? drawn : -drawn;
        }
    }

    public static class Loops
    {
        // Its error stops the build before the other project's shows.
        public static long Between(System.DateTime start, System.DateTime end)
        {
            return (end - start).Ticks;
        }

        public static void Repeat(System.Action step)
        {
            for (int turn = 0; turn != 2; turn++)
                step();
        }
    }
}
