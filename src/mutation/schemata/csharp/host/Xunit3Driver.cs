using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Xunit;
using Xunit.Sdk;
using Xunit.v3;

namespace Proctor;

/// <summary>xUnit v3. Its adapter would start the tests in another process.</summary>
internal sealed partial class Driver : IMessageSink, ITestFrameworkDiscoveryOptions, ITestFrameworkExecutionOptions
{
    private readonly Dictionary<string, object?> options = new()
    {
        [TestOptionsNames.Discovery.PreEnumerateTheories] = false,
        [TestOptionsNames.Execution.SynchronousMessageReporting] = true,
        [TestOptionsNames.Execution.DisableParallelization] = true,
        // A control must run its tests in the order that the mutant did.
        [TestOptionsNames.Execution.Seed] = 1,
    };

    private readonly Dictionary<string, Case> known = new();
    private ITestFramework? framework;
    private string? display;

    public static partial bool Owns(string name) => name.StartsWith("xunit.v3.", StringComparison.Ordinal);

    public partial List<Case> Find(IReadOnlyList<Case>? wanted)
    {
        TestContext.SetForInitialization(null, false, false);
        framework ??= ExtensibilityPointFactory.GetTestFramework(assembly);
        List<Case> cases = new();
        ValueTask<bool> Take(ITestCase test)
        {
            string type = test.TestClassName ?? "", method = test.TestMethodName ?? "";
            cases.Add(new Case(type, method, $"{type}.{method}", test));
            return new(true);
        }
        Type[]? types = wanted?.Select(each => assembly.GetType(each.Class)).OfType<Type>().Distinct().ToArray();
        framework.GetDiscoverer(assembly).Find(Take, this, types).AsTask().Wait();
        return cases;
    }

    // The assembly's fixtures are made for each run, so there is only one, in xUnit's own order.
    public partial void Run(List<Case> cases, bool inGivenOrder)
    {
        foreach (Case each in cases)
        {
            known[((ITestCase)each.Native).UniqueID] = each;
        }
        framework!.GetExecutor(assembly).RunTestCases(cases.ConvertAll(each => (ITestCase)each.Native), this, this).AsTask().Wait();
    }

    public bool OnMessage(IMessageSinkMessage message)
    {
        Case? test = message is ITestCaseMessage about ? known.GetValueOrDefault(about.TestCaseUniqueID) : null;
        if (test != null && message is ITestCaseStarting or ITestStarting)
        {
            display = (message as ITestStarting)?.TestDisplayName;
            order.Begin(test);
        }
        else if (test != null && message is ITestPassed or ITestFailed or ITestSkipped or ITestNotRun)
        {
            order.End(test, RowName(test.Name, display), message is ITestPassed, message is ITestFailed);
        }
        else if (message is IErrorMetadata failure)
        {
            order.Error(string.Join(": ", failure.Messages));
        }
        return !order.IsStopped;
    }

    public TValue? GetValue<TValue>(string name) => options.TryGetValue(name, out object? value) ? (TValue?)value : default;

    public void SetValue<TValue>(string name, TValue value) => options[name] = value;

    public string ToJson() => "{}";
}
