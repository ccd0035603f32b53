"""`proctor workspace`, the preconditions, and `regenerates`."""

import re
from pathlib import Path

import pytest
from harness import wait_until
from workspaces import DIRTY, SUBMODULE, notes_of

PUSH = "git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main"
MODES = ["audit", "restore", "isolate", "copy"]


def test_diff_verify_restore_and_end(repo):
    repo.sh(DIRTY)
    before = repo.state()
    assert repo.proctor("workspace", "begin").code == 0
    assert repo.proctor("workspace", "verify").code == 0
    repo.sh("echo x > top.txt; git add top.txt; rm notes.txt; touch new a.log; chmod +x src/b.txt")
    listed = repo.proctor("--json", "workspace", "diff", cwd=repo.root / "src").json["changes"]
    assert sorted((change["path"], change["kind"]) for change in listed) == [
        ("new", "added"),
        ("notes.txt", "deleted"),
        ("src/b.txt", "mode"),
        ("top.txt", "modified"),
        ("top.txt", "staged"),
    ]
    verdict = repo.proctor("workspace", "verify")
    assert (verdict.code, "deleted notes.txt\n" in verdict.stdout) == (1, True)
    restored = repo.proctor("--json", "workspace", "restore").json
    assert Path(restored["saved"], "files", "top.txt").read_text() == "x\n"
    assert repo.proctor("workspace", "verify").code == 0
    repo.sh("rm -rf .git a.log; echo ': [' > proctor.yaml")
    assert repo.proctor("workspace", "end").code == 0
    assert (repo.state(), repo.snapshots()) == (before, [])


def test_calls_nest(repo):
    script = """
        proctor workspace begin; echo outer > top.txt
        proctor workspace begin; echo inner > top.txt
        proctor workspace end -q; cat top.txt; proctor workspace end -q; cat top.txt
    """
    assert repo.sh(script) == "outer\ntop\n"


@pytest.mark.parametrize("mode", MODES)
def test_calls_work_inside_a_run(repo, mode):
    suite = {
        "setup": "proctor workspace begin",
        "run": "echo x > top.txt; proctor workspace diff | grep -x 'modified top.txt'",
        "teardown": "proctor workspace end; grep -x top top.txt",
    }
    unpaired = {"run": "if proctor workspace end; then exit 1; fi"}
    repo.plan({"it": suite, "unpaired": unpaired}, {"mode": mode})
    outcome = repo.run()
    assert (outcome.verdict, outcome.counts, repo.snapshots()) == ((0, []), (2, 0, 0), []), outcome


@pytest.mark.parametrize("mode", MODES[1:])
def test_a_begin_with_no_end_goes_with_the_protected_run(repo, mode):
    repo.plan("echo x > top.txt; proctor workspace begin", {"mode": mode})
    assert repo.run().verdict == (0, [])
    assert repo.proctor("recover").stdout == "nothing to recover\n"


def test_recover_brings_back_a_workspace_that_is_gone(repo):
    repo.sh(SUBMODULE + DIRTY)
    before = repo.state()
    repo.sh("proctor workspace begin; cd ..; rm -rf project; mkdir project")
    assert repo.proctor("recover").code == 0
    assert repo.state() == before


@pytest.mark.parametrize(
    ("words", "text"),
    [(["end"], "workspace begin"), (["begn"], "did you mean 'begin'?"), ([], "begin, restore")],
)
def test_misuse_is_explained(repo, words, text):
    outcome = repo.proctor("workspace", *words)
    assert (outcome.code, text in outcome.stderr) == (2, True), outcome


@pytest.mark.parametrize(
    ("key", "script", "words"),
    [
        ("require-clean", "touch kept.log; mkdir __pycache__; touch __pycache__/x gen", None),
        ("require-clean", "echo x >> top.txt", "top.txt is not committed"),
        ("require-clean", "touch lib/new", "lib/new is untracked"),
        ("require-clean", "touch lib/new lib/proctor_skip.yaml", None),
        ("require-clean", "git init -q nest", None),
        ("require-clean", "git init -q nest; touch nest/new", "nest/new is untracked"),
        ("require-clean", "rm -rf .git", "no git repository"),
        ("require-pushed", "echo x >> top.txt", None),
        ("require-pushed", "git commit -q --allow-empty -m x", "the repository has 1 commit on"),
        ("require-pushed", "git -C lib commit -q --allow-empty -m x", "lib has 1 commit on"),
        (
            "require-pushed",
            "cd lib; git commit -q --allow-empty -m x; touch proctor_skip.yaml",
            None,
        ),
    ],
)
def test_preconditions(repo, key, script, words):
    repo.plan("touch ../ran", {key: True, "writable": ["gen"]})
    repo.sh(f"git add -A\n{SUBMODULE}\n{PUSH}\n{script}")
    outcome = repo.run()
    assert outcome.verdict == ((4, ["dirty-workspace"]) if words else (0, [])), outcome
    assert (repo.scratch / "ran").exists() == (words is None)
    assert words is None or words in outcome.finding("dirty-workspace")["message"]


