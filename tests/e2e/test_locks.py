"""Named locks and `exclusive: machine`, between real runs in separate projects."""

import contextlib
import json
import os
import random
import shutil
import signal
import tempfile
from pathlib import Path

import pytest
from harness import PROCTOR, is_alive, wait_until
from hosts import HOLD, SIGN, kill

PASSED = (0, [])
BUSY = (4, ["lock-busy"])
BRIEFLY = ("--lock-wait", "50ms")


def test_waiters_see_the_holder_and_are_served_in_order(machine):
    runs = [machine.hold("first", locks="host")]
    runs += [machine.queue(name, locks="host") for name in "dbeac"]
    refused = machine.start("hasty", *BRIEFLY, locks="HOST")()
    assert refused.verdict == BUSY, refused
    holder = machine.ticket("first", "held")
    message = refused.finding("lock-busy")["message"]
    assert f"{holder['run']} in {holder['root']} (suite it, pid {holder['pid']}) since" in message
    assert "held        the lock 'host'" in machine.observer.proctor("status").stdout
    assert machine.order() == []
    machine.let_go("first")
    assert [finish().verdict for finish in runs] == [PASSED] * 6
    assert machine.order() == list("dbeac")
    assert list(machine.locks.iterdir()) == []


def test_a_parameter_in_the_name_makes_another_lock(machine):
    machine.hold("holder", locks="host-2024")
    project = machine.project("years")
    project.configure("""
        params: {year: {default: all, values: [2024, 2026]}}
        suites: {it: {run: 'true', locks: [host-$PARAM_YEAR]}}
    """)
    assert project.run("-p", "year=2026", *BRIEFLY).verdict == PASSED
    both = project.run(*BRIEFLY)
    assert both.verdict == (3, ["lock-busy"]), "a test ran, so the run was not refused"
    assert both.suite("it[year=2024]")["verdict"] == "refused"


def test_locks_in_opposite_orders_do_not_deadlock(machine):
    holder = machine.hold("holder", locks=["a", "b"])
    runs = [machine.queue("ab", locks=["a", "b"]), machine.queue("ba", locks=["b", "a"])]
    machine.let_go("holder")
    assert [finish().verdict for finish in [holder, *runs]] == [PASSED] * 3


def test_suites_that_share_a_lock_leave_the_other_slot_free(machine):
    until_free = {"run": 'until [ -e "$GATES/free" ]; do sleep 0.02; done', "locks": "host"}
    free = {"run": 'touch "$GATES/free"'}
    project = machine.project("one", a=until_free, b=until_free, c=until_free, free=free)
    assert project.run("-j", "2", "--lock-wait", "0s").verdict == PASSED


def test_waiting_is_told_and_does_not_count_toward_the_timeout(machine):
    machine.hold("holder", locks="host")
    waiter = machine.queue("waiter", locks="host", timeout="2s")
    assert "waiting for the lock 'host', held by" in machine.started[-1].stderr.readline()
    machine.let_go("holder")
    assert waiter().verdict == PASSED


def test_an_interrupted_waiter_leaves_the_queue(machine):
    machine.hold("holder", locks="host")
    waiter = machine.queue("waiter", locks="host")
    machine.started[-1].send_signal(signal.SIGTERM)
    assert waiter().code == 143
    assert machine.ticket("waiter", "waiting") is None


def test_a_killed_keepers_lock_outlasts_its_processes(machine):
    stubborn = f"trap '' TERM; echo $$ > \"$GATES/pid\"; {HOLD}"
    machine.start("holder", run=stubborn, locks="host")
    machine.wait_inside("holder")
    waiter = machine.queue("waiter", run='! kill -0 "$(cat "$GATES/pid")"', locks="host")
    kill(machine.ticket("holder", "held")["pid"])
    assert waiter().verdict == PASSED
    assert list(machine.locks.glob("*.names")) == []


def test_the_next_holder_puts_back_what_a_killed_one_placed(machine):
    manifest = machine.scratch / "App.addin"
    manifest.write_text("old.dll")
    edit = {"to": str(manifest), "find": "old", "replace": "new"}
    machine.hold("holder", locks="host", files=[edit])
    waiter = machine.queue("waiter", run=f"grep old {manifest}", locks="host")
    assert manifest.read_text() == "new.dll"
    kill(machine.ticket("holder", "held")["pid"])
    assert waiter().verdict == PASSED


def nest(machine, name, prefix="", **keys):
    """A shell command that runs a suite of another project."""
    inner = machine.project(name, it={"run": f"NAME={name}; {SIGN}", **keys})
    return f'{prefix} "$SELF" -C {inner.root} run'


