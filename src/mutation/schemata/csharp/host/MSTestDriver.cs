using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Xml.Linq;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

namespace Proctor;

/// <summary>MSTest, through its VSTest adapter, which is the only way into it.</summary>
internal sealed partial class Driver : IRunContext, IRunSettings, ITestCaseDiscoverySink, IFrameworkHandle
{
    private static readonly Type[] AdapterTypes =
        Assembly.LoadFrom(Directory.GetFiles(AppContext.BaseDirectory, "*MSTest.TestAdapter.dll")[0]).GetTypes();

    // It remembers the assemblies that it has loaded, and is made anew when it is null. Should that
    // change, the host notices the earlier order's code.
    private static readonly PropertyInfo? Services = Directory.GetFiles(AppContext.BaseDirectory, "*PlatformServices.dll")
        .SelectMany(path => Assembly.LoadFrom(path).GetTypes()).Concat(AdapterTypes)
        .FirstOrDefault(type => type.Name == "PlatformServiceProvider")?
        .GetProperty("Instance", BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic);

    private static readonly string[] OwnNames =
    {
        "MSTest.TestAdapter", "MSTest.TestFramework", "MSTestAdapter.",
        "Microsoft.Testing.", "Microsoft.TestPlatform.", "Microsoft.VisualStudio.TestPlatform.",
    };

    private static readonly string Settings = ReadSettings();

    private readonly List<Case> found = new();
    private readonly Dictionary<Guid, Case> known = new();
    private ITestExecutor? executor;

    public IRunSettings RunSettings => this;

    public string SettingsXml => Settings;

    public bool KeepAlive => false;

    public bool InIsolation => true;

    public bool IsDataCollectionEnabled => false;

    public bool IsBeingDebugged => false;

    public string? TestRunDirectory => null;

    public string? SolutionDirectory => null;

    public bool EnableShutdownAfterTestRun { get; set; }

    public static partial bool Owns(string name) =>
        Array.Exists(OwnNames, start => name.StartsWith(start, StringComparison.Ordinal));

    public partial List<Case> Find(IReadOnlyList<Case>? wanted)
    {
        found.Clear();
        Services?.SetValue(null, null);
        Create<ITestDiscoverer>().DiscoverTests(new[] { assembly.Location }, this, this, this);
        return new(found);
    }

    public partial void Run(List<Case> cases, bool inGivenOrder)
    {
        foreach (Case each in cases)
        {
            known.TryAdd(((TestCase)each.Native).Id, each);
        }
        executor = Create<ITestExecutor>();
        executor.RunTests(cases.Select(each => (TestCase)each.Native), this, this);
    }

    public void SendTestCase(TestCase discoveredTest)
    {
        string method = discoveredTest.FullyQualifiedName;
        found.Add(new Case("", method, RowName(method, discoveredTest.DisplayName), discoveredTest));
    }

    public void RecordStart(TestCase testCase) => order.Begin(known[testCase.Id]);

    public void RecordResult(TestResult testResult)
    {
        Case test = known[testResult.TestCase.Id];
        string name = RowName(test.Method, testResult.DisplayName ?? testResult.TestCase.DisplayName);
        order.End(test, name, testResult.Outcome == TestOutcome.Passed, testResult.Outcome == TestOutcome.Failed);
        if (order.IsStopped)
        {
            executor!.Cancel();
        }
    }

    public void SendMessage(TestMessageLevel testMessageLevel, string message)
    {
        if (testMessageLevel == TestMessageLevel.Error)
        {
            order.Error(message);
        }
    }

    public void RecordEnd(TestCase testCase, TestOutcome outcome)
    {
    }

    public void RecordAttachments(IList<AttachmentSet> attachmentSets)
    {
    }

    public ISettingsProvider? GetSettings(string? settingsName) => null;

    public ITestCaseFilterExpression? GetTestCaseFilter(IEnumerable<string>? supportedProperties, Func<string, TestProperty?> propertyProvider) => null;

    public int LaunchProcessWithDebuggerAttached(string filePath, string? workingDirectory, string? arguments, IDictionary<string, string?>? environmentVariables) =>
        throw new NotSupportedException();

    private static T Create<T>() =>
        (T)Activator.CreateInstance(AdapterTypes.First(type => !type.IsAbstract && typeof(T).IsAssignableFrom(type)), nonPublic: true)!;

    private static string ReadSettings()
    {
        XElement root = Host.SettingsFile == null ? new("RunSettings") : XElement.Load(Host.SettingsFile);
        if (root.Element("RunConfiguration") == null)
        {
            root.Add(new XElement("RunConfiguration"));
        }
        root.Element("RunConfiguration")!.SetElementValue("DisableParallelization", true);
        root.Element("RunConfiguration")!.SetElementValue("CollectSourceInformation", false);
        return root.ToString();
    }
}
