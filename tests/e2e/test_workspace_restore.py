"""The mode `restore`, and `recover`: everything comes back, and nothing is lost on the way."""

import os
import re
import resource
import signal
import tempfile
from pathlib import Path

import pytest
from harness import is_alive, wait_until
from workspaces import DIRTY, SEED, SUBMODULE, notes_of, workspace_of

RESTORE = {"mode": "restore"}
CONFLICT = """
git switch -qc side; echo side > top.txt; git commit -qam side
git switch -q main; echo main > top.txt; git commit -qam main
"""
FILTER = """
git config filter.lossy.clean 'tr a-z A-Z'; echo '*.txt filter=lossy' > .gitattributes
git add --renormalize .; git add -A; git commit -qm filter
"""
LFS = """
git lfs install --local; git lfs track '*.bin'; head -c 99999 /dev/urandom > big.bin
git add -A; git commit -qm lfs
"""
LINKED = "mv ../project ../main; git worktree add -q ../project"
STARTS = {
    "dirty": DIRTY + "chmod 600 src/b.txt; rm top.txt; ln -s nowhere link; mkdir empty",
    "submodule": SUBMODULE + "echo mine >> lib/lib.txt",
    "uninitialised submodule": SUBMODULE + "git submodule -q deinit lib",
    "merge": CONFLICT + "git merge side || true",
    "rebase": CONFLICT + "git rebase side || true",
    "detached": "git checkout -q --detach",
    "unborn": "rm -rf .git; git init -q; git add src",
    "no index": "rm -rf .git; git init -q",
    "linked worktree": LINKED,
    "sparse": "git sparse-checkout set --sparse-index other",
    "split index": "git config core.splitIndex true; git update-index --split-index" + DIRTY,
    "lossy filter": FILTER,
    "lfs": LFS,
    "autocrlf": "git config core.autocrlf true; printf 'a\\r\\nb\\n' > top.txt; git commit -qam x",
    "assume-unchanged": "git update-index --assume-unchanged top.txt; echo hidden > top.txt",
    "odd names": "echo 1 > $'a\\nb'; git add -A; echo 2 > $'\\xff\\xfe'; echo 3 > ':(top)*'",
    "sha256": "rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm x",
}
VANDALS = {
    "files": "git reset -q --hard; git clean -qfd; rm -rf ./*; mkdir top.txt; echo x > src",
    "git": "git sparse-checkout disable; git submodule -q update --init; git rebase --quit || true;"
    " echo x > top.txt; git add -A; git commit -qm leaked; git checkout -q --detach;"
    " git config user.name Vandal; git gc -q --prune=now",
    "everything": "find . -mindepth 1 -maxdepth 1 ! -name .proctor -exec rm -rf {} +; git init -q",
}


@pytest.mark.parametrize("vandal", VANDALS)
@pytest.mark.parametrize("start", STARTS)
def test_puts_back(repo, start, vandal):
    repo.sh(STARTS[start])
    repo.plan(VANDALS[vandal], RESTORE)
    before = repo.state()
    outcome = repo.run()
    assert outcome.verdict == ((3, ["workspace-changed"]) if vandal == "git" else (0, [])), outcome
    assert repo.state() == before
    repo.sh("git fsck --no-dangling")
    assert repo.snapshots() == []


@pytest.mark.parametrize(
    ("start", "finish"), [("merge", "git commit -q --no-edit"), ("rebase", "git rebase --continue")]
)
def test_what_was_in_progress_can_be_finished(repo, start, finish):
    repo.sh(STARTS[start])
    repo.plan(f"git {start} --abort", RESTORE)
    assert repo.run().verdict == (0, [])
    repo.sh(f"echo both > top.txt; git add top.txt; GIT_EDITOR=true {finish}")
    assert set(repo.sh("git log --format=%s main").split()) >= {"side", "main"}


@pytest.mark.parametrize(
    "script",
    [
        "echo junk > .git/index",
        "echo junk > .git/HEAD",
        "echo junk > .git/config",
        "echo junk > .git/refs/heads/main",
        "rm .git/HEAD",
        "rm -r .git/refs",
        "rm -r .git/objects",
        "mv .git moved",
        "git reset -q; git gc -q --prune=now",
        "git update-ref -d refs/heads/main; touch .git/{index,HEAD,refs/heads/main}.lock",
        "chmod -R u+w .git; for f in $(find .git -type f); do echo junk > $f; done",
        "mkdir -p .git/hooks; echo 'exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/*",
    ],
)
def test_mends_the_git_folder(repo, script):
    repo.sh(DIRTY)
    repo.plan(script, RESTORE)
    before = repo.state()
    outcome = repo.run()
    assert outcome.verdict == (0, []), outcome
    assert repo.state() == before
    repo.sh("git fsck --no-dangling; git commit -qm second")


