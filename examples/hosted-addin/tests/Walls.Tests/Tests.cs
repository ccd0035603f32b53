using NUnit.Framework;

namespace Walls.Tests;

public class Loading
{
    [Test]
    public void LoadsTheBuildForItsYear() => Assert.That(
        Host.Ask("framework"), Does.StartWith(Host.Year == "2024" ? ".NETFramework" : ".NETCoreApp"));

    [Test]
    public void SeesTheParametersOfThisRun() =>
        Assert.That(Host.Ask("parameter run"), Is.EqualTo(TestContext.Parameters["run"]));

    [Test, Category("NeedsUI")]
    public void AddsItsButton() => Assert.That(Host.Ask("ribbon"), Is.EqualTo("Wall area"));
}

public class Geometry
{
    [Test]
    public void MeasuresArea() => Assert.That(Host.Ask("Area 400 250"), Is.EqualTo("100000"));

    [Test, Category("NeedsDocument")]
    public void PlacesAStudAtEachEnd() => Assert.That(Host.Ask("Studs 400 60"), Is.EqualTo("8"));
}
