using Microsoft.VisualStudio.TestTools.UnitTesting;
using Old;

[TestClass]
public class Tests
{
    [TestMethod]
    [DataRow(10, 5)]
    public void Draws(int high, int low) => Assert.AreEqual((1, -2), (MSTestTickets.Draw(high), MSTestTickets.Draw(low)));

    [TestMethod]
    public void LeftOut() => Assert.Fail("the suite's filter keeps this from running");
}
