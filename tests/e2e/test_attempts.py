"""Retries, repeats, split suites and optional tests. A real pytest stands for every runner."""

import json
import sys

import pytest

LOGGING = """
import os
import pytest

ATTEMPT = os.environ["PROCTOR_ATTEMPT"]

@pytest.fixture(autouse=True)
def note_call(request):
    with open("calls", "a") as calls:
        print(ATTEMPT, request.node.name, os.getpid(), file=calls)
"""


def pytest_suite(project, body, **keys):
    project.write("test_it.py", LOGGING + body)
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    suite = {"runner": "pytest", "program": [sys.executable, "-m", "pytest"], **keys}
    project.configure(json.dumps({"suites": {"it": suite}}))


def calls(project):
    return [line.split() for line in (project.root / "calls").read_text().splitlines()]


def scripted(project, *attempts):
    """Each attempt prints its TAP lines, which `;` separates, and may end with a command."""
    for number, attempt in enumerate(attempts, 1):
        lines, _, ending = attempt.partition(" then ")
        project.write(f"{number}.sh", f"echo '{lines}' | tr ';' '\\n'\n{ending}")
    suite = {"run": ". ./$PROCTOR_ATTEMPT.sh", "results": {"from": "stdout"}}
    project.configure(json.dumps({"suites": {"it": suite}}))
    return project.run("--retries", len(attempts) - 1)


@pytest.mark.parametrize(
    ("attempts", "verdict", "counts"),
    [
        (["1..2;ok - a;not ok - b", "1..2;ok - a;ok - b"], (0, ["flaky"]), (2, 0, 0)),
        (["1..2;ok - a;not ok - b", "1..1;ok - a"], (1, ["test-failed"]), (1, 1, 0)),
        (["1..2;ok - a;not ok - b", "1..2;ok - a;ok - b # SKIP"], (1, ["test-failed"]), (1, 1, 0)),
        (["1..2;ok - a;not ok - a", "1..1;ok - a"], (1, ["test-failed"]), (1, 1, 0)),
        (["1..2;ok - a", "1..2;ok - a;ok - b"], (0, ["flaky"]), (2, 0, 0)),
        (["1..2;ok - a then kill -9 $$", "1..2;ok - a;ok - b"], (0, ["flaky"]), (2, 0, 0)),
        (
            ["1..2;ok - a then kill -9 $$", "1..2;ok - a"],
            (1, ["crashed", "incomplete-results"]),
            (1, 0, 0),
        ),
        (["1..2;ok - a then kill -9 $$", "1..0"], (1, ["crashed"]), (0, 0, 0)),
        (["1..1;not ok - a", "1..2;ok - a"], (3, ["flaky", "incomplete-results"]), (1, 0, 0)),
        (["1..1;ok - a", "1..1;not ok - a"], (0, []), (1, 0, 0)),
        (["1..6;ok" + ";not ok" * 5, "1..6" + ";ok" * 6], (1, ["test-failed"]), (1, 5, 0)),
    ],
)
def test_what_a_retry_can_clear(project, attempts, verdict, counts):
    outcome = scripted(project, *attempts)
    assert (outcome.verdict, outcome.counts) == (verdict, counts), outcome


def test_a_retry_that_runs_fewer_tests_clears_nothing(project):
    outcome = scripted(project, "1..9;ok a;ok b;ok c", "1..1;ok a")
    assert outcome.verdict == (3, ["incomplete-results"]), outcome
    assert "3 had passed" in outcome.finding("incomplete-results")["message"]


def test_only_failed_cases_are_retried(project):
    body = "def test_steady(): pass\ndef test_shaky(): assert ATTEMPT == '3'\n"
    pytest_suite(project, body, retries=2)
    outcome = project.run()
    assert (outcome.verdict, outcome.json["counts"]["flaky"]) == ((0, ["flaky"]), 1)
    assert [call[:2] for call in calls(project)[1:]] == [[n, "test_shaky"] for n in "123"]


def test_an_attempt_that_stopped_early_is_retried_whole(project):
    body = "def test_a(): ATTEMPT == '2' or os._exit(0)\ndef test_b(): pass\n"
    pytest_suite(project, body, retries=1)
    outcome = project.run()
    assert (outcome.verdict, outcome.counts) == ((0, ["flaky"]), (2, 0, 0))


def test_cases_that_a_first_failure_kept_from_running_are_not_forgotten(project):
    body = "def test_a(): assert ATTEMPT == '2'\ndef test_b(): assert False\n"
    pytest_suite(project, body, retries=1, args=["-x"])
    assert project.run().code == 1


