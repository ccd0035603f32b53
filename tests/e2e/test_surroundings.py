"""Odd but real places to run in: a CI service's log, a cleaned tree, a read-only checkout."""

import json
import re
import subprocess

import pytest
from covering import hits_of
from harness import NODE_MODULES, PROCTOR, Project
from workspaces import SEED, Workspace, notes_of, workspace_of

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


@pytest.fixture
def anyones():
    with workspace_of("ordinary") as repo:
        repo.sh(SEED)
        yield repo


@pytest.mark.parametrize("closed", [".", ".proctor"])
def test_a_checkout_that_cannot_be_written_keeps_its_runs_and_history(anyones, closed):
    """The second is what one run under sudo leaves."""
    anyones.plan({"good": "echo said", "bad": 'test -z "$FAIL"'})
    anyones.sh(f"mkdir -p {closed}; chmod 555 {closed}")
    outcome = anyones.run("--changed", env={"FAIL": "1"})
    assert outcome.verdict == (1, ["test-failed"])
    assert anyones.state_folder in outcome.bundle.parents
    assert "takes its place" in notes_of(outcome)
    assert anyones.proctor("--json", "show").json["bundle"] == outcome.json["bundle"]
    assert anyones.run("--failed").counts == (1, 0, 0)
    assert anyones.run("--changed").code == 0
    assert {suite["verdict"] for suite in anyones.run("--changed").json["suites"]} == {"reused"}
    assert anyones.run("--detach", env={"FAIL": "1"}).code == 0
    assert anyones.proctor("wait").code == 1


def test_a_read_only_checkout_is_tested_with_no_state_folder_either(anyones):
    anyones.plan("echo said")
    anyones.sh("mkdir ../tmp ../state; chmod 555 . ../state")
    outcome = anyones.run(env={"TMPDIR": str(anyones.scratch / "tmp")})
    assert outcome.verdict == (0, [])
    assert outcome.bundle.parent == anyones.scratch / "tmp"
    assert "no history is kept" in notes_of(outcome)
    assert "said" in (outcome.bundle / "console.log").read_text()


def test_a_user_with_no_name_and_no_home_as_in_a_container(repo):
    repo.plan({"it": {"run": "true", "locks": "host"}})
    script = "unshare --map-user=54321 env -u USER -u HOME proctor run -q 2>&1"
    assert repo.sh(script) == ""


def test_an_odd_path_and_a_locale_with_a_decimal_comma_change_nothing(tmp_path):
    folder = tmp_path / "l'été (v2), 100% & $co [x] #1"
    folder.mkdir()
    repo = Workspace(folder)
    repo.sh(f"{SEED} localedef -i de_DE -f ISO-8859-1 {tmp_path}/de")
    repo.env.update(LOCPATH=str(tmp_path), LC_ALL="de")
    repo.env["ASAN_OPTIONS"] += ":detect_leaks=0"  # glibc's newlocale() leaks its copy of LOCPATH.
    assert repo.sh("printf %.1f 2") == "2,0"
    suite = {
        "run": """
            echo '<testsuite><testcase name="é" time="1.5"/></testsuite>' > "$PROCTOR_RESULTS"
            printf 'SF:%s\\nDA:1,1\\nend_of_record\\n' "$PWD/a.c" > "$PROCTOR_COVERAGE"
            echo '{"p95": 1.25}' > "$PROCTOR_OUT/it.json"; echo more >> top.txt
        """,
        "metrics": {"from": "$PROCTOR_OUT/it.json", "gates": {"p95": {"min": 1.2, "max": 1.3}}},
        "files": [{"to": "src/a.txt", "from": "src/b.txt"}],
    }
    repo.write("a.c", "one();\n")
    repo.plan({"it": suite}, coverage={"min": 99.5})
    before = repo.state()
    for mode in ("restore", "isolate", "copy"):
        outcome = repo.run("--coverage", "--workspace", mode)
        assert outcome.verdict == (0, []), outcome
        assert outcome.suite("it")["metrics"][0]["value"] == 1.25
        assert hits_of(outcome) == {"a.c": {1: 1}}
        assert re.search(r'name="é".* time="1\.50*"', (outcome.bundle / "junit.xml").read_text())
    assert repo.state() == before


@pytest.mark.parametrize("runner", ["mocha", "vitest"])
def test_javascript_runs_below_a_folder_that_is_no_plain_url(tmp_path, runner):
    """Jenkins names a branch's folder so."""
    folder = tmp_path / "app, feature%2Fcart"
    folder.mkdir()
    project = Project(folder)
    project.env["PROCTOR_HOME"] = str(tmp_path / "state")
    (project.root / "node_modules").symlink_to(NODE_MODULES)
    project.write("test/a.test.js", "it('adds', () => {})")
    args = ["--globals"] if runner == "vitest" else []
    project.configure(json.dumps({"suites": {"js": {"runner": runner, "args": args}}}))
    outcome = project.run()
    assert (outcome.verdict, outcome.counts) == ((0, []), (1, 0, 0)), outcome


def test_a_disk_that_fills_gives_no_pass_and_loses_no_work(repo):
    repo.plan(
        "echo changed > src/a.txt; cat /dev/zero > ../filler || true; seq 9999", {"mode": "restore"}
    )
    shown = repo.sh_with_mounts(
        """
        mkdir ../disk; mount -t tmpfs -o size=2m none ../disk; cp -a . ../disk/app; cd ../disk/app
        export PROCTOR_HOME=$PWD/../state
        seq 9999 > src/a.txt
        proctor run 2>&1 || echo "filled: $?"
        cat /dev/zero >> ../filler 2>/dev/null || true
        proctor run 2>&1 || echo "full: $?"
        rm ../filler
        proctor recover; seq 9999 | cmp - src/a.txt
        """
    )
    assert "filled: 3" in shown
    assert "full: 4" in shown
    assert "[restore-failed]" in shown
    assert "could not undo all of: modified src/a.txt" in shown
    assert shown.count("undid:") == 1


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
