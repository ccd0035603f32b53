"""The gauntlet's rows, judged by the Windows program."""

import dataclasses
import json

import pytest
import test_gauntlet as gauntlet
from harness import wait_until
from test_gauntlet import PASSES, TAP
from wine import BUILD, act, on_windows

RIVAL = {"program": "actor", "args": ["rivalled"]}
HOLDS_64_MIB = f"{PASSES}; {act('take', 64, 'sleep', 500)}"


def start_rival(project):
    rival = "actor write rivalled . await judged"
    project.rivals = [project.actor("await", "begun", "start", rival, "wait")]


def hold_placed_file(project):
    hold = ["actor", "write", "held", ".", "await", "judged"]
    suite = {"run": hold, "files": [{"to": "placed", "from": "other.yaml"}]}
    project.write("other.yaml", json.dumps({"suites": {"holder": suite}}))
    project.rivals = [project.start("--config", "other.yaml", "run", stdout=None, stderr=None)]
    wait_until((project.root / "held").exists, "the other run holds the file")


# What differs where a row needs a Unix tool or a fork.
CHANGES = {
    "contended": {
        "bad": f"touch begun; {PASSES}; {act('await', 'rivalled')}",
        "twin": f"{PASSES}; {act('start', 'actor write rivalled . sleep 200', 'wait')}",
        "suite": {**TAP, "conflicts": [RIVAL]},
        "spoil": start_rival,
    },
    "timeout": {"bad": act("sleep", 600_000)},
    "artifact": {"twin": act("cp", on_windows(BUILD / "actor.exe"), "a.exe")},
    "evidence-lost": {
        "bad": f"{PASSES}; " + act("mkdir", '"$PROCTOR_ROOT/.proctor/runs/$PROCTOR_RUN/junit.xml"')
    },
    "orphans": {
        "bad": f"{PASSES}; {act('start', 'actor sleep 600000')}",
        "twin": f"{PASSES}; {act('start', 'actor sleep 10', 'wait')}",
    },
    "memory-limit": {"bad": HOLDS_64_MIB},
    "memory-warning": {"bad": HOLDS_64_MIB},
    "restore-failed": {
        "bad": f"{PASSES}; " + act("rm", "proctor.yaml", "rm", '"${PROCTOR_SNAPSHOTS%/*}"/*.pack'),
        "twin": f"{PASSES}; {act('rm', 'proctor.yaml')}",
    },
    "lock-busy": {"spoil": hold_placed_file},
}


def reason_to_leave_out(row):
    if row.code == "boundary":
        return "Windows cannot watch a process; see test_forbid_is_unmeasured"
    if "$PPID" in row.bad:
        return "it kills a slot, and Windows has none; see test_a_killed_keeper_gives_no_verdict"
    return None


ROWS = [
    dataclasses.replace(row, **CHANGES.get(row.code, {}))
    for row in gauntlet.ROWS
    if reason_to_leave_out(row) is None
]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.code)
def test_is_caught(project, row):
    project.rivals = []
    try:
        gauntlet.test_is_caught(project, row)
    finally:
        project.write("judged", "")
        for rival in project.rivals:
            project.finish(rival)


def twin_of(row):
    return repr((row.twin, row.suite, row.config, row.words, row.prepare))


@pytest.mark.parametrize("row", {twin_of(r): r for r in ROWS}.values(), ids=lambda row: row.code)
def test_its_twin_stays_green(project, row):
    gauntlet.test_its_twin_stays_green(project, row)
