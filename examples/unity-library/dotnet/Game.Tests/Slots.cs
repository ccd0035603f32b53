using NUnit.Framework;

namespace Game.Tests;

public class Slots
{
    [Test]
    public void AFullStackTakesOne() => Assert.That(Inventory.SlotsFor(5, StackSize.Potion), Is.EqualTo(1));

    [Test]
    public void OneMoreTakesTwo() => Assert.That(Inventory.SlotsFor(6, StackSize.Potion), Is.EqualTo(2));

    [Test, Category("Slow")]
    public void CountingAllocatesNothing()
    {
        // The canary: an instrument that never moves would also report zero.
        Assert.That(BytesAllocatedBy(() => GC.KeepAlive(new byte[64])), Is.Positive);
        Assert.That(BytesAllocatedBy(() => Inventory.SlotsFor(200, StackSize.Arrow)), Is.Zero);
    }

    private static long BytesAllocatedBy(Action action)
    {
        action();
        var before = GC.GetAllocatedBytesForCurrentThread();
        action();
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }
}
