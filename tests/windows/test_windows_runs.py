"""Ending, detaching and sharing runs."""

import json
import subprocess

import pytest
from harness import wait_until
from wine import only_under_wine

SPOILS = ["actor", "on-ctrl-c", "../asked", "write", "mine.txt", "spoilt", "write", "../in", "."]
HOLDS = ["actor", "write", "../in", ".", "await", "../go"]


def configure(project, config=None, **suite):
    project.configure(json.dumps({**(config or {}), "suites": {"it": suite}}))


def wait_inside(project):
    wait_until((project.scratch / "in").exists, "the suite has begun")


def detach(project, *words, **options):
    # Wine hands its own standard error down to every process, whatever that closes.
    started = project.proctor(*words, "run", "--detach", stderr=subprocess.DEVNULL, **options)
    assert started.code == 0
    return started.stdout.strip()


def let_go(project):
    (project.scratch / "go").touch()


def is_in_use(project, name):
    """A file cannot be removed while a live process has it open."""
    return project.actor("rm", name, stderr=subprocess.DEVNULL).wait() != 0


@pytest.fixture
def spoiling(project):
    """Its suite overwrites a file of the user's, and then hangs."""
    project.write("mine.txt", "mine")
    (project.scratch / "token").touch()
    run = [*SPOILS[:3], "open", "../token", *SPOILS[3:], "sleep", "600000"]
    teardown = ["actor", "write", "../torn down", "."]
    configure(project, {"workspace": {"mode": "restore"}}, run=run, teardown=teardown)
    return project


def assert_cleaned_up(project):
    assert (project.root / "mine.txt").read_text() == "mine"
    assert (project.scratch / "torn down").exists()
    assert not is_in_use(project, "../token")


def test_ctrl_c_asks_the_suite_and_cleans_up(spoiling):
    user = spoiling.actor("console", "proctor run", "await", "../in", "ctrl-c", "wait")
    assert spoiling.finish(user).code == 130
    assert (spoiling.scratch / "asked").exists()
    assert_cleaned_up(spoiling)


def test_the_keeper_outlives_a_killed_front(spoiling):
    user = spoiling.actor("console", "proctor run", "await", "../in", "kill-child")
    assert spoiling.finish(user).code == 0
    assert spoiling.proctor("--json", "wait").json["verdict"] == "interrupted"
    assert_cleaned_up(spoiling)


def test_a_killed_keeper_gives_no_verdict(spoiling):
    front = spoiling.start("run")
    wait_inside(spoiling)
    (ticket,) = spoiling.scratch.glob("state/locks/*.run")
    spoiling.actor("kill", json.loads(ticket.read_text().splitlines()[0])["pid"]).wait()
    outcome = spoiling.finish(front)
    assert (outcome.code, "has no verdict" in outcome.stderr) == (3, True), outcome
    assert not is_in_use(spoiling, "../token")
    assert spoiling.proctor("recover").code == 0
    assert (spoiling.root / "mine.txt").read_text() == "mine"


def test_a_suite_that_ignores_ctrl_c_is_killed(project):
    (project.scratch / "token").touch()
    configure(project, run=["actor", "deaf", "open", "../token", *HOLDS[1:]])
    name = detach(project)
    wait_inside(project)
    assert is_in_use(project, "../token")
    assert project.proctor("stop").code == 0
    assert project.proctor("wait", name).code == 143
    assert not is_in_use(project, "../token")


def test_a_detached_run_holds_its_lock_and_none_of_the_callers_pipes(project):
    configure(project, run=HOLDS, locks=["host"])
    name = detach(project, "-C", "project", cwd=project.scratch)
    wait_inside(project)
    runs = project.proctor("--json", "status").json["runs"]
    assert [(run["name"], run["verdict"]) for run in runs] == [(name, "running")]
    assert name in project.run("--lock-wait", "50ms").finding("lock-busy")["message"]
    let_go(project)
    assert project.proctor("wait", name).code == 0
    assert project.run().verdict == (0, [])
    assert list(project.scratch.glob("state/locks/*")) == []


@only_under_wine
def test_the_usual_folders(project, wine):
    configure(project, run=["actor"], locks=["host"], files=[{"to": "b", "from": "proctor.yaml"}])
    assert project.run(env={"PROCTOR_HOME": ""}).verdict == (0, [])
    assert (wine.prefix / "drive_c/ProgramData/proctor-locks").is_dir()
    assert list(wine.prefix.glob("drive_c/users/*/AppData/Local/proctor/journals"))


def test_attach_lends_the_streams(project):
    configure(project, run='read -r line; echo "heard $line"')
    process = project.start("run", "--attach", stdin=subprocess.PIPE)
    process.stdin.write("this\n")
    outcome = project.finish(process)
    assert (outcome.code, "heard this" in outcome.stdout) == (0, True), outcome


def test_watch_runs_again_after_a_save(project):
    project.write("src/deep/a.txt", "one")
    project.write(".gitignore", "log\n")
    configure(project, run=["actor", "cp", "src/deep/a.txt", "../seen"])
    project.commit_all()
    log = project.root / "log"
    with log.open("w") as output:
        process = project.start("run", "--watch", stdout=output)
    try:
        wait_until(lambda: "watching for changes" in log.read_text(), "the first run is over")
        project.write("src/deep/a.txt", "two")
        wait_until(lambda: (project.scratch / "seen").read_text() == "two", "it has run again")
    finally:
        process.kill()
        project.finish(process)


def test_a_suite_far_over_its_memory_budget_is_ended(project):
    configure(project, run=["actor", "take", "160", "sleep", "600000"], memory={"fail": "48MiB"})
    outcome = project.run()
    assert (
        "was ended when its largest process (actor)" in outcome.finding("memory-limit")["message"]
    )


@only_under_wine
def test_memory_that_is_not_counted_is_unmeasured(project):
    """Wine's Job Objects count nothing."""
    configure(project, run=["actor"], memory={"fail": "1GiB", "figure": "tree"})
    assert project.run().verdict == (3, ["unmeasured"])


def test_forbid_is_unmeasured(project):
    configure(project, run=["actor"], forbid=["spawn"])
    assert project.run().verdict == (3, ["unmeasured"])
    configure(project, run=["actor"], forbid={"linux": ["spawn"]})
    assert project.run().verdict == (0, [])
