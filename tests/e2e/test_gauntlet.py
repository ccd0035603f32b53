"""For every finding, a real program that earns it, beside a twin that must stay green."""

import json
import re
import subprocess
import uuid
from dataclasses import dataclass, field

import pytest
from harness import REPOSITORY, wait_until

PASSES = "printf '1..2\\nok 1 - a\\nok 2 - b\\n'"
TAP = {"results": {"from": "stdout"}}
REPORT_FILE = {"results": {"from": "report.tap"}}
GATED = {**TAP, "metrics": {"from": "$PROCTOR_OUT/m.json", "gates": {"errors": {"max": 0}}}}
HOLDS_64_MIB = f"dd if=/dev/zero of=/dev/null bs=64M count=1 2>/dev/null; {PASSES}"
NUNIT = (
    '<test-run result="Passed"><test-suite type="TestFixture" name="T" result="Passed">'
    '<test-case fullname="T.a" name="a" result="Passed"/>'
    '<test-case fullname="T.b" name="b" result="%s"/></test-suite></test-run>'
)
JUNIT = '<testsuite><testcase classname="%s.Cart" name="Adds"/></testsuite>'
CART = "using NUnit.Framework; namespace Shop; public class Cart { [Test] public void Adds() {} }"


@dataclass
class Row:
    """`bad` and `twin` are shell scripts. Each becomes ./program, which the suite runs."""

    code: str
    status: int  # proctor's exit status with the bad program.
    bad: str
    twin: str = PASSES
    suite: dict = field(default_factory=lambda: TAP)  # Keys of the suite.
    config: dict = field(default_factory=dict)  # Other top-level keys.
    bad_keys: dict = field(default_factory=dict)  # Keys that would be a risk to a healthy twin.
    words: list = field(default_factory=list)  # Options of `run`.
    prepare: object = None  # Called with the project before either runs.
    spoil: object = None  # Likewise, for the bad one alone.
    also: tuple = ()  # Findings that cannot be had apart from this one.


def leave_old_report(project):
    project.write("report.tap", "1..1\nok 1 - old\n")


def pass_once(project):
    project.write("program", f"#!/bin/bash\n{PASSES}", executable=True)
    assert project.run().verdict == (0, [])


def make_repository(project):
    project.write(".gitignore", "program\nproctor.yaml\nreport.tap\n")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "."], ["commit", "-m", "first"]):
        subprocess.run([*git, *words], cwd=project.root, env=project.env, check=True)


def hold_placed_file(project):
    """Starts another run, which keeps its file in place until this one has its verdict."""
    hold = "touch held; until ls .proctor/runs/*/summary.json; do sleep 0.05; done"
    suite = {"run": hold, "timeout": "60s", "files": [{"to": "placed", "from": "other.yaml"}]}
    project.write("other.yaml", json.dumps({"suites": {"holder": suite}}))
    project.start("--config", "other.yaml", "run", stdout=None, stderr=None)
    wait_until((project.root / "held").exists, "the other run holds the file")


RIVAL = f"rival-{uuid.uuid4().hex}"


def start_rival(project):
    """A foreign process takes the rival's name once the tests have begun, until they are judged."""
    wait = "for n in $(seq 1200); do ls %s 2>/dev/null && break; sleep 0.05; done"
    stay = "touch rivalled; " + wait % ".proctor/runs/*/summary.json"
    script = f"{wait % 'begun'}; exec -a {RIVAL} bash -c '{stay}'"
    subprocess.Popen(["bash", "-c", script], cwd=project.root)


def build_once(project):
    project.write("source", "as built")
    assert project.proctor("build").code == 0


