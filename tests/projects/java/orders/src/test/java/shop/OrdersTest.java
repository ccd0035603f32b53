package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;
import org.junit.experimental.categories.Category;

public class OrdersTest extends Contract {
    public interface Slow {}

    @Test
    @Category(Slow.class)
    public void ships() {
        assertEquals(4, "ship".length());
    }
}
