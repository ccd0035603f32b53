"""`proctor list`: what it finds in each language, its options, and bad input."""

import textwrap

import pytest
from listing_samples import SAMPLES, write_sample

MARKS = ["skipped", "focused", "explicit", "parameterised", "generated", "conditional", "inherited"]


def listed(project, *words, **options):
    outcome = project.proctor("--json", "list", *words, **options)
    assert outcome.code == 0, outcome
    return outcome.json


def names(project, *words, **options):
    return [test["name"] for test in listed(project, *words, **options)["tests"]]


def line_of(test):
    categories = [f"[{', '.join(test['categories'])}]"] if test["categories"] else []
    return " ".join([test["name"], *categories, *(mark for mark in MARKS if test.get(mark))])


@pytest.mark.parametrize("sample", SAMPLES)
def test_finds_the_tests_however_the_files_are_saved(project, sample):
    write_sample(project, sample)
    clean = listed(project)
    expected = textwrap.dedent(SAMPLES[sample][1]).strip().splitlines()
    assert [line_of(test) for test in clean["tests"]] == expected
    assert clean["problems"] == []

    texts = {project.root / path: (project.root / path).read_text() for path in SAMPLES[sample][0]}
    # Python reads no UTF-16, and detection then finds no suite to name its tests by.
    for encoding in ["utf-8-sig"] if sample == "unittest" else ["utf-8-sig", "utf-16"]:
        for file, text in texts.items():
            file.write_bytes(text.replace("\n", "\r\n").encode(encoding))
        assert listed(project)["tests"] == clean["tests"], encoding


@pytest.mark.parametrize(("sample", "count"), [("pytest", 2), ("java", 2), ("go", 1), ("rust", 1)])
def test_counts_what_its_framework_would_pass_over(project, sample, count):
    write_sample(project, sample)
    assert f"; {count} more would not be collected" in project.proctor("list").stdout


def test_shows_places_categories_and_a_count(project):
    write_sample(project, "csharp")
    assert project.proctor("list", "Shop/Disk.cs", "Shop/Methods.cs").stdout == (
        "Shop.Disk.Loads  Shop/Disk.cs:2  [NeedsUI]\n"
        "Shop.Disk.Saves  Shop/Contract.cs:7  [Slow, NeedsUI]\n"
        "Shop.Methods.Rows    Shop/Methods.cs:5  [Unit]\n"
        "Shop.Methods.Common  Shop/Methods.cs:3  [Unit]\n"
        "\n"
        "4 tests in 2 files; 1 more would not be collected (see `proctor lint`)\n"
    )
    assert project.proctor("list", "-q", "-f", "Owner=ann").stdout == "Shop.Facts.Calls\n"
    assert project.proctor("list", "-f", "Nothing").stdout == "0 tests chosen, of 14\n"
    frameworks = {test["fixture"]: test["framework"] for test in listed(project)["tests"]}
    assert [frameworks[f"Shop.{name}"] for name in ("Disk", "Facts", "Methods")] == [
        "nunit",
        "xunit",
        "mstest",
    ]


def test_takes_the_words_and_filters_of_a_run(project):
    project.configure("""
        selections: {headless: Category!=ui}
        lanes: {fast: {}}
        suites:
          api: {runner: pytest, path: api, lane: fast, filter: Category!=live}
          web: {runner: pytest, path: examples/web}
        """)
    project.write(
        "api/test_a.py",
        """
        import pytest
        def test_plain(): pass
        class TestOrders:
            @pytest.mark.live
            def test_calls(self): pass
        """,
    )
    project.write("examples/web/test_b.py", "import pytest\n@pytest.mark.ui\ndef test_draws(): 1\n")
    plain, live = "test_a.py::test_plain", "test_a.py::TestOrders::test_calls"
    draws = "test_b.py::test_draws"
    for words, expected in [
        ([], [plain, live, draws]),
        (["fast"], [plain]),
        (["web"], [draws]),
        (["api/test_a.py"], [plain, live]),
        (["api/test_a.py::TestOrders"], [live]),
        (["--fixture", "TestOrders"], [live]),
        (["--category", "UI"], [draws]),
        (["--exclude-category", "live"], [plain, draws]),
        (["--select", "!headless"], [draws]),
        (["-f", "Name~plain | Category=live"], [plain, live]),
    ]:
        assert names(project, *words) == expected, words

    assert project.proctor("list", "--summary").stdout == (
        "suites\n        1  api\n        1  web\n        1  in no suite\n"
        "categories\n        1  live\n        1  ui\n        1  in no category\n"
        "\n3 tests in 2 files\n"
    )
    assert listed(project, "--summary")["suites"] == {"api": 1, "web": 1}
    typo = project.proctor("list", "wbe")
    assert (typo.code, "did you mean 'web'?" in typo.stderr) == (2, True), typo
    outside = project.proctor("list", project.home)
    assert (outside.code, "outside the project" in outside.stderr) == (2, True), outside


