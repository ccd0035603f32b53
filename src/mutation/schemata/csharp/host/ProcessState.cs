using System;
using System.Collections;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;

namespace Proctor;

/// <summary>What tests can change that a new load context does not renew.</summary>
internal sealed class ProcessState
{
    private const string Descriptors = "/proc/self/fd";
    private const long MostGrowth = 256 << 20;

    private readonly IDictionary variables = Environment.GetEnvironmentVariables();
    private readonly string folder = Environment.CurrentDirectory;
    private readonly TextWriter output = Console.Out;
    private readonly TextWriter errors = Console.Error;
    private readonly HashSet<string> harmless = new(OpenDescriptors());
    private long? firstMemory;

    public void Restore()
    {
        foreach (string name in Environment.GetEnvironmentVariables().Keys)
        {
            if (!variables.Contains(name))
            {
                Environment.SetEnvironmentVariable(name, null);
            }
        }
        foreach (DictionaryEntry variable in variables)
        {
            if (Environment.GetEnvironmentVariable((string)variable.Key) != (string?)variable.Value)
            {
                Environment.SetEnvironmentVariable((string)variable.Key, (string?)variable.Value);
            }
        }
        Environment.CurrentDirectory = folder;
        CultureInfo.DefaultThreadCurrentCulture = null;
        CultureInfo.DefaultThreadCurrentUICulture = null;
        Console.SetOut(output);
        Console.SetError(errors);
        Console.SetIn(TextReader.Null);
        Trace.Listeners.Clear();
        Trace.Listeners.Add(new ThrowingListener());
    }

    /// <summary>Whether it has grown too much, or holds a file or a port that tests may need.</summary>
    public bool IsSpent()
    {
        firstMemory ??= Environment.WorkingSet;
        if (HoldsMore())
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        return HoldsMore() || Environment.WorkingSet > firstMemory + MostGrowth;
    }

    private static string[] OpenDescriptors() =>
        Directory.Exists(Descriptors) ? Directory.GetFiles(Descriptors) : Array.Empty<string>();

    private bool HoldsMore()
    {
        foreach (string descriptor in OpenDescriptors().Where(each => !harmless.Contains(each)))
        {
            string target = new FileInfo(descriptor).LinkTarget ?? "";
            if (Path.GetExtension(target) is ".dll" or ".pdb")
            {
                harmless.Add(descriptor);
            }
            else if (target.StartsWith("socket:", StringComparison.Ordinal) ||
                     (target.StartsWith('/') && !target.StartsWith("/dev/", StringComparison.Ordinal)))
            {
                return true;
            }
        }
        return false;
    }

    /// <summary>As under VSTest, a failed <c>Debug.Assert</c> fails a test and not the process.</summary>
    private sealed class ThrowingListener : DefaultTraceListener
    {
        public override void Fail(string? message, string? detailMessage) =>
            throw new InvalidOperationException($"Debug.Fail: {message}");
    }
}
