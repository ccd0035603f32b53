using System;
using System.Threading.Tasks;
using Modern;
using Old;
using Xunit;

public class Tests
{
    [Fact]
    public void Draws() => Assert.Equal((1, -2), (Xunit2Tickets.Draw(10), Xunit2Tickets.Draw(5)));

    [Fact]
    public void LeftOut() => Assert.Fail("the suite's filter keeps this from running");

    [Theory]
    [InlineData(4, "small")]
    [InlineData(5, "large")]
    public void Pattern(int value, string size) => Assert.Equal(size, Traps.Pattern(value));

    // xUnit's analyzer rejects this order of arguments, so the build passes only without it.
    [Fact]
    public void Initializer() => Assert.Equal(Traps.Size, 4);

    [Fact]
    public void Overload() => Assert.Equal("byte 2", Traps.Overload());

    [Fact]
    public void Tree() => Assert.Equal("number => -number", Traps.Tree());

    [Fact]
    public void Binding() => Assert.Equal((2, 7), (Traps.Length("ab"), Traps.Length(1)));

    [Fact]
    public void Assignment() => Assert.Equal((2, 7), (Traps.Parse("2"), Traps.Parse(null)));

    [Fact]
    public void LocalConstant() => Assert.Equal(3, Traps.LocalConstant());

    [Fact]
    public void Branches() => Assert.Equal(2, Traps.Branches(1));

    [Fact]
    public void Between() => Assert.Equal(1, Traps.Between(new DateTime(1), new DateTime(2)).Ticks);

    [Fact]
    public void Iterator() => Assert.Equal([6], Traps.Twice(3));

    [Fact]
    public async Task Later() => Assert.Equal(-1, await Traps.Later(Task.FromResult(1)));

    [Fact]
    public void LineNumbers() => Assert.Equal((68, 5), (Traps.Line(10), Traps.Line(5)));

    [Fact]
    public void StackTrace() =>
        Assert.Contains("Traps.cs:line 74", Record.Exception(() => Traps.Throws(10)).StackTrace);

    [Fact]
    public void Constant() => Assert.Equal(8, Traps.Most);

    [Fact]
    public void Constructor()
    {
        var light = new Switch();
        light.Toggle();
        Assert.False(light.IsOn);
    }
}