def test_a_backup_stands_on_its_own(repo):
    repo.sh("mv ../project ../main; git worktree add -q ../project")
    repo.sh(SUBMODULE + DIRTY + "echo secret > key.log; mkdir skip; touch skip/proctor_skip.yaml")
    repo.plan("true", {"backup": True})
    copy = Path(re.search("backed up in (.*)", notes_of(repo.run()))[1])
    status = repo.sh("rm -r skip; git status --short; git -C lib log")
    repo.sh("rm -rf ../main ../library")
    assert repo.sh("git status --short; git -C lib log", copy) == status
    assert (copy / "key.log").read_text() == "secret\n"


@pytest.mark.parametrize("mode", ["off", *MODES])
def test_regenerates_fails_with_the_diff_and_puts_back(repo, mode):
    repo.sh("mkdir out; echo ignored > out/c.txt; echo by hand >> src/a.txt")
    script = "echo one > src/a.txt; rm src/b.txt; echo new | tee src/new.txt out/c.txt"
    repo.plan({"it": {"run": script, "regenerates": ["src/**", "out/*.txt"]}}, {"mode": mode})
    before = repo.state()
    outcome = repo.run()
    assert outcome.verdict == (1, ["out-of-date"]), outcome
    diff = outcome.finding("out-of-date")["detail"]
    assert "--- a/src/a.txt\n+++ b/src/a.txt\n@@ -1,2 +1 @@\n one\n-by hand\n" in diff
    assert all(line in diff for line in ("-two\n", "+new\n", "-ignored\n"))
    assert (repo.state(), repo.snapshots()) == (before, [])


@pytest.mark.parametrize(
    ("glob", "verdict"), [("src/*.txt", (0, [])), ("scr/*.txt", (1, ["out-of-date"]))]
)
def test_regenerates_compares_only_what_is_listed_and_needs_no_git(repo, glob, verdict):
    repo.sh("rm -rf .git")
    script = "rm -r src; mkdir src; echo one > src/a.txt; echo two > src/b.txt; touch src/x.o"
    repo.plan({"it": {"run": script, "regenerates": glob}})
    assert repo.run().verdict == verdict
    assert (repo.root / "src/x.o").exists()


@pytest.mark.parametrize(
    ("suite", "workspace", "verdict"),
    [
        ({"regenerates": ["top.txt"]}, {"mode": "off"}, (1, ["out-of-date"])),
        ({}, {"mode": "restore", "require-clean": True}, (0, [])),
    ],
)
def test_a_second_run_does_not_take_the_first_ones_changes_for_the_users(
    repo, suite, workspace, verdict
):
    script = "echo x > top.txt; touch ../held; until test -e ../go; do sleep 0.01; done"
    repo.plan({"it": {"run": script, **suite}}, workspace)
    repo.sh("git add -A; git commit -qm plan")
    first = repo.start("--json", "run")
    try:
        wait_until((repo.scratch / "held").exists, "the first run has changed the file")
        second = repo.start("--json", "run")
        impatient = repo.start("--json", "run", "--lock-wait", "10ms")
        wait_until(lambda: impatient.poll() is not None, "the impatient run gives up")
    finally:
        (repo.scratch / "go").touch()
    assert repo.finish(impatient).verdict == (4, ["lock-busy"])
    assert [repo.finish(run).verdict for run in (first, second)] == [verdict] * 2
    assert repo.sh("cat top.txt") == "top\n"


@pytest.mark.parametrize("glob", ["typo/**", "link/**"])
def test_regenerates_does_not_pass_if_one_glob_compared_nothing(repo, glob):
    repo.sh("ln -s src link")
    repo.plan({"it": {"run": "true", "regenerates": ["top.txt", "src", glob]}})
    outcome = repo.run()
    assert outcome.verdict == (1, ["out-of-date"])
    assert glob in outcome.finding("out-of-date")["message"]


@pytest.mark.parametrize("mode", ["restore", "isolate", "copy"])
def test_regenerates_puts_back_what_is_also_writable(repo, mode):
    suite = {"run": "echo new | tee src/a.txt src/b.txt", "regenerates": ["src/a.*"]}
    repo.plan({"it": suite}, {"mode": mode, "writable": ["src/**"]})
    assert repo.run().verdict == (1, ["out-of-date"])
    assert repo.sh("cat src/a.txt src/b.txt") == "one\nnew\n"
