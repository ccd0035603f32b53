"""`proctor list` on 5,000 tests, beside the frameworks' own collectors, and on 50,000; and
what source as a witness adds to a run."""

import sys
from collections.abc import Callable
from pathlib import Path

from dotnet import FRAMEWORKS
from frame import Bench, Command, proctor

TESTS = 5000
TESTS_PER_FILE = 25

CSHARP_TEST = """
    [Test]
    [Category("{category}")]
    public void Total_counts_item_{n}()
    {{
        var cart = new Cart();
        cart.Add("item {n}", {n});
        Assert.That(cart.Total, Is.EqualTo({n}));
    }}
"""
CSHARP_CART = """namespace Shop;

public class Cart
{
    public int Total { get; private set; }
    public void Add(string name, int cents) => Total += cents;
}
"""
PYTHON_TEST = """

def test_total_counts_item_{n}():
    cart = Cart()
    cart.add("item {n}", {n})
    assert cart.total == {n}
"""


def write_csharp(folder: Path, tests: int) -> None:
    references = "".join(
        f'<PackageReference Include="{package}" Version="{version}" />'
        for package, version in FRAMEWORKS["NUnit"][0].items()
    )
    (folder / "Shop.Tests.csproj").write_text(
        '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><NuGetAudit>false</NuGetAudit>'
        "<RunAnalyzers>false</RunAnalyzers><TargetFramework>net10.0</TargetFramework>"
        f"</PropertyGroup><ItemGroup>{references}</ItemGroup></Project>"
    )
    (folder / "Cart.cs").write_text(CSHARP_CART)
    for file in range(tests // TESTS_PER_FILE):
        methods = "".join(
            CSHARP_TEST.format(n=n, category="Slow" if n % 5 == 0 else "Fast")
            for n in range(TESTS_PER_FILE)
        )
        (folder / f"Cart{file}Tests.cs").write_text(
            "using NUnit.Framework;\n\nnamespace Shop.Tests;\n\n"
            f"public class Cart{file}Tests\n{{{methods}}}\n"
        )


def write_python(folder: Path, tests: int) -> None:
    (folder / "pytest.ini").write_text("[pytest]\n")
    (folder / "shop.py").write_text("class Cart:\n    pass\n")
    (folder / "tests").mkdir()
    for file in range(tests // TESTS_PER_FILE):
        functions = "".join(PYTHON_TEST.format(n=n) for n in range(TESTS_PER_FILE))
        (folder / "tests" / f"test_cart{file}.py").write_text(f"from shop import Cart\n{functions}")


def listing(bench: Bench, write: Callable[[Path, int], None], tests: int) -> Command:
    folder = bench.folder(f"{write.__name__}-{tests}")
    write(folder, tests)
    return proctor("list", cwd=folder, prints=f"\n{tests:,} tests in ")


def compare(bench: Bench, language: str, ours: Command, larger: Command, peer: Command) -> None:
    small, large, theirs = bench.time(ours, larger, peer, runs=5)
    name = " ".join(map(str, peer.argv)).removeprefix(f"{sys.executable} -m ")
    bench.faster(f"list, 5,000 {language} tests", small, name, theirs, target=20)
    bench.within(f"list, 50,000 {language} tests", large, "5,000", small, target=11)


def witnessed(bench: Bench, name: str, has_source: bool, outcome: str) -> Command:
    """A suite that takes 5 s to report 5,000 tests. With no source there is no witness to ask."""
    folder = bench.folder(name)
    write_csharp(folder, TESTS if has_source else 0)
    cases = [
        f'<testcase classname="Shop.Tests.Cart{file}Tests" name="Total_counts_item_{n}">'
        for file in range(TESTS // TESTS_PER_FILE)
        for n in range(TESTS_PER_FILE)
    ]
    report = f"<testsuite>{'</testcase>'.join(cases)}{outcome}</testcase></testsuite>"
    (folder / "report.xml").write_text(report)
    (folder / "proctor.yaml").write_text(
        'suites: {it: {run: sleep 5; cat report.xml > "$PROCTOR_RESULTS", results: {}}}'
    )
    position = "Cart199Tests.cs:" if has_source and outcome else ""
    return proctor("run", cwd=folder, status=1 if outcome else 0, prints=position)


def measure_witness(bench: Bench) -> None:
    for kind, outcome in (("passing", ""), ("failing", "<failure/>")):
        ours, bare = bench.time(
            witnessed(bench, kind, True, outcome),
            witnessed(bench, f"{kind}-bare", False, outcome),
            runs=3,
            warm_up=False,
        )
        bench.within(f"the witness in a {kind} run of 5 s", ours, "no source", bare, target=1.02)


def measure(bench: Bench) -> None:
    measure_witness(bench)
    bench.env.update(DOTNET_CLI_TELEMETRY_OPTOUT="1", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    # pytest is timed with its rewritten modules cached.
    bench.env.pop("PYTHONDONTWRITEBYTECODE", None)

    ours = listing(bench, write_python, TESTS)
    collect = [sys.executable, "-m", "pytest", "--collect-only", "-q"]
    peer = Command(collect, cwd=ours.cwd, prints=f"{TESTS} tests collected")
    compare(bench, "Python", ours, listing(bench, write_python, 10 * TESTS), peer)

    ours = listing(bench, write_csharp, TESTS)
    bench.run(Command(["dotnet", "build", "--disable-build-servers"], cwd=ours.cwd))
    discover = ["dotnet", "test", "--list-tests", "--no-build"]
    peer = Command(discover, cwd=ours.cwd, prints="Total_counts_item_24")
    compare(bench, "C#", ours, listing(bench, write_csharp, 10 * TESTS), peer)
