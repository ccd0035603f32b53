"""History through the real program. tests/unit/test_history.c has the variations."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

CONFIG = """
    suites:
      unit: {run: [cat, unit.tap], results: {format: tap, from: stdout}}
      script: {run: "! [ -e broken ] || exit 1"}
"""


def set_cases(project, *names):
    """A name that starts with ! fails."""
    lines = [f"{'not ' * (name[0] == '!')}ok - {name.lstrip('!')}\n" for name in names]
    project.write("unit.tap", f"1..{len(names)}\n" + "".join(lines))


@pytest.fixture
def shop(project):
    project.configure(CONFIG)
    set_cases(project, "pays", "refunds")
    return project


def listed(project, *words):
    answer = project.proctor("--json", "history", *words)
    assert answer.code == 0, answer
    return [(test["suite"], test["name"]) for test in answer.json["tests"]]


def suites_of(run):
    return [suite["name"] for suite in run.json["suites"]]


def masked(text):
    text = re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d", "DATE", text)
    return re.sub(r" +\d+\.\ds  \d{8}-\d{6}\.\d{3}", " TIME RUN", text)


def git(project, *words):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run(["git", *identity, *words], cwd=project.root, env=project.env, check=True)


def database(project):
    return project.root / ".proctor/history/history.db"


def test_an_empty_history_answers_and_makes_no_file(shop):
    assert shop.proctor("history", "--failed").stdout == "no run is recorded in this project\n"
    assert listed(shop, "--flaky") == []
    assert not (shop.root / ".proctor").exists()


def test_failures_are_listed_and_rerun_until_they_pass(shop):
    set_cases(shop, "pays", "!refunds")
    broken = shop.write("broken", "")
    shop.run()
    assert masked(shop.proctor("history", "--failed").stdout) == (
        "  DATE  script\n  DATE  unit: refunds\n"
    )
    broken.unlink()
    assert suites_of(shop.run("--failed")) == ["unit", "script"]
    assert listed(shop, "--failed") == [("unit", "refunds")]
    set_cases(shop, "pays", "refunds")
    fixed = shop.run("--failed")
    assert (fixed.code, suites_of(fixed)) == (0, ["unit"])
    assert shop.proctor("history", "--failed").stdout == "no test is failing\n"
    assert masked(shop.proctor("history", "--limit", "2").stdout) == (
        "  DATE  passed      2 passed TIME RUN-all\n"
        "  DATE  FAILED      2 passed, 1 failed TIME RUN-all\n"
        "  ... and 1 earlier run; --limit shows more\n"
    )


def test_failed_reruns_only_the_failed_cases_of_a_real_runner(project):
    project.write("test_a.py", "def test_good(): pass\ndef test_bad(): assert False\n")
    project.configure("suites: {py: {runner: pytest, program: [/usr/bin/python3, -m, pytest]}}")
    first = project.run()
    assert first.counts == (1, 1, 0)
    assert first.json["failed"][0]["rerun"] == (
        "proctor run py -f FullyQualifiedName=test_a.py::test_bad"
    )
    assert project.run("--failed").counts == (0, 1, 0)


def test_another_command_does_not_hide_a_failure(project):
    set_cases(project, "pays", "!refunds")
    whole = ["--format", "tap", "--", "sh", "-c", "cp unit.tap $PROCTOR_RESULTS"]
    project.run(*whole)
    part = project.run(*whole[:-1], "printf '1..1\\nok - pays\\n' > $PROCTOR_RESULTS")
    assert part.verdict == (0, [])
    assert listed(project, "--failed") == [("sh", "refunds")]
    set_cases(project, "pays")
    project.run(*whole)
    assert listed(project, "--failed") == []


def test_the_longest_suite_starts_first_next_time(project):
    project.configure("""
        lanes: {default: {jobs: 1}}
        suites:
          quick: {run: echo quick >> order}
          slow: {run: echo slow >> order; sleep 0.2}
    """)
    first = project.run("-j2")
    project.run("-j2")
    times = {suite["name"]: suite["duration_s"] for suite in first.json["suites"]}
    order = (project.root / "order").read_text().split()
    assert order[:2] == ["quick", "slow"]
    assert order[2:] == ["slow", "quick"] or times["quick"] > times["slow"] - 0.1


def test_vanished_tests_warn_once_and_only_on_their_branch(shop):
    git(shop, "init", "-qb", "main")
    shop.run()
    set_cases(shop, "pays")
    git(shop, "checkout", "-qb", "other")
    assert shop.run().verdict == (0, [])
    git(shop, "checkout", "-qb", "main")
    run = shop.run()
    assert run.verdict == (0, ["tests-vanished"])
    finding = run.finding("tests-vanished")
    assert finding["suite"] == "unit"
    assert finding["message"] == "1 test of the last passed full run is gone: refunds"
    assert shop.run().verdict == (0, [])


def test_a_title_that_holds_the_time_does_not_vanish(shop):
    set_cases(shop, "takes 2030-01-04T20:58:06.041Z as a date", "takes 5 as a sum", "case1")
    shop.run()
    set_cases(shop, "takes 2030-01-04T20:59:17.900Z as a date", "takes 6 as a fee", "case2")
    assert shop.run().finding("tests-vanished")["message"].endswith("gone: takes 5 as a sum, case1")


def test_vanished_tests_block_under_a_policy_until_the_baseline_is_reset(shop):
    shop.configure(CONFIG + "    policy: {tests-vanished: fail}")
    shop.run()
    assert shop.run("script").verdict == (0, [])
    set_cases(shop, "pays")
    for _ in range(2):
        run = shop.run()
        assert run.code != 0
        assert run.codes == ["tests-vanished"]
    assert shop.proctor("history", "reset-baseline").code == 0
    assert shop.run().verdict == (0, [])


def test_other_parameters_have_their_own_baseline_and_failures(project):
    project.configure("""
        params: {year: {default: 1, values: [1, 2]}}
        suites: {unit: {run: [cat, $PARAM_YEAR.tap], results: {from: stdout}}}
    """)
    project.write("1.tap", "1..2\nok - old\nok - both\n")
    project.write("2.tap", "1..1\nnot ok - both\n")
    project.run("-p", "year=2")
    assert project.run().verdict == (0, [])
    assert masked(project.proctor("history", "--failed").stdout) == "  DATE  unit[year=2]: both\n"
    project.write("2.tap", "1..1\nok - both\n")
    assert project.run("-p", "year=2").verdict == (0, [])


def test_a_pass_on_retry_is_flaky_and_is_plotted(project):
    project.configure("suites: {racy: {run: 'exit $((PROCTOR_ATTEMPT < NEEDS))', retries: 1}}")
    for needs in "1321":
        project.run(env={"NEEDS": needs})
    assert listed(project, "--flaky") == [("racy", "racy")]
    assert re.fullmatch(
        r"  racy\n    outcome  \.F~\.  3 passed, 1 failed, 1 flaky since DATE\n"
        r"    time     [▁-█]{4}  last .+, most .+\n    memory   [▁-█]{4}  last .+iB, most .+iB\n",
        masked(project.proctor("history", "--test", "racy").stdout),
    )
    assert "did you mean 'racy'?" in project.proctor("history", "--test", "rcay").stderr


@pytest.mark.parametrize("mode", ["audit", "restore"])
def test_both_outcomes_on_one_content_are_flaky_and_a_fix_is_not(project, mode):
    project.configure(f"""
        workspace: {{mode: {mode}}}
        suites: {{racy: {{run: 'exit $LUCK'}}, fixed: {{run: grep -q good source}}}}
    """)
    project.write("source", "bad")
    git(project, "init", "-q")
    git(project, "add", ".")
    project.run(env={"LUCK": "0"})
    project.write("source", "good")
    project.run(env={"LUCK": "1"})
    assert listed(project, "--flaky") == []
    project.run(env={"LUCK": "0"})
    assert listed(project, "--flaky") == [("racy", "racy")]


def test_imported_bundles_count_once_at_their_own_time(shop):
    bundle = shutil.move(shop.run().bundle, shop.scratch / "from-ci")
    shutil.rmtree(shop.root / ".proctor")
    events = bundle / "events.jsonl"
    lines = [json.loads(line) for line in events.read_text().splitlines()]
    lines[1]["started_at_us"] -= 10 * 86400 * 10**6
    events.write_text("".join(json.dumps(line) + "\n" for line in lines))
    shop.run("script")

    assert shop.proctor("history", "import", bundle, "nowhere").code == 2
    assert shop.proctor("history", "import", bundle).stdout == "imported 1 new run\n"
    assert shop.proctor("history", "import", bundle, "latest").stdout == "imported 0 new runs\n"
    assert listed(shop, "--stale", "7") == [("unit", "pays"), ("unit", "refunds")]
    assert listed(shop, "--stale", "10,5") == listed(shop, "--stale", "300h") == []
    assert len(listed(shop, "--slowest")) == 3


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--stale", "soon"], "--stale 'soon' is not a number of days"),
        (["--limit", "0"], "--limit '0' is not a number of entries"),
        (["--failed", "--flaky"], "history answers one question at a time"),
        (["imoprt"], "did you mean 'import'?"),
        (["import"], "no bundle given"),
    ],
)
def test_a_bad_question_is_refused(shop, words, complaint):
    answer = shop.proctor("history", *words)
    assert answer.code == 2
    assert complaint in answer.stderr


def test_a_busy_database_delays_nothing_and_loses_nothing(shop):
    shop.run()
    assert listed(shop, "--failed") == []
    set_cases(shop, "pays", "!refunds")
    with closing(sqlite3.connect(database(shop))) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        assert {shop.run().code for _ in range(33)} == {1}
        assert suites_of(shop.run("--failed")) == ["unit"]
    assert shop.proctor("--json", "history").json["total"] == 35
    assert not list(database(shop).parent.glob("*.run"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b"not a database" * 100),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: sqlite3.connect(path).executescript("DELETE FROM tests WHERE id = 1"),
    ],
    ids=["overwritten", "cut short", "row missing"],
)
def test_a_damaged_database_changes_no_verdict(shop, damage):
    set_cases(shop, "pays", "!refunds")
    failed = shop.run()
    listed(shop, "--failed")
    damage(database(shop))
    rerun = shop.run("--failed")
    assert rerun.verdict == failed.verdict
    assert rerun.json["notes"] == [
        "--failed ran everything: the history is damaged, and a new one begins"
    ]
    assert listed(shop, "--failed") == [("unit", "refunds")]


def test_a_later_release_s_database_is_left_alone(shop):
    shop.run()
    listed(shop, "--failed")
    with closing(sqlite3.connect(database(shop))) as connection:
        connection.execute("PRAGMA user_version = 2")
    before = database(shop).read_bytes()
    assert shop.run().verdict == (0, [])
    assert "a later release of proctor wrote the history" in shop.proctor("history").stderr
    assert database(shop).read_bytes() == before


def test_a_history_that_cannot_be_written_changes_no_verdict(shop):
    shop.write(".proctor/history", "a file in its place")
    assert shop.run().verdict == (0, [])


def test_run_failed_says_when_nothing_failed(project):
    project.configure("suites: {a: {run: 'true'}}")
    assert project.run().code == 0
    assert "no failure is on record" in project.run("--failed").finding("no-tests")["hint"]


def test_a_failed_test_whose_name_holds_a_secret_is_run_again(project):
    tests = "import os\ndef test_postgres(): assert 0\ndef test_other(): assert os.getenv('OK')\n"
    project.write("test_db.py", tests)
    suite = {"runner": "pytest", "program": [sys.executable, "-m", "pytest"]}
    project.configure(json.dumps({"suites": {"db": {**suite, "requires-env": ["PASSWORD"]}}}))
    project.env["PASSWORD"] = "postgres"
    assert "rerun: proctor run db\n" in project.proctor("run").stdout
    assert project.run("--failed", env={"OK": "1"}).counts == (1, 1, 0)
