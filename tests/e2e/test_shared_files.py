"""Suites that write the same report never take each other's for their own."""

import json

import pytest

FAILS = '<testsuite><testcase name="a"><failure/></testcase></testsuite>'
PASSES = '<testsuite><testcase name="a"/></testsuite>'
GATE = {"from": "bench.json", "gates": {"ms": {"max": 100}}}
# The first would be judged by what the second writes while it sleeps.
PAIRS = {
    "benchmarks": (
        {"run": """echo '{"ms": 900}' >bench.json""", "metrics": GATE},
        {"run": """echo '{"ms": 5}' >bench.json""", "metrics": GATE},
        (1, ["metric"]),
    ),
    "from other folders": (
        {
            "run": f"echo '{FAILS}' >../r.xml",
            "cwd": "a",
            "results": {"from": "$PROCTOR_ROOT/r.xml"},
        },
        {"run": f"echo '{PASSES}' >r.xml", "results": {"from": "r.xml"}},
        (1, ["test-failed"]),
    ),
    "a glob": (
        {"run": "true", "results": {"from": "a/*.xml"}},
        {"run": f"echo '{PASSES}' >a/second.xml", "results": {"from": "a/$PROCTOR_SUITE.xml"}},
        (3, ["no-results"]),
    ),
}


@pytest.mark.parametrize(("first", "second", "verdict"), PAIRS.values(), ids=PAIRS)
def test_they_run_in_turn(project, first, second, verdict):
    (project.root / "a").mkdir()
    suites = {
        "first": {**first, "run": first["run"] + "; sleep 0.6"},
        "second": {**second, "run": "sleep 0.2; " + second["run"]},
    }
    project.configure(json.dumps({"suites": suites}))
    assert project.run("-j2").verdict == verdict


def test_suites_with_reports_of_their_own_run_together(project):
    meet = "touch $PROCTOR_SUITE.here; until [ -e one.here -a -e two.here ]; do sleep 0.01; done"
    suite = {
        "run": f"{meet}; echo '{PASSES}' >$PROCTOR_SUITE-1.xml",
        "results": {"from": "${PROCTOR_SUITE}-*.xml"},
        "timeout": "60s",
    }
    project.configure(json.dumps({"suites": {"one": suite, "two": suite}}))
    assert project.run("-j2").verdict == (0, [])
