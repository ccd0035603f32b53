using System.Diagnostics;
using NUnit.Framework;

namespace Walls.Tests;

/// <summary>One fresh host for all the tests, of the year that the runsettings name.</summary>
[SetUpFixture]
public static class Host
{
    private static Process? process;

    public static string Year => TestContext.Parameters["year"]!;

    [OneTimeSetUp]
    public static void Start()
    {
        var program = Path.Combine(AppContext.BaseDirectory, "StandInHost.dll");
        process = Process.Start(new ProcessStartInfo("dotnet", [program, Year])
        {
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
        });
    }

    [OneTimeTearDown]
    public static void Close()
    {
        process?.StandardInput.Close();
        process?.WaitForExit();
    }

    public static string? Ask(string request)
    {
        process!.StandardInput.WriteLine(request);
        return process.StandardOutput.ReadLine();
    }
}
