"""What a suite is given, and how its command, report and log become a verdict."""

import json
import os
import subprocess

import pytest
from harness import PROCTOR

TWO_PASS = "printf '1..2\\nok 1 - a\\nok 2 - b\\n'"


def one_suite(project, **keys):
    keys = {key.replace("_", "-"): value for key, value in keys.items()}
    project.configure(json.dumps({"suites": {"it": keys}}))


def log_of(outcome):
    return (outcome.bundle / "console.log").read_text(errors="replace")


@pytest.mark.parametrize(
    ("command", "verdict", "counts"),
    [
        ("exit 0", (0, []), (1, 0, 0)),
        ("exit 1", (1, ["test-failed"]), (0, 1, 0)),
        ("exit 77", (3, ["no-tests"]), (0, 0, 1)),
        ("false; true", (1, ["test-failed"]), (0, 1, 0)),
        ("false | cat", (1, ["test-failed"]), (0, 1, 0)),
        ("ulimit -c 0; sh -c 'kill -SEGV $$'; true", (1, ["crashed"]), (0, 1, 0)),
        ("no-such-program", (3, ["not-started"]), (0, 0, 0)),
        (["no-such-program"], (3, ["not-started"]), (0, 0, 0)),
        (["echo", "$NO_SUCH_VARIABLE"], (3, ["not-started"]), (0, 0, 0)),
        (f'{TWO_PASS} > "$PROCTOR_RESULTS"', (0, []), (2, 0, 0)),
        ('echo nonsense > "$PROCTOR_RESULTS"', (3, ["incomplete-results"]), (0, 0, 0)),
    ],
)
def test_a_command_with_no_results_key(project, command, verdict, counts):
    one_suite(project, run=command)
    outcome = project.run()
    assert (outcome.verdict, outcome.counts) == (verdict, counts), outcome


def test_a_suite_gets_its_variables(project):
    project.write("checks/first.sh", "env -0 > $PROCTOR_OUT/env; pwd > $PROCTOR_OUT/cwd")
    project.configure("""
        params: {year: {default: 2026, values: {2026: {framework: net8}}}}
        suites:
          unit:
            each: checks/*.sh
            run: [sh, $PROCTOR_PATH]
            env: {FIRST: "$PARAM_YEAR costs $$5", SECOND: "${FIRST}!"}
    """)
    outcome = project.run()
    assert outcome.verdict == (0, [])
    (kept,) = outcome.bundle.glob("suites/*/out")
    env = dict(entry.split("=", 1) for entry in (kept / "env").read_text().split("\0") if entry)
    assert (kept / "cwd").read_text().strip() == env["PROCTOR_ROOT"] == str(project.root)
    assert env["PROCTOR_RESULTS"].startswith(str(outcome.bundle))
    expected = {
        "PROCTOR_RUN": outcome.bundle.name,
        "PROCTOR_SUITE": "unit/first",
        "PROCTOR_PATH": "checks/first.sh",
        "PROCTOR_FILTER": "",
        "PROCTOR_ATTEMPT": "1",
        "PROCTOR_SLOT": "1",
        "PARAM_YEAR": "2026",
        "PARAM_FRAMEWORK": "net8",
        "SECOND": "2026 costs $5!",
    }
    assert {name: env.get(name) for name in expected} == expected


def test_each_suite_and_attempt_finds_an_empty_out_folder(project):
    project.configure("""
        defaults:
          retries: 1
          run: test -z "$(ls -A $PROCTOR_OUT)"; touch $PROCTOR_OUT/f; test $PROCTOR_ATTEMPT = 2
        suites: {a: {}, b: {}}
    """)
    outcome = project.run("-j1")
    assert outcome.verdict == (0, ["flaky"])
    assert len(list(outcome.bundle.glob("suites/*/*/f"))) == 4


def test_values_never_become_shell_text(project):
    project.configure("""
        params: {word: {default: x}}
        suites:
          string: {run: 'printf "%s|" "$PARAM_WORD" "$@" > string'}
          list: {run: [sh, -c, 'printf "%s|" "$$@" > list', sh, $PARAM_WORD]}
    """)
    word = "a b; touch hacked $(touch hacked)"
    assert project.run("string", "list", "-p", f"word={word}", "--", word).verdict == (0, [])
    assert (project.root / "string").read_text() == f"{word}|{word}|"
    assert (project.root / "list").read_text() == f"{word}|{word}|"
    assert not (project.root / "hacked").exists()


def test_the_environment_is_never_stored(project):
    one_suite(project, run="exit 1")
    project.run(env={"SOME_TOKEN": "hunter2-hunter2"})
    stored = [file for file in (project.root / ".proctor").rglob("*") if file.is_file()]
    assert stored
    assert not [file for file in stored if b"hunter2" in file.read_bytes()]


