"""What a run shows and leaves: the terminal, the bundle, --report and `show`."""

import fcntl
import json
import os
import pty
import re
import resource
import shutil
import signal
import struct
import subprocess
import termios
from contextlib import suppress
from xml.etree import ElementTree

import pytest
from harness import PROCTOR, is_alive, wait_until

HOSTILE = "a\x1b[2J\x1b]0;x\x07<b>&\"'`*[c](d)|../e\nPASSED"
MIXED = """
    triage-note: Fix the **production** code first.
    suites:
      unit: {run: [cat, unit.json], results: {from: stdout}}
      lint: {run: echo clean}
      script: {run: echo one; echo two; exit 3}
      short: {run: 'printf "1..3\\nok 1\\n"', results: {from: stdout}}
      live: {run: "true", requires-env: [NO_SUCH_KEY]}
"""
MIXED_SUITES = """\
  FAILED     unit       3 tests TIME
  passed     lint       1 test TIME
  FAILED     script     1 test TIME
  UNTRUSTED  short      1 test TIME
  skipped    live

"""
MIXED_PROBLEMS = """\
  unit: Orders.Refunds  (tests/Orders.cs:88)
    expected 1 refund but found 2
    rerun: proctor run unit

  script
    exited with status 3
      one
      two
    rerun: proctor run script

  short: the report announces 3 tests but ends after 1  [incomplete-results]
      1..3
      ok 1
    look for an early exit at the end of its log

"""
MIXED_NOTES = "  note: live: left out: NO_SUCH_KEY is not set\n\n"
MIXED_TALLY = """\
FAILED  3 passed, 2 failed, 1 skipped, 1 suite skipped in TIME
details: .proctor/runs/RUN-all/failures.md
"""
MIXED_OUTPUT = MIXED_SUITES + MIXED_PROBLEMS + MIXED_NOTES + MIXED_TALLY


def masked(text):
    text = re.sub(r"\d{8}-\d{6}\.\d{3}", "RUN", text)
    return re.sub(r" +\d+\.\ds\b(  \d+ MiB)?", " TIME", text)


def write_cases(project, *cases):
    tests = [{"status": "failed", "duration": 1, **case} for case in cases]
    report = {"results": {"tool": {"name": "x"}, "summary": {"tests": len(tests)}, "tests": tests}}
    project.write("unit.json", json.dumps(report))


def one_suite_of(project, *cases):
    write_cases(project, *cases)
    project.configure("suites: {unit: {run: [cat, unit.json], results: {from: stdout}}}")


@pytest.fixture
def mixed(project):
    project.configure(MIXED)
    write_cases(
        project,
        {"name": "Orders.Pays", "status": "passed"},
        {"name": "Orders.Later", "status": "skipped"},
        {
            "name": "Orders.Refunds",
            "message": "expected 1 refund but found 2",
            "trace": "at Orders.Refunds()",
            "filePath": "tests/Orders.cs",
            "line": 88,
        },
    )
    return project


class Terminal:
    """proctor on a pseudo-terminal."""

    def __init__(self, project, *words, columns=100, env=None):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
        self.project = project
        self.process = project.start(*words, stdout=slave, env={"TERM": "xterm", **(env or {})})
        os.close(slave)
        self.bytes = b""

    def read_until(self, text):
        while text.encode() not in self.bytes:
            self.bytes += os.read(self.master, 65536)

    def finish(self):
        with suppress(OSError):  # Linux reports the end as an error.
            while piece := os.read(self.master, 65536):
                self.bytes += piece
        os.close(self.master)
        self.project.finish(self.process)
        return self.bytes.decode().replace("\r\n", "\n")


def left_on_screen(text):
    return re.sub(r"[^\n]*\r\x1b\[K", "", text)


def test_a_pipe_gets_plain_lines_and_show_repeats_them(mixed):
    run = mixed.proctor("run", "-j1")
    assert (run.code, masked(run.stdout), run.stderr) == (1, MIXED_OUTPUT, "")
    shown = mixed.proctor("show")
    assert (shown.code, shown.stdout) == (0, run.stdout)


