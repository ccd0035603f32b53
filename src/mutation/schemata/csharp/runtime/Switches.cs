// Ends each woven file, so it has to compile wherever that does: from C# 3 and .NET Framework 3.5
// on, and in any namespace. The weaver fills in the class's name, its two tables and "Strays".
[global::System.Runtime.CompilerServices.CompilerGenerated]
internal static class ProctorSwitches
{
#if NETSTANDARD && !NETSTANDARD2_0_OR_GREATER && !NETSTANDARD2_0 && !NETSTANDARD2_1
    // It has no files and no AppDomain. If the tests load such a build, they fail the gate.
    internal static bool At(int counter) { return false; }

    internal static bool On(int mutant) { return false; }
#else
    private const string Strays = "strays";

    // For each mutant of this file: its number, and the index of its counter.
    private static readonly int[] Numbers = { 0 /* numbers */ };
    private static readonly int[] Counters = { 0 /* counters */ };

    private static readonly long[] Hits = new long[Numbers.Length];
    private static readonly bool[] IsOn = new bool[Numbers.Length];
    private static readonly bool[] HasOneOn = new bool[Numbers.Length];

    // A warm host takes a counter's number and index, or -1 once the limit is passed.
    private static readonly global::System.Action<global::System.Type, long[], int, int> Host =
        (global::System.Action<global::System.Type, long[], int, int>)
        global::System.AppDomain.CurrentDomain.GetData("proctor.host");

    private static bool isTrap;
    private static string file;
    private static long left = Start();

    // Counts, and says whether one of that counter's mutants is on.
    internal static bool At(int counter)
    {
        long count = ++Hits[counter];
        if (--left < 0 || (count & (count - 1)) == 0)
        {
            Report(counter, count);
        }
        return HasOneOn[counter];
    }

    internal static bool On(int mutant)
    {
        return IsOn[mutant];
    }

    private static long Start()
    {
        string mutants = global::System.Environment.GetEnvironmentVariable("PROCTOR_MUTANTS") ?? "";
        isTrap = mutants == "trap";
        foreach (string number in isTrap || mutants.Length == 0 ? new string[0] : mutants.Split(','))
        {
            int mutant = global::System.Array.IndexOf(Numbers, (int)Parse(number));
            if (mutant >= 0)
            {
                IsOn[mutant] = HasOneOn[Counters[mutant]] = true;
            }
        }
        string folder = global::System.Environment.GetEnvironmentVariable("PROCTOR_HITS") ?? Strays;
        if (Host == null && global::System.IO.Directory.Exists(folder))
        {
            file = global::System.IO.Path.Combine(folder, global::System.Guid.NewGuid().ToString());
        }
        string limit = global::System.Environment.GetEnvironmentVariable("PROCTOR_HIT_LIMIT");
        return string.IsNullOrEmpty(limit) || limit == "0" ? long.MaxValue : Parse(limit);
    }

    private static long Parse(string digits)
    {
        return long.Parse(digits, global::System.Globalization.CultureInfo.InvariantCulture);
    }

    // A line at each power of two needs no hook at exit. Their sum is under twice the count.
    private static void Report(int counter, long count)
    {
        if (Host != null)
        {
            Host(typeof(ProctorSwitches), Hits, left < 0 ? -1 : Numbers[counter], counter);
            return;
        }
        bool isOver = left < 0;
        lock (Hits)
        {
            if (file != null)
            {
                global::System.IO.File.AppendAllText(
                    file, isOver ? "over\n" : Numbers[counter] + " " + count + "\n");
            }
        }
        if (isOver || isTrap)
        {
            // Handlers of the exit may come by here again.
            left = long.MaxValue;
            isTrap = false;
            global::System.Environment.Exit(86);
        }
    }
#endif
}
