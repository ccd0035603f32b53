"""`proctor lint` as a command. test_lint_rules.py has what its rules find."""

import json

import pytest

SOUND = "def test_sound():\n    assert total() == 5\n"
EMPTY = "def test_empty():\n    total()\n"


def lint(project, *words, **options):
    return project.proctor("--json", "lint", *words, **options)


def places(outcome):
    return [(finding["code"], finding["line"]) for finding in outcome.json["findings"]]


def names(outcome):
    return [finding["test"].rpartition("::")[2] for finding in outcome.json["findings"]]


def test_a_healthy_project_passes_and_says_how_much_was_read(project):
    project.write("test_cart.py", SOUND)
    outcome = project.proctor("lint")
    assert (outcome.code, outcome.stdout) == (0, "passed  1 test read in 1 file, 0 findings\n")
    assert project.proctor("-q", "lint").stdout == ""


def test_a_finding_has_its_place_its_test_and_the_next_step(project):
    project.write("tests/test_cart.py", SOUND + EMPTY)
    outcome = project.proctor("lint")
    assert outcome.code == 1
    assert outcome.stdout == (
        "tests/test_cart.py:3: the test asserts nothing  [no-assertion]\n"
        "    in tests/test_cart.py::test_empty\n"
        "\n"
        "     1  no-assertion  assert on the result; "
        "if a library's function does, name it in `lint.assertions`\n"
        "        to keep one, write LINT_ALLOW(CODE): reason in a comment in its test\n"
        "\n"
        "FAILED  2 tests read in 1 file, 1 finding\n"
    )
    finding = lint(project).finding("no-assertion")
    assert [finding[key] for key in ("file", "line", "test", "message")] == [
        "tests/test_cart.py",
        3,
        "tests/test_cart.py::test_empty",
        "the test asserts nothing",
    ]


def test_no_tests_is_no_pass(project):
    project.write("cart.py", "def total():\n    return 5\n")
    outcome = project.proctor("lint")
    assert outcome.code == 3 and "UNTRUSTED  0 tests read" in outcome.stdout


def test_paths_choose_the_tests_and_helpers_come_from_anywhere(project):
    project.configure("")
    project.write("tests/support.py", "def adds_up():\n    assert total() == 5\n")
    project.write("tests/a/test_one.py", "def test_one():\n    adds_up()\n")
    project.write("tests/b/test_two.py", EMPTY)
    project.write("examples/test_three.py", EMPTY)
    assert lint(project, "tests/a").verdict == (0, [])
    assert lint(project, "test_two.py", cwd=project.root / "tests/b").code == 1
    assert lint(project).json["tests"] == 2
    assert lint(project, "examples").verdict == (1, ["no-assertion"])


def test_rules_are_chosen_by_the_file_and_then_by_the_command_line(project):
    project.write("test_cart.py", EMPTY + "def test_true():\n    assert True\n")
    project.write("old/test_old.py", "def test_old():\n    assert a == a\n")
    project.configure("lint: {disable: no-assertion, exclude: 'old/**'}")
    assert lint(project).codes == ["constant-assertion"]
    assert lint(project, "--enable", "no-assertion").codes == ["constant-assertion", "no-assertion"]
    assert lint(project, "--rule", "no-assertion").codes == ["no-assertion"]
    assert lint(project, "--disable", "constant-assertion").verdict == (0, [])


@pytest.mark.parametrize(
    ("words", "configuration", "text"),
    [
        (["--enable", "no-asertion"], "", "did you mean 'no-assertion'?"),
        ([], "lint:\n  disable:\n    - no-assertion\n    - focussed-test\n", "proctor.yaml:4:7"),
        (["missing"], "", "there is no file or folder 'missing'"),
        ([".."], "", "is outside the project"),
        (["--sarif", "test_cart.py"], "", "would overwrite the source file"),
        (["--json", "--sarif", "-"], "", "both want standard output"),
        (["--base", "main"], "", "git"),
    ],
)
def test_misuse_is_explained(project, words, configuration, text):
    file = project.write("test_cart.py", SOUND)
    project.configure(configuration)
    outcome = project.proctor("lint", *words)
    assert outcome.code == 2 and text in outcome.stderr, outcome
    assert file.read_text() == SOUND


