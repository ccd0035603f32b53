"""`proctor verify` on reports that something else wrote."""

import os
import resource
import subprocess
import sys
import time
import xml.etree.ElementTree as ET
from datetime import UTC, datetime

import pytest
from harness import PROCTOR, REPOSITORY

SAMPLES = REPOSITORY / "tests" / "reports"
GOOD = "1..2\nok 1 a\nok 2 b\n"
SKIPPED = "1..1\nok 1 a # SKIP\n"
INCONCLUSIVE = """<test-run><test-case name="a" result="Passed"/>
<test-case name="b" result="Inconclusive"/></test-run>"""


def verify(project, *words):
    return project.proctor("verify", "--json", *words)


def write_old(project, name, text):
    hour_ago = time.time() - 3600
    os.utime(project.write(name, text), (hour_ago, hour_ago))


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (GOOD, (0, [])),
        ("1..2\nok 1\nnot ok 2 # TODO\n", (0, [])),
        ("1..1\nnot ok 1\n", (1, ["test-failed"])),
        ("1..2\nok 1\nBail out!\n", (1, ["run-error"])),
        ("1..2\nnot ok 1\n", (1, ["incomplete-results", "test-failed"])),
        ("1..2\nok 1\n", (3, ["incomplete-results"])),
        ("", (3, ["incomplete-results"])),
        ("<testsuites/>", (3, ["no-tests"])),
        (SKIPPED, (3, ["no-tests"])),
        (INCONCLUSIVE, (3, ["inconclusive"])),
        ("<testsuite><testcase><flakyFailure/></testcase></testsuite>", (0, ["flaky"])),
    ],
)
def test_verdict(project, text, verdict):
    project.write("report", text)
    assert verify(project, "report").verdict == verdict
    assert os.listdir(project.root) == ["report"]


def test_all_formats_together(project):
    reports = [path for path in sorted(SAMPLES.iterdir()) if path.suffix != ".txt"]
    outcome = verify(project, *reports)
    assert outcome.verdict == (1, ["test-failed"])
    assert outcome.counts == (20, 10, 10)
    assert [suite["name"] for suite in outcome.json["suites"]] == list(map(str, reports))


def test_cargo_text_needs_its_format(project):
    assert verify(project, SAMPLES / "libtest.txt").code == 2
    assert verify(project, "--format", "libtest", SAMPLES / "libtest.txt").counts == (2, 1, 1)


def test_what_a_person_sees(project):
    project.copy("tests/reports")
    project.write("cut.tap", "1..12\n" + "ok\n" * 7)
    shown = project.proctor("verify", "junit.xml", "cut.tap").stdout
    assert "junit.xml: shop.Cart.refunds  (Cart.java:88)\n    expected 1 but found 2\n" in shown
    assert "cut.tap: the report announces 12 tests but ends after 7  [incomplete-results]" in shown
    assert "FAILED  9 passed, 1 failed, 1 skipped" in shown


def test_floor_is_for_executed_tests_of_all_files_each_counted_once(project):
    project.write("a.tap", GOOD)
    project.write("b.tap", GOOD)
    project.write("skipped.tap", SKIPPED)
    (project.root / "link.tap").symlink_to("a.tap")
    files = ["a.tap", "./a.tap", "link.tap", "b.tap", "skipped.tap"]
    assert verify(project, "--min-tests", 4, *files).verdict == (0, [])
    assert verify(project, "--min-tests", 5, *files).verdict == (3, ["too-few-tests"])


def test_several_files_must_execute_something(project):
    project.write("skipped.tap", SKIPPED)
    project.write("none.xml", "<testsuites/>")
    assert verify(project, "skipped.tap", "none.xml").verdict == (3, ["no-tests"])


@pytest.mark.parametrize(
    ("text", "policy", "code"),
    [
        (INCONCLUSIVE, "inconclusive=allow", 0),
        (INCONCLUSIVE, "inconclusive=fail", 1),
        (SKIPPED, "no-tests=allow", 0),
        ("1..1\nnot ok\n", "test-failed=allow", 2),
    ],
)
def test_policy(project, text, policy, code):
    project.write("report", text)
    assert verify(project, "--policy", policy, "report").code == code


@pytest.mark.parametrize("form", ["file", "age", "time", "seconds"])
def test_since(project, form):
    began = time.time() - 1800
    os.utime(project.write("began", ""), (began, began))
    since = {
        "file": "began",
        "age": "30m",
        "time": datetime.fromtimestamp(began, UTC).isoformat(),
        "seconds": int(began),
    }[form]
    write_old(project, "old.tap", "1..1\nnot ok\n")
    project.write("new.tap", GOOD)
    assert verify(project, "--since", since, "old.tap").verdict == (3, ["stale-results"])
    both = project.proctor("verify", "--since", since, "old.tap", "new.tap")
    assert both.code == 0
    assert "old.tap" in both.stdout


def test_log(project):
    project.write("good.tap", GOOD)
    project.write("cut.tap", "1..3\nok\n")
    project.write("log", "first\nERROR: disk\n" + "chatter\n" * 50 + "last words\n")
    words = ["--log", "log", "good.tap", "--fail-on-log"]
    assert verify(project, *words, "^FATAL").verdict == (0, [])
    assert "ERROR: disk" in verify(project, *words, "^ERROR").finding("log-match")["message"]
    shown = project.proctor("verify", "--log", "log", "cut.tap").stdout
    assert "last words" in shown
    assert "first" not in shown
    assert "the log was not searched" in shown


