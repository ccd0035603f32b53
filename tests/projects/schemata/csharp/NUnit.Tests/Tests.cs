using NUnit.Framework;
using Old;

public class Tests
{
    [Test]
    public void Draws() => Assert.That((NUnitTickets.Draw(10), NUnitTickets.Draw(5)), Is.EqualTo((1, -2)));

    [Test]
    public void LeftOut() => Assert.Fail("the suite's filter keeps this from running");

    [Test, Ignore("it is skipped in every run")]
    public void Skipped() => Assert.Fail();

    [Test]
    public void Between() => Assert.That(Old.Loops.Between(new(1), new(2)), Is.EqualTo(1));

    // The quicker, so it is tried first, and has to be stopped by its count of hits.
    [Test]
    public void Loops() => Old.Loops.Repeat(() => { });

    [Test]
    public void LoopsTwice()
    {
        System.Threading.Thread.Sleep(400);
        int steps = 0;
        Old.Loops.Repeat(() => Assert.That(++steps, Is.AtMost(2)));
        Assert.That(steps, Is.EqualTo(2));
    }
}
