"""Small projects whose tests are hard to find, and what `proctor list` must say of each.

An expected line is a test's name, then its categories in brackets, then its marks.
"""

CSHARP = {
    "Shop/Kinds.cs": """
        namespace Shop.Support
        {
            public static class Kinds
            {
                const string Needs = "Needs";
                public const string Ui = Needs + "UI", Document = nameof(Document);
            }
        }
        """,
    "Shop/Marks.cs": """
        using NUnit.Framework;
        namespace Shop.Support;
        public class SlowAttribute : CategoryAttribute {}
        public class HostedAttribute : CategoryAttribute
        {
            public HostedAttribute() : base(Kinds.Document) {}
        }
        public class AreaAttribute(string area) : CategoryAttribute(area);
        public class CheckAttribute : TestAttribute {}
        """,
    "Shop/Contract.cs": """
        using NUnit.Framework;
        using Shop.Support;
        namespace Shop;
        [Category(Kinds.Ui)]
        public abstract class Contract<T>
        {
            [Test, Slow] public void Saves() {}
            [Test] public virtual void Loads() {}
        }
        """,
    "Shop/Disk.cs": """
        namespace Shop;
        public class Disk : Contract<int> { public override void Loads() {} }
        """,
    "Shop/Orders.cs": '''
        using NUnit.Framework;
        using Shop.Support;
        using static Shop.Support.Kinds;
        namespace Shop
        {
            public partial class Orders
            {
                // [Test] public void InComment() {}
                /* [Test] public void InBlock() {} */
                const string Text = @"[Test] public void ""InString""() { ";
                [Test]
                public void Adds()
                {
                    var texts = new[] { "}", $"{(1 > 0 ? "}" : "{")} {2:0'}", """ " } """, "\\"}" };
                    var brace = '}';
                }
                [TestCase(1), TestCase(2)] [Hosted] public void Rows(int n) => Assert.Pass();
                [NUnit.Framework.TestAttribute, Ignore("later")] public void Waits() {}
                [Test, Category(Ui)]
        #if NET48
                public void Split() {
        #else
                public void Split() {
        #endif
                }
        #if !NET48
                [Test] public void Modern() {}
        #endif
                public class Inner { [Test, Area("Tax")] public void @new() {} }
            }
        }
        ''',
    "Shop/Orders.More.cs": """
        namespace Shop;
        [Support.Area("Sales")]
        partial class Orders { [Support.Check] public void Ships() {} }
        """,
    "Shop/Facts.cs": """
        using Xunit;
        namespace Shop;
        public class LiveAttribute : FactAttribute {}
        [Trait("Category", "Unit")]
        public class Facts
        {
            [Fact(Skip = "flaky")] public void Skips() {}
            [Theory, InlineData(1)] public void Rows(int n) {}
            [Live, Trait("Owner", "ann")] public void Calls() {}
        }
        """,
    "Shop/Methods.cs": """
        using Microsoft.VisualStudio.TestTools.UnitTesting;
        namespace Shop;
        public class Shared { [TestMethod] public void Common() {} }
        [TestClass, TestCategory("Unit")]
        public class Methods : Shared { [TestMethod, DataRow(1)] public void Rows(int n) {} }
        public class Forgotten { [TestMethod] public void Never() {} }
        """,
}
CSHARP_TESTS = """
    Shop.Disk.Loads [NeedsUI]
    Shop.Disk.Saves [Slow, NeedsUI] inherited
    Shop.Facts.Skips [Unit] skipped
    Shop.Facts.Rows [Unit] parameterised
    Shop.Facts.Calls [Unit]
    Shop.Methods.Rows [Unit] parameterised
    Shop.Methods.Common [Unit] inherited
    Shop.Orders.Ships [Sales]
    Shop.Orders.Adds [Sales]
    Shop.Orders.Rows [Document, Sales] parameterised
    Shop.Orders.Waits [Sales] skipped
    Shop.Orders.Split [NeedsUI, Sales] conditional
    Shop.Orders.Modern [Sales] conditional
    Shop.Orders+Inner.new [Tax]
    """

UNITY = {
    "Assets/Tests/Play.cs": """
        using NUnit.Framework;
        using UnityEngine.TestTools;
        [assembly: Category("Play")]
        class Play
        {
            [UnityTest, Explicit] public IEnumerator Walks() { yield return null; }
        #if UNITY_EDITOR
            [Test] public void InEditor() {}
        #else
            [Test] public void InPlayer() {}
        #endif
        }
        [TestFixture(typeof(int))] class Pool<T> { [Test] public void Grows() {} }
        """,
}
UNITY_TESTS = """
    Play.Walks [Play] explicit
    Play.InEditor [Play] conditional
    Play.InPlayer [Play] conditional
    Pool.Grows [Play] parameterised generated
    """

