"""`proctor cuts` on small Python projects, and its map with no run at all."""

import json

import pytest
from mutants import PYTHON, contents

pytestmark = pytest.mark.heavy

SHOP = '''
    def parse(text):
        """The count in `text`."""
        return int(text) if text.isdigit() else None

    def store(bag, count): bag.append(count)

    def pick_up(bag, text):
        count = parse(text)
        if count:
            store(bag, count)
        return bool(count)
    '''
TESTS = """
    import unittest, shop

    class Pickups(unittest.TestCase):
        def test_fills(self):
            bag = []
            shop.pick_up(bag, "6")
            self.assertEqual(bag, [6])

        def test_is_stored(self):
            self.assertTrue(shop.pick_up([], "6"))

        def test_other_mechanism(self):
            self.assertTrue(shop.parse.__doc__)

    class Parsing(unittest.TestCase):
        def test_assumes(self):
            if shop.parse("1") is None:
                self.skipTest("no parser")

    class Unmapped(unittest.TestCase):
        def test_never_runs(self):
            self.fail()
    """


def cut(name, anchor, neuter, file="shop.py"):
    edits = [{"file": file, "anchor": anchor, "neuter": neuter}]
    return {"name": name, "mechanism": "pickup", "summary": f"no {name}", "edits": edits}


PARSER = cut("parser", "def parse(text):", "return None")
STORE = cut("store", "def store(bag, count): bag.append(count)", "return")
PICKUPS = {
    "fixture": "Pickups",
    "cuts": ["parser", "store"],
    "platform": "EditMode",
    "caseScopes": [{"mechanism": "pickup", "pattern": "fills|stored"}],
}
PARSING = {"fixture": "Parsing", "cuts": ["parser"], "platform": "EditMode", "caseScopes": []}
UNITTEST = f"{{runner: unittest, program: [{PYTHON}, -m, unittest]}}"


def set_up(project, cuts, fixtures=None, tests=TESTS, suite=UNITTEST, more="", **keys):
    if fixtures is None:
        fixtures = [{"fixture": "Pickups", "cuts": [each["name"] for each in cuts]}]
    project.write("shop.py", SHOP)
    project.write("test_shop.py", tests)
    project.write("cuts.json", json.dumps({"cuts": cuts, "fixtures": fixtures, **keys}, indent=1))
    project.configure(f"cuts: cuts.json\nsuites: {{unit: {suite}}}\n{more}")


def cuts(project, *words):
    return project.proctor("--json", "cuts", *words)


def holes(outcome):
    assert outcome.stdout, outcome
    return [(hole["cut"], hole["short_name"], hole["result"]) for hole in outcome.json["holes"]]


def test_holes_are_shown_beside_their_cut_zero_included(project):
    set_up(project, [PARSER, STORE], [PICKUPS, PARSING])
    before = contents(project.root)
    summary = project.scratch / "summary.md"
    github = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    outcome = project.proctor("cuts", env=github)
    report = (
        "  parser: no parser\n"
        "    Pickups  0 holes among 2 cases\n"
        "    Parsing  1 hole among 1 case\n"
        "      test_assumes  skipped\n"
        "  store: no store\n"
        "    Pickups  1 hole among 2 cases\n"
        "      test_is_stored  passed\n"
    )
    assert (outcome.code, report in outcome.stdout) == (1, True), outcome
    assert "FAILED  2 cuts: 2 holes among 5 cases" in outcome.stdout
    assert "::error file=shop.py,line=5" in outcome.stdout
    assert report in summary.read_text()
    assert contents(project.root) == before


def test_known_holes_are_compared_both_ways_within_what_was_measured(project):
    set_up(project, [PARSER, STORE], [PICKUPS, PARSING])
    known = project.root / "holes.tsv"
    unasked = "Parsing\tparser\ttest_assumes\tSkipped\n"
    known.write_bytes(
        f"\ufeff# why\r\n\r\nPickups\tstore\ttest_fills\tpassed\r\n{unasked}".encode()
    )
    words = ("--cut", "store", "--baseline", known)

    outcome = cuts(project, *words)
    assert outcome.verdict == (1, ["hole-gone"]), outcome
    assert (outcome.finding("hole-gone")["line"], outcome.json["holes"][0]["known"]) == (3, False)

    assert cuts(project, *words, "--update-baseline").verdict == (0, [])
    assert known.read_text() == f"# why\n{unasked}Pickups\tstore\ttest_is_stored\tPassed\n"
    assert cuts(project, *words, "--in-place").verdict == (0, [])
    assert "return\n" not in (project.root / "shop.py").read_text()


def test_what_was_not_measured_is_untrusted(project):
    unloadable = {
        "name": "load",
        "edits": [{"file": "shop.py", "find": "def parse", "replace": "1 / 0\ndef parse"}],
    }
    fixtures = [
        {"fixture": "Pickups", "cuts": ["syntax", "load"]},
        {"fixture": "Gone", "cuts": ["load"]},
    ]
    set_up(project, [cut("syntax", "def parse(text):", "return )"), unloadable], fixtures)
    outcome = cuts(project)
    assert (outcome.verdict, holes(outcome)) == ((3, ["cut-not-built", "fixture-empty"]), []), (
        outcome
    )
    assert len(outcome.json["findings"]) == 3
    assert [each["measured"] for each in outcome.json["asked"]] == [False] * 3


