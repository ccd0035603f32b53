"""The runner that imports CTest's tests. Where it can, a test asks CTest for the right answer."""

import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from scenarios import Scenarios
from test_runner_gtest import configure_with_cmake

pytestmark = pytest.mark.heavy

HEADER = "cmake_minimum_required(VERSION 3.22)\nproject(sample NONE)\nenable_testing()\n"


def statuses(outcome):
    def status(case):
        if case.find("skipped") is not None:
            return "skipped"
        return "passed" if case.find("failure") is None else "failed"

    # Findings are entries too, named as "[timeout]".
    cases = ElementTree.parse(outcome.bundle / "junit.xml").iter("testcase")
    return {case.get("name"): status(case) for case in cases if case.get("name")[0] != "["}


def declare(project, tests):
    """`tests` maps a name to a shell command and the test's properties."""
    lines = [HEADER]
    for name, (command, properties) in tests.items():
        lines.append(f"add_test(NAME {name} COMMAND sh -c [=[{command}]=])")
        if properties:
            lines.append(f"set_tests_properties({name} PROPERTIES {properties})")
    project.write("CMakeLists.txt", "\n".join(lines))


class TestCTest(Scenarios):
    runner = "ctest"
    sample = "tests/projects/ctest"
    total = 5
    failing = "money.adds"
    hit = ("Category=money", 2)
    awkward_names = ['say "hi", (twice)', "a.*b+"]
    edits = {"empty": {"tests.cmake": ""}, "broken": {"check.c": "this is not C"}}
    verdicts = {"hang": (1, ["not-started", "timeout"])}  # The tests after it wait their turn.

    def prepare(self, project):
        assert project.run().verdict == (0, [])

    def test_a_failure_shows_the_end_of_its_output(self, built):
        assert "expected 2 cents" in built.proctor("run", env={"SCENARIO": "fail"}).stdout

    def test_a_case_timeout_ends_one_case_and_the_rest_run(self, built):
        built.write("limited.yaml", "suites: {sample: {runner: ctest, case-timeout: 2s}}")
        outcome = built.run("--config", "limited.yaml", env={"SCENARIO": "hang"})
        assert outcome.counts == (4, 1, 0), outcome
        assert "money.ends" in outcome.finding("timeout")["message"]


RULES = {
    "fails": ("exit 3", ""),
    "exits_77": ("exit 77", ""),
    "skip_code": ("exit 5", "SKIP_RETURN_CODE 5"),
    "skip_text": ("echo no gpu; exit 1", 'SKIP_REGULAR_EXPRESSION "no gpu"'),
    "disabled": ("exit 1", "DISABLED ON"),
    "will_fail": ("exit 1", "WILL_FAIL ON"),
    "will_not_fail": ("exit 0", "WILL_FAIL ON"),
    "will_fail_crashes": ("kill -SEGV $$", "WILL_FAIL ON"),
    "pass_text": ("echo fine; exit 1", 'PASS_REGULAR_EXPRESSION "nope;fi.e"'),
    "pass_text_missing": ("echo bad", "PASS_REGULAR_EXPRESSION fine"),
    "fail_text": ("echo ERROR >&2", "FAIL_REGULAR_EXPRESSION ERROR"),
    "braces_are_plain": ("echo 'a{2}'", 'PASS_REGULAR_EXPRESSION "^a{2}"'),
    "no_digit_class": ("echo 7", r"PASS_REGULAR_EXPRESSION [=[\d]=]"),
    "dot_spans_lines": ("echo a; echo b", 'PASS_REGULAR_EXPRESSION "a.b"'),
    "dollar_is_the_end": ("echo a", 'PASS_REGULAR_EXPRESSION "a$"'),
    "backslash_in_class": (r"printf '\\'", r"PASS_REGULAR_EXPRESSION [=[[\]]=]"),
    "folder": ("test -f CMakeLists.txt", "WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}"),
    "default_folder": ("test -f CMakeCache.txt", ""),
    "environment": (
        'test "$A $B ${HOME-gone}" = "x:1:2 b gone"',
        'ENVIRONMENT "A=1;B=b" ENVIRONMENT_MODIFICATION "A=path_list_append:2;'
        'A=path_list_prepend:x;B=set:c;B=reset:;HOME=unset:"',
    ),
    "too_slow": ("sleep 60", "TIMEOUT 0.2"),
    "file_missing": ("true", "REQUIRED_FILES nothing.txt"),
    "reads": ("true", "REQUIRED_FILES made.txt DEPENDS writes"),
    "writes": ("touch made.txt", ""),
    "uses_db": ("test -f db", "FIXTURES_REQUIRED db"),
    "drops_db": ("rm db", "FIXTURES_CLEANUP db"),
    "makes_db": ("touch db", "FIXTURES_SETUP db"),
    "uses_broken": ("touch ran_anyway", "FIXTURES_REQUIRED broken"),
    "makes_broken": ("false", "FIXTURES_SETUP broken"),
    "cleans_broken": ("true", "FIXTURES_CLEANUP broken"),
}


def test_every_result_equals_that_of_ctest(project):
    declare(project, RULES)
    with (project.root / "CMakeLists.txt").open("a") as script:
        script.write("\nadd_test(NAME no_program COMMAND no_such_program)")
    configure_with_cmake(project)
    ours = statuses(project.run("-j", "4"))
    assert not (project.root / "build/ran_anyway").exists()
    assert not (project.root / ".proctor/build").exists()

    ctest = subprocess.run(["ctest"], cwd=project.root / "build", capture_output=True, text=True)
    words = {"Passed": "passed", "Skipped": "skipped", "Not Run (Disabled)": "skipped"}
    lines = re.findall(r"Test +#\d+: (\w+) \.+[ *]+(.*?)  ", ctest.stdout)
    assert ours == {name: words.get(word, "failed") for name, word in lines}
    assert len(ours) == len(RULES) + 1