def test_each_mode_of_unity_has_its_own_assemblies(project):
    project.copy("tests/projects/unity")
    for mode in ("Editor", "Play"):
        project.write(f"Assets/Tests/{mode}/In/T.cs", f"class {mode} {{ [Test] void M() {{}} }}")
    assert names(project, "editmode") == ["Editor.M"]
    assert names(project, "playmode") == ["Play.M"]
    assert listed(project)["tests"][0]["framework"] == "unity"


def test_leaves_out_what_is_excluded_unless_it_is_asked_for(project):
    for folder in ("a", "old", "skipped", "examples"):
        project.write(f"{folder}/T.cs", f"class {folder} {{ [Test] void M() {{}} }}")
    project.write("skipped/proctor_skip.yaml", "")
    assert names(project, "--exclude-projects", "ol*") == ["a.M"]
    assert names(project, "examples") == ["examples.M"]


def test_an_alias_names_an_attribute_and_a_base_belongs_to_the_part_that_names_it(project):
    project.write("Base.cs", "abstract class Base { [Test] public void Shared() {} }")
    project.write("A.cs", "partial class Cart { }")
    project.write(
        "B.cs",
        "using Case = NUnit.Framework.TestAttribute;\n"
        "partial class Cart : Base { [Case] public void Own() {} }",
    )
    project.write("C.cs", "partial class Cart { }")
    assert names(project, "B.cs") == ["Cart.Own", "Cart.Shared"]
    assert project.proctor("list", "--summary", "A.cs").stdout == "0 tests\n"


def test_a_no_break_space_is_a_space(project):
    text = "class T { [Test] public void A() { Assert.True( true ); } }"
    (project.root / "T.cs").write_bytes(text.replace(" ", "\u00a0").encode())
    assert names(project) == ["T.A"]
    assert "[constant-assertion]" in project.proctor("lint").stdout


def around_csharp(broken):
    before, after = (f"    [Test]\n    public void {name}()\n    {{\n    }}\n" for name in "AZ")
    return "T.cs", f"class T\n{{\n{before}{broken}\n{after}}}\n", ["T.A", "T.Z"]


def around_python(broken):
    text = f"def test_a():\n    pass\n{broken}\n\n@pytest.mark.x\ndef test_z():\n    pass\n"
    return "test_t.py", text, ["test_t.py::test_a", "test_t.py::test_z"]


