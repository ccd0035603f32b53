[assembly: DoNotParallelize]

namespace Orders.Tests;

[TestClass]
public sealed class StoreTests
{
    private readonly string file = Path.GetTempFileName();

    [TestCleanup]
    public void RemoveTheFile() => File.Delete(file);

    [TestMethod]
    public void OrdersSurviveARestart()
    {
        using (var first = new OrderStore(file))
        {
            first.Add(1, 250);
        }
        using var second = new OrderStore(file);
        Assert.AreEqual(250, second.Revenue());
    }

    [TestMethod]
    public void AnOrderIsNeverCountedTwice()
    {
        using var store = new OrderStore(file);
        Assert.IsTrue(store.Add(1, 250));
        Assert.IsFalse(store.Add(1, 250));
        Assert.AreEqual(250, store.Revenue());
    }
}