@pytest.mark.parametrize("prefix", ["", "env -u PROCTOR_LOCK_KEYS"])
@pytest.mark.parametrize("keys", [{"locks": "host"}, {"exclusive": "machine"}], ids=str)
def test_a_nested_run_shares_its_parents_lock_and_passes_the_queue(machine, keys, prefix):
    inner = nest(machine, "inner", prefix, **keys)
    outer = machine.start("outer", run=f"{HOLD}; {inner} --lock-wait 0s", **keys)
    machine.wait_inside("outer")
    waiter = machine.queue("waiter", **keys)
    machine.let_go("outer")
    assert (outer().verdict, waiter().verdict) == (PASSED, PASSED)
    assert machine.order() == ["inner", "waiter"]


def test_a_nested_run_does_not_share_the_lock_of_another_suite(machine):
    inner = nest(machine, "inner", locks="host")
    other = 'until [ -e "$GATES/outer.in" ]; do sleep 0.02; done; '
    other += f'{inner} --lock-wait 0s || status=$?; touch "$GATES/outer.go"; [ "$status" = 4 ]'
    project = machine.project("outer", holder={"run": HOLD, "locks": "host"}, other={"run": other})
    assert project.run("-j", "2").verdict == PASSED


def test_nested_runs_that_wait_for_each_other_say_so_at_once(machine):
    runs = []
    for own, other in ("ab", "ba"):
        inner = nest(machine, f"inner-{own}", locks=other)
        runs.append(machine.start(own, run=f"{HOLD}; {inner}", locks=own))
        machine.wait_inside(own)
    machine.let_go("a")
    wait_until(lambda: machine.ticket("inner-a", "waiting"), "the first nested run waits")
    machine.let_go("b")
    first, second = (finish() for finish in runs)
    assert (first.code, second.code) == (0, 1)
    assert "cannot wait for the lock 'a'" in (second.bundle / "console.log").read_text()


def test_a_suite_that_needs_the_machine_is_alone_among_all_runs(machine):
    ordinary = machine.hold("ordinary")
    assert machine.start("beside", run="true")().verdict == PASSED
    alone = machine.queue("alone", run=HOLD, exclusive="machine")
    later = machine.queue("later")
    machine.let_go("ordinary")
    machine.wait_inside("alone")
    assert machine.start("hasty", *BRIEFLY)().verdict == BUSY
    assert machine.order() == []
    machine.let_go("alone")
    assert [finish().verdict for finish in (ordinary, alone, later)] == [PASSED] * 3


def test_two_runs_that_each_come_to_need_the_machine_take_turns(machine):
    last = {"run": SIGN, "needs": "alone"}
    alone = {"run": 'mkdir "$GATES/x"; rmdir "$GATES/x"', "exclusive": "machine", "needs": "first"}
    projects = [machine.project(name, first={"run": HOLD}, alone=alone, last=last) for name in "ab"]
    processes = [project.start("--json", "run") for project in projects]
    for name in "ab":
        machine.wait_inside(name)
    for name in "ab":
        machine.let_go(name)
    for project, process in zip(projects, processes, strict=True):
        assert project.finish(process).verdict == PASSED


@pytest.mark.parametrize("key", ["locks", "conflicts"])
def test_an_unset_variable_in_a_name_is_an_error(machine, key):
    project = machine.project("typo", it={"run": SIGN, key: "host-$PARAM_YAER"})
    checked = project.proctor("check")
    assert (checked.code, "PARAM_YAER" in checked.stderr) == (2, True), checked
    assert (project.run().verdict, machine.order()) == ((3, ["not-started"]), [])


def test_a_name_is_never_a_path(machine):
    names = ["../../escaped", str(machine.scratch / "escaped"), "a\nb\x1b[31m", "x" * 1000]
    machine.hold("holder", locks=names)
    assert machine.ticket("holder", "held")["names"] == names
    assert "\x1b" not in machine.observer.proctor("status").stdout
    assert list(machine.scratch.rglob("escaped*")) == []
    assert machine.start("waiter", *BRIEFLY, locks=names[0])().verdict == BUSY


def test_a_lock_folder_that_is_a_link_is_not_followed(machine):
    elsewhere = machine.scratch / "elsewhere"
    elsewhere.mkdir()
    machine.locks.parent.mkdir(exist_ok=True)
    machine.locks.symlink_to(elsewhere)
    refused = machine.start("locked", locks="host")()
    assert refused.verdict == BUSY
    assert str(machine.locks) in refused.finding("lock-busy")["message"]
    assert machine.start("ordinary", run=f'[ -z "$(ls {elsewhere})" ]')().verdict == PASSED


