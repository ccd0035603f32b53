using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Runtime.Loader;

namespace Proctor;

/// <summary>Answers one order: what its driver and its woven code report, as lines.
/// Some rows are known only by running their method. The first then stands for them all: it has
/// their hits and their time, and the others have numbers past those of the cases.</summary>
internal sealed class Order
{
    // Code that catches this many of the exceptions that should end it needs the process to end.
    private const int MostThrows = 1000;

    private readonly TextWriter answers;
    private readonly bool records;
    private readonly int caseCount;
    private readonly object gate = new();
    private readonly Dictionary<int, (long[] Hits, int Index)> reached = new();
    private readonly Dictionary<int, long> counts = new();
    private readonly List<(string Name, string Outcome)> rows = new();
    private readonly Stopwatch clock = new();
    private Case? current;
    private bool isInRow;
    private bool isClosed;
    private int throws;
    private long microseconds;

    public Order(TextWriter answers, bool records, int caseCount)
    {
        this.answers = answers;
        this.records = records;
        this.caseCount = caseCount;
    }

    /// <summary>Woven code has run that belongs to no current order, and so has other mutants on.</summary>
    public static bool HasStrayCode { get; private set; }

    public FreshContext Context { get; } = new();

    public bool IsStopped { get; private set; }

    /// <summary>See <c>Host</c> in Switches.cs.</summary>
    public void Hear(Type switches, long[] hits, int counter, int index)
    {
        lock (gate)
        {
            HasStrayCode |= isClosed || AssemblyLoadContext.GetLoadContext(switches.Assembly) != Context;
            if (counter >= 0)
            {
                reached[counter] = (hits, index);
            }
            else if (!isClosed)
            {
                StopRunaway();
            }
        }
    }

    /// <summary>The next row of the case starts. A second call before its end does nothing.</summary>
    public void Begin(Case test)
    {
        lock (gate)
        {
            if (!ReferenceEquals(test, current))
            {
                SayRecord();
                (current, isInRow) = (test, false);
                rows.Clear();
                clock.Restart();
            }
            if (!records && !IsStopped && !isInRow)
            {
                Say(Line("begin", test.Number));
            }
            isInRow = true;
        }
    }

    /// <summary>A row that has neither passed nor failed was skipped.</summary>
    public void End(Case test, string name, bool hasPassed, bool hasFailed)
    {
        lock (gate)
        {
            Begin(test);
            isInRow = false;
            rows.Add((name, hasPassed ? "passed" : hasFailed ? "failed" : "skipped"));
            microseconds = clock.Elapsed.Ticks / 10;
            if (records)
            {
                TakeHits();
            }
            else if (!IsStopped)
            {
                StopIf(hasFailed);
                SayEnd(rows.Count - 1, microseconds);
            }
        }
    }

    public void Error(string text)
    {
        lock (gate)
        {
            if (!IsStopped)
            {
                StopIf(true);
                Say($"error {Escape(text)}");
            }
        }
    }

    public void Close()
    {
        lock (gate)
        {
            SayRecord();
            TakeHits();
            isClosed = true;
        }
    }

    private static string Escape(string text) => text
        .Replace("\\", "\\\\", StringComparison.Ordinal)
        .Replace("\n", "\\n", StringComparison.Ordinal)
        .Replace("\r", "\\r", StringComparison.Ordinal);

    // Tests may change the culture.
    private static string Line(string word, long number) => FormattableString.Invariant($"{word} {number}");

    private int NumberOf(int row) => current!.Number + (row * caseCount);

    private void Say(string line) => answers.WriteLine(line);

    private void StopIf(bool hasFailed)
    {
        // The failure may be the stray code's doing. To end with no answer leaves it undecided.
        if (hasFailed && HasStrayCode)
        {
            Host.Leave();
        }
        IsStopped |= hasFailed && !records;
    }

    private void StopRunaway()
    {
        if (!IsStopped)
        {
            StopIf(true);
            Say("over");
        }
        if (++throws > MostThrows)
        {
            Say("spent\ndone");
            Host.Leave();
        }
        throw new OperationCanceledException("proctor: the mutant has passed its limit");
    }

    /// <summary>Each counter starts again from zero, so that its next hit is heard of.</summary>
    private void TakeHits()
    {
        foreach ((int counter, (long[] hits, int index)) in reached)
        {
            counts[counter] = counts.GetValueOrDefault(counter) + Math.Max(hits[index], 1);
            hits[index] = 0;
        }
        reached.Clear();
    }

    private void SayHits()
    {
        Say("hits" + string.Concat(counts.Select(each => FormattableString.Invariant($" {each.Key}:{each.Value}"))));
        counts.Clear();
    }

    private void SayEnd(int row, long time) => Say(Line($"{Line("end", NumberOf(row))} {rows[row].Outcome}", time));

    /// <summary>The case that is over, and then the hits since, which are no test's.</summary>
    private void SayRecord()
    {
        if (!records)
        {
            return;
        }
        for (int row = 0; row < rows.Count; row++)
        {
            Say($"{Line("test", NumberOf(row))} {Escape(rows[row].Name)}");
            Say(Line("begin", NumberOf(row)));
            SayHits();
            SayEnd(row, row == 0 ? microseconds : 0);
        }
        TakeHits();
        SayHits();
    }
}
