"""Source as a witness to reports, and as a way to choose tests."""

import json

import pytest
from scenarios import executed_names

CART = """
    using NUnit.Framework;
    namespace Shop.Tests;
    public class Cart
    {
        [Test] public void Adds() { }
        [Test, Category("NeedsUI")] public void AddsAButton() { }
        [TestCase(1), TestCase(2)]
        public void Rates(int n) { }
        [TestCase(1)] public void Add(int n) { }
        [Test, Explicit] public void Wipes() { }
    }
    """
PYTHON = "def test_adds():\n    pass\n"
CLASSES = {"Shop/Cart.cs": CART}


def junit(*names, inside=""):
    cases = "".join(
        f'<testcase classname="{fixture}" name="{own}">{inside}</testcase>'
        for fixture, _, own in (name.rpartition(".") for name in names)
    )
    return f"<testsuite>{cases}</testsuite>"


def write(project, files):
    for path, text in files.items():
        project.write(path, text)


def configure(project, suites, **config):
    project.configure(json.dumps({**config, "suites": suites}))


def reporting(file="report.xml", **keys):
    return {"run": f'cat {file} > "$PROCTOR_RESULTS"', "results": {}, **keys}


# A member of `each` that runs nothing, beside one that passes. The command only has to be pytest's.
SKIPS = junit("test_b.test_adds", inside='<skipped message="%s"/>')
NO_CASES = "<testsuite/>"
GO_TEST = 'package b\nimport "testing"\nfunc TestAdds(t *testing.T) {}\n'
JAVA_TEST = "class %s { @org.junit.Test public void adds() {} }"
EMPTY_MEMBERS = {
    "has tests": (3, {"b/test_b.py": PYTHON}),
    "all skip": (3, {"b/test_b.py": PYTHON, "b/report.xml": SKIPS % "no database"}),
    "has none": (0, {"b/b.py": PYTHON}),
    "another platform": (0, {"b/test_b.py": PYTHON, "b/report.xml": SKIPS % "Windows only"}),
    "marked": (0, {"b/test_b.py": "import pytest\n@pytest.mark.skip\n" + PYTHON}),
    "conditional": (0, {"b/test_b.py": "if FAST:\n    def test_adds():\n        pass\n"}),
    "another language": (0, {"b/b_test.go": GO_TEST}),
    "its own settings": (0, {"b/test_b.py": PYTHON, "b/pytest.ini": "[pytest]\naddopts = -m db"}),
    "a hook": (0, {"b/test_b.py": PYTHON, "conftest.py": "collect_ignore = ['b']"}),
    "an option": (0, {"b/test_b.py": PYTHON}, {"tool": "pytest -k smoke"}),
    "an argument": (0, {"b/test_b.py": PYTHON}, {"args": ["smoke"]}),
    "a filter": (0, {"b/test_b.py": PYTHON}, {"filter": "smoke", "filter-by": "env"}),
    "a policy": (0, {"b/test_b.py": PYTHON}, {"policy": {"no-tests": "allow"}}),
    "no test tool": (0, {"b/test_b.py": PYTHON}, {"tool": "ruff check"}),
    "go": (3, {"b/b_test.go": GO_TEST}, {"tool": "go test"}),
    "a build tag": (0, {"b/b_test.go": "//go:build e2e\n" + GO_TEST}, {"tool": "go test"}),
    "another module": (0, {"b/c/b_test.go": GO_TEST, "b/c/go.mod": ""}, {"tool": "go test"}),
    "java": (3, {"b/src/test/java/ATest.java": JAVA_TEST % "ATest"}, {"tool": "mvn test"}),
    "failsafe": (0, {"b/src/test/java/AnIT.java": JAVA_TEST % "AnIT"}, {"tool": "mvn test"}),
    "c#": (3, {"b/Cart.cs": CART}, {"tool": "dotnet test"}),
    "#if": (0, {"b/Cart.cs": f"#if NET48\n{CART}\n#endif"}, {"tool": "dotnet test"}),
}


@pytest.mark.parametrize("case", EMPTY_MEMBERS)
def test_a_member_that_runs_nothing(project, case):
    status, files, *more = EMPTY_MEMBERS[case]
    keys = dict(*more)
    run = f': {keys.pop("tool", "pytest")}; cat "$PROCTOR_PATH/report.xml" > "$PROCTOR_RESULTS"'
    write(project, {"a/report.xml": junit("a.b"), "b/report.xml": NO_CASES, **files})
    configure(project, {"it": {"each": "[ab]", "run": run, "results": {}, **keys}})
    outcome = project.run()
    assert outcome.verdict == (status, ["no-tests"] if status else []), outcome
    assert outcome.suite("it/b")["verdict"] == ("untrusted" if status else "skipped")


