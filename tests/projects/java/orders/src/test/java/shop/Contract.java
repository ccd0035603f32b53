package shop;

import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeFalse;

import org.junit.Before;
import org.junit.Test;

public abstract class Contract {
    @Before
    public void skips() {
        assumeFalse("skip".equals(System.getenv("SCENARIO")));
    }

    @Test
    public void adds() {
        assertEquals(2, Integer.sum(1, 1));
    }
}
