using System.Linq.Expressions;
using System.Runtime.CompilerServices;

namespace Modern;

public static class Traps
{
    private static readonly byte[] Sizes = { 4 };

    public static int Size => Sizes[0];

    public static string Overload() => Kind(2);

    public static string Kind(byte value) => $"byte {value}";

    public static string Kind(long value) => throw new NotSupportedException();

    public static string Tree()
    {
        Expression<Func<int, int>> next = number => -number;
        return next.ToString();
    }

    public static int Length(object value)
    {
        if (value is not string text)
        {
            return 7;
        }
        return text.Length;
    }

    public static int Parse(string? text)
    {
        int number;
        if (text != null && int.TryParse(text, out number))
        {
            return number;
        }
        return 7;
    }

    public static string Pattern(int value) => value switch { < 5 => "small", _ => "large" };

    public static int LocalConstant()
    {
        const int Limit = 3;
        return Limit;
    }

    public static int Branches(int value)
    {
#if NET
        value++;
#endif
        return value;
    }

    public static TimeSpan Between(DateTime start, DateTime end) => end - start;

    public static IEnumerable<int> Twice(int value)
    {
        yield return value + value;
    }

    public static async Task<int> Later(Task<int> value) => -await value;

    public static int Line(int size) => size > 9 ? Caller() : size;

    public static int Caller([CallerLineNumber] int line = default) => line;

    public static int Unreached(int value) => value;

    public static void Throws(int size) => throw new ArgumentException(size > 9 ? "big" : null);

    [System.ComponentModel.DefaultValue(6)]
    public const int Most = 8;
}

public class Switch(bool isOn)
{
    public Switch() : this(true) { }

    public bool IsOn { get; private set; } = isOn;

    public void Toggle() => IsOn = !IsOn;
}