def test_a_comment_with_a_reason_excuses_its_own_test_only(project):
    project.write(
        "test_cart.py",
        """
        # LINT_ALLOW(no-assertion): the sanitizer judges
        @pytest.mark.slow
        def test_above():
            total()
        def test_inside():
            assert True  # LINT_ALLOW(constant-assertion, own-class-mocked): shows the format
        def test_after_its_last_line():
            total()  # LINT_ALLOW(no-assertion): the sanitizer judges
        def test_neighbour():
            total()
        def test_no_reason():
            # LINT_ALLOW(no-assertion):
            total()
        def test_misspelt():
            # LINT_ALLOW(no-asertion): the sanitizer judges
            total("# LINT_ALLOW(no-assertion): only text")
        # LINT_ALLOW(no-assertion): was needed once
        def test_repaired():
            assert total()
        """,
    )
    outcome = lint(project)
    assert places(outcome) == [
        ("no-assertion", 9),
        ("no-assertion", 11),
        ("bad-suppression", 12),
        ("no-assertion", 14),
        ("bad-suppression", 15),
        ("unused-suppression", 17),
    ]
    assert [(kept["line"], kept["reason"]) for kept in outcome.json["suppressed"]] == [
        (3, "the sanitizer judges"),
        (6, "shows the format"),
        (7, "the sanitizer judges"),
    ]


def test_a_comment_can_excuse_a_whole_file(project):
    project.write("test_cart.py", EMPTY + "# LINT_ALLOW_FILE(no-assertion): these are timed\n")
    outcome = project.proctor("-v", "lint")
    assert outcome.code == 0
    assert "suppressed: these are timed" in outcome.stdout and "1 suppressed" in outcome.stdout


def test_base_keeps_the_tests_that_the_branch_touched(repo):
    old = EMPTY.replace("empty", "old")
    weakened = "def test_weakened():\n    total()\n    assert total()\n    total()\n"
    repo.write("test_cart.py", old + weakened + SOUND)
    repo.sh("git add -A; git commit -qm tests; git branch base")
    untouched = lint(repo, "--base", "base")
    assert (untouched.code, untouched.json["tests"], untouched.json["tests_found"]) == (0, 0, 3)

    repo.write("test_cart.py", old + weakened.replace("    assert total()\n", "") + SOUND)
    repo.sh("git commit -qam weaken")
    repo.write("test_cart.py", (repo.root / "test_cart.py").read_text() + "\n\n" + SOUND)
    repo.write("test_new.py", EMPTY)
    outcome = lint(repo, "--base", "base")
    assert names(outcome) == ["test_weakened", "test_sound", "test_empty"]
    assert outcome.json["tests"] == 3


def test_base_sees_a_test_lose_its_last_line(repo):
    repo.write("test_cart.py", EMPTY + "    assert total()\n" + SOUND)
    repo.sh("git add -A; git commit -qm tests")
    repo.write("test_cart.py", EMPTY + SOUND)
    assert names(lint(repo, "--base", "HEAD")) == ["test_empty"]


def test_sarif_places_findings_from_the_top_of_the_repository(repo):
    repo.write("shop/proctor.yaml", "")
    repo.write("shop/my tests/test_cart.py", "def test_it():\n    assert a[0] == a[0]\n")
    repo.write("shop/test_kept.py", "# LINT_ALLOW(no-assertion): timed\n" + EMPTY)
    outcome = repo.proctor("-C", "shop", "lint", "--sarif", "out/lint.sarif")
    assert outcome.code == 1 and "FAILED" in outcome.stdout
    written = json.loads((repo.root / "shop/out/lint.sarif").read_text())
    assert repo.proctor("-C", "shop", "lint", "--sarif", "-").json == written

    (run,) = written["runs"]
    found, kept = run["results"]
    assert run["tool"]["driver"]["rules"][found["ruleIndex"]]["id"] == "self-comparison"
    assert found["message"]["text"] == "`a\\[0\\]` is compared with itself"
    assert found["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "shop/my%20tests/test_cart.py", "uriBaseId": "SRCROOT"},
        "region": {"startLine": 2},
    }
    assert kept["suppressions"] == [{"kind": "inSource", "justification": "timed"}]


