"""proctor.yaml as the program meets it, and `check`. The variations are in test_settings.c."""

import re

import pytest
from harness import REPOSITORY


def ran(outcome):
    assert outcome.code == 0, outcome
    return [suite["name"] for suite in outcome.json["suites"]]


@pytest.mark.parametrize("command", ["run", "check"])
def test_an_error_has_cause_place_and_next_step(project, command):
    project.configure("""
        suites:
          unit:
            run: touch ran
            min-test: 3
    """)
    outcome = project.proctor(command)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert outcome.stderr == (
        "error: unknown key 'min-test'\n   at: proctor.yaml:4:5\n next: did you mean 'min-tests'?\n"
    )
    assert not (project.root / "ran").exists()


def test_check_gives_json_for_a_file_that_does_not_load(project):
    project.configure("jobs: many")
    outcome = project.proctor("--json", "check")
    assert (outcome.code, outcome.json["ok"]) == (2, False)
    (problem,) = outcome.json["problems"]
    assert (problem["message"], problem["place"]) == ("'jobs' cannot be 'many'", "proctor.yaml:1:7")


def test_the_file_is_found_upward_or_named(project):
    project.configure("suites: {top: {run: test -f proctor.yaml}}")
    project.write("ci/other.yaml", "suites: {other: {run: test -f other.yaml}}")
    assert ran(project.proctor("--json", "-C", "ci", "run")) == ["top"]
    assert ran(project.run("--config", "ci/other.yaml")) == ["other"]
    missing = project.proctor("run", "--config", "none.yaml")
    assert missing.code == 2
    assert "none.yaml" in missing.stderr


def test_a_file_with_nearly_the_right_name_is_not_passed_over(project):
    project.write("Makefile", "test:\n\ttrue\n")
    project.write("proctor.yml", "suites: {unit: {run: 'false'}}")
    outcome = project.proctor("run")
    assert outcome.code == 2
    assert "must be named proctor.yaml, not proctor.yml" in outcome.stderr


def test_parameters_and_matches_reach_the_command(project):
    project.write("t/a.txt", "a")
    project.write("t/b.txt", "b")
    project.configure("""
        jobs: 1
        params:
          year: {default: 2026, values: {2024: {framework: old}, 2026: {framework: new}}}
        suites:
          unit: {each: t/*.txt, run: 'echo $(cat $PROCTOR_PATH)-$PARAM_FRAMEWORK >> ../seen'}
    """)
    assert project.run("-p", "year=all").counts == (4, 0, 0)
    seen = (project.scratch / "seen").read_text().split()
    assert sorted(seen) == ["a-new", "a-old", "b-new", "b-old"]


def test_a_parameter_with_no_default_stops_only_the_suites_that_use_it(project):
    project.configure("""
        params: {tool: {}}
        suites:
          hosted: {run: 'test "$PARAM_TOOL" = walls'}
          plain: {run: 'true', params: []}
    """)
    outcome = project.proctor("run")
    assert outcome.code == 2
    assert "add -p tool=VALUE" in outcome.stderr
    assert ran(project.run("plain")) == ["plain"]
    assert ran(project.run("-p", "tool=walls")) == ["hosted", "plain"]
    assert project.proctor("check").code == 0


@pytest.mark.parametrize("built_before", [True, False])
def test_a_match_that_the_build_adds_is_never_passed_over(project, built_before):
    if built_before:
        project.write("out/old_test", "", executable=True)
    project.configure("""
        build: {run: 'mkdir -p out; cp /bin/true out/old_test; cp /bin/false out/new_test'}
        suites:
          unit: {each: out/*_test, run: [$PROCTOR_PATH]}
    """)
    assert project.run().counts == (1, 1, 0)
    assert project.proctor("--json", "show").counts == (1, 1, 0)


def test_needs_means_the_suite_where_a_lane_has_its_name(project):
    project.configure("""
        lanes: {db: {}}
        suites:
          db: {lane: db, run: 'true'}
          a: {lane: db, run: 'true', needs: db}
          b: {lane: db, run: 'true', needs: db}
    """)
    assert ran(project.run("a")) == ["db", "a"]


