package shop;

public class ManualTest {
    @org.junit.Test
    public void adds() {
        org.junit.Assert.fail("the build leaves this class out, and no filter may bring it back");
    }
}
