"""The workspace's modes, placed files and the history, on Windows's terms."""

import json
import stat

import pytest
from harness import Project
from wine import only_under_wine

LONG = "/".join(["a-folder-with-a-long-name" * 6] * 2) + "/file.txt"
FILES = {"mine.txt": "mine\r\n\x1a", "é/日本.txt": "unicode", "locked.txt": "locked", LONG: "long"}


def configure(project, mode, run, **suite):
    config = {"workspace": {"mode": mode}, "suites": {"it": {"run": run, **suite}}}
    project.configure(json.dumps(config))


def contents(project):
    files = (path for path in project.root.rglob("*") if path.is_file())
    named = {path.relative_to(project.root).as_posix(): path for path in files}
    return {
        name: (path.read_bytes(), bool(path.stat().st_mode & stat.S_IWUSR))
        for name, path in named.items()
        if not name.startswith((".git/", ".proctor/"))
    }


@pytest.fixture
def repo(project):
    for name, text in FILES.items():
        if name != LONG:
            project.write(name, text)
    project.commit_all()
    project.write(LONG, FILES[LONG])
    (project.root / "locked.txt").chmod(0o444)
    return project


@pytest.mark.parametrize("mode", ["restore", "copy"])
def test_a_vandal_leaves_no_trace(repo, mode):
    run = ["actor", "write", "mine.txt", "spoilt", "rm", "é/日本.txt", "rm", "locked.txt"]
    run += ["mkdir", "new", "write", "new/litter", ".", "write", LONG, "spoilt"]
    configure(repo, mode, [*run, "start", "git add mine.txt", "wait"])
    before = (contents(repo), repo.git("ls-files", "--stage"))
    outcome = repo.run()
    assert outcome.verdict == (0, []), outcome
    assert (contents(repo), repo.git("ls-files", "--stage")) == before
    assert not list(repo.scratch.glob("state/views/*"))


def test_a_change_of_letter_case_is_undone(project):
    for name in ("lower.txt", "UPPER.txt", "lower/a.txt", "UPPER/a.txt"):
        project.write(name, name)
    run = ["actor"]
    for name in ("lower.txt", "UPPER.txt", "lower", "UPPER"):
        run += ["mv", name, "between", "mv", "between", name.swapcase()]
    configure(project, "restore", run)
    before = contents(project)
    outcome = project.run()
    assert (outcome.verdict, contents(project)) == ((0, []), before), outcome


def test_isolate_is_refused(repo):
    configure(repo, "isolate", ["actor", "write", "mine.txt", "spoilt"])
    outcome = repo.run()
    assert outcome.verdict == (4, ["workspace-unprotected"])
    assert "`copy`" in outcome.finding("workspace-unprotected")["hint"]
    assert (repo.root / "mine.txt").read_bytes() == FILES["mine.txt"].encode()


def test_a_file_that_another_program_keeps_open_is_restored_later(project):
    project.write("mine.txt", "mine")
    spoils = ["actor", "write", "mine.txt", "spoilt", "write", "../in", ".", "await", "../held"]
    configure(project, "restore", spoils)
    holds = ["await", "../in", "open", "mine.txt", "write", "../held", ".", "await", "../go"]
    editor = project.actor(*holds)
    outcome = project.run()
    (project.scratch / "go").touch()
    project.finish(editor)
    assert outcome.verdict == (3, ["restore-failed"])
    assert "another program has it open" in outcome.finding("restore-failed")["message"]
    assert project.proctor("recover").code == 0
    assert (project.root / "mine.txt").read_text() == "mine"


def test_a_placed_file_waits_for_a_program_that_holds_it_briefly(project):
    project.write("settings", "mine").chmod(0o444)
    project.write("fixture", "for the test")
    run = ["actor", "cp", "settings", "../seen", "await", "../held"]
    configure(project, "off", run, files=[{"to": "settings", "from": "fixture"}])
    holds = ["await", "../seen", "open", "settings", "write", "../held", ".", "sleep", "200"]
    scanner = project.actor(*holds)
    outcome = project.run()
    project.finish(scanner)
    assert outcome.verdict == (0, []), outcome
    assert (project.scratch / "seen").read_text() == "for the test"
    assert contents(project)["settings"] == (b"mine", False)


def test_history_and_changes_last_between_runs(repo):
    repo.write(".gitignore", "*.out\n")
    repo.write("cases.tap", "1..2\nok 1 - a\nnot ok 2 - b\n")
    configure(repo, "audit", 'echo "$(<cases.tap)" > r.out', results={"from": "r.out"})
    assert [repo.run().code, repo.run("--changed").code] == [1, 1]
    assert "b" in repo.proctor("history", "--failed").stdout
    repo.write("cases.tap", "1..2\nok 1 - a\nok 2 - b\n")
    assert repo.run("--changed").counts == (2, 0, 0)
    (repo.root / "r.out").unlink()
    assert repo.run("--changed").code == 0
    assert not (repo.root / "r.out").exists()
    assert repo.proctor("show").code == 0


@only_under_wine
def test_reading_source_and_reports_gives_what_it_does_on_linux(project, tmp_path):
    (tmp_path / "linux").mkdir()
    linux = Project(tmp_path / "linux")
    answers = []
    for each in (project, linux):
        each.copy("tests/projects/pytest")
        each.copy("tests/reports")
        listed = each.proctor("--json", "list")
        judged = each.proctor("--json", "verify", "junit.xml", "trx.trx", "tap.tap")
        answers.append((listed.json, judged.verdict, judged.counts))
    assert answers[0] == answers[1]


def test_a_tool_may_name_a_file_the_windows_way(project):
    project.write("src/A Test.cs", "one\nthe line that failed\n")
    case = '<testcase name="a" file="src\\A Test.cs" line="2"><failure message="no"/></testcase>'
    project.write("made.xml", f'<testsuite tests="1">{case}</testsuite>')
    configure(project, "off", 'echo "$(<made.xml)"', results={"from": "stdout"})
    assert "(src/A Test.cs:2)" in project.proctor("run").stdout