def test_a_detected_project_whose_tool_finds_nothing(project):
    for package in "ab":
        project.write(f"{package}/package.json", '{"scripts": {"test": "node --test"}}')
    source = "const {test} = require('node:test');\n%stest('adds', () => {});\n"
    project.write("a/a.test.js", source % "")
    project.write("b/b.test.js", source % "return;\n")
    outcome = project.run()
    assert outcome.verdict == (3, ["no-tests"]), outcome
    assert outcome.finding("no-tests")["message"] == (
        "no test was found, but its source has 1 test, such as b.test.js::adds (b/b.test.js:3)"
    )
    assert project.run("-f", "a.test.js").verdict == (0, [])


OTHER = "Bank.Tests.Loans.Pays"
ORIGINS = {
    "another project": (3, [OTHER], CLASSES),
    "the same class elsewhere": (3, ["Bank.Tests.Cart.Adds"], CLASSES),
    "python": (3, ["tests.test_bank.test_adds"], {"tests/test_shop.py": PYTHON}),
    "its own": (0, ["Shop.Tests.Cart.Adds"], CLASSES),
    "python's own": (0, ["tests.test_shop.test_adds[1]"], {"tests/test_shop.py": PYTHON}),
    "one of its own": (0, [OTHER, "Shop.Tests.Cart.Rates(1)"], CLASSES),
    "renamed rows": (0, ["Shop.Tests.Cart.OneAndTwo"], CLASSES),
    "f#": (0, [OTHER], {**CLASSES, "Loans.fs": "module Bank.Tests.Loans"}),
    "a package": (0, [OTHER], {**CLASSES, "vendor/x/A.cs": "namespace Bank.Tests; class Loans {}"}),
    "no tests of its kind": (0, [OTHER], {"tests/test_shop.py": PYTHON}),
    "no framework's names": (0, ["api.login works"], CLASSES),
    "a policy": (0, [OTHER], CLASSES, {"policy": {"foreign-results": "allow"}}),
    "told to": (0, [OTHER], CLASSES, {"args": ["--pyargs", "bank"]}),
}


@pytest.mark.parametrize("case", ORIGINS)
def test_where_a_report_comes_from(project, case):
    status, names, files, *more = ORIGINS[case]
    write(project, {"report.xml": junit(*names), **files})
    configure(project, {"it": reporting(**dict(*more))})
    outcome = project.run()
    assert outcome.verdict == (status, ["foreign-results"] if status else []), outcome


def test_a_suite_of_other_tests_may_stand_beside_the_one_that_runs_ours(project):
    write(project, {**CLASSES, "own.xml": junit("Shop.Tests.Cart.Adds"), "kit.xml": junit(OTHER)})
    configure(project, {"own": reporting("own.xml"), "conformance": reporting("kit.xml")})
    assert project.run("conformance").verdict == (0, [])


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ([], (0, [])),
        (["--source", "."], (3, ["foreign-results"])),
        (["--runner", "dotnet"], (3, ["foreign-results"])),
        (["--source", ".", "own.xml"], (0, [])),
        (["--source", ".", "--policy", "foreign-results=warn"], (0, ["foreign-results"])),
    ],
)
def test_verify(project, words, verdict):
    write(project, {**CLASSES, "own.xml": junit("Shop.Tests.Cart.Adds"), "kit.xml": junit(OTHER)})
    project.configure("{}")
    assert project.proctor("--json", "verify", "kit.xml", *words).verdict == verdict


def test_a_failure_gets_the_position_of_its_test(project):
    names = ["Shop.Tests.Cart.Rates(2)", "tests.test_a.test_adds[x]", "Shop.Tests.Cart.Gone"]
    twice = {"tests/test_a.py": PYTHON, "tests/test_b.py": PYTHON}
    report = junit(*names, ".test_adds", inside='<failure message="%s"/>') % tuple("abcd")
    write(project, {**CLASSES, **twice, "report.xml": report})
    configure(project, {"it": reporting()})
    shown = project.proctor("run").stdout
    assert "Rates(2)  (Shop/Cart.cs:8)\n" in shown
    assert "test_adds[x]  (tests/test_a.py:1)\n" in shown
    assert "it: Shop.Tests.Cart.Gone\n" in shown
    assert "it: test_adds\n" in shown


def named(project, *words):
    """What a command that takes only names is asked for."""
    run = 'printf %s "$PROCTOR_FILTER" > ../asked'
    configure(project, {"it": {"run": run, "filter-by": "source"}})
    outcome = project.run(*words)
    assert outcome.verdict == (0, []), outcome
    return (project.scratch / "asked").read_text().replace("FullyQualifiedName", "")


@pytest.mark.parametrize(
    ("words", "asked"),
    [
        ([], ""),
        (["--category", "NeedsUI"], "=$.AddsAButton"),
        (["--exclude-category", "NeedsUI"], r"=$.Adds|~$.Rates|=$.Add|~$.Add\("),
        (["Shop/Cart.cs:7"], "~$.Rates"),
        (["Shop/Cart.cs:10:4", "Shop/Cart.cs::Adds"], "=$.Adds|=$.Wipes"),
    ],
)
def test_filter_by_source_passes_names(project, words, asked):
    write(project, CLASSES)
    assert named(project, *words) == asked.replace("$", "Shop.Tests.Cart")