def test_old_reports_beside_fresh_ones_are_ignored_and_named(project):
    project.write("reports/old.tap", "1..1\nnot ok 1 - old\n")
    one_suite(project, run=f"{TWO_PASS} > reports/new.tap", results={"from": "reports/*.tap"})
    outcome = project.run()
    assert (outcome.verdict, outcome.counts) == ((0, []), (2, 0, 0))
    assert "reports/old.tap" in outcome.stdout
    assert [file.name for file in outcome.bundle.rglob("*.tap")] == ["new.tap"]


def test_an_equal_report_written_again_at_once_is_fresh(project):
    one_suite(project, run=f"{TWO_PASS} > r.tap", results={"from": "r.tap"})
    assert project.run("--repeat", "10").verdict == (0, [])


def test_an_old_report_moved_into_place_is_stale(project):
    os.utime(project.write("saved.tap", "1..1\nok 1\n"), (1e9, 1e9))
    one_suite(project, run="cp -p saved.tap r.tap", results={"from": "r.tap"})
    assert project.run().verdict == (3, ["stale-results"])


def test_a_suite_never_takes_the_report_of_another(project):
    project.configure(f"""
        defaults: {{results: {{from: r.tap}}}}
        suites:
          silent: {{run: sleep 0.3}}
          writer: {{run: {json.dumps(TWO_PASS + " > r.tap")}}}
    """)
    outcome = project.run("-j2")
    assert (outcome.code, outcome.suite("silent")["verdict"]) == (3, "untrusted")


def test_a_folder_with_glob_characters_holds_reports(project):
    (project.root / "a[1]{x}").mkdir()
    one_suite(project, cwd="a[1]{x}", run=f"{TWO_PASS} > r.tap", results={"from": "*.tap"})
    assert project.run().verdict == (0, [])


def test_expected_failures_are_no_alarm(project):
    one_suite(project, run="printf '1..2\\nok 1\\nnot ok 2 # TODO\\n'", results={"from": "stdout"})
    assert project.run().verdict == (0, [])


def test_long_output_keeps_head_and_tail_and_is_searched_whole(project):
    filler = "head -c 20000000 /dev/zero | tr '\\0' x | fold -w 99; echo"
    command = f"echo first; {filler}; echo DATA RACE; {filler}; echo last"
    one_suite(project, run=command, fail_on_log=["^DATA RACE$"])
    outcome = project.run()
    assert outcome.verdict == (1, ["log-match"])
    log = log_of(outcome)
    assert len(log) < 12_000_000
    assert "\nfirst\n" in log and "\nlast\n" in log and "proctor left out" in log


@pytest.mark.parametrize(
    "printed",
    [
        "printf 'BA'; sleep 0.05; printf 'D\\n'",
        "printf 'x\\0\\377 BAD'",
        "printf 'BAD\\r\\n'",
        "head -c 3000000 /dev/zero | tr '\\0' x; echo BAD",
    ],
)
def test_fail_on_log_sees_awkward_lines(project, printed):
    one_suite(project, run=printed, fail_on_log=["BAD$"])
    assert project.run().verdict == (1, ["log-match"])


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("echo fine > tool.log", (0, [])),
        ("echo an ERROR > tool.log", (1, ["log-match"])),
        ("echo an ERROR | iconv -t utf-16 > tool.log", (1, ["log-match"])),
        ("true", (3, ["stale-results"])),
    ],
)
def test_a_log_file_is_searched_if_this_run_wrote_it(project, command, verdict):
    project.write("tool.log", "an old ERROR\n")
    one_suite(project, run=command, log="tool.log", fail_on_log=["ERROR"])
    assert project.run().verdict == verdict


def test_a_timeout_shows_the_last_twenty_lines(project):
    one_suite(project, run="seq -f 'line %g.' 30; exec sleep 600")
    outcome = project.proctor("run", "--timeout", "2s")
    assert outcome.code == 1
    assert "line 11." in outcome.stdout and "line 10." not in outcome.stdout


def test_teardown_follows_a_failed_setup_and_the_tests_do_not(project):
    one_suite(project, setup="exit 1", run="touch ran", teardown="touch tidied")
    assert project.run().verdict == (1, ["setup-failed"])
    assert [file.name for file in project.root.glob("[rt]*")] == ["tidied"]


def test_a_failed_teardown_fails(project):
    one_suite(project, run="true", teardown="exit 1")
    assert project.run().verdict == (1, ["setup-failed"])


def test_a_talkative_server_from_setup_is_read_from(project):
    setup = "(head -c 5000000 /dev/zero; touch served; exec sleep 600) &"
    one_suite(project, setup=setup, run="until [ -e served ]; do sleep 0.01; done", timeout="60s")
    assert project.run().verdict == (0, [])


def test_the_build_runs_once_for_each_choice_of_parameters(project):
    project.configure("""
        params: {year: {default: 1, values: {1: {}, 2: {}}}}
        build: {run: echo $PARAM_YEAR >> built}
        suites: {a: {run: test -s built}, b: {run: test -s built}}
    """)
    outcome = project.run("-p", "year=all")
    assert (outcome.verdict, outcome.counts) == ((0, []), (4, 0, 0))
    assert project.run("--no-build").verdict == (0, [])
    assert (project.root / "built").read_text() == "1\n2\n"


