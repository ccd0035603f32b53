"""`proctor red` on real git branches of a Python project."""

import subprocess
import textwrap

from mutants import PYTHON, contents

UNITTEST = f"suites: {{unit: {{runner: unittest, program: [{PYTHON}, -m, unittest]}}}}"


def branch(project, base, head):
    """Commits `base` on main, and leaves `head` uncommitted on a branch. None deletes a file."""
    for path, text in base.items():
        project.write(path, text)
    script = "git init -qb main; git add -A; git -c user.name=a -c user.email=a@b commit -qm base"
    script += "; git switch -qc work"
    subprocess.run(["bash", "-ec", script], cwd=project.root, env=project.env, check=True)
    for path, text in head.items():
        if text is None:
            (project.root / path).unlink()
        else:
            project.write(path, text)


def red(project, *words):
    return project.proctor("--json", "red", *words)


def statuses(outcome):
    assert outcome.stdout, outcome
    return {
        test["name"].replace("::", ".").rpartition(".")[2]: test["status"]
        for test in outcome.json["tests"]
    }


def case(body, imports="from shop import total"):
    body = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    return f"import unittest\n{imports}\n\nclass Totals(unittest.TestCase):\n{body}\n"


OLD = "def test_old(self):\n    self.assertEqual(total([1]), 1)\n"
BASE = {
    "proctor.yaml": UNITTEST,
    "shop.py": "def total(items): return sum(items)\n",
    "test_shop.py": case(OLD),
}
FIXED = "def total(items): return max(sum(items), 0)\ndef tax(): return 2\n"
CLAMPS = "def test_clamps(self): self.assertEqual(total([-1]), 0)\n"


def test_each_test_gets_its_own_answer_whatever_fails_to_import(project):
    tests = """
def test_vacuous(self): self.assertEqual(total([2]), 2)
def test_imports_new(self): self.assertEqual(levy(), 2)
def test_calls_new(self): self.assertEqual(shop.tax(), 2)
# GREEN_ON_BASE(characterization): as it always was
def test_pinned(self): self.assertEqual(total([]), 0)
@unittest.skip("later")
def test_later(self): self.fail()
"""
    head = {
        "shop.py": FIXED,
        "rates.py": "RATE = 3\n",
        "testutil.py": "HELP = 1\n",
        "test_shop.py": case(
            OLD + CLAMPS + tests, "import shop, testutil\nfrom shop import tax as levy, total"
        ),
        "test_rates.py": case(
            "def test_rate(self): self.assertEqual(rates.RATE, 3)", "import rates"
        ),
    }
    branch(project, BASE, head)
    before = contents(project.root)
    outcome = red(project)
    assert statuses(outcome) == {
        "test_clamps": "failed",
        "test_vacuous": "green",
        "test_imports_new": "not-built",
        "test_calls_new": "not-built",
        "test_pinned": "excused",
        "test_later": "skipped",
        "test_rate": "not-built",
    }, outcome
    assert outcome.verdict == (1, [])
    assert contents(project.root) == before


