[assembly: DoNotParallelize]

namespace Orders.Tests;

[TestClass]
public sealed class ApiTests
{
    [TestMethod]
    public async Task TheHostPricesAnOrder()
    {
        await using var host = await Api.StartAsync();
        Assert.AreEqual(900, await Api.AskAsync($"{host.Urls.Single()}/total?cents=100&quantity=10"));
    }

    [TestMethod]
    public void AReceiptIsSorted() =>
        Assert.AreEqual("jam\ntea\n", Receipts.Sort("tea\njam\n").ReplaceLineEndings("\n"));

    [TestMethod]
    [TestCategory("Live")]
    public async Task TheProviderQuotesARate()
    {
        var provider = Environment.GetEnvironmentVariable("RATES_URL");
        if (string.IsNullOrEmpty(provider))
        {
            Assert.Inconclusive("RATES_URL is not set");
        }
        Assert.IsGreaterThan(0, await Api.AskAsync(provider));
    }
}
