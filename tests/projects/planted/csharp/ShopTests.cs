using NUnit.Framework;

namespace Shop;

public class ShopTests
{
    // The static cache holds the same rate before and after, so the weak test cannot tell whether
    // it was emptied.
    [Test]
    public void WeakRateIsReadAgain()
    {
        Weak.Rates.TryAdd("vat", 20);
        Weak.Forget();
        Weak.Rates.TryAdd("vat", 20);
        Assert.That(Weak.Rates["vat"], Is.EqualTo(20));
    }

    [Test]
    public void StrongRateIsReadAgain()
    {
        Strong.Rates.TryAdd("vat", 20);
        Strong.Forget();
        Strong.Rates.TryAdd("vat", 21);
        Assert.That(Strong.Rates["vat"], Is.EqualTo(21));
    }
}
