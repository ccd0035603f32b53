"""The modes `isolate` and `copy`: each suite has a workspace of its own."""

import os
import re
import shutil
import signal

import pytest
from harness import wait_until
from workspaces import DIRTY, SEED, SUBMODULE, notes_of, workspace_of

WRECK = "git commit -qam leaked; git -C lib commit -q --allow-empty -m leaked; git branch stray; "
WRECK += 'rm -rf "$(git rev-parse --git-common-dir)"/* .git ./*'
LINKED = "mv ../project ../main; git worktree add -q ../project"
MEET = "touch $MEETING/{}; timeout 60 sh -c 'until test -e $MEETING/{}; do sleep 0.01; done'; "

each_mode = pytest.mark.parametrize("mode", ["isolate", "copy"])


@pytest.fixture(params=["caller", "ordinary"])
def anyones(request):
    with workspace_of(request.param) as workspace:
        workspace.sh(SEED)
        workspace.env["MEETING"] = str(workspace.home)
        yield workspace


@each_mode
@pytest.mark.parametrize("start", ["", LINKED], ids=["main", "linked"])
def test_destructive_suites_run_side_by_side(anyones, mode, start):
    anyones.sh(start)
    anyones.sh(SUBMODULE + DIRTY)
    wrecker = WRECK + "; " + MEET.format("a", "b")
    witness = MEET.format("b", "a") + "test -e notes.txt; git fsck; git -C lib fsck"
    anyones.plan({"wrecker": wrecker, "witness": witness}, {"mode": mode})
    before = anyones.state(), anyones.sh("git for-each-ref")
    outcome = anyones.run("-j", "2")
    assert (outcome.verdict, outcome.counts) == ((0, []), (2, 0, 0)), outcome
    assert (anyones.state(), anyones.sh("git for-each-ref")) == before
    assert (list(anyones.state_folder.glob("views/*")), anyones.saved()) == ([], set())


@each_mode
def test_all_steps_share_the_view_and_its_reports_are_read(anyones, mode):
    suite = {
        "setup": "echo 'ok 1' > line",
        "run": "(echo 1..1; cat line) > report.tap; echo ALARM > tool.txt; id -u > $PROCTOR_OUT/id",
        "teardown": "test -e report.tap",
        "results": {"from": "*.tap"},
        "log": "tool.txt",
        "fail-on-log": ["ALARM"],
    }
    anyones.plan({"it": suite}, {"mode": mode})
    before = anyones.files()
    outcome = anyones.run()
    assert (outcome.verdict, outcome.counts) == ((1, ["log-match"]), (1, 0, 0)), outcome
    assert anyones.files() == before
    assert next(outcome.bundle.rglob("id")).read_text() == anyones.sh("id -u")
    assert next(outcome.bundle.rglob("report.tap")).read_text() == "1..1\nok 1\n"


def test_isolate_keeps_the_path_and_the_user_keeps_editing(anyones):
    script = f'test "$(pwd -P)" = {anyones.root}; echo theirs > {anyones.root}/top.txt; '
    anyones.plan(script + MEET.format("a", "b") + "git clean -qxfd", {"mode": "isolate"})
    run = anyones.start("--json", "run")
    wait_until((anyones.home / "a").exists, "the suite has written")
    anyones.sh("echo mine >> top.txt; git commit -qam mine; echo new > new.txt")
    edited = anyones.state()
    (anyones.home / "b").touch()
    outcome = anyones.finish(run)
    assert outcome.verdict == (0, []), outcome
    assert anyones.state() == edited
    assert (outcome.bundle / "events.jsonl").exists()


@each_mode
def test_writable_paths_keep_their_changes(anyones, mode):
    script = (
        "echo new | tee src/a.txt top.txt; rm src/b.txt; mkdir -p gen/x; echo made > gen/x/y.md"
    )
    anyones.plan(script, {"mode": mode, "writable": ["src/**", "gen/**/*.md"]})
    assert anyones.run().verdict == (0, [])
    assert anyones.sh("cat src/* top.txt gen/x/y.md") == "new\ntop\nmade\n"
    assert b"two\n" in anyones.saved()