def test_a_stale_lock_is_no_obstacle_and_stays(repo):
    repo.sh("touch .git/index.lock")
    repo.plan("echo x > top.txt", RESTORE)
    before = repo.state()
    assert repo.run().verdict == (0, [])
    assert (repo.state(), (repo.root / ".git/index.lock").exists()) == (before, True)


def test_never_writes_through_a_link(repo):
    repo.sh(SUBMODULE + "mkdir ../outside; echo theirs > ../outside/a.txt")
    repo.plan(
        "rm -r src lib .git/modules; for p in src lib .git/modules; do "
        "ln -s $PWD/../outside $p; done",
        RESTORE,
    )
    files, outside = repo.files(), repo.files(repo.scratch / "outside")
    assert repo.run().verdict == (3, ["restore-failed"])
    assert (repo.files(), repo.files(repo.scratch / "outside")) == (files, outside)
    repo.sh("rm .git/modules; proctor recover; git -C lib fsck")


def test_each_suite_starts_from_the_same_tree_and_none_overlap(repo):
    script = "mkdir ../busy; test ! -e mark; touch mark; sleep 0.05; rmdir ../busy"
    repo.plan(dict.fromkeys("abcd", script), RESTORE)
    outcome = repo.run("-j", "4")
    assert (outcome.verdict, outcome.counts) == ((0, []), (4, 0, 0))


def test_two_runs_take_turns(repo):
    repo.plan("test ! -e mark; touch mark; sleep 0.1", RESTORE)
    before = repo.state()
    runs = [repo.start("--json", "run") for _ in range(3)]
    assert [repo.finish(run).verdict for run in runs] == [(0, [])] * 3
    assert repo.state() == before


def test_a_run_that_waits_its_turn_does_not_keep_the_machine_from_the_other(repo):
    hold = "touch ../held; until test -e ../go; do sleep 0.01; done"
    alone = {"run": "true", "needs": ["hold"], "exclusive": "machine"}
    repo.plan({"hold": hold, "alone": alone}, RESTORE)
    first = repo.start("--json", "run", "--lock-wait", "30s")
    log = repo.scratch / "second.txt"
    try:
        wait_until((repo.scratch / "held").exists, "the first run has its turn")
        with log.open("w") as file:
            second = repo.start("run", stdout=file, stderr=file)
        wait_until(lambda: "waiting for" in log.read_text(), "the second run waits")
    finally:
        (repo.scratch / "go").touch()
    assert (repo.finish(first).verdict, repo.finish(second).code) == ((0, []), 0)


def test_leaves_alone_what_was_exempt_at_the_start(repo):
    repo.sh("mkdir skip; touch skip/proctor_skip.yaml; echo old > kept.log")
    script = """
        echo new | tee kept.log skip/x src/a.txt; mkdir -p out logs; touch out/x logs/a.log logs/a
        echo hidden > .gitignore; echo also >> .git/info/exclude; touch hidden also
        mkdir late; touch late/proctor_skip.yaml; rm skip/proctor_skip.yaml
    """
    repo.plan(script, {**RESTORE, "writable": ["src/a.*"]})
    before = repo.files()
    assert repo.run().verdict == (0, [])
    after = repo.files()
    differing = {
        path for path in before.keys() | after.keys() if before.get(path) != after.get(path)
    }
    assert differing == {
        *["kept.log", "out", "out/x", "logs", "logs/a.log"],
        *["skip/x", "skip/proctor_skip.yaml", "src/a.txt"],
    }