@pytest.mark.parametrize(
    ("pattern", "log", "codes"),
    [
        (r"^lost \w+ now", "lost café now".encode(), ["log-match"]),
        (r"^lost \S+ now", "lost voilà now".encode(), ["log-match"]),
        ("^lost caf. now", "lost \x1b[1mcafé\x1b[0m now".encode(), ["log-match"]),
        (r"^lost \w+ now", b"\xff\n" + "lost café now".encode(), ["log-match"]),
        (r"^lost \S+ now", "lost café now".encode("latin-1"), ["log-match"]),
        (r"\e\[31m", "\x1b[31mcafé".encode(), ["log-match"]),
        (r"\sERROR", "voilàERROR".encode(), []),
    ],
)
def test_a_log_pattern_sees_characters(project, pattern, log, codes):
    project.write("good.tap", GOOD)
    (project.root / "log").write_bytes(log + b"\n")
    assert verify(project, "--log", "log", "good.tap", "--fail-on-log", pattern).codes == codes


def test_written_reports_are_read_back(project):
    requests = ["--report", "junit=out/r.xml", "--report", "ctrf=out/r.json"]
    assert verify(project, *requests, SAMPLES / "trx.trx").code == 1
    assert len(ET.parse(project.root / "out/r.xml").findall(".//testcase")) == 4
    assert verify(project, "out/r.xml", "out/r.json").counts == (4, 2, 2)


def test_report_that_cannot_be_written_is_no_pass(project):
    project.write("good.tap", GOOD)
    outcome = project.proctor(
        *("verify", "--json", "--report", "junit=r.xml", "good.tap"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)),
        restore_signals=False,
    )
    assert outcome.verdict == (3, ["evidence-lost"])


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "no report given"),
        (["good.tap", "missing.xml"], "at: missing.xml"),
        (["."], "is a folder"),
        (["good.tap", "coverage.xml"], "its root element is <coverage>"),
        (["entity.xml"], "at: entity.xml:1"),
        (["--format", "juint", "good.tap"], "'junit'"),
        (["--runner", "pytets", "good.tap"], "'pytest'"),
        (["--min-tests", "-1", "good.tap"], "whole number"),
        (["--since", "90", "good.tap"], "neither a file, a time nor a duration"),
        (["--policy", "flaky", "good.tap"], "CODE=CHOICE"),
        (["--log", "missing.log", "good.tap"], "at: missing.log"),
        (["--fail-on-log", "x", "good.tap"], "--log FILE"),
        (["--log", "good.tap", "--fail-on-log", "(", "good.tap"], "regular expression"),
        (["--report", "junit=./good.tap", "good.tap"], "would overwrite"),
    ],
)
def test_bad_input(project, words, said):
    project.write("good.tap", GOOD)
    project.write("coverage.xml", "<coverage/>")
    project.write("entity.xml", '<!DOCTYPE testsuite [<!ENTITY a "b">]><testsuite/>')
    outcome = project.proctor("verify", *words)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert said in outcome.stderr
    assert "next: " in outcome.stderr
    assert (project.root / "good.tap").read_text() == GOOD


# A process of its own, since the peak that Linux reports for a child starts at its parent's.
PEAK_KIB = """
import resource, subprocess, sys
child = subprocess.Popen([sys.argv[1], "verify", "-q", "/dev/stdin"], stdin=subprocess.PIPE)
child.stdin.write(b"<testsuite><testcase name='a'><system-out>")
for _ in range(int(sys.argv[2])):
    child.stdin.write((b"x" * 1023 + b"\\n") * 1024)
child.communicate(b"</system-out></testcase></testsuite>")
assert child.returncode == 0
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def test_memory_does_not_grow_with_captured_output(project):
    def peak_kib(mebibytes):
        words = [sys.executable, "-c", PEAK_KIB, PROCTOR, str(mebibytes)]
        return int(subprocess.check_output(words, env=project.env))

    assert peak_kib(64) < peak_kib(1) + 16 * 1024


def test_a_pattern_that_the_shell_left_alone_is_expanded(project):
    project.write("out/a/one.tap", GOOD)
    project.write("out/two.tap", GOOD)
    assert verify(project, "out/**/*.tap").counts == (4, 0, 0)
    assert verify(project, "out/*.xml").code == 2


def test_a_report_of_another_format_is_not_passed_over(project):
    nunit = '<test-run><test-case fullname="X.b" result="Failed"/></test-run>'
    project.write("both.xml", f'<testsuite><testcase name="a"/></testsuite>\n{nunit}\n')
    assert verify(project, "both.xml").verdict == (3, ["incomplete-results"])


@pytest.mark.parametrize("word", ["timeout", "aborted", "errored"])
def test_a_status_that_tells_of_a_failure(project, word):
    project.write("one.xml", f'<testsuite><testcase name="a" status="{word}"/></testsuite>')
    assert verify(project, "one.xml").verdict == (1, ["test-failed"])
