[assembly: Parallelize(Scope = ExecutionScope.MethodLevel)]

namespace Orders.Tests;

[TestClass]
public sealed class PricingTests
{
    [TestMethod]
    [DataRow(1, 105)]
    [DataRow(9, 945)]
    [DataRow(10, 945)]
    [DataRow(11, 1039)]
    public void BulkOrdersAreCheaper(int quantity, long cents) =>
        Assert.AreEqual(cents, Pricing.Total(105, quantity));

    [TestMethod]
    public void AnEmptyOrderIsRefused() =>
        Assert.ThrowsExactly<ArgumentOutOfRangeException>(() => Pricing.Total(105, 0));
}
