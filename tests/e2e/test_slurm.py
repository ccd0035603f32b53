"""`run --on slurm`, against a real Slurm."""

import json
import signal
import subprocess

import pytest
from cluster import Cluster
from harness import wait_until
from manual import passes

pytestmark = pytest.mark.heavy

ON_SLURM = ("--json", "run", "--on", "slurm", "--shards", "2")
SIGN = 'echo "$PROCTOR_SUITE $SLURMD_NODENAME" >> "$HOME/ran"'
HANGS_ONCE = f'{SIGN}; if mkdir "$HOME/first"; then sleep 600; fi'


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("slurm"))
    try:
        cluster.wait_until_up()
        yield cluster
    finally:
        cluster.close()


def configure(project, suites, **more):
    project.configure(json.dumps({**more, "suites": suites}))


def signatures(project):
    """The suite and the node of each run so far."""
    file = project.home / "ran"
    return [line.split() for line in file.read_text().splitlines()] if file.exists() else []


def test_it_builds_once_runs_each_suite_on_a_node_and_merges(slurm, project):
    project.root = project.root.rename(project.scratch / "it's 100%a $HOME")
    suites = {
        "made": {"each": "out/*.txt", "run": SIGN},
        "word": {"run": f'{SIGN}; test "$PARAM_WORD" = "a b\'c"'},
        "bad": {"run": f"{SIGN}; echo it broke; exit 1"},
    }
    build = {"run": 'echo >> "$HOME/builds"; mkdir out; touch out/a.txt out/b.txt'}
    configure(project, suites, build=build, params={"word": {"default": "none"}})
    outcome = project.finish(slurm.start(project, *ON_SLURM, "-pword=a b'c", "--report=junit=j"))
    assert (outcome.code, outcome.counts) == (1, (3, 1, 0)), outcome
    assert [case["suite"] for case in outcome.json["failed"]] == ["bad"]
    ran = signatures(project)
    assert sorted(suite for suite, _ in ran) == ["bad", "made/a", "made/b", "word"]
    assert {node for _, node in ran} <= {"one", "two"}
    assert (project.home / "builds").read_text() == "\n"
    assert "it broke" in (outcome.bundle / "console.log").read_text()
    assert (project.root / "j").read_text().count("<testcase ") == 4
    assert list((project.root / ".proctor" / "runs").iterdir()) == [outcome.bundle]
    assert project.proctor("--json", "show").json == outcome.json


def test_the_command_in_the_manual(slurm, project):
    configure(project, {name: {"run": SIGN} for name in "ab"})
    project.env.update(slurm.env)
    assert passes(project, "slurm", slurm.enter) == [2]
    assert {node for _, node in signatures(project)} <= {"one", "two"}


def test_ctrl_c_cancels_the_running_and_the_waiting(slurm, project):
    hangs = {"run": f"{SIGN}; sleep 600", "teardown": 'touch "$HOME/torn-down"'}
    # Shards that restore one folder take turns, so the second one waits.
    configure(project, {"a": hangs, "b": hangs}, workspace={"mode": "restore"})
    process = slurm.start(project, *ON_SLURM)
    wait_until(lambda: signatures(project), "a shard runs")
    assert sorted(slurm.ask("squeue", "-hro", "%T")) == ["PENDING", "RUNNING"]
    process.send_signal(signal.SIGINT)
    outcome = project.finish(process)
    assert (outcome.code, outcome.json["verdict"]) == (130, "interrupted"), outcome
    assert slurm.ask("squeue", "-h") == []
    assert [suite["verdict"] for suite in outcome.json["suites"]] == ["interrupted", "skipped"]
    assert len(signatures(project)) == 1
    assert (project.home / "torn-down").exists()


def test_a_shard_that_someone_cancels_is_not_run_again_and_never_passes(slurm, project):
    configure(project, {"a": {"run": f"{SIGN}; sleep 600"}})
    process = slurm.start(project, *ON_SLURM[:-1], "1")
    wait_until(lambda: signatures(project), "the shard runs")
    slurm.ask("scancel", *slurm.ask("squeue", "-ho", "%i"))
    outcome = project.finish(process)
    assert outcome.code == 3, outcome
    assert "as CANCELLED" in outcome.stdout
    assert len(signatures(project)) == 1


def test_a_shard_that_is_killed_every_time_is_given_up(slurm, project):
    configure(project, {"a": {"run": f'{SIGN}; kill -KILL "$SLURM_TASK_PID"; sleep 600'}})
    outcome = project.finish(slurm.start(project, *ON_SLURM[:-1], "1"))
    assert outcome.verdict == (3, ["not-started"]), outcome
    assert len(signatures(project)) == 3


def test_a_commit_while_the_shards_run_is_no_mismatch(slurm, project):
    commit = "git add -A; git -c user.name=A -c user.email=a@example.com commit -qm more"
    configure(
        project, {"a": {"run": f"echo more >> notes.txt; {commit}"}}, workspace={"mode": "off"}
    )
    subprocess.run(
        f"git init -q; {commit}", shell=True, cwd=project.root, env=project.env, check=True
    )
    outcome = project.finish(slurm.start(project, *ON_SLURM[:-1], "1"))
    assert outcome.verdict == (0, []), outcome


def test_a_refused_submission_is_told_in_slurms_words(slurm, project):
    configure(project, {"a": {"run": "true"}})
    outcome = project.finish(slurm.start(project, *ON_SLURM, "--sbatch=--partition=nowhere"))
    assert outcome.verdict == (3, ["not-started"]), outcome
    assert "nowhere" in outcome.finding("not-started")["message"]


def test_a_failed_build_submits_nothing(slurm, project):
    configure(project, {"a": {"run": SIGN}}, build={"run": "false"})
    outcome = project.finish(slurm.start(project, *ON_SLURM))
    assert outcome.verdict == (1, ["build-failed"]), outcome
    assert not (outcome.bundle / "shards").exists()


def test_a_shard_whose_node_goes_down_runs_again_on_the_other(slurm, project):
    configure(project, {"a": {"run": HANGS_ONCE}, "b": {"run": "true"}})
    process = slurm.start(project, *ON_SLURM)
    wait_until((project.home / "first").exists, "the suite runs")
    ((_, node),) = signatures(project)
    slurm.ask("scontrol", "update", f"NodeName={node}", "State=DOWN", "Reason=test")
    outcome = project.finish(process)
    slurm.ask("scontrol", "update", f"NodeName={node}", "State=RESUME")
    assert (outcome.verdict, outcome.counts) == ((0, []), (2, 0, 0)), outcome
    assert sorted(node for _, node in signatures(project)) == ["one", "two"]
    assert any("NODE_FAIL" in note for note in outcome.json["notes"])