PYTEST = {
    "pytest.ini": """
        [pytest]
        python_files = test_*.py
            check_*.py
        testpaths = tests
        """,
    "scripts/test_connection.py": "def test_outside(): pass\n",
    "tests/__init__.py": "",
    "tests/support.py": """
        import pytest
        slow = pytest.mark.slow

        @pytest.mark.db
        class Contract:
            def test_saves(self): pass
            def test_dropped(self): pass
        """,
    "tests/check_shop.py": '''
        import unittest
        import pytest
        from . import support
        from .support import slow

        pytestmark = [pytest.mark.shop]
        TEXT = """
        def test_in_string(): pass
        """
        # def test_in_comment(): pass

        def test_twice(): assert False

        @slow
        def test_twice():
            text = f"{'}'} {1:#x}" + \\
        "def"
            def test_nested(): pass

        @pytest.mark.parametrize("n", [1, 2])
        def test_rows(n,
        ): pass

        @pytest.fixture
        def test_data(): pass

        class TestDisk(support.Contract):
            test_dropped = None

            @pytest.mark.skip(reason="later")
            def test_loads(self): pass

            class TestInner:
                def test_deep(self): pass

        class TestBuilt:
            def __init__(self): pass
            def test_never(self): pass

        class TestHidden:
            __test__ = False
            def test_never(self): pass

        class Legacy(unittest.TestCase):
            def testOld(self): pass

        if pytest:
            def test_sometimes(): pass
        ''',
}
PYTEST_TESTS = """
    tests/check_shop.py::test_twice [slow, shop]
    tests/check_shop.py::test_rows [shop] parameterised
    tests/check_shop.py::TestDisk::test_loads [skip, db, shop] skipped
    tests/check_shop.py::TestDisk::TestInner::test_deep [db, shop]
    tests/check_shop.py::TestDisk::test_saves [db, shop] inherited
    tests/check_shop.py::Legacy::testOld [shop]
    tests/check_shop.py::test_sometimes [shop] conditional
    """

UNITTEST = {
    "tests/base.py": """
        from unittest import TestCase as Case
        class Base(Case):
            def test_common(self): pass
        """,
    "tests/test_shop.py": """
        import unittest
        import base
        class Orders(base.Base):
            @unittest.skip("later")
            def test_waits(self): pass
        class Single(unittest.TestCase):
            def runTest(self): pass
        class Template(unittest.TestCase):
            def test_never(self): pass
        del Template
        """,
}
UNITTEST_TESTS = """
    test_shop.Orders.test_waits skipped
    test_shop.Orders.test_common inherited
    test_shop.Single.runTest
    """

JAVA = {
    "src/test/java/shop/support/Slow.java": """
        package shop.support;
        import org.junit.jupiter.api.*;
        @Tag(Kinds.SLOW) @Test public @interface Slow {}
        """,
    "src/test/java/shop/support/Kinds.java": """
        package shop.support;
        public interface Kinds { String SLOW = "slow"; }
        """,
    "src/test/java/shop/Contract.java": """
        package shop;
        import org.junit.jupiter.api.*;
        @Tag("db") interface Contract { @Test default void saves() {} }
        """,
    "src/test/java/shop/Disk.java": "package shop;\nclass Disk implements Contract {}\n",
    "src/test/java/shop/CartTest.java": '''
        package shop;
        import org.junit.jupiter.api.*;
        import shop.support.Slow;
        @Tag("cart") class CartTest {
            String text = """
                @Test void inString() { "
                """;
            @Slow void waits() { char brace = '}'; }
            @Test private void hidden() {}
            @ParameterizedTest @ValueSource(ints = {1, 2}) void rates(int n) {}
            @Nested @Disabled("later") class Totals { @Test void adds() {} }
            class Forgotten { @Test void never() {} }
        }
        ''',
    "src/test/java/shop/Old.java": """
        package shop;
        public class Old extends junit.framework.TestCase {
            public void testThree() {}
            public void helper() {}
        }
        """,
    "src/test/java/shop/Four.java": """
        package shop;
        import org.junit.*;
        @RunWith(Mocks.class) public class Four { @Test @Category(Db.class) public void adds() {} }
        @RunWith(Parameterized.class) class Rows extends Four { public void adds() {} }
        """,
    "src/test/java/shop/Ng.java": """
        package shop;
        import org.testng.annotations.*;
        @Test(groups = {"a", "b"}) public class Ng {
            @BeforeMethod public void start() {}
            public void all() {}
            @Test(enabled = false) public void off() {}
        }
        """,
}
JAVA_TESTS = """
    shop.CartTest.waits [slow, cart]
    shop.CartTest.rates [cart] parameterised
    shop.CartTest$Totals.adds [cart] skipped
    shop.Disk.saves [db] inherited
    shop.Four.adds [Db]
    shop.Rows.adds [Db] parameterised generated
    shop.Ng.all [a, b]
    shop.Ng.off [a, b] skipped
    shop.Old.testThree
    """