def test_a_healthy_branch_passes_in_place_too(project):
    head = {
        "shop.py": "from sums import total\n",
        "sums.py": FIXED,
        "old.py": None,
        "test_shop.py": case(OLD + CLAMPS),
    }
    branch(project, {**BASE, "shop.py": "from old import total\n", "old.py": "total = sum\n"}, head)
    before = contents(project.root)
    outcome = project.proctor("red", "--in-place", env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert outcome.code == 0, outcome
    assert "PASSED  1 test new or changed since main: 1 failed there" in outcome.stdout
    assert contents(project.root) == before


def test_a_comment_needs_a_reason_and_something_to_excuse(project):
    tests = f"# GREEN_ON_BASE(refactor): stale\n{CLAMPS}"
    tests += "# GREEN_ON_BASE(refactor):\ndef test_bare(self): total([])\n"
    branch(project, BASE, {"shop.py": FIXED, "test_shop.py": case(OLD + tests)})
    outcome = red(project)
    assert outcome.verdict == (1, ["excuse-unused", "excuse-without-reason"]), outcome
    assert statuses(outcome) == {"test_clamps": "failed", "test_bare": "green"}


def test_a_base_that_cannot_run_proves_nothing(project):
    suite = "suites: {unit: {run: bash check.sh, results: {format: tap, from: stdout}}}"
    base = {"proctor.yaml": suite}
    branch(project, base, {"check.sh": "echo 1..1; echo ok 1 test_new\n", "test_new.sh": "true\n"})
    outcome = red(project)
    assert (outcome.code, statuses(outcome)) == (3, {"sh": "unmeasured"}), outcome


def test_only_what_a_test_does_makes_it_new(project):
    base = """
        def test_moved(self): self.assertEqual(total([1]), 'a')
        def test_old_name(self): self.assertEqual(total([2]), 2)
        def test_formatted(self): self.assertEqual(total([3]), 'b')
        def test_copied(self): self.assertEqual(total([4]), 4)
        @unittest.skip("not yet")
        def test_unskipped(self): self.assertEqual(total([5]), 5)
        def test_shortened(self):
            total([6])
            total([7])
        def test_indented(self):
            if total([]):
                total([8])
            total([9])
        """
    head = """
        def test_new_name(self): self.assertEqual(total([2]), 2)
        def test_formatted(self):
            '''Words.'''
            self.assertEqual(  # why
                total([3]), "b",
            )
        def test_copied(self): self.assertEqual(total([4]), 4)
        def test_copy(self): self.assertEqual(total([4]), 4)
        def test_unskipped(self): self.assertEqual(total([5]), 5)
        def test_shortened(self):
            total([6])
        def test_indented(self):
            if total([]):
                total([8])
                total([9])
        """
    moved = case("def test_moved(self): self.assertEqual(total([1]), 'a')")
    branch(
        project,
        {**BASE, "test_shop.py": case(base)},
        {"test_shop.py": case(head), "test_more.py": moved},
    )
    outcome = red(project, "--list")
    assert set(statuses(outcome)) == {
        "test_copy",
        "test_unskipped",
        "test_shortened",
        "test_indented",
    }


def test_no_test_is_no_pass_but_a_move_is(project):
    branch(project, BASE, {"shop.py": FIXED})
    assert red(project).verdict == (3, ["no-tests"])
    assert red(project, "--allow-empty").verdict == (0, [])
    (project.root / "test_shop.py").rename(project.root / "test_totals.py")
    outcome = red(project)
    assert (outcome.verdict, outcome.json["moved"]) == ((0, []), 1), outcome
    assert red(project, "--base", "nowhere").code == 2


def test_sides(project):
    wanted = {
        "data/rates.json": "production",
        "pkg/testdata/in.json": "tests",
        "tests/helper.py": "tests",
        "pyproject.toml": "build",
        "sandbox/fake.py": "tests",
        "lib/fixtures/load.py": "production",
    }
    branch(project, BASE, dict.fromkeys(wanted, "# text\n"))
    outcome = red(project, "--list", "--support", "sandbox/**", "--production", "lib/**")
    assert {file["path"]: file["side"] for file in outcome.json["files"]} == wanted


def test_git_starts_no_more_often_for_more_changed_files(project):
    def starts():
        trace = project.root / ".git" / "trace"
        trace.unlink(missing_ok=True)
        outcome = project.proctor("--json", "red", "--list", env={"GIT_TRACE": str(trace)})
        return len(outcome.json["files"]), trace.read_text().count("built-in: git ")

    names = [f"part{number}.py" for number in range(20)]
    branch(project, BASE | dict.fromkeys(names, "a = 1\n"), {names[0]: "a = 2\n"})
    _, for_one = starts()
    for name in names:
        project.write(name, "a = 2\n")
    assert starts() == (20, for_one)
