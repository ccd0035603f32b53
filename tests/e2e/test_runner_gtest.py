"""The runner for GoogleTest programs."""

import subprocess

import pytest
from manual import passes
from scenarios import Scenarios, executed_names

pytestmark = pytest.mark.heavy


def configure_with_cmake(project, *options):
    subprocess.run(
        ["cmake", "-S", ".", "-B", "build", "-G", "Ninja", *options],
        cwd=project.root,
        env=project.env,
        check=True,
        capture_output=True,
    )


class TestGoogleTest(Scenarios):
    runner = "gtest"
    sample = "tests/projects/gtest"
    suite = {"path": "build/tests"}
    total = 10
    failing = "Money.Adds"
    hit = ("ClassName=some/rates", 2)
    awkward_names = ["Odd.a-b:c", "Odd.st*r", 'Odd.say "hi", (twice)', "Money.Money"]
    edits = {"broken": {"more.cpp": "this is not C++"}}

    def prepare(self, project):
        configure_with_cmake(project)
        assert project.run().verdict == (0, [])

    def test_the_command_in_the_manual(self, built):
        assert passes(built, "gtest") == [self.total]

    def test_a_failure_has_its_message_and_place(self, built):
        outcome = built.proctor("run", env={"SCENARIO": "fail"})
        assert "(tests.cpp:19)" in outcome.stdout
        assert "in cents" in outcome.stdout

    def test_after_a_crash_the_other_cases_run_and_the_culprit_is_named(self, built):
        outcome = built.run(env={"SCENARIO": "crash", "MANY": "1"})
        assert outcome.verdict == (1, ["crashed", "test-failed"]), outcome
        assert outcome.counts == (6008, 2, 0)
        failed = {case["name"]: case["message"] for case in outcome.json["failed"]}
        assert sorted(failed) == ["Money.Adds", "Money.Ends"]
        assert "in cents" in failed["Money.Adds"]

    def test_an_early_exit_names_the_case(self, built):
        assert "Money.Ends" in self.play(built, "exit").finding("incomplete-results")["message"]

    def test_a_failed_tear_down_of_a_fixture_is_an_error_of_the_run(self, built):
        outcome = built.run(env={"SCENARIO": "teardown"})
        assert outcome.verdict == (1, ["run-error"]), outcome

    def test_cases_that_an_environment_skipped_did_not_pass(self, built):
        outcome = built.run(env={"SCENARIO": "no-environment"})
        assert (outcome.code, outcome.counts) == (3, (0, 0, self.total)), outcome

    @pytest.mark.parametrize(
        "env",
        [
            {"GTEST_FILTER": "Money.*"},
            {"GTEST_TOTAL_SHARDS": "2", "GTEST_SHARD_INDEX": "0"},
            {"TESTBRIDGE_TEST_ONLY": "Money.*"},
        ],
    )
    def test_an_inherited_variable_drops_no_test(self, built, env):
        assert built.run(env=env).counts == (self.total, 0, 0)
        assert f"ignored the inherited {next(iter(env))}" in built.proctor("run", env=env).stdout

    def test_a_source_file_selects_its_cases(self, built):
        assert built.run("more.cpp").counts == (1, 0, 0)
        assert built.run("tests.cpp::Money.Adds").counts == (1, 0, 0)

    def test_shuffle_changes_the_order(self, built):
        def order(*words):
            log = (built.run(*words, env={"MANY": "1"}).bundle / "console.log").read_text()
            return [line for line in log.splitlines() if line.startswith("[ RUN")]

        plain, shuffled = order(), order("--shuffle")
        assert plain != shuffled
        assert sorted(plain) == sorted(shuffled)

    def test_the_program_is_known_on_the_command_line(self, built):
        outcome = built.run("--", "build/tests", "--gtest_filter=Money.A*")
        assert outcome.verdict == (0, [])
        assert [name.split(".")[-1] for name in executed_names(outcome)] == ["Adds"]

    def test_under_ctest_an_early_exit_does_not_pass(self, built):
        built.write(
            "imported/CMakeLists.txt",
            f"""
            cmake_minimum_required(VERSION 3.16)
            project(imported NONE)
            enable_testing()
            add_test(NAME whole COMMAND {built.root}/build/tests)
        """,
        )
        words = ("--", "ctest", "--test-dir", "imported")
        assert built.run(*words).verdict == (0, [])
        assert built.run(*words, env={"SCENARIO": "exit"}).verdict == (3, ["incomplete-results"])


def test_a_missing_program_is_named(project):
    project.configure("suites: {unit: {runner: gtest, path: no_such_tests}}")
    outcome = project.run()
    assert outcome.verdict == (3, ["not-started"]), outcome
    assert "no_such_tests" in outcome.finding("not-started")["message"]
