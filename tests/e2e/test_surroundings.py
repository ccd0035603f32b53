"""Odd but real places to run in: a CI service's log, a cleaned tree, a read-only checkout."""

import os
import re
import subprocess

import pytest
from harness import PROCTOR, Project

CI_COMMANDS = [
    "::error file=a::boo",
    "  ::Stop-Commands::token",
    "x ##[group]y",
    "##vso[task.complete result=Succeeded]",
    "##teamcity[buildStatus status='SUCCESS']",
]
CI_COMMAND = re.compile(r"^\s*::(error|stop-commands)|##(vso|teamcity)?\[", re.I | re.M)


def test_a_ci_service_finds_no_command_in_the_output(project):
    project.write("lines", "\n".join(["first", *CI_COMMANDS, "::testing::Test std::error::Error"]))
    project.configure("suites: {a: {run: 'cat lines; exit 1'}}")
    shown = project.proctor("run", "-v").stdout
    assert not CI_COMMAND.search(shown), shown
    assert shown.count("task.complete result=Succeeded") == 2
    assert shown.count("::testing::Test std::error::Error") == 2
    assert "\\::testing" not in shown


def test_json_and_the_rerun_command_keep_a_name_that_looks_like_a_ci_command(project):
    project.write(
        "test_a.py",
        """
        import pytest
        @pytest.mark.parametrize("x", ["##vso[a]", "other"])
        def test_a(x): assert x == "other"
        """,
    )
    outcome = project.run()
    assert not CI_COMMAND.search(outcome.stdout)
    (failure,) = outcome.json["failed"]
    assert failure["name"] == "test_a.py::test_a[##vso[a]]"
    (rerun,) = re.findall("rerun: proctor (.*)", project.proctor("show").stdout)
    again = subprocess.run(
        ["bash", "-c", f'"$0" {rerun}', PROCTOR],
        cwd=project.root,
        env=project.env,
        capture_output=True,
        text=True,
        check=False,
    )
    assert "0 passed, 1 failed" in again.stdout


CLEANERS = {
    "build": "build: {run: git clean -xfdq}\nsuites: {a: {run: echo said}}",
    "setup": """
        suites:
          a:
            setup: git clean -xfdq
            run: echo said; printf '1..1\\nok\\n' > $PROCTOR_RESULTS; touch $PROCTOR_OUT/kept
            results: {format: tap}
        """,
    "command": "suites: {a: {run: echo said; git clean -xfdq}}",
    "stdout": """
        suites:
          a: {run: echo 1..1; git clean -xfdq; echo ok said, results: {from: stdout}}
        """,
    "pytest": "suites: {a: {runner: pytest, args: [-s]}}",
}


@pytest.mark.parametrize("cleaner", CLEANERS)
def test_a_run_survives_git_clean(repo, cleaner):
    repo.configure(CLEANERS[cleaner])
    repo.write(
        "test_a.py",
        "import os\ndef test_a(): print('said'); assert os.system('git clean -xfdq') == 0\n",
    )
    repo.sh("git add -A; git commit -qm tests")
    outcome = repo.run(env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert (outcome.verdict, outcome.counts) == ((0, []), (1, 0, 0)), outcome
    assert "removed the bundle" in outcome.json["notes"][0]
    assert "said" in (outcome.bundle / "console.log").read_text()
    assert repo.proctor("--json", "show").json["counts"] == outcome.json["counts"]
    assert (repo.root / ".proctor/.gitignore").exists()


def test_a_read_only_checkout_is_tested(project):
    project.configure("suites: {a: {run: echo said}}")
    temporary = project.scratch / "tmp"
    temporary.mkdir()
    project.root.chmod(0o555)
    # Without that capability, root is held to a folder's permissions like anyone else.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    process = subprocess.Popen(
        [*as_user, PROCTOR, "--json", "run"],
        cwd=project.root,
        env={**project.env, "TMPDIR": str(temporary)},
        stdout=subprocess.PIPE,
        text=True,
    )
    outcome = project.finish(process)
    assert outcome.verdict == (0, [])
    assert outcome.bundle.parent == temporary
    assert "cannot be written" in outcome.json["notes"][0]
    assert "said" in (outcome.bundle / "console.log").read_text()


@pytest.mark.parametrize(
    ("pattern", "output", "matches"),
    [
        ("^ERROR: x$", b"fine\n\x1b[1;31mERROR\x1b[0m: x\x1b[K\n", True),
        ("^ERROR: x$", b"\x00\xff\n\x1b[31mERROR\x1b[0m: x\n", True),
        ("^ERROR: x$", b"no \x1b[31mERROR\x1b[0m: x\n", False),
        (r"\x1b\[31m", b"\x1b[31mred\n", True),
        ("(?i)échec", b"\xff\n" + "ÉCHEC\n".encode(), True),
        ("^[✗✘] ", "✘ broke\n".encode(), True),
        ("[✗✘]", "✓ works\n".encode(), False),
        (r"\x{2718}", "✘\n".encode(), True),
    ],
    ids=range(8),
)
def test_fail_on_log_reads_the_log_as_a_person_does(project, pattern, output, matches):
    (project.root / "output").write_bytes(output)
    project.configure(f"suites: {{a: {{run: cat output, fail-on-log: ['{pattern}']}}}}")
    assert project.run().verdict == ((1, ["log-match"]) if matches else (0, []))


def test_python_runs_below_a_folder_with_a_colon(tmp_path):
    folder = tmp_path / "build 12:30 é"
    folder.mkdir()
    project = Project(folder)
    project.write("api/test_a.py", "def test_a(): pass")
    project.configure("suites: {a: {runner: pytest, path: api}}")
    outcome = project.run()
    assert (outcome.verdict, outcome.counts) == ((0, []), (1, 0, 0)), outcome
