using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Xml.Linq;
using NUnit.Framework.Api;
using NUnit.Framework.Interfaces;
using NUnit.Framework.Internal;

namespace Proctor;

/// <summary>NUnit 3 and 4. Its adapter loads the tests by path, into a context of its own choice.</summary>
internal sealed partial class Driver : ITestListener
{
    private static readonly Dictionary<string, object> UsersSettings = Host.SettingsFile == null ? new() : ReadSettings(Host.SettingsFile);

    private readonly NUnitTestAssemblyRunner runner = new(new DefaultTestAssemblyBuilder());
    private readonly Dictionary<ITest, Case> known = new(ReferenceEqualityComparer.Instance);

    public static partial bool Owns(string name) => name is "nunit.framework" or "nunit.framework.legacy";

    public partial List<Case> Find(IReadOnlyList<Case>? wanted)
    {
        Dictionary<string, object> settings = new(UsersSettings)
        {
            ["NumberOfTestWorkers"] = 0,
            ["SynchronousEvents"] = true,
            ["WorkDirectory"] = AppContext.BaseDirectory.TrimEnd('/'),
        };
        if (wanted != null)
        {
            settings["LOAD"] = wanted.Select(each => $"{each.Class}.{each.Method}").Distinct().ToList();
        }
        return Leaves(runner.Load(assembly, settings))
            .Select(test => new Case(test.ClassName ?? "", test.MethodName ?? "", test.FullName, test)).ToList();
    }

    public partial void Run(List<Case> cases, bool inGivenOrder)
    {
        Dictionary<ITest, int> ranks = new(ReferenceEqualityComparer.Instance);
        foreach (Case each in cases)
        {
            known[(ITest)each.Native] = each;
            ranks[(ITest)each.Native] = ranks.Count;
        }
        Arrange(runner.LoadedTest!, ranks);
        runner.Run(this, TestFilter.Empty);
    }

    public void TestStarted(ITest test)
    {
        if (known.TryGetValue(test, out Case? started))
        {
            order.Begin(started);
        }
    }

    public void TestFinished(ITestResult result)
    {
        TestStatus status = result.ResultState.Status;
        if (known.TryGetValue(result.Test, out Case? test))
        {
            order.End(test, test.Name, status == TestStatus.Passed, status == TestStatus.Failed);
        }
        else if (status == TestStatus.Failed && result.ResultState.Site is FailureSite.SetUp or FailureSite.TearDown)
        {
            order.Error($"{result.FullName}: {result.Message}");
        }
        if (order.IsStopped)
        {
            runner.StopRun(false);
        }
    }

    public void TestOutput(TestOutput output)
    {
    }

    public void SendMessage(TestMessage message)
    {
    }

    private static IEnumerable<ITest> Leaves(ITest test) => test.IsSuite ? test.Tests.SelectMany(Leaves) : new[] { test };

    /// <summary>Keeps only the ranked tests below, the best first. Returns the best rank, if any.</summary>
    private static int? Arrange(ITest test, Dictionary<ITest, int> ranks)
    {
        if (!test.IsSuite)
        {
            return ranks.TryGetValue(test, out int rank) ? rank : null;
        }
        List<(ITest Test, int? Rank)> kept = test.Tests.Select(child => (Test: child, Rank: Arrange(child, ranks)))
            .Where(child => child.Rank != null).OrderBy(child => child.Rank).ToList();
        test.Tests.Clear();
        kept.ForEach(child => test.Tests.Add(child.Test));
        return kept.FirstOrDefault().Rank;
    }

    private static Dictionary<string, object> ReadSettings(string path)
    {
        XElement root = XElement.Load(path);
        Dictionary<string, string> parameters = new();
        foreach (XElement parameter in root.Elements("TestRunParameters").Elements("Parameter"))
        {
            parameters[(string?)parameter.Attribute("name") ?? ""] = (string?)parameter.Attribute("value") ?? "";
        }
        Dictionary<string, object> settings = new() { ["TestParametersDictionary"] = parameters };
        foreach (XElement setting in root.Elements("NUnit").Elements())
        {
            string name = setting.Name.LocalName;
            if (name is "DefaultTimeout" or "RandomSeed")
            {
                settings[name] = int.Parse(setting.Value, CultureInfo.InvariantCulture);
            }
            else if (name is "DefaultTestNamePattern")
            {
                settings[name] = setting.Value;
            }
        }
        return settings;
    }
}
