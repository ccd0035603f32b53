"""`conflicts`, against programs whose names no other process can have."""

import shutil
import subprocess
import uuid

import pytest
from harness import wait_until
from hosts import HOLD

BRIEFLY = ("--lock-wait", "50ms")


class Editor:
    """A copy of bash, which stays until its input is closed."""

    def __init__(self, folder):
        self.name = f"Editor-{uuid.uuid4().hex}"
        self.path = shutil.copy("/bin/bash", folder / self.name)
        self.conflicts = [{"program": self.name, "args": "-runTests"}]
        self.processes = []

    def spawn(self, *words):
        self.processes.append(subprocess.Popen(words, stdin=subprocess.PIPE))
        return self.processes[-1]

    def open(self, *words):
        return self.spawn(self.path, "-c", "read line", "editor", *words)


@pytest.fixture
def editor(tmp_path):
    program = Editor(tmp_path)
    yield program
    for process in program.processes:
        process.communicate()


def test_a_conflict_is_waited_out_and_never_signalled(machine, editor):
    foreign = editor.open("-batchmode", "-RUNTESTS")
    refused = machine.start("hasty", *BRIEFLY, conflicts=editor.conflicts)()
    assert refused.verdict == (4, ["lock-busy"])
    assert f"{editor.name} -runTests (pid {foreign.pid})" in refused.finding("lock-busy")["message"]
    patient = machine.start("patient", conflicts=editor.conflicts)
    wait_until(lambda: machine.ticket("patient", "held"), "it has begun to wait")
    assert (foreign.poll(), machine.order()) == (None, [])
    foreign.communicate(b"\n")
    assert (foreign.returncode, patient().verdict) == (0, (0, []))


def test_what_only_mentions_the_program_is_no_conflict(machine, editor):
    editor.spawn("bash", "-c", f"read line # {editor.path} -runTests")
    editor.spawn("bash", "-c", "read line", editor.path, "-runTests")
    editor.open("-runTestsLater", "x -runTests")
    own = f"{editor.path} -c 'sleep 0.3; true' editor -runTests"
    outcome = machine.start("calm", *BRIEFLY, run=own, conflicts=editor.conflicts)()
    assert outcome.verdict == (0, []), outcome


def test_a_script_is_matched_by_its_own_name_and_arguments_by_wildcards(machine, editor):
    script = machine.scratch / f"script-{editor.name}"
    script.write_text("#!/bin/sh\nread line\n")
    script.chmod(0o755)
    editor.spawn(script, "--project=/src/game")
    for name, args, code in [("same", "--project=*/game", 4), ("other", "--project=*/app", 0)]:
        conflict = {"program": script.name, "args": args}
        assert machine.start(name, *BRIEFLY, conflicts=conflict)().code == code


def test_the_program_that_started_proctor_is_no_conflict(machine, editor):
    project = machine.project("inside", it={"run": "true", "conflicts": editor.name})
    host = [editor.path, "-c", '"$SELF" run --lock-wait 0s; exit $?']
    assert subprocess.run(host, cwd=project.root, env=project.env, check=False).returncode == 0


def test_runs_that_start_the_program_themselves_take_turns(machine, editor):
    own = f"{editor.path} -c '{HOLD}' editor -runTests"
    first = machine.start("first", run=own, conflicts=editor.conflicts)
    machine.wait_inside("first")
    second = machine.queue("second", run=own, conflicts=editor.conflicts)
    machine.let_go("first")
    machine.let_go("second")
    assert (first().verdict, second().verdict) == ((0, []), (0, []))


@pytest.mark.parametrize(
    ("ending", "policy", "verdict"),
    [
        ("true", {}, (3, ["contended"])),
        ("false", {}, (3, ["contended", "test-failed"])),
        ("true", {"contended": "allow"}, (0, [])),
        ("false", {"contended": "allow"}, (1, ["test-failed"])),
        ("false", {"contended": "warn"}, (1, ["contended", "test-failed"])),
    ],
)
def test_one_that_appears_spoils_passes_and_failures(machine, editor, ending, policy, verdict):
    report = "printf '1..1\\n%s 1\\n'" % ("ok" if ending == "true" else "not ok")
    keys = {"conflicts": editor.conflicts, "policy": policy, "results": {"from": "stdout"}}
    finish = machine.start("tests", run=f"{HOLD}; {report}", **keys)
    machine.wait_inside("tests")
    foreign = editor.open("-runTests")
    machine.let_go("tests")
    assert finish().verdict == verdict
    assert foreign.poll() is None