@pytest.mark.parametrize("disk", [None, "/dev/shm"], ids=["same disk", "other disk"])
def test_what_it_replaces_can_be_had_back(repo, disk):
    script = "echo staged > top.txt; git add top.txt; echo edit > top.txt; git init -q n; ln -s a b"
    repo.plan(script, RESTORE)
    with tempfile.TemporaryDirectory(dir=disk) as home:
        repo.state_folder = Path(home, "state")
        outcome = repo.run(env={"PROCTOR_HOME": str(repo.state_folder)})
        assert outcome.verdict == (0, [])
        (saved,) = repo.state_folder.glob("saved/*")
        assert saved.stat().st_mode & 0o777 == 0o700
        assert repo.saved("staged/top.txt") == {b"staged\n"}
        assert repo.sh("cat top.txt") == "top\n"
        command = re.search("to get it back: (.*)", notes_of(outcome))[1]
        # What it would overwrite may be uncommitted work that was just restored.
        repo.sh(f"yes n | {command} || true")
        assert repo.sh("cat top.txt; rm -r b n") == "top\n"
        repo.sh(f"yes | {command}")
    assert repo.sh("cat top.txt; readlink b; git -C n rev-parse --git-dir") == "edit\na\n.git\n"


def test_a_leaked_commit_is_named_and_stays_reachable(repo):
    repo.plan("echo work > top.txt; git commit -qam 'my work'; git tag v9", RESTORE)
    outcome = repo.run()
    assert outcome.verdict == (3, ["workspace-changed", "workspace-litter"])
    assert "my work" in outcome.finding("workspace-changed")["message"]
    assert "refs/tags/v9 was created" in outcome.finding("workspace-litter")["message"]
    repo.sh("git tag -d v9; git reflog expire --expire=now --all; git gc -q --prune=now")
    ref = re.search(r"refs/proctor/saved/\S+", notes_of(outcome))[0]
    assert repo.sh(f"git cherry-pick {ref} >&2; cat top.txt") == "work\n"


def test_a_dropped_branch_or_stash_is_reported_once_and_stays_reachable(repo):
    repo.sh("for n in 1 2; do echo $n > top.txt; git stash -q -m work$n; done")
    repo.sh("git branch side $(git commit-tree -m work3 HEAD^{tree})")
    vandal = "git stash clear; git branch -qD side; git gc -q --prune=now"
    repo.plan({"vandal": vandal, "innocent": {"run": "true", "needs": "vandal"}}, RESTORE)
    assert repo.run().finding("workspace-litter")["suite"] == "vandal"
    kept = repo.sh("git gc -q --prune=now; git for-each-ref --format='%(subject)' refs/proctor")
    assert sorted(re.findall(r"work\d", kept)) == ["work1", "work2", "work3"]


def test_another_worktree_keeps_its_commits(repo):
    repo.sh("git worktree add -q ../other")
    repo.plan("git -C ../other commit -q --allow-empty -m theirs; rm top.txt", RESTORE)
    assert repo.run().verdict == (0, [])
    assert repo.sh("git log -1 --format=%s other") == "theirs\n"


def test_restored_files_are_newer_and_the_others_untouched(repo):
    repo.sh("touch -d 2020-01-01 top.txt src/a.txt")
    repo.plan("echo x > top.txt; touch built.log", RESTORE, build={"run": "touch app"})
    assert repo.run().verdict == (0, [])
    repo.sh("test ! top.txt -ot built.log; test src/a.txt -ot .gitignore; test -e app")


def test_a_later_snapshot_copies_only_what_changed(repo):
    repo.sh("head -c 5000000 /dev/urandom > big; echo first > small; sleep 0.03")
    repo.plan("du -b ${PROCTOR_SNAPSHOTS%/*}/*.pack > ../packs; rm big small", RESTORE)
    assert repo.run().verdict == (0, [])
    repo.sh("sleep 0.03; proctor workspace begin; proctor workspace end; echo other > small")
    before = repo.state()
    assert repo.run().verdict == (0, [])
    assert repo.state() == before
    sizes = sorted(int(line.split()[0]) for line in repo.sh("cat ../packs").splitlines())
    assert len(sizes) == 2
    assert sizes[0] < 100_000


def test_works_outside_git_where_a_file_marks_the_root(repo):
    repo.sh("rm -rf .git")
    refused = repo.run("--workspace", "restore", "--", "rm", "top.txt")
    assert refused.verdict == (4, ["workspace-unprotected"])
    repo.plan("rm top.txt; touch new", RESTORE)
    before = repo.state()
    assert repo.run().verdict == (0, [])
    assert repo.state() == before


def test_a_full_disk_refuses_before_anything_changes(repo):
    repo.sh("head -c 3000000 /dev/zero > big")
    repo.plan("rm big", RESTORE)
    outcome = repo.run(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20,) * 2))
    assert outcome.verdict == (4, ["workspace-unprotected"])
    assert "disk space" in outcome.finding("workspace-unprotected")["hint"]
    assert (repo.root / "big").exists()
    assert list(repo.state_folder.glob("snapshots/*/*/")) == []