def test_a_chosen_test_brings_its_fixtures(project):
    declare(project, RULES)
    outcome = project.run("-f", "Name=uses_db")
    assert statuses(outcome) == dict.fromkeys(["makes_db", "uses_db", "drops_db"], "passed")


ALONE = "mkdir busy && sleep 0.1 && rmdir busy"
MEET = "touch {0}; until test -f {1}; do sleep 0.01; done"


@pytest.mark.parametrize(
    ("properties", "words"),
    [("", []), ("RESOURCE_LOCK x", ["-j", "3"]), ("RUN_SERIAL ON", ["-j", "3"])],
)
def test_tests_do_not_overlap_where_ctest_keeps_them_apart(project, properties, words):
    declare(project, dict.fromkeys("abc", (ALONE, properties)))
    assert project.run(*words).counts == (3, 0, 0)


def test_with_jobs_they_overlap(project):
    declare(project, {"a": (MEET.format(*"ab"), ""), "b": (MEET.format(*"ba"), "")})
    assert project.run("-j", "2", "--timeout", "60s").counts == (2, 0, 0)


def test_a_circle_of_dependencies_is_named(project):
    declare(project, {"a": ("true", "DEPENDS b"), "b": ("true", "DEPENDS a")})
    outcome = project.run()
    assert outcome.code == 3
    assert "depends on itself" in outcome.finding("not-started")["message"]


def test_a_ctest_command_keeps_its_own_choice_of_tests(project):
    declare(project, {"a": ("true", "LABELS x"), "b": ("false", ""), "c": ("true", "LABELS x")})
    configure_with_cmake(project)
    outcome = project.run("--", "ctest", "--test-dir", "build", "-L", "x", "-V", "-j2")
    assert statuses(outcome) == {"a": "passed", "c": "passed"}
    nothing = project.run("--", "ctest", "--test-dir", "build", "-R", "none")
    assert nothing.verdict == (3, ["no-tests"])


def test_ctest_runs_the_tests_of_a_preset_itself(project):
    declare(project, {"a": ('test "$FROM" = preset', ""), "b": ("false", "")})
    presets = {
        "version": 3,
        "configurePresets": [{"name": "ci", "generator": "Ninja", "binaryDir": "build"}],
        "testPresets": [{"name": "ci", "configurePreset": "ci", "environment": {"FROM": "preset"}}],
    }
    project.write("CMakePresets.json", json.dumps(presets))
    configure_with_cmake(project)
    words = ("--", "ctest", "--preset", "ci")
    assert statuses(project.run(*words)) == {"a": "passed", "b": "failed"}
    assert statuses(project.run("-f", "Name=a", *words)) == {"a": "passed"}


def test_a_program_outside_the_default_target_is_built(project):
    project.write(
        "CMakeLists.txt", HEADER.replace("NONE", "C") + "add_subdirectory(t EXCLUDE_FROM_ALL)"
    )
    project.write("t/CMakeLists.txt", "add_executable(t t.c)\nadd_test(NAME t COMMAND t)")
    project.write("t/t.c", "int main(void) { return 0; }")
    assert project.run().verdict == (0, [])
    project.write("t/t.c", "int main(void) { return 1; }")
    assert project.run().verdict == (1, ["test-failed"])


def test_a_build_folder_that_was_copied_with_its_project_is_not_used(project):
    declare(project, {"a": ("true", "")})
    configure_with_cmake(project)
    copy = shutil.copytree(project.root, project.scratch / "copy")
    (copy / "CMakeLists.txt").write_text(HEADER + "add_test(NAME a COMMAND false)")
    assert project.run(cwd=copy).verdict == (1, ["test-failed"])


def test_an_error_in_configuring_is_a_failed_build_every_time(project):
    project.write(
        "CMakeLists.txt", HEADER + "add_test(NAME a COMMAND true)\nmessage(SEND_ERROR no)"
    )
    for _ in range(2):
        assert project.run().verdict == (1, ["build-failed"])


def test_output_too_long_to_search_for_a_failure_does_not_pass(project):
    filler = "yes | head -c 10000000"
    command = f"{filler}; echo ERROR; {filler}"
    declare(project, {"loud": (command, "FAIL_REGULAR_EXPRESSION ERROR")})
    assert project.run().verdict == (3, ["incomplete-results"])


@pytest.mark.parametrize(
    ("declaration", "switch"),
    [("", "ENABLE_TESTS"), ('option(JSON_BuildTests "" OFF)', "JSON_BuildTests")],
)
def test_the_switch_for_the_tests_is_turned_on(project, declaration, switch):
    project.write(
        "CMakeLists.txt",
        f"""
        cmake_minimum_required(VERSION 3.16)
        project(shop NONE)
        {declaration}
        if({switch})
          message("with tests")
          enable_testing()
          add_test(NAME plain COMMAND true)
        endif()
        if(CUDA_BUILD_TESTS)
          add_test(NAME special COMMAND false)
        endif()
        """,
    )
    assert statuses(project.run()) == {"plain": "passed"}


def test_a_switch_of_another_name_is_pointed_out(project):
    project.write("CMakeLists.txt", f'{HEADER}\noption(SELFTEST_ON "" OFF)')
    outcome = project.proctor("run")
    assert (outcome.code, "-DSELFTEST_ON=ON" in outcome.stdout) == (3, True), outcome
