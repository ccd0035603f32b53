using Xunit;

[assembly: CollectionBehavior(DisableTestParallelization = true)]

namespace Shop.Tests;

public class Orders
{
    [Fact]
    public void Adds() => Assert.Equal(4, 2 + 2);

    [Fact, Trait("Category", "Slow")]
    public void Refunds() => Assert.Equal(2, Scenario.Refunds());

    [Fact(Skip = "no carrier yet")]
    public void Ships() => Assert.Fail();

    [Theory]
    [InlineData("plain")]
    [InlineData("a \"b\", (c) | d\\e & f=*")]
    public void Labels(string text) => Assert.False(Scenario.Rejects(text));
}

public class Stock
{
    [Fact(DisplayName = "counts the shelves")]
    public void Counts() => Assert.False(Scenario.Is("rows"));
}
