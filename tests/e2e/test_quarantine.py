"""A dated entry is the only thing that excuses a failed test."""

import datetime
import json

import pytest

TODAY = datetime.date.today()  # noqa: DTZ011
YESTERDAY = TODAY - datetime.timedelta(days=1)
LATER = TODAY + datetime.timedelta(days=30)


def play(project, lines, entry, *words, lanes=None, **keys):
    project.write("r.tap", "\n".join([f"1..{len(lines)}", *lines, ""]))
    run = "echo >> ran; cat r.tap; ! grep -q '^not' r.tap"
    suites = {"it": {"run": run, "results": {"from": "stdout"}, **keys}}
    entry = {"test": "Races", "reason": "lock order", "until": str(LATER), **entry}
    project.configure(json.dumps({"suites": suites, "lanes": lanes or {}, "quarantine": [entry]}))
    return project.run(*words)


@pytest.mark.parametrize(
    ("lines", "entry", "verdict", "counts"),
    [
        (["ok - a", "not ok - Races"], {}, (0, ["quarantined"]), (1, 0, 1)),
        (["not ok - Races"], {}, (0, ["quarantined"]), (0, 0, 1)),
        (["ok - a", "ok - Races"], {}, (0, []), (2, 0, 0)),
        (["not ok - Races(1)", "not ok - Races[x]"], {}, (0, ["quarantined"]), (0, 0, 2)),
        (["ok - Races", "not ok - RacesTwice"], {}, (1, ["test-failed"]), (1, 1, 0)),
        (["not ok - a", "not ok - Races"], {}, (1, ["quarantined", "test-failed"]), (0, 1, 1)),
        (["not ok - Races"], {"until": str(YESTERDAY)}, (1, ["test-failed"]), (0, 1, 0)),
        (["not ok - Races"], {"suite": "other"}, (1, ["quarantined", "test-failed"]), (0, 1, 0)),
        (["ok - a"], {}, (0, ["quarantined"]), (1, 0, 0)),
    ],
)
def test_what_an_entry_excuses(project, lines, entry, verdict, counts):
    outcome = play(project, lines, entry)
    assert (outcome.verdict, outcome.counts) == (verdict, counts), outcome


@pytest.mark.parametrize("line", ["ok - Races", "not ok - Races"])
def test_it_is_reported_each_time_and_counts_toward_no_floor(project, line):
    outcome = play(project, ["ok - a", line], {}, **{"min-tests": 2})
    assert outcome.code == 3 and "too-few-tests" in outcome.codes
    assert f"in quarantine until {LATER}: lock order" in outcome.stdout
    outcome = play(project, ["ok - a", line], {}, lanes={"default": {"min-tests": 2}})
    assert outcome.code == 3 and "too-few-tests" in outcome.codes


def test_it_is_not_retried(project):
    play(project, ["not ok - Races"], {}, "--retries", "3", "--fail-fast")
    assert (project.root / "ran").read_text() == "\n"


def test_a_crash_is_never_excused(project):
    outcome = play(project, ["not ok - Races"], {}, run="cat r.tap; kill -9 $$")
    assert outcome.verdict == (1, ["crashed", "quarantined"])


def test_only_a_full_run_misses_an_entry(project):
    assert play(project, ["ok - a"], {}, "it").verdict == (0, [])


@pytest.mark.parametrize("until", ["01/03/2027", "2027-02-30", "20270301", "soon"])
def test_a_date_must_be_plain(project, until):
    outcome = play(project, ["ok - a"], {"until": until})
    assert outcome.code == 2 and "is not a date" in outcome.stderr