def test_many_names_are_given_by_their_classes(project):
    methods = "".join(f"[Test] public void Counts{n}() {{ }}\n" for n in range(5000))
    write(project, {**CLASSES, "Big.cs": f"using NUnit.Framework; public class Big {{{methods}}}"})
    assert named(project, "-f", "Counts|Name=Adds") == "~Big.|=Shop.Tests.Cart.Adds"


def test_filter_by_source_starts_nothing_for_no_test(project):
    configure(project, {"it": {"run": "touch started", "filter-by": "source"}})
    assert project.run("-f", "Adds").verdict == (3, ["not-started"])
    write(project, CLASSES)
    assert project.run("-f", "Pays").verdict == (3, ["no-tests"])
    assert not (project.root / "started").exists()


PYTEST = """
    import pytest

    @pytest.mark.parametrize("n", [1, "a]b"])
    def test_rates(n):
        assert n

    def test_rates_again():
        pass

    class Contract:
        def test_saves(self):
            pass

    class TestDisk(Contract):
        pass
    """
NODE = """
    const {describe, it} = require('node:test');
    describe('cart', () => {
      it('adds', () => {});
      for (const n of [1, 2]) {
        it(`counts ${n}`, () => {});
        it(String(n), () => {});
      }
    });
    """
BATS = '@test "adds" {\n  true\n}\n@test "adds more" {\n  true\n}\n'


@pytest.mark.parametrize(
    ("runner", "file", "source", "lines", "names"),
    [
        ("pytest", "test_a.py", PYTEST, [5], ["test_rates[1]", "test_rates[a]b]"]),
        ("pytest", "test_a.py", PYTEST, [7, 12], ["test_rates_again", "test_saves"]),
        ("node", "a.test.js", NODE, [3, 5], ["adds", "counts 1", "counts 2"]),
        ("bats", "a.bats", BATS, [2], ["adds"]),
    ],
    ids=["rows", "inherited", "generated", "bats"],
)
def test_a_line_runs_its_test(project, runner, file, source, lines, names):
    project.write(file, source)
    configure(project, {"it": {"runner": runner}})
    outcome = project.run(*(f"{file}:{line}" for line in lines))
    assert outcome.verdict == (0, []), outcome
    assert [name.split("::")[-1] for name in executed_names(outcome)] == names


def test_a_line_with_no_test_is_refused(project):
    project.write("test_a.py", PYTEST)
    configure(project, {"it": {"runner": "pytest"}})
    outcome = project.proctor("run", "test_a.py:1")
    assert outcome.code == 2
    assert "the nearest is test_a.py::test_rates, on line 4" in outcome.stderr
    assert project.proctor("list", "-q", "test_a.py:3").stdout == "test_a.py::test_rates\n"
    assert "is a folder" in project.proctor("run", ".:3").stderr


def stale(project):
    tests = project.proctor("--json", "history", "--stale", "7").json["tests"]
    return [(test["suite"], test["name"].split("::")[-1], test["line"]) for test in tests]


def notes(project):
    outcome = project.proctor("--json", "check")
    assert outcome.code == 0, outcome
    return [note["message"] for note in outcome.json["notes"] if "in source" in note["message"]]


def test_tests_that_no_suite_ran(project):
    source = "const {test} = require('node:test');\n"
    project.write("package.json", "{}")
    project.write("a/a.test.js", source + "test('adds', () => {});\ntest('slow', () => {});")
    project.write("a/b.test.js", source + "test(`${1}`, () => {});\nreturn;\ntest('lost', f);")
    project.write("b/b.test.js", source + "test('forgotten', () => {});")
    configure(project, {"it": {"runner": "node", "path": "a", "filter": "Name!=slow"}})
    static = [
        "no suite runs 1 test in source, such as b/b.test.js::forgotten (b/b.test.js:2)",
        "every suite's `filter` leaves out 1 test in source, such as a.test.js::slow "
        "(a/a.test.js:3)",
    ]
    assert notes(project) == static
    assert project.run().counts == (2, 0, 0)
    assert notes(project) == [
        *static,
        "the recorded runs lack 1 test in source, such as b.test.js::lost (a/b.test.js:4)",
    ]
    assert stale(project) == [("it", "slow", 3), ("it", "lost", 4), (None, "forgotten", 2)]
    shown = project.proctor("history", "--stale", "7").stdout
    assert "  not run           (no suite): b/b.test.js::forgotten  (b/b.test.js:2)\n" in shown


def test_a_command_that_names_no_test_may_have_run_them(project):
    project.write("test_a.py", PYTHON + "def test_pays():\n    pass\n")
    configure(project, {"it": {"run": "true"}})
    project.run()
    assert (stale(project), notes(project)) == ([], [])
    project.write("report.xml", junit("test_a.test_adds"))
    configure(project, {"it": reporting()})
    project.run()
    assert (stale(project), notes(project)) == ([(None, "test_pays", 3)], [])