ROWS = [
    Row(
        "contended",
        3,
        f"touch begun; until [ -e rivalled ]; do sleep 0.02; done; {PASSES}",
        f"(exec -a {RIVAL} sleep 0.2); {PASSES}",
        suite={**TAP, "conflicts": RIVAL},
        spoil=start_rival,
    ),
    Row(
        "stale-build",
        4,
        PASSES,
        config={"build": {"run": "true", "inputs": "source"}},
        prepare=build_once,
        spoil=lambda project: project.write("source", "as typed"),
        words=["--no-build"],
    ),
    Row("test-failed", 1, "printf '1..2\\nok 1 - a\\nnot ok 2 - b\\n'"),
    Row("exit-status", 1, f"{PASSES}; exit 3"),
    Row("crashed", 1, f"{PASSES}; ulimit -c 0; kill -SEGV $$"),
    Row("timeout", 1, "trap '' HUP; exec sleep 600", bad_keys={"timeout": "200ms"}),
    Row("run-error", 1, f"{PASSES}; echo 'Bail out! no database'"),
    Row(
        "log-match",
        1,
        f"{PASSES}; echo 'WARNING: DATA RACE' >&2",
        f"{PASSES}; echo 'no data race' >&2",
        suite={**TAP, "fail-on-log": ["DATA RACE"]},
    ),
    Row("setup-failed", 1, "exit 1", "exit 0", suite={"run": "true", "setup": "./program"}),
    Row("build-failed", 1, "exit 1", "exit 0", {"run": "true"}, {"build": {"run": "./program"}}),
    Row("artifact", 1, "echo MZ > a.exe", "cp /bin/true a.exe", suite={"artifacts": ["a.exe"]}),
    Row("not-started", 3, "#!/no/such/interpreter"),
    Row("no-results", 3, "exit 0", f"{PASSES} > report.tap", suite=REPORT_FILE),
    Row(
        "stale-results",
        3,
        "exit 0",
        f"{PASSES} > report.tap",
        suite=REPORT_FILE,
        prepare=leave_old_report,
    ),
    Row("incomplete-results", 3, "printf '1..2\\nok 1 - a\\n'; exit 0"),
    Row(
        "foreign-results",
        3,
        f"echo '{JUNIT % 'Bank'}'",
        f"echo '{JUNIT % 'Shop'}'",
        prepare=lambda project: project.write("Cart.cs", CART),
    ),
    Row(
        "evidence-lost",
        3,
        f'{PASSES}; mkdir "$PROCTOR_ROOT"/.proctor/runs/"$PROCTOR_RUN"/junit.xml',
    ),
    Row(
        "no-tests",
        3,
        "printf '1..2\\nok 1 # SKIP\\nok 2 # SKIP\\n'",
        "printf '1..2\\nok 1\\nok 2 # SKIP\\n'",
    ),
    Row("too-few-tests", 3, "printf '1..1\\nok 1 - a\\n'", suite={**TAP, "min-tests": 2}),
    Row("inconclusive", 3, f"echo '{NUNIT % 'Inconclusive'}'", f"echo '{NUNIT % 'Skipped'}'"),
    Row("flaky", 0, '[ "$PROCTOR_ATTEMPT" = 2 ]', "exit 0", suite={"retries": 1}),
    Row(
        "quarantined",
        0,
        "printf '1..2\\nok 1 - a\\nnot ok 2 - b\\n'",
        config={"quarantine": [{"test": "b", "reason": "a race", "until": "2999-01-01"}]},
    ),
    Row("orphans", 0, f"setsid sleep 600 & {PASSES}", f"setsid sleep 0.01 & wait; {PASSES}"),
    Row("tests-vanished", 0, "printf '1..1\\nok 1 - a\\n'", prepare=pass_once),
    Row("memory-limit", 1, HOLDS_64_MIB, suite={**TAP, "memory": {"fail": "48MiB"}}),
    Row("boundary", 1, f"/bin/true || :; {PASSES}", suite={**TAP, "forbid": ["spawn"]}),
    Row("memory-warning", 0, HOLDS_64_MIB, suite={**TAP, "memory": {"warn": "48MiB"}}),
    Row(
        "unmeasured",
        3,
        "kill -KILL $PPID",
        suite={**TAP, "memory": {"fail": "1GiB"}},
        also=("incomplete-results",),
    ),
    Row(
        "workspace-changed",
        3,
        f"echo more >> .gitignore; {PASSES}",
        f"touch .gitignore; {PASSES}",
        config={"workspace": {"mode": "audit"}},
        prepare=make_repository,
    ),
    Row(
        "workspace-litter",
        0,
        f"touch litter; {PASSES}",
        f"touch report.tap; {PASSES}",
        prepare=make_repository,
    ),
    Row(
        "dirty-workspace",
        4,
        PASSES,
        config={"workspace": {"require-clean": True}},
        prepare=make_repository,
        spoil=lambda project: project.write("notes.txt", "uncommitted"),
    ),
    Row(
        "workspace-unprotected",
        4,
        PASSES,
        config={"workspace": {"mode": "restore"}},
        spoil=lambda project: project.env.update(PROCTOR_HOME=str(project.root / "state")),
    ),
    Row(
        "restore-failed",
        3,
        f'rm proctor.yaml "${{PROCTOR_SNAPSHOTS%/*}}"/*.pack; {PASSES}',
        f"rm proctor.yaml; {PASSES}",
        config={"workspace": {"mode": "restore"}},
    ),
    Row(
        "out-of-date",
        1,
        "echo new > report.tap",
        "printf '1..1\\nok 1 - old\\n' > report.tap",
        suite={"regenerates": ["report.tap"]},
        prepare=leave_old_report,
    ),
    Row(
        "lock-busy",
        4,
        PASSES,
        suite={"files": [{"to": "placed", "from": "proctor.yaml"}]},
        spoil=hold_placed_file,
        words=["--lock-wait", "50ms"],
    ),
    Row(
        "metric",
        1,
        f"""echo '{{"errors": 2}}' > "$PROCTOR_OUT/m.json"; {PASSES}""",
        f"""echo '{{"errors": 0}}' > "$PROCTOR_OUT/m.json"; {PASSES}""",
        suite=GATED,
    ),
    Row(
        "unmeasured",
        3,
        f"""echo '{{"errors": null}}' > "$PROCTOR_OUT/m.json"; {PASSES}""",
        f"""echo '{{"errors": 0}}' > "$PROCTOR_OUT/m.json"; {PASSES}""",
        suite=GATED,
    ),
]
each_row = pytest.mark.parametrize("row", ROWS, ids=lambda row: row.code)


def play(project, row, script, keys, spoil=None):
    suite = {"run": ["./program"], **row.suite, **keys}
    project.configure(json.dumps({**row.config, "suites": {"it": suite}}))
    if row.prepare:
        row.prepare(project)
    if spoil:
        spoil(project)
    text = script if script.startswith("#!") else f"#!/bin/bash\n{script}"
    project.write("program", text + "\n", executable=True)
    return project.run(*row.words)


@each_row
def test_is_caught(project, row):
    outcome = play(project, row, row.bad, row.bad_keys, row.spoil)
    assert outcome.verdict == (row.status, sorted([row.code, *row.also])), outcome
    assert all(finding["message"] and finding["hint"] for finding in outcome.json["findings"])


@each_row
def test_its_twin_stays_green(project, row):
    outcome = play(project, row, row.twin, {})
    assert outcome.verdict == (0, []), outcome


def test_every_finding_has_a_row():
    table = (REPOSITORY / "src" / "model" / "finding.c").read_text()
    codes = re.findall(r'\[FINDING_\w+\] =\s+\{\s*"([a-z-]+)"', table)
    # Only `merge` finds that one; test_shards.py has its rows.
    assert {row.code for row in ROWS} | {"shard-mismatch"} == set(codes)
