using NUnit.Framework;

namespace Shop.Tests;

public class Orders
{
    [SetUp]
    public void SkipIfAsked()
    {
        if (Scenario.Is("skip"))
        {
            Assert.Ignore("the shop is closed");
        }
    }

    [Test]
    public void Adds()
    {
        if (Scenario.Is("inconclusive"))
        {
            Assert.Inconclusive("no prices today");
        }
        Assert.That(TestContext.Parameters["currency"], Is.EqualTo(Scenario.Is("euro") ? "EUR" : null));
    }

    [Test, Category("Slow")]
    public void Refunds() => Assert.That(Scenario.Refunds(), Is.EqualTo(2));

    [Test]
    public void Ships()
    {
        if (Scenario.Is("inconclusive"))
        {
            Assert.Ignore("no carrier yet");
        }
    }

    [TestCase("plain")]
    [TestCase("a \"b\", (c) | d\\e & f=*")]
    public void Labels(string text) => Assert.That(Scenario.Rejects(text), Is.False);

    [Theory]
    public void Discounts(bool member)
    {
        Assume.That(member || !Scenario.Is("inconclusive"));
        Assert.Pass();
    }
}

public class Stock
{
    public static IEnumerable<int> Shelves => Enumerable.Range(0, Scenario.Is("many") ? 2200 : 1);

    [TestCaseSource(nameof(Shelves))]
    public void Counts(int shelf)
    {
        if (Scenario.Is("skip"))
        {
            Assert.Ignore("the shop is closed");
        }
        Assert.That(shelf, Is.Not.Negative);
    }

    [OneTimeTearDown]
    public void Close() => Assert.That(Scenario.Is("teardown"), Is.False, "the door is stuck");
}