def test_a_red_baseline_stops_the_run(project):
    set_up(project, [PARSER], [{"fixture": "Unmapped", "cuts": ["parser"]}])
    outcome = project.proctor("cuts")
    assert (outcome.code, "[baseline-red]" in outcome.stdout) == (3, True), outcome
    assert "test_never_runs" in outcome.stdout


def test_a_crash_hides_no_hole(project):
    set_up(project, [cut("store", STORE["edits"][0]["anchor"], "import os\nos.abort()")])
    outcome = cuts(project)
    assert (outcome.verdict, holes(outcome)) == (
        (1, []),
        [("store", "test_other_mechanism", "passed")],
    ), outcome
    assert outcome.json["asked"][0]["failed"] == 2


def test_a_case_that_needs_another_fixture_has_noticed_nothing(project):
    tests = """
        import unittest
        warm = []
        class A(unittest.TestCase):
            def test_warms(self): warm.append(1)
        class B(unittest.TestCase):
            def test_leans(self): self.assertTrue(warm)
        """
    fixtures = [{"fixture": "A", "cuts": ["parser"]}, {"fixture": "B", "cuts": ["store"]}]
    set_up(project, [PARSER, STORE], fixtures, tests)
    outcome = cuts(project)
    assert "without the other tests" in outcome.finding("unmeasured")["message"], outcome


def test_any_language_a_plain_command_and_the_platform_parameter(project):
    fixtures = [{"fixture": "greets", "filter": "greet", "cuts": ["quiet"], "platform": "big"}]
    suite = "{run: . ./check.sh, results: {format: tap, from: stdout}}"
    more = "params: {platform: {default: small}}"
    set_up(
        project, [cut("quiet", "greet() {", "return", "lib.sh")], fixtures, suite=suite, more=more
    )
    project.write("lib.sh", "greet() {\n  echo hi\n}\n")
    project.write(
        "check.sh",
        """
        . ./lib.sh; echo 1..3
        [ "$(greet)" = hi ] && echo "ok 1 greet says hi" || echo "not ok 1 greet says hi"
        greet >/dev/null && echo "ok 2 greet runs on $PARAM_PLATFORM"
        echo "ok 3 unrelated"
        """,
    )
    outcome = cuts(project)
    assert (outcome.code, holes(outcome)) == (1, [("quiet", "greet runs on big", "passed")]), (
        outcome
    )


# A file, its text, an anchor, and the text with `CUT` in place, blanks aside.
BODIES = [
    (
        "a.cs",
        "class A {\n/*\nint F()\n{ }\n*/\nint F()\n{\n return 1; } }",
        "int F()",
        "{ CUT return 1;",
    ),
    (
        "b.cs",
        "class A {\nint F(int a,\n int b) where T : new()\n{ G(); } }",
        "int F(int a,",
        "{ CUT G();",
    ),
    ("c.cs", "class A {\nint F() => 1;\n}", "int F() => 1;", "int F() { CUT return 1; } }"),
    ("d.cs", "class A {\nint P => 1;\n}", "int P => 1;", "int P { get { CUT return 1; } } }"),
    (
        "e.cs",
        "class A {\nasync Task F() => await G();\n}",
        "async Task F() => await G();",
        "CUT await G(); }",
    ),
    ("a.java", "class A {\nA() {\n super(); g(); } }", "A() {", "super(); if (true) { CUT } g();"),
    ("a.js", "function f(g = () => {}) {\n h() }", "function f(g = () => {}) {", ") { CUT h()"),
    (
        "a.ts",
        "const f = (a: number) => a + 1;",
        "const f = (a: number) => a + 1;",
        "=> { CUT return a + 1; };",
    ),
    (
        "a.go",
        "package a\nfunc F(a interface{}) {\n g()\n}",
        "func F(a interface{}) {",
        ") { CUT g()",
    ),
    ("a.rs", "fn f<T>()\nwhere T: Copy\n{\n g() }", "fn f<T>()", "Copy { CUT g()"),
    ("a.c", "void f(void) {\nif (a) {\n b();\n} else {\n c();\n}}", "} else {", "else { CUT c();"),
    ("a.dart", "class A {\nint f() => 1;\n}", "int f() => 1;", "int f() { CUT return 1; } }"),
    ("b.dart", "void g() {}\nint f() {\n return 1; }", "int f() {", "f() { CUT return 1;"),
    ("a.py", 's = """\ndef f():\n"""\ndef f():\n  # why\n  g()', "def f():", "# why CUT g()"),
    ("a.rb", "=begin\ndef f\n=end\ndef f\n  g\nend", "def f", "=end def f CUT g"),
]


