[assembly: DoNotParallelize]

namespace Orders.Tests;

[TestClass]
public sealed class ReceiptTests
{
    [TestMethod]
    [DataRow(5, "tea 0.05")]
    [DataRow(1250, "tea 12.50")]
    public void CentsHaveTwoDigits(long cents, string line) =>
        Assert.AreEqual(line, Receipts.Line("tea", cents));
}
