using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Threading;

namespace Proctor;

/// <summary>Carries out orders, each in a load context of its own. docs/schemata.md has the protocol.</summary>
internal sealed class Host
{
    private readonly AssemblyName tests;
    private readonly ProcessState state = new();
    private readonly List<Case> table = new();
    private readonly Dictionary<(string Class, string Method), List<Case>> methods = new();
    private readonly HashSet<string>? chosen;

    private Host(string assembly, string? casesFile)
    {
        tests = new AssemblyName { Name = Path.GetFileNameWithoutExtension(assembly) };
        if (casesFile != null)
        {
            chosen = new(File.ReadLines(casesFile).SelectMany(name => new[] { name, name.Split('(')[0].TrimEnd() }));
        }
    }

    /// <summary>The user's runsettings, if there are any.</summary>
    public static string? SettingsFile { get; private set; }

    public static void Serve()
    {
        using StreamReader orders = new(Open(Take("PROCTOR_ORDERS")!, FileAccess.Read));
        using StreamWriter answers = new(Open(Take("PROCTOR_ANSWERS")!, FileAccess.Write)) { NewLine = "\n", AutoFlush = true };
        Environment.SetEnvironmentVariable("DOTNET_STARTUP_HOOKS", Take("PROCTOR_OTHER_HOOKS"));
        SettingsFile = Take("PROCTOR_RUNSETTINGS");
        Host host = new(Take("PROCTOR_ASSEMBLY")!, Take("PROCTOR_CASES"));
        host.InFreshState(new Order(TextWriter.Null, false, 0), "", "", host.FillTable);
        answers.WriteLine("ready");
        while (orders.ReadLine() is string line)
        {
            string[] words = line == "record" ? new[] { line, "", "-", "*" } : line.Split(' ');
            Order order = new(answers, line == "record", host.table.Count);
            host.InFreshState(order, words[2].Trim('-'), words[1], driver => host.Run(driver, words[3]));
            answers.WriteLine(Order.HasStrayCode || host.state.IsSpent() ? "spent\ndone" : "done");
        }
    }

    /// <summary>Ends the process at once: the exit handlers are those of every mutant so far.</summary>
    public static void Leave()
    {
        using Process self = Process.GetCurrentProcess();
        self.Kill();
        Thread.Sleep(Timeout.Infinite);
    }

    private static FileStream Open(string path, FileAccess access) => new(path, FileMode.Open, access, FileShare.ReadWrite, 0);

    private static string? Take(string variable)
    {
        string? value = Environment.GetEnvironmentVariable(variable);
        Environment.SetEnvironmentVariable(variable, null);
        return value;
    }

    private static IEnumerable<IGrouping<(string, string), Case>> ByMethod(List<Case> cases) =>
        cases.GroupBy(each => (each.Class, each.Method));

    private void InFreshState(Order order, string mutants, string limit, Action<Driver> work)
    {
        state.Restore();
        Environment.SetEnvironmentVariable("PROCTOR_MUTANTS", mutants);
        Environment.SetEnvironmentVariable("PROCTOR_HIT_LIMIT", limit);
        AppDomain.CurrentDomain.SetData("proctor.host", new Action<Type, long[], int, int>(order.Hear));
        // A thread of its own, for the sake of its culture and its thread statics.
        Thread thread = new(() =>
        {
            // A framework that loads the tests by name then finds this context's.
            using IDisposable scope = order.Context.EnterContextualReflection();
            work(new Driver(order.Context.LoadFromAssemblyName(tests), order));
        });
        thread.Start();
        thread.Join();
        order.Close();
    }

    private void FillTable(Driver driver)
    {
        table.AddRange(driver.Find(null));
        for (int i = 0; i < table.Count; i++)
        {
            table[i].Number = i;
        }
        foreach (IGrouping<(string, string), Case> method in ByMethod(table))
        {
            methods[method.Key] = method.ToList();
        }
    }

    /// <summary>A mutant may change a case's arguments, and so its name: only its place is sure.</summary>
    private List<Case> Find(Driver driver, IReadOnlyList<Case>? wanted)
    {
        List<Case> found = driver.Find(wanted);
        foreach (IGrouping<(string, string), Case> method in ByMethod(found))
        {
            List<Case>? known = methods.GetValueOrDefault(method.Key);
            int place = 0;
            foreach (Case each in method)
            {
                each.Number = known?[Math.Min(place++, known.Count - 1)].Number ?? -1;
            }
        }
        found.RemoveAll(each => each.Number < 0 || chosen?.Contains(table[each.Number].Name) == false);
        return found;
    }

    private void Run(Driver driver, string numbers)
    {
        if (numbers == "*")
        {
            driver.Run(Find(driver, null), false);
            return;
        }
        List<Case> wanted = numbers.Split(',')
            .Select(number => int.Parse(number, CultureInfo.InvariantCulture) % table.Count)
            .Distinct().Select(number => table[number]).ToList();
        ILookup<int, Case> found = Find(driver, wanted).ToLookup(each => each.Number);
        if (!wanted.All(each => found.Contains(each.Number)))
        {
            found = Find(driver, null).ToLookup(each => each.Number);
        }
        driver.Run(wanted.SelectMany(each => found[each.Number]).ToList(), true);
    }
}
