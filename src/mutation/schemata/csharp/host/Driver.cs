using System;
using System.Collections.Generic;
using System.Reflection;

namespace Proctor;

/// <summary>The least that a framework can run: a test, or a method with all its rows.</summary>
internal sealed record Case(string Class, string Method, string Name, object Native)
{
    /// <summary>Its index among all the assembly's cases.</summary>
    public int Number { get; set; }
}

/// <summary>One test framework, for one order. A host is compiled with one of them.</summary>
internal sealed partial class Driver
{
    private readonly Assembly assembly;
    private readonly Order order;

    public Driver(Assembly assembly, Order order)
    {
        this.assembly = assembly;
        this.order = order;
    }

    /// <summary>Whether an assembly is the framework's own, which is loaded only once.</summary>
    public static partial bool Owns(string name);

    /// <summary>Every case of the methods that are <paramref name="wanted"/>, and perhaps more.
    /// Null wants all. The cases of a method are in the same order each time.</summary>
    public partial List<Case> Find(IReadOnlyList<Case>? wanted);

    /// <summary>Runs cases of the last <see cref="Find"/> one at a time, and tells the order of
    /// each on the thread that runs it.</summary>
    public partial void Run(List<Case> cases, bool inGivenOrder);

    /// <summary>The name that proctor's runner gives to a row.</summary>
    public static string RowName(string method, string? display)
    {
        int open = display?.IndexOf('(', StringComparison.Ordinal) ?? -1;
        if (open < 0 || !display!.EndsWith(')') || method.Contains('(', StringComparison.Ordinal))
        {
            return method;
        }
        return method + display[(open > 0 && display[open - 1] == ' ' ? open - 1 : open)..];
    }
}