def test_links_and_pipes_in_the_lock_folder_do_no_harm(machine):
    precious = machine.scratch / "precious"
    precious.write_text("mine")
    machine.locks.mkdir(parents=True)
    (machine.locks / f"{1:018}-a.names").symlink_to(precious)
    os.link(precious, machine.locks / f"{2:018}-a.machine")
    os.mkfifo(machine.locks / f"{3:018}-a.names")
    (machine.locks / f"{'9' * 18}-a.names").write_text("{")
    assert machine.start("locked", *BRIEFLY, locks="host")().verdict == PASSED
    assert precious.read_text() == "mine"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can start a run as another user")
def test_a_lock_holds_against_another_user(machine):
    with tempfile.TemporaryDirectory() as folder:
        shared = Path(folder)
        shared.chmod(0o777)
        program = shutil.copy(PROCTOR, shared)
        (shared / "proctor.yaml").write_text("suites: {it: {run: 'true', locks: host}}")
        home = {"PROCTOR_HOME": folder}
        holder = machine.project("holder", it={"run": HOLD, "locks": "host"})
        holding = holder.start("--json", "run", env=home, umask=0o077)
        machine.wait_inside("holder")
        guest = {"env": home, "cwd": shared, "executable": program, "user": 65534, "group": 65534}
        assert machine.observer.run(*BRIEFLY, **guest).verdict == BUSY
        machine.let_go("holder")
        assert holder.finish(holding).verdict == PASSED
        outcome = machine.observer.run(**guest)
        assert outcome.verdict == PASSED, outcome


CRITICAL = """
    previous=$(cat "$GATES/inside" 2>/dev/null || true)
    if kill -0 "$previous" 2>/dev/null; then echo overlap >> "$GATES/faults"; fi
    echo $$ > "$GATES/inside"
    grep -qx "<Assembly>$EXPECTED.dll</Assembly>" "$GATES/App.addin" || echo edit >> "$GATES/faults"
    if [ -n "${DOOMED-}" ]; then touch "$GATES/$NAME.in"; sleep 100; fi
    sleep 0.02
    [ "$(cat "$GATES/inside")" = $$ ] || echo overlap >> "$GATES/faults"
"""


def keeper_of(front):
    children = Path(f"/proc/{front.pid}/task/{front.pid}/children").read_text().split()
    return int(children[0]) if children else None


def test_fifty_runs_some_killed_never_overlap_and_leave_the_manifest_whole(machine):
    manifest = machine.gates / "App.addin"
    manifest.write_text("<Assembly>installed.dll</Assembly>")
    edit = {"to": str(manifest), "find": "installed", "replace": "$NAME"}
    # Only the lock keeps a reader from an editor: the claim on the file does not.
    reader = {"run": CRITICAL, "locks": "host", "env": {"EXPECTED": "installed"}}
    editor = {**reader, "files": [edit], "env": {"EXPECTED": "$NAME"}}
    project = machine.project("many", reader=reader, editor=editor)
    seed = random.randrange(1 << 32)
    print("seed", seed)
    dice = random.Random(seed)
    fates = ["inside"] * 8 + ["any time"] * 12 + ["lives"] * 30
    dice.shuffle(fates)
    runs = []
    for number, fate in enumerate(fates):
        env = {"NAME": f"run{number}", "DOOMED": "1" if fate == "inside" else ""}
        front = project.start("--json", "run", "editor" if number % 3 else "reader", env=env)
        runs.append((env["NAME"], fate, front))
    machine.started += [front for _, _, front in runs]
    doomed = [run for run in runs if run[1] != "lives"]
    keepers = []

    def strike():
        for run in list(doomed):
            name, fate, front = run
            is_inside = (machine.gates / f"{name}.in").exists()
            if is_inside or (fate == "any time" and dice.random() < 0.02):
                doomed.remove(run)
                # Neither has been reaped, so each id is still that of our own process.
                keeper = keeper_of(front)
                keepers.append(keeper)
                with contextlib.suppress(ProcessLookupError):
                    kill(keeper if keeper and dice.random() < 0.6 else front.pid)
        return not doomed

    wait_until(strike, "the doomed runs are killed")
    for name, fate, front in runs:
        outcome = project.finish(front)
        assert fate != "lives" or outcome.verdict == PASSED, (name, outcome)
    wait_until(lambda: not any(keeper and is_alive(keeper) for keeper in keepers), "all have ended")
    # The last holder may have been killed, and then the next one mends the manifest.
    assert machine.start("last", locks="host")().verdict == PASSED
    assert not (machine.gates / "faults").exists(), (machine.gates / "faults").read_text()
    assert manifest.read_text() == "<Assembly>installed.dll</Assembly>"
    status = project.proctor("--json", "status").json
    assert status["locks"] == status["machine"] == [], json.dumps(status)