def test_what_cannot_be_saved_on_a_full_disk_is_not_overwritten(repo):
    repo.plan("echo work > top.txt; cat /dev/zero > ../state/filler || true", RESTORE)
    output = repo.sh_with_mounts("""
        mkdir ../state; mount -t tmpfs -o size=2m none ../state
        proctor run || echo exit $?; cat top.txt
        rm ../state/filler; proctor recover -q; cat top.txt ../state/saved/*/files/top.txt
    """)
    assert "[restore-failed]" in output
    assert output.endswith("exit 3\nwork\ntop\nwork\n")


def test_a_state_folder_inside_the_workspace_is_refused(repo):
    repo.plan("true", RESTORE)
    outcome = repo.run(env={"PROCTOR_HOME": str(repo.root / "state")})
    assert outcome.verdict == (4, ["workspace-unprotected"])


def test_a_file_that_cannot_be_read_is_refused():
    with workspace_of("ordinary") as repo:
        repo.sh(SEED + "echo x > secret; chmod 0 secret")
        repo.plan("rm -f secret", RESTORE)
        assert "secret" in repo.run().finding("workspace-unprotected")["message"]


def test_git_works_again_after_everything_was_made_read_only():
    with workspace_of("ordinary") as repo:
        repo.sh(SEED + DIRTY)
        repo.plan("git commit -qm leaked; chmod -R a-w .; chmod 0 src .git/refs", RESTORE)
        before = repo.state()
        assert repo.run("--bundle", repo.scratch / "bundle").verdict == (3, ["workspace-changed"])
        assert repo.state() == before
        repo.sh("git commit -qam second; git switch -qc other")


def test_a_damaged_snapshot_overwrites_nothing(repo):
    repo.plan("truncate -s 10 ${PROCTOR_SNAPSHOTS%/*}/*.pack; echo new > top.txt", RESTORE)
    assert repo.run().verdict == (3, ["restore-failed"])
    assert repo.sh("cat top.txt") == "new\n"
    (survey,) = repo.snapshots()
    survey.write_bytes(survey.read_bytes()[:-9])
    assert "damaged" in repo.proctor("recover").stderr
    assert (repo.proctor("recover", "--discard").code, repo.snapshots()) == (0, [])


def start_vandal(repo):
    """A run whose suite has done its damage. Returns it, and the process id of its keeper."""
    repo.sh(DIRTY)
    script = "rm -rf .git src notes.txt; ps -o ppid= $PPID > ../k; mv ../k ../keeper; sleep 600"
    repo.plan({"it": script, "other": "true"}, RESTORE)
    before = repo.state()
    run = repo.start("--json", "run", "it")
    wait_until((repo.scratch / "keeper").exists, "the suite has done its damage")
    return before, run, int((repo.scratch / "keeper").read_text())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=lambda number: number.name)
def test_restores_when_the_run_is_ended(repo, number):
    before, run, keeper = start_vandal(repo)
    assert repo.proctor("recover").stdout == "nothing to recover\n"
    run.send_signal(number)
    repo.finish(run)
    wait_until(lambda: not is_alive(keeper), "the keeper has cleaned up")
    assert repo.state() == before


def test_only_recover_applies_a_left_over_snapshot(repo):
    before, run, keeper = start_vandal(repo)
    os.kill(keeper, signal.SIGKILL)
    repo.finish(run)
    repo.sh("echo 'days of work' > top.txt")
    since = repo.files()
    assert "proctor recover" in notes_of(repo.run("other"))
    assert "modified top.txt" in repo.proctor("recover", "--dry-run").stdout
    assert repo.files() == since
    assert "to get it back" in repo.proctor("recover").stdout
    assert repo.state() == before
    assert repo.saved() == {b"days of work\n"}
    assert repo.proctor("recover").stdout == "nothing to recover\n"


def test_the_log_that_tee_writes_is_left_alone(repo):
    repo.plan({"one": "echo x > top.txt", "two": "true", "three": "sleep 0.1"}, RESTORE)
    repo.sh("""
        { echo start; until test -s run.txt; do sleep 0.01; done; proctor run -v; } 2>&1 |
            cat | tee run.txt
    """)
    assert "PASSED" in repo.sh("cat run.txt")
    assert repo.sh("cat top.txt") == "top\n"
