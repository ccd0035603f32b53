using Old;
using Xunit;

public class Tests
{
    [Theory]
    [InlineData(10, 5)]
    public void Draws(int high, int low) => Assert.Equal((1, -2), (Xunit3Tickets.Draw(high), Xunit3Tickets.Draw(low)));

    [Fact]
    public void LeftOut() => Assert.Fail("the suite's filter keeps this from running");
}