def test_no_suite_runs_after_a_failed_build(project):
    project.configure("{build: {run: echo oops; exit 2}, suites: {a: {run: touch ran}}}")
    outcome = project.run()
    assert outcome.verdict == (1, ["build-failed"])
    assert "oops" in log_of(outcome)
    assert not (project.root / "ran").exists()


def test_a_dry_run_shows_commands_and_leaves_nothing(project):
    project.configure("""
        build: {run: touch built}
        suites: {a: {setup: touch up, run: [touch, a $PROCTOR_SUITE]}}
    """)
    outcome = project.proctor("run", "--dry-run")
    assert (outcome.code, outcome.stdout) == (
        0,
        "build\n  $ touch built\na  (lane default)\n  $ touch up\n  $ touch 'a a'\n"
        "\ndry run: nothing was run\n",
    )
    assert project.run("--dry-run").json["suites"][0]["commands"] == ["touch up", "touch 'a a'"]
    assert [file.name for file in project.root.iterdir()] == ["proctor.yaml"]


@pytest.mark.parametrize(
    ("words", "verdict", "counts"),
    [
        (["--", "sh", "-c", "x=1; exit $((x - 1))"], (0, []), (1, 0, 0)),
        (["--format", "tap", "--", "sh", "-c", TWO_PASS], (0, []), (2, 0, 0)),
        (["--format", "tap", "--", "cp", "r.tap", "$PROCTOR_RESULTS"], (0, []), (1, 0, 0)),
        (["--format", "tap", "--", "true"], (3, ["no-results"]), (0, 0, 0)),
    ],
)
def test_a_lone_command(project, words, verdict, counts):
    project.write("r.tap", "1..1\nok 1\n")
    outcome = project.run(*words)
    assert (outcome.verdict, outcome.counts) == (verdict, counts)


def test_a_lone_command_says_how_little_was_judged(project):
    assert "judged by its exit status only" in project.proctor("run", "--", "true").stdout


def test_no_earlier_verdict_stands_while_a_run_lasts(project):
    project.write("out.xml", "an earlier pass")
    one_suite(project, run="test ! -e out.xml")
    assert project.run("--report", "junit=out.xml").verdict == (0, [])
    assert "<testcase" in (project.root / "out.xml").read_text()


def test_a_closed_pipe_is_never_a_pass(project):
    one_suite(project, run="true")
    read_end, write_end = os.pipe()
    os.close(read_end)
    outcome = project.proctor("run", stdout=write_end)
    os.close(write_end)
    assert outcome.code == 3
    assert project.proctor("--json", "show").codes == ["evidence-lost"]


def test_a_full_disk_is_never_a_pass(project):
    one_suite(project, run="head -c 3000000 /dev/zero")
    (project.root / ".proctor").mkdir()
    script = 'mount -t tmpfs -o size=256k none .proctor && exec "$@"'
    wrapper = ["unshare", "-rm", "sh", "-c", script, "sh"]
    done = subprocess.run(
        [*wrapper, PROCTOR, "--json", "run"],
        cwd=project.root,
        env=project.env,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 3, done
    assert "no space left" in done.stdout


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["rnu"], "did you mean 'run'?"),
        (["run", "--retires", "1"], "did you mean '--retries'?"),
        (["run", "unti"], "did you mean 'unit'?"),
        (["run", "-j0"], "give a whole number from 1"),
        (["run", "-j"], "-j needs a value"),
        (["run", "--timeout", "90"], "--timeout"),
        (["run", "--color=sometimes"], "auto, always, never"),
        (["run", "--select", "headles"], "did you mean 'headless'?"),
        (["run", "-f", "a&&b"], "column 3"),
        (["run", "--format", "tpa", "--", "true"], "did you mean 'tap'?"),
        (["run", "--attach"], "one suite"),
        (["run", "--"], "no command follows"),
        (["-C", "nowhere", "run"], "cannot enter 'nowhere'"),
        ([], "no command given"),
    ],
)
def test_a_bad_command_line_runs_nothing(project, words, said):
    project.configure("""
        selections: {headless: Category!=UI}
        suites: {unit: {run: touch ran}, other: {run: touch ran}}
    """)
    outcome = project.proctor(*words)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert said in outcome.stderr and "next:" in outcome.stderr
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(("text", "is_noted"), [("echo", True), ('echo "$@"', False)])
def test_arguments_that_shell_text_does_not_use_are_noted(project, text, is_noted):
    project.configure(f"suites: {{a: {{run: '{text}'}}}}")
    assert ("did not get the arguments" in project.run("a", "--", "-x").stdout) == is_noted


def test_a_broken_pipe_in_shell_text_is_explained(project):
    project.configure("suites: {a: {run: yes | head -1}}")
    assert "pipefail" in project.run().json["failed"][0]["message"]
