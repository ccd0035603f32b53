using NUnit.Framework;

namespace Game.Tests;

public class Pickups
{
    [Test]
    public void ADropFillsTheBag()
    {
        var bag = new Bag();
        bag.PickUp("6 Potion");
        Assert.That(bag.Count, Is.EqualTo(6));
    }

    // Weak on purpose: it sees only the parser's answer, whatever the bag does with it.
    [Test]
    public void ADropIsStored() => Assert.That(new Bag().PickUp("6 Potion"), Is.True);

    // Weak on purpose: an empty bag is also what no mechanism at all would give.
    [Test]
    public void NonsenseLeavesTheBagEmpty()
    {
        var bag = new Bag();
        bag.PickUp("some Potion");
        Assert.That(bag.Count, Is.Zero);
    }
}