def test_a_report_that_cannot_be_written_is_no_pass(project):
    project.write("test_cart.py", SOUND)
    outcome = project.proctor("lint", "--sarif", "test_cart.py/lint.sarif")
    assert outcome.code == 3 and "lint.sarif" in outcome.stderr


def test_findings_are_annotated_on_github(project):
    project.write("test_cart.py", EMPTY)
    env = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(project.scratch)}
    printed = project.proctor("lint", env=env).stdout
    assert "::error file=project/test_cart.py,line=1,title=no-assertion::the test" in printed


def test_a_name_stays_text(project):
    project.write("package.json", '{"devDependencies": {"jest": "29"}}')
    project.write("cart.test.js", "it('\x1b[31mred', () => { total() })")
    printed = project.proctor("lint", "--enable", "no-assertion").stdout
    assert "red" in printed and "\x1b" not in printed


def test_a_syntax_error_loses_only_its_test_and_is_counted(project):
    project.configure("lint: {enable: [no-assertion]}")
    project.write(
        "CartTests.cs",
        """
        using NUnit.Framework;
        public class CartTests {
            [Test] public void Broken() {
                Total((;
            }
            [Test] public void Empty() {
                Total();
            }
            [Test] public void Sound() {
                Assert.That(Total(), Is.Zero);
            }
        }
        """,
    )
    assert places(lint(project)) == [("no-assertion", 6)]
    assert "1 file with syntax errors" in project.proctor("lint").stdout


def test_a_file_that_cannot_be_read_is_no_pass(project):
    project.write("test_cart.py", SOUND)
    project.write("test_huge.py", SOUND + "#" * (9 << 20))
    outcome = project.proctor("lint")
    assert outcome.code == 3 and "1 file not read" in outcome.stdout, outcome


def test_long_lines_and_deep_nesting_are_read(project):
    deep = "f(" * 2000 + ")" * 2000
    long = "a" + ".b()" * 5000
    chain = "".join(f"def step{i}():\n    step{i + 1}()\n" for i in range(3000))
    project.write(
        "test_cart.py",
        f"def test_deep():\n    {deep}\ndef test_long():\n    {long}\n"
        f"def test_far():\n    step0()\n{chain}def step3000():\n    assert {deep}\n",
    )
    assert names(lint(project)) == ["test_deep", "test_long"]


def test_a_rule_is_explained(project):
    printed = project.proctor("explain", "own-class-mocked").stdout
    assert "lint: {enable: [own-class-mocked]}" in printed


def test_a_rule_that_is_opt_in_for_a_language_says_what_it_left_out(project):
    project.write("T.cs", "class T { [Test] public void Runs() { Run(); } }")
    project.write("test_t.py", "def test_runs():\n    run()\n")

    def check(*words):
        found = project.proctor("--json", "lint", *words).json
        return [finding["file"] for finding in found["findings"]], found["not_checked"]

    assert check() == (["test_t.py"], {"no-assertion": 1})
    assert "1 test not checked for no-assertion" in project.proctor("lint", "T.cs").stdout
    assert check("--enable", "no-assertion") == (["T.cs", "test_t.py"], {})
    assert check("--rule", "no-assertion") == (["T.cs", "test_t.py"], {})
    assert check("--disable", "no-assertion") == ([], {})
    assert "To turn it on for C#, Dart" in project.proctor("explain", "no-assertion").stdout
