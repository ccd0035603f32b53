"""Features that meet in one run."""

import sys

import pytest
from covering import check_marks
from harness import wait_until
from workspaces import SEED, notes_of, workspace_of

SIGN = """
def sign(number):
    if number > 0:
        return 1  # hit
    if number < 0:
        return -1  # hit
    return 0  # miss
"""
TESTS = """
import os, subprocess, unittest
from sign import sign

class Signs(unittest.TestCase):
    def test_above(self):
        open("top.txt", "w").close()
        self.assertEqual(sign(1), 1)

    def test_below_at_the_second_try(self):
        self.assertEqual(os.environ["PROCTOR_ATTEMPT"], "2")
        self.assertEqual(sign(-1), -1)

    def test_may_start_a_program(self):
        if "SPAWN" in os.environ:
            self.assertRaises(OSError, subprocess.run, ["true"])
"""
YEARS = {"year": {"default": 2026, "values": [2024, 2026]}}


@pytest.fixture
def signs(repo):
    repo.write("sign.py", SIGN)
    repo.write("test_sign.py", TESTS)
    suite = {"runner": "unittest", "program": [sys.executable], "split": True, "retries": 1}
    repo.plan({"it": {**suite, "min-tests": 3, "forbid": ["spawn"]}}, {"mode": "isolate"})
    return repo


def test_shards_with_retries_coverage_isolate_split_and_boundaries(signs):
    before = signs.state()
    for shard in "12":
        bundle = signs.scratch / "shards" / shard
        outcome = signs.run("--shard", f"{shard}/2", "--coverage", "-j1", "--bundle", bundle)
        assert 0 < outcome.counts[0] < 3, outcome
    merged = signs.proctor("--json", "merge", signs.scratch / "shards")
    check_marks(merged, "sign.py", codes=["flaky"])
    assert merged.counts == (3, 0, 0)
    assert signs.state() == before


def test_a_boundary_holds_in_each_part_of_a_split_suite_and_outlasts_a_retry(signs):
    outcome = signs.run("-j2", env={"SPAWN": "1"})
    assert (outcome.verdict, outcome.counts) == ((1, ["boundary", "flaky"]), (3, 0, 0)), outcome


def verdicts(outcome):
    return {suite["name"]: suite["verdict"] for suite in outcome.json["suites"]}


def test_changed_and_failed_keep_the_values_of_a_parameter_apart(repo):
    repo.plan({"a": "test $PARAM_YEAR = 2026", "b": {"run": "true", "params": []}}, params=YEARS)
    assert repo.run("--changed").code == 0
    outcome = repo.run("--changed", "-p", "year=all")
    assert verdicts(outcome) == {"a[year=2024]": "failed", "a[year=2026]": "reused", "b": "reused"}
    assert verdicts(repo.run("--changed")) == {"a": "reused", "b": "reused"}

    outcome = repo.run("--failed")
    assert outcome.code == 3
    assert "choose them with -p: a[year=2024]" in notes_of(outcome)
    outcome = repo.run("--failed", "-p", "year=all")
    assert (verdicts(outcome), notes_of(outcome)) == ({"a[year=2024]": "failed"}, "")


def test_detached_runs_take_turns_with_a_lock_placed_files_and_restore(repo):
    script = """
        echo more >> src/a.txt; test $(wc -l < src/a.txt) = 2; cmp top.txt src/b.txt
        touch ../inside; until [ -e ../go ]; do sleep 0.02; done
    """
    files = [{"to": "top.txt", "from": "src/b.txt"}]
    repo.plan({"it": {"run": script, "locks": "host", "files": files}}, {"mode": "restore"})
    before = repo.state()
    try:
        first = repo.run("--detach").json["run"]
        wait_until((repo.scratch / "inside").exists, "the first run is inside")
        second, third = (repo.run("--detach").json["run"] for _ in range(2))
        assert repo.proctor("--json", "stop", second).json["verdict"] == "interrupted"
    finally:
        (repo.scratch / "go").touch()
    assert [repo.proctor("--json", "wait", run).verdict for run in (first, third)] == [(0, [])] * 2
    assert repo.state() == before
    assert not repo.snapshots()


@pytest.mark.parametrize("outer", ["restore", "isolate", "copy"])
def test_proctor_inside_proctor_under_each_mode_for_an_ordinary_user(outer):
    inner = 'proctor run edit --workspace $mode --report junit="$PROCTOR_OUT/$mode.xml"'
    suites = {
        "outer": {
            "run": f"for mode in restore isolate copy; do {inner}; git diff --quiet; done",
            "results": {"from": "$PROCTOR_OUT/*.xml"},
            "locks": "host",
        },
        "edit": {"run": "echo more >> src/a.txt", "locks": "host"},
    }
    with workspace_of("ordinary") as repo:
        repo.sh(SEED)
        repo.plan(suites)
        outcome = repo.run("outer", "--workspace", outer)
        assert (outcome.verdict, outcome.counts) == ((0, []), (3, 0, 0)), outcome


def test_the_latest_run_is_the_users_and_not_one_that_its_suite_started(repo):
    script = "proctor run inner; proctor --json show > ../shown; exit 1"
    repo.plan({"outer": script, "inner": "true"})
    assert repo.run("outer").code == 1
    assert '"label": "inner"' in (repo.scratch / "shown").read_text()
    waited = repo.proctor("--json", "wait")
    assert (waited.code, waited.json["label"]) == (1, "outer")
