"""`proctor mutate` takes a result from an earlier run only while nothing behind it has changed."""

import json
import subprocess

import pytest
from mutants import PYTHON, by_function, fates, mutate, plant

pytestmark = pytest.mark.heavy

FAIL = "sys.exit(1)"
# The mutant of `a` is killed only while none of these says "lax".
SWITCHES = """
    import glob
    paths = ["data.txt", "ignored.txt", "../outside/data.txt", "../link", *glob.glob("cache/*")]
    texts = [open(path).read() for path in paths] + [os.environ.get("MODE")]
    strict = "lax" not in texts and os.path.exists("../flag") and os.path.exists("cache/strict")
"""


def reused(outcome):
    return sorted(name for name, mutant in by_function(outcome).items() if mutant.get("reused"))


def git(project, *words):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    subprocess.run(["git", *identity, *words], cwd=project.root, env=project.env, check=True)


@pytest.fixture
def switched(project):
    plant(project, {"a": "sys.exit(strict)", "b": ""}, always=SWITCHES)
    for path in ("data.txt", "ignored.txt", "cache/strict", "../outside/data.txt", "../flag"):
        project.write(path, "strict")
    project.write("../old/data.txt", "lax")
    (project.scratch / "link").symlink_to("flag-target")
    project.write("../flag-target", "strict")
    project.write(".gitignore", "ignored.txt\ncache/\n")
    git(project, "init", "-q")
    git(project, "add", "-A")
    assert fates(mutate(project)) == {"a": "killed", "b": "survived"}
    return project


def test_results_stand_until_fresh_is_given(switched):
    git(switched, "commit", "-qm", "A commit changes no file")
    again = mutate(switched)
    assert (again.code, fates(again)) == (1, {"a": "killed", "b": "survived"})
    assert reused(again) == ["a", "b"], again.json["notes"]
    assert by_function(again)["a"]["killed_by"] == ["unit"]
    assert "reused: 2 of the results" in switched.proctor("mutate", "lib.py").stdout
    assert reused(mutate(switched, "--fresh")) == []

    for record in switched.root.glob(".proctor/mutation/results-*"):
        record.write_text(record.read_text()[:-20])
    assert reused(mutate(switched)) == []


def relink(project):
    (project.scratch / "link").unlink()
    (project.scratch / "link").symlink_to("old/data.txt")


def swap_folders(project):
    (project.scratch / "outside").rename(project.scratch / "aside")
    (project.scratch / "old").rename(project.scratch / "outside")


def weaken_test(project):
    check = project.root / "check.py"
    check.write_text(check.read_text().replace("exit(strict)", "exit(0)"))


CHANGES = {
    "a test": weaken_test,
    "a data file": lambda project: project.write("data.txt", "lax"),
    "an ignored file": lambda project: project.write("ignored.txt", "lax"),
    "a new ignored file": lambda project: project.write("cache/new", "lax"),
    "an ignored file that went": lambda project: (project.root / "cache/strict").unlink(),
    "a file outside": lambda project: project.write("../outside/data.txt", "lax"),
    "a file outside that went": lambda project: (project.scratch / "flag").unlink(),
    "a link to an older file": relink,
    "an older folder in another's place": swap_folders,
    "a variable": lambda project: project.env.update(MODE="lax"),
    "the settings": lambda project: project.configure(
        f"suites: {{unit: {{run: [{PYTHON}, -S, check.py], env: {{MODE: lax}}}}}}"
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_kill_does_not_outlive_a_change(switched, change):
    CHANGES[change](switched)
    outcome = mutate(switched)
    assert (fates(outcome)["a"], reused(outcome)) == ("survived", [])


def test_a_kill_needs_its_own_suite_and_a_survivor_all(project):
    plant(project, {"a": FAIL, "b": ""})
    suites = {
        name: {"run": [json.loads(PYTHON), "-S", script], "inputs": [script, "lib.py"]}
        for name, script in {"unit": "check.py", "other": "other.py"}.items()
    }
    project.configure(json.dumps({"suites": suites, "not-inputs": ["*.md"]}))
    project.write("other.py", "import lib\n")
    assert fates(mutate(project)) == {"a": "killed", "b": "survived"}

    project.write("README.md", "No test reads this.")
    assert reused(mutate(project)) == ["a", "b"]

    project.write("other.py", "import lib\nassert lib.get_b() == 0\n")
    outcome = mutate(project)
    assert (fates(outcome), reused(outcome)) == ({"a": "killed", "b": "killed"}, ["a"])
