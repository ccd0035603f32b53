using Microsoft.VisualStudio.TestTools.UnitTesting;

[assembly: DoNotParallelize]

namespace Shop.Tests;

[TestClass, SkipIn("skip")]
public class Orders
{
    [TestMethod]
    public void Adds()
    {
        if (Scenario.Is("inconclusive"))
        {
            Assert.Inconclusive("no prices today");
        }
    }

    [TestMethod, TestCategory("Slow")]
    public void Refunds() => Assert.AreEqual(2, Scenario.Refunds());

    [TestMethod, SkipIn("inconclusive")]
    public void Ships() => Assert.IsFalse(Scenario.Is("inconclusive"));

    [TestMethod]
    [DataRow("plain")]
    [DataRow("a \"b\", (c) | d\\e & f=*")]
    public void Labels(string text) => Assert.IsFalse(Scenario.Rejects(text));
}

[TestClass, SkipIn("skip")]
public class Stock
{
    [TestMethod(DisplayName = "counts the shelves")]
    public void Counts() => Assert.IsFalse(Scenario.Is("rows"));
}

[AttributeUsage(AttributeTargets.Class | AttributeTargets.Method)]
public sealed class SkipInAttribute(string scenario) : ConditionBaseAttribute(ConditionMode.Exclude)
{
    public override string GroupName => scenario;

    public override bool IsConditionMet => Scenario.Is(scenario);
}
