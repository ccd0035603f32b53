"""What every runner must get right, written once.

A runner's test module subclasses Scenarios and describes its sample project:

    class TestGo(Scenarios):
        runner = "go"
        sample = "tests/projects/go"
        ...

The sample is copied and built once for the class. Its tests read the variable SCENARIO:

    pass     all pass                  skip   all are skipped
    fail     `failing` fails           exit   one ends the process with status 0
    empty    there are no tests        hang   one never ends
    broken   it does not compile

Where a variable cannot do that, `edits` changes files for the length of the scenario.
"""

import json
import re
import subprocess
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest
from harness import PATIENCE_S, PROCTOR, Project

VERDICTS = {
    "pass": (0, []),
    "fail": (1, ["test-failed"]),
    "broken": (1, ["build-failed"]),
    "empty": (3, ["no-tests"]),
    "skip": (3, ["no-tests"]),
    "exit": (3, ["incomplete-results"]),
    "hang": (1, ["timeout"]),
}


def exactly(name):
    """The filter that selects the case with this full name."""
    return "FullyQualifiedName=" + re.sub(r"[\\()&|=!~]", r"\\\g<0>", name)


def executed_names(outcome):
    """The cases that passed or failed, as the bundle's JUnit report names them."""
    cases = ElementTree.parse(outcome.bundle / "junit.xml").iter("testcase")
    return [case.get("name") for case in cases if case.find("skipped") is None]


class Scenarios:
    runner: str
    sample: str  # A folder of the repository.
    total: int  # How many cases it has.
    failing: str  # A full name.
    hit: tuple[str, int]  # A filter, and how many cases it selects.
    awkward_names: list[str]  # Full names with quotes, spaces, commas, brackets, regex characters.

    suite = {}  # Keys of the suite `sample`, besides `runner`.
    config = {}  # Other top-level keys of proctor.yaml, such as `build`.
    edits = {}  # {scenario: {path: its whole text, or None to remove the file}}
    verdicts = {}  # Those that differ from VERDICTS, such as "broken" where nothing is built.
    hang_timeout = "3s"

    def prepare(self, project):
        """Runs once, after the sample is copied: the place to install or to set `project.env`."""

    @pytest.fixture(scope="class")
    def built(self, tmp_path_factory):
        """The sample project, shared by the class; a subclass's own tests may use it too."""
        project = Project(tmp_path_factory.mktemp(self.runner))
        project.copy(self.sample)
        suites = {"sample": {"runner": self.runner, **self.suite}}
        project.configure(json.dumps({**self.config, "suites": suites}))
        self.prepare(project)
        return project

    @contextmanager
    def edited(self, project, scenario):
        edits = {project.root / path: text for path, text in self.edits.get(scenario, {}).items()}
        originals = {file: file.read_text() if file.exists() else None for file in edits}
        try:
            put_files(edits)
            yield
        finally:
            put_files(originals)

    def play(self, project, scenario, *words):
        """Runs the scenario, checks its verdict, and returns the outcome."""
        with self.edited(project, scenario):
            outcome = project.run(*words, env={"SCENARIO": scenario})
        code, codes = outcome.verdict
        if scenario != "pass":
            # The scenarios share one history, in which an earlier one passed.
            codes = [each for each in codes if each != "tests-vanished"]
        assert (code, codes) == {**VERDICTS, **self.verdicts}[scenario], outcome
        return outcome

    def test_all_pass(self, built):
        assert self.play(built, "pass").counts == (self.total, 0, 0)

    def test_one_fails(self, built):
        outcome = self.play(built, "fail")
        assert outcome.counts == (self.total - 1, 1, 0)
        assert [case["name"] for case in outcome.json["failed"]] == [self.failing]

    def test_the_printed_command_reruns_exactly_the_failure(self, built):
        env = {**built.env, "SCENARIO": "fail", "PATH": f"{PROCTOR.parent}:{built.env['PATH']}"}
        with self.edited(built, "fail"):
            first = built.proctor("run", env=env)
            (command,) = re.findall(r"^\s*rerun: (.*)$", first.stdout, re.MULTILINE)
            rerun = subprocess.run(
                ["bash", "-c", f"{command} --json"],
                cwd=built.root,
                env=env,
                capture_output=True,
                timeout=PATIENCE_S,
            )
        assert rerun.returncode == 1, rerun
        summary = json.loads(rerun.stdout)
        assert summary["counts"]["passed"] == 0
        assert [case["name"] for case in summary["failed"]] == [self.failing]

    def test_all_skipped(self, built):
        assert self.play(built, "skip").counts == (0, 0, self.total)

    def test_exit_0_in_a_test(self, built):
        self.play(built, "exit")

    def test_a_hang(self, built):
        self.play(built, "hang", "--timeout", self.hang_timeout)

    def test_a_filter_that_hits(self, built):
        expression, count = self.hit
        assert 0 < count < self.total
        assert self.play(built, "pass", "-f", expression).counts[:2] == (count, 0)

    def test_a_filter_that_misses(self, built):
        with self.edited(built, "pass"):
            outcome = built.run("-f", "NoTestHasThisName", env={"SCENARIO": "pass"})
        assert outcome.verdict == (3, ["no-tests"]), outcome

    def test_an_awkward_name_selects_exactly_that_test(self, built):
        assert self.awkward_names
        for name in self.awkward_names:
            executed = executed_names(self.play(built, "pass", "-f", exactly(name)))
            assert len(executed) == 1, (name, executed)
            assert name.endswith(executed[0])

    # These two come last, since their edits may cost a build.

    def test_zero_tests(self, built):
        assert self.play(built, "empty").counts == (0, 0, 0)

    def test_does_not_compile(self, built):
        self.play(built, "broken")


def put_files(texts):
    for file, text in texts.items():
        if text is None:
            file.unlink(missing_ok=True)
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
