namespace Shop;

/// <summary>Lets one build play every part: the variable SCENARIO says what the tests do.</summary>
public static class Scenario
{
    public static bool Is(string name) => Environment.GetEnvironmentVariable("SCENARIO") == name;

    /// <summary>Returns 2, unless the scenario has it misbehave.</summary>
    public static int Refunds()
    {
        if (Is("exit"))
        {
            Environment.Exit(0);
        }
        if (Is("crash"))
        {
            Environment.FailFast("the ledger is corrupt");
        }
        if (Is("hang"))
        {
            WaitForTheBank();
        }
        return Is("fail") ? 3 : 2;
    }

    /// <summary>Whether the row with this label is to fail.</summary>
    public static bool Rejects(string label) =>
        label != "plain"
        && (Is("rows") || (Is("flaky") && Environment.GetEnvironmentVariable("PROCTOR_ATTEMPT") == "1"));

    private static void WaitForTheBank() => Thread.Sleep(Timeout.Infinite);
}