def test_repeat_stops_at_the_first_failure(project):
    project.configure("suites: {it: {run: 'echo >> ran; test $PROCTOR_ATTEMPT != 3'}}")
    assert project.run("--repeat", "2").verdict == (0, [])
    assert project.run("--repeat", "9").verdict == (1, ["test-failed"])
    assert len((project.root / "ran").read_text()) == 2 + 3


def many(count, special=""):
    return (
        f"@pytest.mark.parametrize('n', range({count}))\ndef test_n(n):\n    {special}\n    pass\n"
    )


def test_split_runs_every_case_once_in_several_processes(project):
    pytest_suite(project, many(12), split=True)
    outcome = project.run("-j2")
    assert (outcome.verdict, outcome.counts) == ((0, []), (12, 0, 0))
    assert sorted(call[1] for call in calls(project)) == sorted(f"test_n[{n}]" for n in range(12))
    assert len({call[2] for call in calls(project)}) > 1


@pytest.mark.parametrize(
    ("death", "verdict", "failed"),
    [
        ("os.kill(os.getpid(), 9)", (1, ["crashed"]), 1),
        ("os._exit(0)", (3, ["incomplete-results"]), 0),
    ],
)
def test_split_runs_on_after_a_death_and_names_the_culprit(project, death, verdict, failed):
    pytest_suite(project, many(6, f"if n == 2: {death}"), split=True)
    outcome = project.run("-j1")
    assert (outcome.verdict, outcome.counts) == (verdict, (5, failed, 0))
    assert "test_n[2]" in outcome.finding(verdict[1][0])["message"]


LIVE = """
def test_local(): pass
@pytest.mark.live
def test_remote():
    print("key:", os.environ["MODEL_KEY"])
    with open(os.environ["PROCTOR_OUT"] + "/request", "w") as request:
        request.write(os.environ["MODEL_KEY"])
    assert os.environ["MODEL_KEY"] == "valid"
"""
OPTIONAL = {"filter": "Category=live", "requires-env": ["MODEL_KEY"]}


def test_optional_tests_are_left_out_and_counted(project):
    pytest_suite(project, LIVE, optional=OPTIONAL)
    outcome = project.run()
    assert (outcome.verdict, outcome.counts) == ((0, []), (1, 0, 1))
    assert "left out 1 optional test: MODEL_KEY is not set" in outcome.stdout
    assert project.run(env={"MODEL_KEY": "valid"}).counts == (2, 0, 0)


def test_an_optional_test_may_be_inconclusive_only_while_its_variable_is_unset(project):
    project.write(
        "r.xml",
        '<test-run><test-case fullname="T.a" result="Passed"/>'
        '<test-case fullname="T.live" result="Inconclusive"/></test-run>',
    )
    project.configure("""
        suites:
          it: {run: cat r.xml, results: {from: stdout}, optional: {filter: live, requires-env: [K]}}
    """)
    assert project.run().verdict == (0, [])
    assert project.run(env={"K": "1"}).verdict == (3, ["inconclusive"])


def stored_anywhere(project, text):
    files = (project.root / ".proctor").rglob("*")
    return [file.name for file in files if file.is_file() and text in file.read_bytes()]


def test_required_values_are_masked_in_everything_stored(project):
    pytest_suite(project, LIVE, optional=OPTIONAL)
    outcome = project.run("-v", env={"MODEL_KEY": "s3cret-value"})
    assert outcome.verdict == (1, ["test-failed"])
    assert "s3cret-value" not in outcome.stdout + outcome.stderr
    assert stored_anywhere(project, b"s3cret-value") == []
    assert {"console.log", "request"} <= set(stored_anywhere(project, b"*" * 12))


def test_a_value_is_masked_across_writes_and_in_escaped_form(project):
    project.write(
        "t.sh",
        """
        printf %s "${KEY:0:4}"; sleep 0.05; echo "${KEY:4}"
        echo '<testsuite><testcase name="a&amp;b-s3cret"/></testsuite>' > "$PROCTOR_RESULTS"
        """,
    )
    project.configure("suites: {it: {run: [bash, t.sh], requires-env: [KEY]}}")
    assert project.run(env={"KEY": "a&b-s3cret"}).verdict == (0, [])
    assert stored_anywhere(project, b"s3cret") == []


def test_a_filter_that_misses_offers_near_names(project):
    pytest_suite(project, "def test_refunds(): pass\ndef test_other(): pass\n")
    hint = project.run("-f", "refnuds").finding("no-tests")["hint"]
    assert hint == "did you mean 'test_it.py::test_refunds'?"


def test_a_fixture_is_not_a_piece_of_a_longer_name(project):
    body = "class TestCart:\n def test_a(s): pass\nclass TestCartSync:\n def test_b(s): pass\n"
    pytest_suite(project, body)
    assert project.run("--fixture", "TestCart").counts == (1, 0, 0)