def test_a_neuter_opens_the_body_in_each_language(project):
    """The one test passes, and is a hole, only if every file is as expected."""
    edits = [{"file": file, "anchor": anchor, "neuter": "CUT"} for file, _, anchor, _ in BODIES]
    edits.append({"file": "wide.cs", "find": "é();\nb();", "replace": "x();\ny();"})
    wide = "\ufeff// é();\r\nclass A { void F() { é();\r\nb(); } }"
    check = f"""
        cut = "CUT" in open("a.cs").read()
        for file, _, _, wanted in {BODIES!r}:
            text = open(file).read()
            if cut and wanted not in " ".join(text.split()):
                print(file, text); raise SystemExit(1)
        text = open("wide.cs", "rb").read().decode("utf-16")
        assert not cut or text.endswith("F() {{ x();\\r\\ny(); }} }}")
        """
    fixtures = [{"fixture": "unit", "cuts": ["all"]}]
    set_up(
        project,
        [{"name": "all", "edits": edits}],
        fixtures,
        check,
        f"{{run: [{PYTHON}, -S, test_shop.py]}}",
    )
    for file, text, _, _ in BODIES:
        project.write(file, text + "\n")
    (project.root / "wide.cs").write_bytes(wide.encode("utf-16-le"))
    outcome = cuts(project)
    assert (outcome.verdict, holes(outcome)) == ((1, []), [("all", "unit", "passed")]), outcome


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"anchor": "def parse(txt):", "neuter": "x"}, "did you mean line 1, 'def parse(text):'"),
        (
            {"anchor": "count = parse(text)", "neuter": "x"},
            "no body follows the anchor at shop.py:8",
        ),
        ({"find": "The count", "replace": ""}, "only in a comment or a string"),
        ({"find": "store(", "replace": ""}, "2 times in shop.py, at lines 5, 10"),
        ({"find": "isdigit", "replace": "isdigit"}, "changes nothing"),
        ({"file": "gone.py", "find": "a", "replace": "b"}, "gone.py: cannot open the file"),
        ({"anchor": "a", "nueter": "x"}, "did you mean 'neuter'"),
        ({"anchor": "a"}, "neuter"),
        ({"anchor": "a", "replace": "b"}, "'anchor' and 'neuter', or 'find' and 'replace'"),
    ],
)
def test_a_bad_edit_is_named_with_no_run(project, edit, message):
    set_up(
        project, [{"name": "bad", "edits": [{"file": "shop.py", **edit}]}], suite="{run: touch ran}"
    )
    for words in (["cuts", "--validate"], ["cuts", "--in-place"], ["check"]):
        outcome = project.proctor(*words)
        said = outcome.stdout + outcome.stderr
        assert (outcome.code, message in said, "cuts.json:" in said) == (2, True, True), outcome
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(
    ("keys", "verdict"),
    [
        ({"must-cover": ["*.py", "!test_*"]}, (0, [])),
        ({"must-cover": ["*.py"]}, (1, ["not-cut"])),
        ({"must-cover": ["moved/*.py"]}, (1, ["not-cut"])),
        ({"fixtures": []}, (3, ["cut-unasked"])),
    ],
)
def test_validation(project, keys, verdict):
    set_up(project, [PARSER], **keys)
    assert cuts(project, "--validate").verdict == verdict
    assert project.proctor("check").code == (2 if verdict[0] else 0)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--cut", "parsr"], "did you mean 'parser'"),
        (["--fixture", "Pickup"], "did you mean 'Pickups'"),
        (["--cut", "store", "--fixture", "Parsing"], "none of those fixtures"),
        (["--baseline", "shop.py"], "shop.py:1"),
        (["--baseline", "none.tsv"], "--update-baseline"),
    ],
)
def test_a_bad_command_line(project, words, message):
    set_up(project, [PARSER, STORE], [PICKUPS, PARSING])
    outcome = project.proctor("cuts", *words)
    assert (outcome.code, message in outcome.stderr) == (2, True), outcome


def test_json_may_escape_any_character(project):
    set_up(project, [{**PARSER, "summary": "\U0001f600 \\ud83d\\ude00"}])
    assert "parser: \U0001f600 \\ud83d\\ude00" in project.proctor("cuts", "--validate", "-v").stdout


def test_known_holes_as_a_spreadsheet_saves_them(project):
    tests = TESTS.replace("test_is_stored", "test_is_stored_\u00e9")
    set_up(project, [PARSER, STORE], [PICKUPS, PARSING], tests=tests)
    known = project.root / "holes.tsv"
    words = ("--cut", "store", "--baseline", known)
    quoted = 'Parsing\tparser\t"Wraps(""a"")"\tPassed\n'
    known.write_text(f"{quoted}Pickups\tstore\ttest_is_stored_e\u0301\tPassed\n")
    assert cuts(project, *words).verdict == (0, [])
    cuts(project, *words, "--update-baseline")
    assert '\tWraps("a")\t' in known.read_text()
