"""The runner for Catch2 programs, of both versions."""

import pytest
from harness import REPOSITORY
from scenarios import Scenarios
from test_runner_gtest import configure_with_cmake

pytestmark = pytest.mark.heavy

TOOLS = REPOSITORY / "build/tools"
NO_TESTS = """
#if CATCH_VERSION == 2
#include <catch2/catch.hpp>
#endif
"""


class Catch2Scenarios(Scenarios):
    runner = "catch2"
    sample = "tests/projects/catch2"
    suite = {"path": "build/tests"}
    total = 7
    failing = "adds"
    hit = ("Category=slow", 2)
    awkward_names = ['say "hi", (twice) [or] a\\b', "*star*", "~#exclude: me"]
    edits = {"empty": {"tests.cpp": NO_TESTS}, "broken": {"tests.cpp": "this is not C++"}}
    options: list[str]

    def prepare(self, project):
        configure_with_cmake(project, *self.options)
        assert project.run().verdict == (0, [])

    def test_a_failure_has_its_values_and_place(self, built):
        outcome = built.proctor("run", env={"SCENARIO": "fail"})
        assert "(tests.cpp:32)" in outcome.stdout
        assert "CHECK(sum == 2) with 3 == 2" in outcome.stdout

    def test_after_a_crash_the_other_cases_run_and_the_culprit_is_named(self, built):
        outcome = built.run(env={"SCENARIO": "crash"})
        assert "crashed" in outcome.codes, outcome
        assert outcome.counts == (self.total - 1, 1, 0)
        assert [case["name"] for case in outcome.json["failed"]] == ["ends"]

    def test_a_filter_narrows_the_users_own_choice(self, built):
        outcome = built.run("-f", "Category=slow", "--", "build/tests", "[money],*born")
        assert (outcome.verdict, outcome.counts) == ((0, []), (1, 0, 0)), outcome

    def test_shuffle_runs_every_case(self, built):
        assert built.run("--shuffle").counts == (self.total, 0, 0)


class TestVersion2(Catch2Scenarios):
    options = ["-DCATCH_VERSION=2"]
    test_all_skipped = None  # Version 2 cannot skip.


class TestVersion3(Catch2Scenarios):
    options = [
        "-DCATCH_VERSION=3",
        f"-DCMAKE_PREFIX_PATH={TOOLS}",
        f"-DCMAKE_EXE_LINKER_FLAGS=-L{TOOLS}/lib -Wl,-rpath,{TOOLS}/lib",  # A newer libstdc++.
    ]


def test_a_reporter_of_the_users_own_is_refused(project):
    project.configure("suites: {unit: {runner: catch2, path: tests, args: [-r, junit]}}")
    outcome = project.run()
    assert outcome.code == 2
    assert "chooses the reporter" in outcome.stdout + outcome.stderr
