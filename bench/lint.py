"""`lint` on generated projects of 50, 5,000 and 50,000 tests, and beside ruff."""

import shutil
from pathlib import Path

from frame import REPOSITORY, Bench, Command, proctor

TESTS_IN_A_FILE = 50

# The file's name, its start, a test that asserts, one whose helper does, and its end.
FORMS = {
    "Python": (
        "test_cart{file}.py",
        "from support import costs\n",
        "def test_total{i}():\n    cart = Cart([{i}, 3])\n    assert cart.total() == {i} + 3\n\n",
        "def test_total{i}():\n    cart = Cart([{i}, 3])\n    costs(cart, {i} + 3)\n\n",
        "",
    ),
    "C#": (
        "Cart{file}Tests.cs",
        "using NUnit.Framework;\npublic class Cart{file}Tests {{\n",
        "  [Test]\n  public void Total{i}() {{\n    var cart = new Cart({i}, 3);\n"
        "    Assert.That(cart.Total(), Is.EqualTo({i} + 3));\n  }}\n",
        "  [Test]\n  public void Total{i}() {{\n    var cart = new Cart({i}, 3);\n"
        "    cart.Costs({i} + 3);\n  }}\n",
        "}\n",
    ),
}
HELPERS = {
    "support.py": "def costs(cart, total):\n    assert cart.total() == total\n",
    "Support.cs": "static class Support {\n"
    "  public static void Costs(this Cart cart, int total) => Assert.AreEqual(total, cart.Total());"
    "\n}\n",
}


def generate(bench: Bench, language: str, count: int) -> Path:
    """One test in five asserts through a helper in another file."""
    name, start, direct, helped, end = FORMS[language]
    root = bench.folder(f"{language}-{count}")
    (root / "proctor.yaml").write_text("lint: {enable: [no-assertion]}\n")
    (root / "tests").mkdir()
    for helper, text in HELPERS.items():
        (root / "tests" / helper).write_text(text)
    for file in range(count // TESTS_IN_A_FILE):
        numbers = range(file * TESTS_IN_A_FILE, (file + 1) * TESTS_IN_A_FILE)
        tests = "".join((direct if i % 5 else helped).format(i=i) for i in numbers)
        (root / "tests" / name.format(file=file)).write_text(start.format(file=file) + tests + end)
    return root


def lint(root: Path, count: int) -> Command:
    return proctor("lint", cwd=root, prints=f"passed  {count:,} tests read")


def measure(bench: Bench) -> None:
    for language in FORMS:
        roots = {count: generate(bench, language, count) for count in (50, 5000, 50000)}
        small, usual = bench.time(lint(roots[50], 50), lint(roots[5000], 5000), runs=3)
        large = bench.run(lint(roots[50000], 50000))  # Long enough to be steady.
        bench.under(f"50 tests in {language}", small * 1000, "ms", target=150)
        bench.within(f"50,000 tests in {language}", large, "5,000", usual, target=12)
        if language == "Python":
            beside_ruff(bench, roots[5000])


def beside_ruff(bench: Bench, root: Path) -> None:
    """Its rules for assertions that cannot fail are the nearest job, but it follows no helpers."""
    ruff = shutil.which("ruff") or REPOSITORY / "build" / "tools" / "bin" / "ruff"
    rules = "F631,F811,PLR0124,PLW0129"
    ours, theirs = bench.time(
        lint(root, 5000),
        Command([ruff, "check", "--no-cache", "--select", rules], cwd=root),
        runs=3,
    )
    bench.within("5,000 tests in Python", ours, "ruff", theirs)
