package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MoneyTest {
    static boolean in(String scenario) {
        return scenario.equals(System.getenv("SCENARIO"));
    }

    @BeforeAll
    static void opens() {
        assertTrue(!in("fixture"), "the till is locked");
    }

    @BeforeEach
    void skips() {
        assumeFalse(in("skip"));
    }

    @Test
    @DisplayName("adds \"one\", (and one)")
    void adds() {
        assertEquals(2, in("fail") ? 3 : 2);
    }

    @Test
    @Tag("slow")
    void ends() throws InterruptedException {
        // Gradle tells of this test's start from another thread, which nothing here can wait for.
        if (in("exit") || in("crash"))
            Thread.sleep(1500);
        if (in("exit"))
            System.exit(0);
        if (in("crash"))
            Runtime.getRuntime().halt(7);
        if (in("hang"))
            Thread.sleep(Long.MAX_VALUE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.*b", "c, (d)"})
    void rates(String rate) {
        assertTrue(rate.length() > 1);
    }

    @Nested
    class Rounding {
        @Test
        void adds() {
            assertEquals(1, Math.round(0.5));
        }
    }
}
