using System.Diagnostics;

namespace Orders;

public static class Receipts
{
    public static string Line(string item, long cents) => $"{item} {cents / 100}.{cents % 100:00}";

    /// <summary>Sorts the lines of a receipt with the system's own program.</summary>
    public static string Sort(string lines)
    {
        var command = new ProcessStartInfo("sort")
        {
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
        };
        using var sort = Process.Start(command)!;
        sort.StandardInput.Write(lines);
        sort.StandardInput.Close();
        var sorted = sort.StandardOutput.ReadToEnd();
        sort.WaitForExit();
        return sorted;
    }
}