PROBLEMS = [
    ("{run: [no-such-tool, x]}", "no-such-tool"),
    ("{run: no-such-tool -x}", "no-such-tool"),
    ("{run: ./missing.sh}", "./missing.sh"),
    ("{run: ./plain.txt}", "not executable"),
    ("{run: 'true', teardown: [no-such-tool]}", "no-such-tool"),
    ("{run: 'true', cwd: nowhere}", "nowhere"),
    ("{run: ['true', $PROCTOR_OTU]}", "$PROCTOR_OTU is not set"),
    ("{run: 'true', each: '*.none'}", "'*.none' matches nothing"),
    ("{runner: pytest, path: nowhere}", "nowhere"),
    ("{runner: pytest, program: no-such-python}", "no-such-python"),
]


@pytest.mark.parametrize(("suite", "words"), PROBLEMS)
def test_check_names_what_is_missing(project, suite, words):
    project.write("plain.txt", "")
    project.configure(f"suites:\n  fine: {{run: ['true']}}\n  unit: {suite}")
    outcome = project.proctor("--json", "check")
    assert (outcome.code, outcome.json["ok"]) == (2, False)
    (problem,) = outcome.json["problems"]
    assert (problem["suite"], problem["place"]) == ("unit", "proctor.yaml:3:3")
    assert words in problem["message"]
    assert problem["hint"]


def test_check_says_how_to_get_a_runners_tool_once(project):
    project.configure("suites: {a: {runner: pytest}, b: {runner: pytest}}")
    outcome = project.proctor("check", env={"PATH": str(project.home)})
    assert outcome.code == 2
    assert outcome.stderr.count("install Python 3") == 1


def test_check_raises_no_false_alarm_and_runs_nothing(project):
    project.write("bin/own-tool", "#!/bin/sh\n", executable=True)
    project.configure("""
        build: {run: touch built}
        lanes: {rare: {opt-in: true}}
        suites:
          shell: {run: 'for x in a; do touch ran; done'}
          builtin: {run: cd bin && exit 0}
          assignment: {run: A=1 env}
          own-path: {run: own-tool, env: {PATH: $PROCTOR_ROOT/bin:$PATH}}
          built: {run: [out/tests, $PROCTOR_OUT, $PROCTOR_RUN]}
          matches: {each: out/*, run: [$PROCTOR_PATH]}
          skipped: {run: [no-such-tool, $NO_SUCH_KEY], requires-env: NO_SUCH_KEY}
          rare: {lane: rare, run: [rare-tool]}
    """)
    outcome = project.proctor("check")
    assert (outcome.code, outcome.stderr) == (0, ""), outcome
    assert "rare-tool" in outcome.stdout
    assert sorted(file.name for file in project.root.iterdir()) == ["bin", "proctor.yaml"]


def test_the_manual_has_every_key():
    everything = "".join(page.read_text() for page in (REPOSITORY / "docs").rglob("*.md"))
    sources = "".join(file.read_text() for file in (REPOSITORY / "src/config").glob("*.c"))
    keys = set(re.findall(r'\{"([a-z-]+)",\s+&type_', sources))
    assert len(keys) > 40
    assert [key for key in keys if not re.search(rf"[`.]{key}[`:]", everything)] == []


def test_a_comment_in_json_is_named_as_the_cause(project):
    project.write("it.json", '// Ours\n{\n"suites": {"a": {"run": "true"}}}')
    outcome = project.proctor("--config", "it.json", "check")
    assert outcome.code == 2
    assert "JSON has no comments" in outcome.stderr


def test_null_takes_back_a_variable_and_leaves_a_top_key_unset(project):
    project.configure("""
        jobs: null
        defaults: {env: {FOO: one, BAR: two}}
        suites:
          a: {run: 'test "${FOO-unset} $BAR" = "unset null"', env: {FOO: null, BAR: "null"}}
    """)
    assert project.run().verdict == (0, [])


def test_an_empty_program_is_refused(project):
    project.configure("suites: {a: {runner: go, program: []}}")
    outcome = project.proctor("check")
    assert (outcome.code, "'program' has no words" in outcome.stdout + outcome.stderr) == (2, True)