def test_a_terminal_ends_up_with_the_same_text_in_colour(mixed):
    text = left_on_screen(Terminal(mixed, "run", "-j1").finish())
    assert "\x1b[1;31mFAILED\x1b[0m" in text
    assert masked(re.sub(r"\x1b\[[\d;]*m", "", text)) == MIXED_OUTPUT


def test_colour_follows_the_option_and_no_color(mixed):
    mixed.proctor("run", "-j1")
    assert masked(Terminal(mixed, "show", env={"NO_COLOR": "1"}).finish()) == MIXED_OUTPUT
    assert masked(Terminal(mixed, "show", "--color", "never").finish()) == MIXED_OUTPUT
    forced = mixed.proctor("show", "--color", "always", env={"NO_COLOR": "1"})
    assert "\x1b[32mpassed\x1b[0m" in forced.stdout


def test_the_progress_line_fits_and_leaves_nothing_behind(project):
    name = "a-suite-whose-name-is-too-long-for-the-line"
    project.configure(f"suites: {{{name}: {{run: 'until [ -e go ]; do sleep 0.01; done'}}}}")
    terminal = Terminal(project, "run", columns=40, env={"NO_COLOR": "1"})
    terminal.read_until("...")
    project.write("go", "")
    text = terminal.finish()
    drawn = re.findall(r"(?<=\x1b\[K)([^\r\n]*)\r", text)
    assert any(re.fullmatch(r"  \[0/1\] \S+  running a-suite-\S+\.\.\.", line) for line in drawn)
    assert max(map(len, drawn)) == 39
    assert masked(left_on_screen(text)) == (
        f"  passed     {name}     1 test TIME\n\n"
        "PASSED  1 passed in TIME\ndetails: .proctor/runs/RUN-all\n"
    )


def test_a_long_wait_is_explained_once_in_a_pipe(project):
    project.configure("""
        build: {run: 'until [ -e go ]; do sleep 0.01; done'}
        suites: {a: {run: 'true'}}
    """)
    process = project.start("--json", "run")
    first_line = process.stderr.readline()
    project.write("go", "")
    run = project.finish(process)
    assert (first_line, run.stderr, run.code) == ("building...\n", "", 0)


def test_quiet_shows_only_what_is_wrong(mixed):
    assert masked(mixed.proctor("run", "-q", "-j1").stdout) == MIXED_PROBLEMS + MIXED_TALLY
    assert mixed.proctor("run", "-q", "lint").stdout == ""


def test_verbose_streams_output_as_labelled_text(project):
    project.configure(r"""
        suites:
          a: {run: 'printf "\033[31mred\033[0m\r\nnul\0byte\nno end"'}
          long: {run: echo other}
    """)
    assert masked(project.proctor("run", "-v", "-j1").stdout).startswith(
        "a    | red\na    | nul␀byte\na    | no end\n  passed     a        1 test TIME\n"
        "long | other\n  passed     long     1 test TIME\n\nPASSED"
    )
    alone = project.run("-v", "long")
    assert (alone.json["verdict"], alone.stderr) == ("passed", "other\n")


def test_a_reader_that_stops_reading_does_not_stop_the_suites(project):
    project.configure("suites: {loud: {run: 'seq 1000000; touch done'}}")
    process = project.start("run", "-v")
    wait_until((project.root / "done").exists, "the suite has printed everything")
    run = project.finish(process)
    assert run.code == 0, run
    assert "left out here while nothing read this output; see console.log]" in run.stdout


def test_lost_output_is_never_a_pass(project):
    project.configure("suites: {fine: {run: 'true'}}")
    with open("/dev/full", "w") as full:
        run = project.proctor("run", stdout=full)
    assert run.code == 3
    assert "cannot write to standard output: no space left on device" in run.stderr
    assert project.proctor("--json", "show").codes == ["evidence-lost"]


