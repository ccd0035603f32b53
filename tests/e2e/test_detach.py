"""`run --detach`, `status`, `wait` and `stop`."""

import os
import signal
import subprocess

import pytest
from harness import is_alive, wait_until
from hosts import HOLD, kill


def detach(machine, *words, run=HOLD, **keys):
    project = machine.project("long", it={"run": run, **keys})
    outcome = project.proctor("run", "--detach", *words)
    assert (outcome.code, outcome.stderr) == (0, ""), outcome
    return project, outcome.stdout.strip()


def verdicts(project, *words):
    runs = project.proctor("--json", "status", *words).json["runs"]
    return [(run["name"], run["verdict"]) for run in runs]


@pytest.mark.parametrize(("ending", "code"), [("true", 0), ("false", 1)])
def test_wait_exits_as_the_run_does(machine, ending, code):
    project, name = detach(machine, run=f"{HOLD}; {ending}")
    assert verdicts(project) == [(name, "running")]
    early = project.proctor("--json", "wait", name, "--timeout", "20ms")
    assert (early.code, early.json["verdict"]) == (75, "running")
    waiting = project.start("--json", "wait")
    machine.let_go("long")
    outcome = project.finish(waiting)
    assert (outcome.code, outcome.json["exit_code"], outcome.bundle.name) == (code, code, name)
    assert project.proctor("wait", name).code == code


def test_it_survives_the_callers_group_and_keeps_none_of_its_pipes(machine):
    project = machine.project("long", it={"run": HOLD})
    script = '"$SELF" run --detach 7>&1; exec sleep 100 >&- 2>&-'
    options = {"cwd": project.root, "env": project.env, "start_new_session": True, "text": True}
    with subprocess.Popen(["bash", "-c", script], stdout=subprocess.PIPE, **options) as caller:
        name = caller.stdout.read().strip()
        machine.wait_inside("long")
        assert os.getsid(machine.ticket("long", "shared")["pid"]) != caller.pid
        os.killpg(caller.pid, signal.SIGKILL)
    machine.let_go("long")
    assert project.proctor("wait", name).code == 0


def test_stop_cleans_up_first(machine):
    project, name = detach(machine, run=f"echo $$ > pid; {HOLD}", teardown="touch torn-down")
    machine.wait_inside("long")
    stopped = project.proctor("--json", "stop")
    assert (stopped.code, stopped.json["verdict"]) == (0, "interrupted")
    assert (project.root / "torn-down").exists()
    assert not is_alive(int((project.root / "pid").read_text()))
    assert project.proctor("wait", name).code == 143
    assert "had ended already" in project.proctor("stop", name).stdout


def test_a_run_whose_keeper_vanished_is_untrusted(machine):
    project, name = detach(machine, run=f"trap '' TERM; echo $$ > pid; {HOLD}")
    machine.wait_inside("long")
    keeper = machine.ticket("long", "shared")["pid"]
    kill(keeper)
    tasks = f"/proc/{keeper}/task"
    wait_until(lambda: not os.path.exists(tasks) or len(os.listdir(tasks)) == 1, "it is gone")
    wait_until(lambda: not is_alive(keeper), "it is dead")
    assert verdicts(project) == [(name, "untrusted")]
    assert project.proctor("--json", "wait").verdict == (3, ["incomplete-results"])
    assert not is_alive(int((project.root / "pid").read_text()))
    project.run("--", "true")
    assert "killed outright" in project.proctor("status").stdout


def test_a_bundle_elsewhere_is_named_by_its_path(machine):
    folder = machine.scratch / "evidence"
    project, name = detach(machine, "--bundle", folder, run="true")
    assert name == str(folder)
    assert project.proctor("wait", name).code == 0
    again = project.run("--detach").json
    assert project.proctor("wait", again["run"]).code == 0
    assert verdicts(project, name) == [(name, "passed")]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["run", "--detach", "nothing"], "nothing"),
        (["run", "--detach", "--attach"], "--attach needs the terminal"),
        (["wait"], "no run is stored"),
        (["wait", "--timeout", "5"], "--timeout"),
        (["stop", "nothing"], "unknown run"),
        (["status", "a", "b"], "'b' is a second"),
    ],
)
def test_bad_input(machine, words, cause):
    outcome = machine.project("any", it={"run": "true"}).proctor(*words)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert cause in outcome.stderr