BROKEN = [
    (*around_csharp("    [Test] void B()\n    {\n        if (x) {\n    }"), 8),
    (*around_csharp("    [Test] void B()\n    {\n        }\n    }"), 8),
    (*around_csharp("    [Test] void B()\n    {\n        Check(1;\n    }"), 8),
    (*around_csharp('    [Test] void B()\n    {\n        var s = "open;\n    }'), 9),
    (*around_csharp("    [Test] void B(\n    {\n    }"), 8),
    (*around_csharp("    [Test] void B()\n        Check(1);\n    }"), 7),
    (*around_csharp("    int = = 3;"), 7),
    (*around_python("def test_b(:\n    pass"), 3),
    (*around_python("def test_b()\n    pass"), 3),
    (*around_python("def test_b():\n    check(1,"), 4),
    (*around_python("x = [1,"), 3),
    (*around_python("x = = 1"), 3),
    (
        "a.test.js",
        "it('a', () => {});\nit('b', () => { let = ; = });\nit('z', () => {});\n",
        ["a.test.js::a", "a.test.js::z"],
        2,
    ),
    (
        "a.test.js",
        "describe('g', () => {\n  it('b', () => {\n    f(1,\n  })\n  it('z', () => {})\n})\n",
        ["a.test.js::z"],  # The parser gives up the group.
        4,
    ),
    (
        "a_test.go",
        "package a\nfunc TestA(t *T) {\n\tif x {\n}\nfunc TestZ(t *T) {}\n",
        ["command-line-arguments.TestA", "command-line-arguments.TestZ"],
        2,
    ),
    (
        "a.rs",
        '#[test]\nfn a() {\n    check("open);\n}\n#[test]\nfn z() {}\n',
        ["a.rs::a", "a.rs::z"],
        2,
    ),
    ("a.cc", "TEST(T, A) {\n  if (x) {\n}\nTEST(T, Z) {}\n", ["T.A", "T.Z"], 1),
]


@pytest.mark.parametrize(("file", "text", "kept", "line"), BROKEN, ids=range(len(BROKEN)))
def test_a_syntax_error_loses_only_its_part_and_is_counted(project, file, text, kept, line):
    project.write(file, text)
    document = listed(project)
    assert set(kept) <= {test["name"] for test in document["tests"]}
    assert document["problems"] == [{"file": file, "line": line, "message": "syntax error"}]
    shown = project.proctor("list").stdout
    assert f"warning: {file}:{line}: syntax error\n" in shown
    assert "1 file could not be read in full" in shown


def test_hostile_shapes_neither_crash_nor_stall(project):
    deep = 20_000
    project.write("long.cs", f'class L {{ [Test] void A() {{ F("{"x" * 3_000_000}"); }} }}')
    project.write("body.cs", f"class B {{ [Test] void A() {'{' * deep}{'}' * deep} }}")
    project.write("classes.cs", f"{'class Test {' * deep}{'}' * deep}")
    project.write("holes.cs", "class H { [Test] void A() { " + '$"{' * deep)
    project.write(
        "circle.cs",
        "class P : Q { const string K = K + K; [Test, Category(K), R] void A() {} }\n"
        "class Q : P {} class R : R {}",
    )
    project.write("test_circle.py", "from test_circle import *\nx = x\nclass TestA(TestA): pass\n")
    project.write("test_deep.py", f"x = {'[' * deep}{']' * deep}\ndef test_a(): pass\n")
    project.write("deep.test.js", "describe('g', () => {" * 2000 + "});" * 2000 + "it('a', f);")
    project.write("Cargo.toml", '[package]\nname = "r"\n')
    project.write("src/lib.rs", '#[path = "lib.rs"] mod a; #[path = "lib.rs"] mod b;')
    (project.root / "bytes.cs").write_bytes(b"class X { [Test] void Caf\xe9() {} }\0\xff\xfe\0")
    (project.root / "huge.cs").write_bytes(b" " * (9 << 20))
    document = listed(project)
    found = {test["name"] for test in document["tests"]}
    assert {"L.A", "B.A", "P.A", "test_deep.py::test_a", "deep.test.js::a"} <= found
    problems = {problem["file"]: problem["message"] for problem in document["problems"]}
    assert problems["huge.cs"] == "the file is larger than the limit of 8 MiB"
    assert "nested more than 100 deep" in problems["classes.cs"]
    assert "nested more than 100 deep" in problems["deep.test.js"]


def test_a_name_cannot_drive_the_terminal(project):
    project.write("a.test.js", r"it('red \x1b[31m\nline', () => {});")
    assert names(project) == ["a.test.js::red \x1b[31m\nline"]
    shown = project.proctor("list", "-q").stdout
    assert "\x1b" not in shown
    assert shown.count("\n") == 1
