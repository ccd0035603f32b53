using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Xunit.Abstractions;
using Xunit.Sdk;

namespace Proctor;

/// <summary>xUnit v2. Its adapter reports from a queue, too late to tell whose a hit is.</summary>
internal sealed partial class Driver
{
    private readonly Options options = new()
    {
        ["xunit.discovery.PreEnumerateTheories"] = false,
        ["xunit.discovery.SynchronousMessageReporting"] = true,
        ["xunit.execution.SynchronousMessageReporting"] = true,
        ["xunit.execution.DisableParallelization"] = true,
    };

    private TestFrameworkProxy? framework;

    public static partial bool Owns(string name) =>
        name is "xunit.abstractions" or "xunit.assert" or "xunit.core" or "xunit.execution.dotnet";

    public partial List<Case> Find(IReadOnlyList<Case>? wanted)
    {
        IAssemblyInfo info = Reflector.Wrap(assembly);
        framework ??= new TestFrameworkProxy(info, new NoSources(), new Sink(_ => true));
        ITestFrameworkDiscoverer discoverer = framework.GetDiscoverer(info);
        List<Case> cases = new();
        bool Take(IMessageSinkMessage message)
        {
            if (message is ITestCaseDiscoveryMessage found)
            {
                string type = found.TestClass.Class.Name, method = found.TestMethod.Method.Name;
                cases.Add(new Case(type, method, $"{type}.{method}", found.TestCase));
            }
            return true;
        }
        if (wanted == null)
        {
            Await<IDiscoveryCompleteMessage>(sink => discoverer.Find(false, sink, options), Take);
        }
        foreach (string type in wanted?.Select(each => each.Class).Distinct() ?? Array.Empty<string>())
        {
            Await<IDiscoveryCompleteMessage>(sink => discoverer.Find(type, false, sink, options), Take);
        }
        return cases;
    }

    public partial void Run(List<Case> cases, bool inGivenOrder)
    {
        Dictionary<object, Case> known = cases.ToDictionary(each => each.Native, ReferenceEqualityComparer.Instance);
        using ITestFrameworkExecutor executor = framework!.GetExecutor(assembly.GetName());
        // xUnit orders each run itself. Fixtures are made for each, so a run is a whole collection.
        foreach (IGrouping<object, ITestCase> run in cases.Select(each => (ITestCase)each.Native)
            .GroupBy(each => !inGivenOrder ? "" : each == cases[0].Native && StandsAlone(each) ? each : (object)CollectionOf(each).UniqueID)
            .TakeWhile(_ => !order.IsStopped))
        {
            Await<ITestAssemblyFinished>(sink => executor.RunTests(run, sink, options), message => Tell(message, known));
        }
    }

    private static ITestCollection CollectionOf(ITestCase test) => test.TestMethod.TestClass.TestCollection;

    private static bool StandsAlone(ITestCase test) =>
        CollectionOf(test).CollectionDefinition == null &&
        !test.TestMethod.TestClass.Class.Interfaces.Any(each => each.IsGenericType);

    private static void Await<TLast>(Action<IMessageSink> start, Func<IMessageSinkMessage, bool> take)
    {
        using ManualResetEventSlim finished = new(false, 0);
        start(new Sink(message =>
        {
            bool goesOn = take(message);
            if (message is TLast)
            {
                finished.Set();
            }
            return goesOn;
        }));
        finished.Wait();
    }

    private bool Tell(IMessageSinkMessage message, Dictionary<object, Case> known)
    {
        Case? test = message is ITestCaseMessage { TestCase: not null } about ? known.GetValueOrDefault(about.TestCase) : null;
        // What makes a theory's rows runs before the first of them, and only when they do.
        if (test != null && message is ITestCaseStarting or ITestStarting)
        {
            order.Begin(test);
        }
        else if (test != null && message is ITestResultMessage result)
        {
            order.End(test, RowName(test.Name, result.Test.DisplayName), result is ITestPassed, result is ITestFailed);
        }
        else if (message is IFailureInformation failure)
        {
            order.Error(string.Join(": ", failure.Messages));
        }
        return !order.IsStopped;
    }

    private sealed class Sink : IMessageSink
    {
        private readonly Func<IMessageSinkMessage, bool> take;

        public Sink(Func<IMessageSinkMessage, bool> take) => this.take = take;

        public bool OnMessage(IMessageSinkMessage message) => take(message);
    }

    private sealed class Options : Dictionary<string, object?>, ITestFrameworkDiscoveryOptions, ITestFrameworkExecutionOptions
    {
        public TValue GetValue<TValue>(string name) => TryGetValue(name, out object? value) ? (TValue)value! : default!;

        public void SetValue<TValue>(string name, TValue value) => this[name] = value;
    }

    private sealed class NoSources : ISourceInformationProvider
    {
        public ISourceInformation GetSourceInformation(ITestCase testCase) => new SourceInformation();

        public void Dispose()
        {
        }
    }
}