@each_mode
def test_a_writable_file_that_the_user_also_changed_is_kept_twice(repo, mode):
    repo.env["MEETING"] = str(repo.home)
    repo.plan(
        "echo theirs > top.txt; " + MEET.format("a", "b"), {"mode": mode, "writable": "top.txt"}
    )
    run = repo.start("--json", "run")
    wait_until((repo.home / "a").exists, "the suite has written")
    repo.sh("echo mine > top.txt; touch $MEETING/b")
    assert "to get it back" in notes_of(repo.finish(run))
    assert (repo.sh("cat top.txt"), repo.saved()) == ("theirs\n", {b"mine\n"})


def test_a_lone_command_runs_in_the_copy(repo):
    script = f'test "$PWD" = "$PROCTOR_ROOT/src" && test "$PWD" != {repo.root}/src'
    outcome = repo.run("--workspace", "copy", "--", "sh", "-c", script, cwd=repo.root / "src")
    assert outcome.verdict == (0, []), outcome


def test_copy_restores_what_an_absolute_path_reached(repo):
    repo.sh("ln -s $PWD/src inward; ln -s ../home outward; git worktree add -q ../other")
    script = f"""
        test "$PROCTOR_ROOT" = "$PWD"; test "$PWD" != {repo.root}; test -e outward/.gitconfig
        echo x > inward/a.txt; grep -q one {repo.root}/src/a.txt
        test "$(git worktree list | wc -l)" = 1; echo x > {repo.root}/top.txt
    """
    repo.plan(script, {"mode": "copy"})
    before = repo.state()
    outcome = repo.run()
    assert outcome.verdict == (0, []), outcome
    assert "undid: modified top.txt\n" in notes_of(outcome)
    assert (repo.state(), repo.saved()) == (before, {b"x\n"})


def test_isolate_takes_any_name_for_the_folder(repo):
    odd = repo.scratch / "a,b:c [d] é"
    repo.plan({"it": {"run": "printf '1..1\\nok' > r; rm top.txt", "results": {"from": "r"}}})
    shutil.move(repo.root, odd)
    outcome = repo.run("--workspace", "isolate", cwd=odd)
    assert (outcome.verdict, (odd / "top.txt").exists()) == ((0, []), True)
    link = repo.scratch / "link"
    link.symlink_to(odd)
    outcome = repo.run("--workspace", "isolate", cwd=link, env={"PWD": str(link)})
    assert outcome.verdict == (0, [])


@pytest.mark.parametrize(
    ("prepare", "words"),
    [
        (
            "for n in mnt user; do echo 0 > /proc/sys/user/max_${n}_namespaces; done",
            "private mounts",
        ),
        ("mkdir mounted; mount -t tmpfs none mounted", "mounted inside"),
    ],
)
def test_isolate_refuses_where_it_cannot_work_and_names_copy(repo, prepare, words):
    repo.plan("rm top.txt", {"mode": "isolate"})
    output = repo.sh_with_mounts(f"{prepare}; proctor run || echo exit $?")
    assert re.search(f"{words}.*workspace-unprotected.*`copy`.*exit 4", output, re.DOTALL)
    assert (repo.root / "top.txt").exists()


def test_isolate_works_where_the_state_folder_is_on_an_overlay_as_in_a_container(repo):
    repo.plan("rm top.txt; echo new > src/a.txt", {"mode": "isolate", "writable": "src"})
    repo.sh_with_mounts("""
        cd ..; mkdir state layers; mount -t tmpfs none layers; mkdir layers/{low,up,work}
        mount -t overlay -o lowerdir=layers/low,upperdir=layers/up,workdir=layers/work none state
        cd project; proctor run
    """)
    assert repo.sh("cat top.txt src/a.txt") == "top\nnew\n"


def test_the_view_of_a_killed_run_is_swept_away(repo):
    script = "rm top.txt; ps -o ppid= $PPID > ../k; mv ../k ../keeper; sleep 600"
    repo.plan(script, {"mode": "isolate"})
    run = repo.start("run")
    wait_until((repo.scratch / "keeper").exists, "the suite runs")
    assert (repo.proctor("recover").code, len(list(repo.state_folder.glob("views/*")))) == (0, 1)
    os.kill(int((repo.scratch / "keeper").read_text()), signal.SIGKILL)
    repo.finish(run)
    assert (repo.proctor("recover").code, list(repo.state_folder.glob("views/*"))) == (0, [])
    assert (repo.root / "top.txt").exists()