GO = {
    "go.mod": "// module wrong\nmodule example.com/shop\n",
    "money/money.go": "package money\nfunc TestNot(t *testing.T) {}\n",
    "money/money_test.go": """
        package money
        func TestMain(m *testing.M) {}
        func TestAdds(t *testing.T) { _ = `
        func TestInString(t *testing.T) {
        ` }
        func Testlower(t *testing.T) {}
        func TestWaits(t *testing.T) { t.Skip("later") }
        func (s *Suite) TestMethod(t *testing.T) {}
        func FuzzParse(f *testing.F) {}
        func BenchmarkAdd(b *testing.B) {}
        func ExampleSilent() {}
        func ExampleAdd() {
            // Output: 3
        }
        """,
    "top_test.go": "//go:build slow\n\npackage shop\nfunc Test(t *testing.T) {}\n",
}
GO_TESTS = """
    example.com/shop/money.TestAdds
    example.com/shop/money.TestWaits skipped
    example.com/shop/money.FuzzParse
    example.com/shop/money.ExampleAdd
    example.com/shop.Test conditional
    """

RUST = {
    "Cargo.toml": """
        [package]
        name = "shop"
        [[test]]
        name = "far"
        path = "checks/remote.rs"
        """,
    "checks/remote.rs": "#[tokio::test] async fn calls() {}\n",
    "src/lib.rs": """
        mod money;
        #[path = "other/place.rs"] mod moved;
        cfg_net! { mod net; }
        """,
    "src/lost.rs": "#[test] fn never() {}\n",
    "src/main.rs": "fn main() {}\n#[test] fn opens() {}\n",
    "src/money.rs": """
        fn first<'a>(text: &'a str) -> char { let _ = r#"#[test] fn no() { " "#; '}' }
        /* /* nested */ #[test] fn commented() {} */
        #[cfg(test)]
        mod tests {
            mod deep;
            #[test] #[ignore = "later"] fn waits() {}
            #[cfg(unix)] #[test] fn forks() {}
        }
        """,
    "src/money/tests/deep.rs": "#[rstest] fn rows(#[case] n: u8) {}\n",
    "src/net/mod.rs": "#[test] fn binds() {}\n",
    "src/other/place.rs": "#[test] fn found() {}\n",
    "tests/api/main.rs": 'automod::dir!("tests/api");\n#[test] fn login() {}\n',
    "tests/api/sign-up.rs": "#[test] fn greets() {}\n",
    "tests/ui/must_not_compile.rs": "#[test] fn data() {}\n",
}
RUST_TESTS = """
    shop/test/far::calls
    shop/bin/shop::opens
    shop::money::tests::waits skipped
    shop::money::tests::forks conditional
    shop::money::tests::deep::rows parameterised
    shop::net::binds conditional
    shop::moved::found
    shop/test/api::login
    shop/test/api::sign_up::greets
    """