def test_a_bundle_that_cannot_be_written_is_never_a_pass(project):
    write_cases(project, *({"name": f"case {i}", "status": "passed"} for i in range(500)))
    project.configure("suites: {unit: {run: [touch, unit.json], results: {from: unit.json}}}")
    run = project.run(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert run.verdict == (3, ["evidence-lost"])
    assert json.loads((run.bundle / "summary.json").read_text())["verdict"] == "untrusted"
    assert project.proctor("--json", "show").json["verdict"] == "untrusted"


def test_the_bundle_holds_the_evidence(mixed):
    subprocess.run(["git", "init", "-q"], cwd=mixed.root, env=mixed.env, check=True)
    run = mixed.run(env={"SOME_TOKEN": "never-to-be-stored"})
    assert (run.bundle / "summary.json").read_text() == run.stdout
    assert mixed.proctor("--json", "show").stdout == run.stdout
    assert run.json["failed"][0] == {
        "suite": "unit",
        "name": "Orders.Refunds",
        "message": "expected 1 refund but found 2",
        "report": "failed/001-Orders.Refunds.md",
        "file": "tests/Orders.cs",
        "line": 88,
        "rerun": "proctor run unit",
    }
    assert (run.bundle / "failed/001-Orders.Refunds.md").read_text() == (
        "# unit: Orders.Refunds\n\nAt tests/Orders.cs:88\n\n"
        "```\nexpected 1 refund but found 2\n```\n\n```\nat Orders.Refunds()\n```\n\n"
        "To run it again:\n\n```\nproctor run unit\n```\n\n"
        "Its suite ran as:\n\n```\ncat unit.json\n```\n"
    )
    digest = masked((run.bundle / "failures.md").read_text())
    assert digest.startswith("Fix the **production** code first.\n\n# FAILED: 3 passed, 2 failed")
    assert re.findall(r"^### (.*)", digest, re.M) == [
        "unit: Orders.Refunds",
        "script",
        "short: incomplete-results (untrusted)",
    ]
    assert "one\ntwo\n" in (run.bundle / "console.log").read_text()
    stored = [path for path in (mixed.root / ".proctor").rglob("*") if path.is_file()]
    assert not [path for path in stored if b"never-to-be-stored" in path.read_bytes()]
    status = subprocess.check_output(["git", "status", "-s"], cwd=mixed.root, env=mixed.env)
    assert b".proctor" not in status


def test_no_report_format_shows_green_for_an_untrusted_run(mixed):
    formats = ["junit=out/j.xml", "ctrf=out/c.json", "markdown=out/m.md"]
    run = mixed.run("short", "lint", *(f"--report={request}" for request in formats))
    assert run.code == 3
    out = mixed.root / "out"
    assert (out / "j.xml").read_text() == (run.bundle / "junit.xml").read_text()
    root = ElementTree.parse(out / "j.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["3", "0", "1"]
    (alarm,) = root.findall("testsuite[@name='short']/testcase[error]")
    assert alarm.get("name") == "[incomplete-results]"
    ctrf = json.loads((out / "c.json").read_text())["results"]
    assert (ctrf["summary"]["tests"], ctrf["summary"]["failed"]) == (len(ctrf["tests"]), 1)
    assert masked((out / "m.md").read_text()).startswith(
        "# UNTRUSTED: 2 passed in TIME\n\n"
        "| Suite | Verdict | Tests | Time |\n| --- | --- | --- | ---: |\n"
        "| short | UNTRUSTED | 1 passed | TIME |\n| lint | passed | 1 passed | TIME |\n"
    )
    for report in ("j.xml", "c.json"):
        assert mixed.proctor("--json", "verify", out / report).counts == (2, 1, 0)


@pytest.mark.parametrize(
    ("requests", "complaint"),
    [
        (["junit"], "the report 'junit' is not of the form FORMAT=PATH"),
        (["juint=a.xml"], "did you mean 'junit'?"),
        (["junit=."], "cannot write a report to .: is a directory"),
        (["junit=proctor.yaml/a.xml"], "not a directory"),
        (["junit=a", "ctrf=./a"], "two reports would be written to ./a"),
    ],
)
def test_a_bad_report_request_stops_the_run_before_it_starts(project, requests, complaint):
    project.configure("suites: {a: {run: touch ran}}")
    run = project.proctor("run", *(f"--report={request}" for request in requests))
    assert run.code == 2
    assert complaint in run.stderr
    assert not (project.root / "ran").exists()


def test_hostile_names_stay_text_everywhere(project):
    one_suite_of(project, {"name": HOSTILE, "message": f"{HOSTILE}\n```\n# out"})
    assert masked(project.proctor("run", "-q").stdout).startswith(
        "  unit: a<b>&\"'`*[c](d)|../e␊PASSED\n"
        "    a<b>&\"'`*[c](d)|../e\n    PASSED\n    ```\n    # out\n"
    )
    shown = project.proctor("--json", "show")
    (failure,) = shown.json["failed"]
    assert failure["name"] == HOSTILE
    assert re.fullmatch(r"failed/[\w.-]+\.md", failure["report"])
    assert (
        (shown.bundle / failure["report"])
        .read_text()
        .startswith(
            "# unit: a&lt;b&gt;&amp;\"'\\`\\*\\[c\\](d)\\|../e PASSED\n\n"
            "````\na<b>&\"'`*[c](d)|../e\nPASSED\n```\n# out\n````\n"
        )
    )
    case = ElementTree.parse(shown.bundle / "junit.xml").find("testsuite/testcase")
    assert case.get("name") == "a<b>&\"'`*[c](d)|../e\nPASSED"
    for words in (["history", "--failed"], ["history", "--test", "../e"], ["show", "--failed"]):
        assert "unit: a<b>&\"'`*[c](d)|../e␊PASSED\n" in project.proctor(*words).stdout


def test_thousands_of_failures_stay_readable(project):
    alike = [{"name": f"same{i}", "message": "connection refused"} for i in range(300)]
    apart = [{"name": f"own{i}", "message": f"wrong sum {i}\n" * 50} for i in range(1000)]
    one_suite_of(project, *alike, *apart)
    text = project.proctor("run").stdout
    assert "    the same in 299 more tests: same1, same2, same3, ...\n" in text
    assert "    ... 34 more lines ...\n" in text
    assert "  ... and 981 more failed tests\n" in text
    assert len(text.splitlines()) < 450
    shown = project.proctor("--json", "show")
    assert len(shown.json["failed"]) == 1300
    pages = {failure["report"] for failure in shown.json["failed"]} - {None}
    assert pages == {f"failed/{page.name}" for page in (shown.bundle / "failed").iterdir()}
    assert (shown.bundle / "failures.md").read_text().count("connection refused") == 1


def test_many_suites_are_counted_and_not_listed(project):
    suites = {f"t{i}": {"run": ["true"]} for i in range(200)} | {"bad": {"run": ["false"]}}
    project.configure(json.dumps({"suites": suites}))
    text = project.proctor("run").stdout
    # A suite that a busy machine made slow gets a line of its own.
    listed = len(re.findall(r"^  passed +t\d", text, re.M))
    assert listed < 20
    assert re.search(rf"^  passed     {200 - listed} (more )?suites$", text, re.M)
    assert "  FAILED     bad " in text


def test_show_tells_a_live_run_from_a_killed_one(project):
    project.configure("""
        suites:
          first: {run: "true"}
          stuck: {run: "echo $PPID > slot; sleep 300"}
    """)
    process = project.start("run", "-j1")
    try:
        expected = ["still running, with 1 of 2 suites finished, and stuck under way"]

        def live():
            shown = project.proctor("--json", "show")
            return shown.code == 0 and shown.json["notes"] == expected and shown

        summary = wait_until(live, "show sees the second suite").json
        assert (summary["verdict"], summary["exit_code"]) == ("running", 75)
        refused = project.proctor("run", "--bundle", summary["bundle"])
        assert "another run is writing its bundle" in refused.stderr
        with open(f"/proc/{process.pid}/task/{process.pid}/children") as children:
            keeper = int(children.read().split()[0])
        os.kill(keeper, signal.SIGKILL)
        wait_until(lambda: not is_alive(keeper), "the keeper is gone")
    finally:
        process.kill()
        process.communicate()
    shown = project.proctor("--json", "show")
    assert (shown.json["verdict"], shown.codes) == ("untrusted", ["incomplete-results"])
    assert shown.counts == (1, 0, 0)


def test_show_finds_a_run_by_name_or_path(mixed):
    first = mixed.run("script")
    mixed.run("lint")
    moved = shutil.copytree(first.bundle, mixed.scratch / "downloaded")
    for name in (first.bundle.name, first.json["bundle"], first.bundle / "failures.md", moved):
        assert mixed.proctor("--json", "show", name).json["verdict"] == "failed"
    assert mixed.proctor("--json", "show", "latest").json["verdict"] == "passed"
    assert (
        f"did you mean '{first.bundle.name}'"
        in mixed.proctor("show", first.bundle.name[:-1]).stderr
    )
    assert (
        "proctor.yaml is not a bundle"
        in mixed.proctor("show", mixed.home / "../project/proctor.yaml").stderr
    )

    events = moved / "events.jsonl"
    events.write_text(events.read_text().replace('"schema":1', '"schema":2'))
    later = mixed.proctor("show", moved)
    assert later.code == 2
    assert "a later release of proctor wrote this run" in later.stderr


def test_show_failed_gives_a_past_failure_in_full(mixed):
    assert mixed.proctor("show", "--failed").stdout == "no stored run has failed\n"
    mixed.run()
    mixed.run("script")
    mixed.run("lint")
    assert masked(mixed.proctor("show", "--failed", "orders*REFUND").stdout) == (
        "  unit: Orders.Refunds  (tests/Orders.cs:88)\n"
        "    expected 1 refund but found 2\n      at Orders.Refunds()\n"
        "    rerun: proctor run unit\n\n" + MIXED_TALLY
    )
    (latest,) = mixed.proctor("--json", "show", "--failed").json["failed"]
    assert (latest["name"], latest["detail"].split()) == ("script", ["one", "two"])
    missed = mixed.proctor("show", "--failed", "Pays")
    assert missed.code == 2
    assert "no stored run has a failure that matches 'Pays'" in missed.stderr


def test_a_chosen_bundle_folder_never_costs_a_file(mixed):
    precious = mixed.write("docs/summary.json", "mine")
    refused = mixed.proctor("run", "--bundle", "docs")
    assert refused.code == 2
    assert "docs holds files that are not a bundle's" in refused.stderr
    assert precious.read_text() == "mine"

    assert mixed.run("--bundle", "out/b").json["bundle"] == "out/b"
    beside = mixed.write("out/b/notes.txt", "mine")
    assert mixed.run("lint", "--bundle", "out/b").code == 0
    assert beside.exists()
    assert not (mixed.root / "out/b/failed").exists()
    assert mixed.proctor("--json", "show").json["bundle"] == "out/b"


def test_runs_at_the_same_moment_get_bundles_of_their_own(project):
    project.configure("suites: {a: {run: 'true'}}")
    runs = [project.finish(each) for each in [project.start("--json", "run") for _ in range(8)]]
    assert {run.code for run in runs} == {0}
    assert len({run.bundle for run in runs}) == 8
    assert project.proctor("--json", "history").json["total"] == 8


def test_large_bundles_are_pruned_by_size(project):
    # Sparse, so that it takes no room.
    project.configure("suites: {a: {run: truncate -s 400M $PROCTOR_OUT/dump}}")
    bundles = [project.run().bundle for _ in range(4)]
    assert [bundle.exists() for bundle in bundles] == [False, False, True, True]


def test_the_evidence_path_works_from_a_folder_below(mixed):
    below = mixed.root / "src"
    below.mkdir()
    text = subprocess.run([PROCTOR, "run"], cwd=below, env=mixed.env, capture_output=True).stdout
    assert (below / text.decode().rpartition("details: ")[2].strip()).is_file()