C = {
    "a_test.cc": """
        #define WRAP(x) TEST(Macro, x) { \\
            TEST(Macro, More) {}
        namespace shop { namespace {
        TEST(Money, Adds) { auto text = R"x(TEST(In, String) { )" )x"; int n = 1'000; }
        class Rates : public testing::TestWithParam<int> { void SetUp() override {} };
        TEST_P(Rates, Hold) {
        #ifdef OLD
            if (old) {
        #else
            if (modern) {
        #endif
            }
        }
        INSTANTIATE_TEST_SUITE_P(Some, Rates, testing::Values(1));
        #if FAST
        TEST_F(Money, DISABLED_Waits) {}
        #else
        TEST_F(Money, Slowly) {}
        #endif
        }}
        """,
    "b.cpp": """
        TEST_CASE("says \\"hi\\", " "twice", "[money][.slow]") { SECTION("part") {} }
        SCENARIO("a refund") {}
        TEST_CASE_METHOD(Fixture, "with fixture") {}
        """,
    "c.c": """
        static void test_adds(void) {}
        int main(void) {
            g_test_add_func("/money/adds", test_adds);
            // g_test_add_func("/money/no", test_adds);
            g_test_add_data_func(path, row, (GTestDataFunc)test_adds);
        }
        """,
}
C_TESTS = """
    Money.Adds
    Rates.Hold parameterised generated
    Money.DISABLED_Waits skipped conditional
    Money.Slowly conditional
    says "hi", twice [money, slow] explicit
    Scenario: a refund
    with fixture
    /money/adds
    test_adds generated
    """

NODE = {
    "package.json": '{"scripts": {"test": "node --test"}}',
    "src/lib.js": "globalThis.test?.('no', () => {});\n",
    "test/cart.test.js": """
        const { describe, it, test } = require("node:test");
        // it("in a comment", () => {});
        const check = process.env.SKIP ? it.skip : it;
        describe("Cart", () => {
          it('says "hi"\\u00e9 ' + `twice`, () => /it("x", f)/.test("a"));
          check("waits", () => {});
          describe("totals", function () {
            it("rounds", { skip: "later" }, () => {});
          });
        });
        test("parent", async (t) => {
          await t.test("child", () => {});
        });
        """,
}
NODE_TESTS = """
    test/cart.test.js::Cart::says "hi"é twice
    test/cart.test.js::Cart::waits
    test/cart.test.js::Cart::totals::rounds skipped
    test/cart.test.js::parent
    test/cart.test.js::parent::child
    """

TYPESCRIPT = {
    "e2e/login.spec.ts": "import { test } from '@playwright/test';\ntest('no', () => {});\n",
    "src/cart.spec.tsx": """
        import { describe, it, test as base } from 'vitest';
        const dbTest = base.extend<{ db: Db }>({});
        describe.only('Cart', { tags: ['ui'] }, () => {
          it.each([[1]])('adds %i', (n: number) => render(<Cart n={n} />));
          for (const name of names) it(`knows ${name}`, () => {});
        });
        dbTest('saves', () => {});
        it.todo('refunds');
        function shared() { it('is shared', () => {}); }
        """,
}
TYPESCRIPT_TESTS = """
    src/cart.spec.tsx::Cart::adds %i [ui] focused parameterised generated
    src/cart.spec.tsx::Cart::knows ${name} [ui] focused parameterised generated
    src/cart.spec.tsx::saves
    src/cart.spec.tsx::refunds skipped
    src/cart.spec.tsx::is shared generated
    """

DART = {
    "shop/pubspec.yaml": "name: shop\n",
    "shop/test/cart_test.dart": """
        @Tags(['cart'])
        library;
        import 'package:test/test.dart';
        void main() {
          // test('in a comment', () {});
          group('Cart', () {
            test('adds ' r'$1', () { test('inside', () {}); }, tags: 'slow');
            testWidgets('draws', (tester) async {}, skip: true);
            test('knows $name', () {});
          }, tags: const ['unit']);
          group('later', () => test('waits', () {}), skip: 'no time');
        }
        """,
}
DART_TESTS = """
    test/cart_test.dart::Cart adds $1 [slow, unit, cart]
    test/cart_test.dart::Cart draws [unit, cart] skipped
    test/cart_test.dart::Cart knows $name [unit, cart] generated
    test/cart_test.dart::later waits [cart] skipped
    """

SAMPLES = {
    "csharp": (CSHARP, CSHARP_TESTS),
    "unity": (UNITY, UNITY_TESTS),
    "pytest": (PYTEST, PYTEST_TESTS),
    "unittest": (UNITTEST, UNITTEST_TESTS),
    "java": (JAVA, JAVA_TESTS),
    "go": (GO, GO_TESTS),
    "rust": (RUST, RUST_TESTS),
    "c": (C, C_TESTS),
    "node": (NODE, NODE_TESTS),
    "typescript": (TYPESCRIPT, TYPESCRIPT_TESTS),
    "dart": (DART, DART_TESTS),
}


def write_sample(project, name):
    for path, text in SAMPLES[name][0].items():
        project.write(path, text)
