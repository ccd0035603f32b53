"""`proctor mutate`: its gates, statuses and order of work."""

import json
import os
import pty
import signal
import socket

import pytest
from harness import wait_until
from mutants import PYTHON, by_function, contents, fates, mutate, plant, statuses

pytestmark = pytest.mark.heavy

FAIL = "sys.exit(1)"
# Prints TAP, so that a suite has cases.
TAP = f"suites: {{unit: {{run: [{PYTHON}, -S, check.py], results: {{from: stdout}}}}}}"
NAIVE = "--engine=naive"
on_both_engines = pytest.mark.parametrize("engine", [NAIVE, "--engine=schemata"])


def test_a_noticed_mutant_passes_and_a_survivor_fails(project):
    plant(project, {"a": FAIL})
    outcome = mutate(project)
    assert (outcome.verdict, outcome.json["verdict"]) == ((0, []), "passed")
    assert by_function(outcome)["a"]["killed_by"] == ["unit"]

    plant(project, {"a": FAIL, "b": ""})
    outcome = project.proctor("mutate", "lib.py", "--out", "reports")
    assert outcome.code == 1
    assert "- return b()\n    + return None" in outcome.stdout
    assert "2 mutants: 1 killed, 1 survived" in outcome.stdout
    assert "details: reports/report.html" in outcome.stdout
    assert json.loads((project.root / "reports/mutants.json").read_text())["verdict"] == "failed"


def test_only_the_lines_of_this_branch_are_mutated_and_none_is_no_pass(repo):
    plant(repo, {"a": FAIL, "b": ""})
    repo.sh("git add -A && git commit -qm lib")
    assert repo.proctor("--json", "mutate", "--base", "HEAD").verdict == (3, ["no-mutants"])
    source = repo.root / "lib.py"
    source.write_text(source.read_text().replace("return a()", "return a()  # edited"))
    outcome = repo.proctor("--json", "mutate", "--base", "HEAD")
    assert (outcome.code, fates(outcome)) == (0, {"a": "killed"})


@on_both_engines
def test_code_that_no_test_reaches_or_reads_is_told_apart(project, engine):
    plant(project, {"a": FAIL, "b": ""})
    with (project.root / "lib.py").open("a") as source:
        source.write("\n\ndef unused():\n    return c()\n")
    project.write("other.py", "def unread():\n    return d()\n")
    outcome = mutate(project, "other.py", engine)
    assert outcome.verdict == (1, [])
    assert fates(outcome) == {"a": "killed", "b": "survived", "c": "unreached", "d": "unreached"}
    assert engine != NAIVE or "reads this file" in by_function(outcome)["d"]["reason"]


def test_a_comment_answers_a_survivor(project):
    plant(project, {"a": ""})
    source = project.root / "lib.py"
    comment = "    # MUTANT_SURVIVES(equivalent): nobody reads it\n    return"
    source.write_text(source.read_text().replace("    return", comment))
    outcome = mutate(project)
    assert (outcome.verdict, statuses(outcome)) == ((0, []), ["suppressed"])


SECOND_TIME = "again = os.path.exists('ran'); open('ran', 'w').close()\n"


@pytest.mark.parametrize(
    ("always", "config", "code", "words"),
    [
        ("sys.exit('the disk is on fire')", None, "baseline-red", "the disk is on fire"),
        ("print('1..0')", TAP, "baseline-empty", "no test"),
        (SECOND_TIME + "sys.exit(again)", None, "baseline-flaky", "same results"),
        (
            SECOND_TIME + "print('1..2\\nok 1 x\\nok 2 y', '# SKIP' * again)",
            TAP,
            "baseline-flaky",
            "y passed, and then was skipped",
        ),
        (
            "sys.exit(os.environ['PROCTOR_ATTEMPT'] == '1')",
            f"suites: {{unit: {{run: [{PYTHON}, -S, check.py], retries: 1}}}}",
            "baseline-flaky",
            "only on a retry",
        ),
        (
            "sys.exit(open('lib.py').read().endswith('\\n\\n'))",
            None,
            "baseline-touchy",
            "mutate.lanes",
        ),
    ],
)
def test_a_baseline_that_cannot_be_trusted_stops_the_run(project, always, config, code, words):
    plant(project, {"a": FAIL}, always)
    if config:
        project.configure(config)
    outcome = project.proctor("mutate", "lib.py")
    assert outcome.code == 3
    assert f"[{code}]" in outcome.stdout and words in outcome.stdout, outcome
    assert "1 mutant: 1 unmeasured" in outcome.stdout and "return None" not in outcome.stdout


@on_both_engines
def test_tests_that_use_another_copy_measure_nothing(project, engine):
    plant(project, {"a": FAIL})
    project.write("installed/lib.py", (project.root / "lib.py").read_text())
    (project.root / "check.py").rename(project.root / "installed/check.py")
    project.configure(f"suites: {{unit: {{run: [{PYTHON}, -S, installed/check.py]}}}}")
    outcome = mutate(project, engine)
    assert (outcome.verdict, statuses(outcome)) == ((3, ["mutants-not-loaded"]), ["unmeasured"])


@on_both_engines
def test_what_was_not_measured_is_no_kill(project, engine):
    reactions = {
        "silent": "sys.exit(0)",
        "cut": "print('1..2\\nok 1 x'); sys.exit(0)",
        "shot": "os.kill(os.getpid(), 9)",
        "crash": "os.abort()",
        "starved": "sys.exit('cc: fatal error: Killed signal terminated program cc1')",
        "dart": "sys.exit('lib.py:3:12: Error: A value of type Null cannot be returned.')",
    }
    plant(project, reactions)
    with (project.root / "check.py").open("a") as script:
        script.write("print('1..1\\nok 1 x')\n")
    project.configure(TAP)
    outcome = mutate(project, engine)
    assert outcome.code == 3
    assert statuses(outcome)[:5] == [*["unmeasured"] * 3, "killed", "unmeasured"]
    assert engine != NAIVE or statuses(outcome)[5] == "uncompilable"


@on_both_engines
def test_nor_is_an_inconclusive_case_or_a_suites_own_clock(project, engine):
    reactions = {"unsure": "status = 'other'", "late": "time.sleep(3.2)"}
    plant(project, reactions, "import json; status = 'passed'")
    with (project.root / "check.py").open("a") as script:
        script.write("tests = [{'name': 'x', 'status': status}]\n")
        script.write("print(json.dumps({'reportFormat': 'CTRF', 'results': {'tests': tests}}))\n")
    project.configure(TAP.replace("results:", "timeout: 3s, results:"))
    outcome = mutate(project, engine)
    assert fates(outcome) == {"unsure": "unmeasured", "late": "survived"}, outcome


@on_both_engines
def test_a_build_that_does_not_take_up_the_edit_measures_nothing(project, engine):
    plant(project, {"a": FAIL})
    build = "test -d out || { mkdir out; cp lib.py check.py out; }"
    suites = {"unit": {"run": [json.loads(PYTHON), "-S", "out/check.py"]}}
    project.configure(json.dumps({"build": {"run": build}, "suites": suites}))
    outcome = mutate(project, engine)
    assert (outcome.verdict, statuses(outcome)) == ((3, ["mutants-not-loaded"]), ["unmeasured"])


@on_both_engines
def test_a_mutant_has_the_resource_limits_of_the_users_own_run(project, engine):
    names = ["AS", "CPU", "DATA", "FSIZE", "NOFILE", "STACK"]
    limits = ", ".join(f"getrlimit(RLIMIT_{name})" for name in names)
    look = f"from resource import *; limits = str([{limits}])"
    plant(project, {"a": ""}, f"{look}; open('limits', 'w').write(limits)")
    assert project.run().code == 0
    plant(project, {"a": "assert limits == open('limits').read()"}, look)
    assert statuses(mutate(project, engine)) == ["survived"]


@pytest.mark.parametrize(
    "config",
    [
        "build: {run: $COMPILE}\nsuites: {unit: {run: ./check}}",
        "suites: {unit: {run: $COMPILE && ./check}}",
    ],
)
@on_both_engines
def test_warnings_are_not_fatal_and_errors_are_no_kills(project, config, engine):
    project.write(
        "lib.c",
        """
        _Static_assert(__LINE__ == 1, "lines keep their numbers");
        static int helper(int *value) { return *value; }
        void warns(int *value) { *value = helper(value); }
        void breaks(void) { OPEN(); CLOSE; }
        #ifdef ELSEWHERE
        void absent(int *value) { warns(value); }
        #endif
        """,
    )
    project.write("check.c", "void warns(int *); int main(void) { warns(&(int){0}); }\n")
    project.write(
        "compile.sh", "cc -Wall -Wextra -Werror '-DOPEN()={' '-DCLOSE=}' lib.c check.c -o check"
    )
    project.configure(config.replace("$COMPILE", "sh compile.sh"))
    outcome = project.proctor("--json", "mutate", "lib.c", engine)
    by_line = {each["line"]: each["status"] for each in outcome.json["mutants"]}
    assert [by_line[line] for line in (2, 3, 4, 6)] == [
        "survived",
        "survived",
        "uncompilable",
        "inactive",
    ]


def write_unittests(project, body):
    project.write("test_lib.py", "import time, unittest, lib\nclass T(unittest.TestCase):\n" + body)
    project.configure(f"suites: {{unit: {{runner: unittest, program: [{PYTHON}, -m, unittest]}}}}")


def test_tests_stop_at_the_first_failure_unless_each_is_to_be_judged(project):
    plant(project, {"a": ""})
    write_unittests(
        project,
        "  def test_1(self): assert lib.get_a() == 0\n"
        "  def test_2(self): assert lib.get_a() == 0\n"
        "  def test_idle(self): lib.get_a()\n",
    )
    assert by_function(mutate(project))["a"]["killed_by"] == ["test_lib.T.test_1"]
    outcome = mutate(project, "--by-test")
    assert by_function(outcome)["a"]["killed_by"] == ["test_lib.T.test_1", "test_lib.T.test_2"]
    assert [test["name"] for test in outcome.json["tests"] if not test["kills"]] == [
        "test_lib.T.test_idle"
    ]


def test_the_suite_that_killed_nearby_goes_first(project):
    plant(project, {"a": FAIL, "b": "sys.exit(1)"})
    project.configure(f"""
        suites:
          quick: {{run: "! grep -A1 get_b lib.py | grep None"}}
          slow: {{run: 'sleep 0.2; {json.loads(PYTHON)} -S check.py'}}
        lanes: {{default: {{jobs: 1}}}}
    """)
    killers = [each["killed_by"] for each in mutate(project, "-j1", NAIVE).json["mutants"]]
    assert killers == [["slow"], ["slow"]]


def test_but_no_suite_is_put_before_one_whose_file_it_may_read(project):
    plant(project, {"a": ""})
    project.configure("""
        suites:
          writes: {run: "sleep 0.2; cp lib.py saved"}
          lib: {run: "cmp lib.py saved"}
        lanes: {default: {jobs: 1}}
    """)
    assert by_function(mutate(project, "-j1", NAIVE))["a"]["status"] not in ("killed", "hung")


@on_both_engines
def test_a_likely_killer_that_fails_alone_is_no_killer(project, engine):
    plant(project, {"stock": ""})
    write_unittests(
        project,
        "  def test_a_slow(self): T.ready = True; time.sleep(0.8)\n"
        "  def test_get_stock(self): lib.get_stock(); assert T.ready\n",
    )
    assert statuses(mutate(project, engine)) == ["survived"]


@on_both_engines
@pytest.mark.parametrize("path", ["saved", "build/saved"])
def test_nor_is_one_that_would_read_the_file_of_an_earlier_run(project, engine, path):
    plant(project, {"stock": ""})
    (project.root / "build").mkdir()
    write_unittests(
        project,
        f"  def test_a_slow(self): open({path!r}, 'w').write(str(lib.get_stock()))"
        "; time.sleep(0.8)\n"
        f"  def test_get_stock(self): assert open({path!r}).read() == str(lib.get_stock())\n",
    )
    assert statuses(mutate(project, engine)) == ["survived"]


def test_set_up_that_a_test_passes_without_is_reported(project):
    plant(project, {"a": ""})
    write_unittests(
        project,
        "  def test_cart(self):\n"
        "    cart = []\n"
        "    cart.append('needed')\n"
        "    cart.append('idle')\n"
        "    cart.sort()\n"
        "    self.assertIn('needed', cart)\n",
    )
    outcome = project.proctor("--json", "mutate", "--arrange", "test_lib.py")
    found = {each["original"]: each["status"] for each in outcome.json["mutants"]}
    assert outcome.code == 1
    assert (found["cart.append('needed')"], found["cart.append('idle')"]) == ("killed", "survived")


def test_shards_share_out_the_mutants(project):
    plant(project, {"a": FAIL, "b": "", "c": FAIL})
    assert fates(mutate(project, "--shard", "1/2")) == {"a": "killed", "c": "killed"}
    assert fates(mutate(project, "--shard", "2/2")) == {"b": "survived"}
    assert mutate(project, "--shard", "4/4").verdict == (0, [])


def test_a_sample_depends_on_the_seed_and_the_ids_alone(project):
    def sample(*words):
        found = mutate(project, "--list", "--sample", *words).json
        return {mutant["id"] for mutant in found["mutants"]}, found["notes"]

    plant(project, dict.fromkeys("abcdefghijkl", ""))
    four, notes = sample("4")
    assert (len(four), notes) == (4, ["a sample: 4 of the 12 mutants, with --seed 1"])
    assert four < sample("8")[0] and four != sample("4", "--seed", "2")[0]
    assert sample("12")[1] == []
    plant(project, dict.fromkeys("lkjihgfedcba", ""))
    assert sample("4")[0] == four


def test_an_interrupted_run_resumes_on_the_same_files_only(project):
    hold = 'if [ -n "$HOLD" ] && grep -A1 get_b lib.py | grep None; then sleep 300; fi'
    killer = "sys.exit('HOLD' in os.environ)"
    plant(project, {"a": killer, "b": FAIL}, settings=f"build: {{run: {json.dumps(hold)}}}")

    def interrupt():
        process = project.start("--json", "mutate", "lib.py", "-j1", NAIVE, env={"HOLD": "1"})
        ledgers = project.root / ".proctor/mutation"
        wait_until(
            lambda: any("killed" in path.read_text() for path in ledgers.glob("resume-*")),
            "the first mutant is done",
        )
        process.send_signal(signal.SIGINT)
        outcome = project.finish(process)
        assert (outcome.code, fates(outcome)) == (130, {"a": "killed", "b": "unmeasured"})

    interrupt()
    assert fates(mutate(project, NAIVE)) == {"a": "killed", "b": "killed"}
    assert fates(mutate(project, NAIVE))["a"] == "survived"
    interrupt()
    project.write("data.txt", "a test might read this")
    assert fates(mutate(project, NAIVE))["a"] == "survived"
    (project.root / "data.txt").unlink()
    assert fates(mutate(project, "--fresh", NAIVE))["a"] == "survived"


def test_a_terminal_shows_the_time_left(project):
    plant(project, dict.fromkeys("abc", "time.sleep(0.3); sys.exit(1)"))
    ours, theirs = pty.openpty()
    process = project.start("mutate", "lib.py", "-j1", stderr=theirs, env={"TERM": "xterm"})
    assert project.finish(process).code == 0
    os.set_blocking(ours, False)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours), os.close(theirs)
    assert "mutants [1/3]" in shown and "left  1 killed" in shown


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0), backlog=64) as listener:
        yield listener.getsockname()[1]


def test_workers_do_not_fight_over_a_port(project):
    bind = "import socket; held = socket.create_server(('127.0.0.1', int(os.environ['PORT'])))"
    plant(project, dict.fromkeys("ab", "time.sleep(0.3)"), bind)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    assert statuses(mutate(project, "-j2", env={"PORT": str(port)})) == ["survived", "survived"]


def test_tests_that_need_a_server_get_the_machines_network(project, server):
    plant(project, {"a": FAIL}, f"import socket; socket.create_connection(('127.0.0.1', {server}))")
    outcome = mutate(project)
    assert outcome.verdict == (0, [])
    assert "need the machine's network" in outcome.json["notes"][0]


def test_an_edit_during_the_run_spoils_it(project):
    plant(project, {"a": FAIL})
    before = contents(project.root)
    with socket.socket(socket.AF_UNIX) as gate:
        # An abstract name, which the first baseline reaches: it has the machine's network.
        gate.bind(f"\0proctor-test-{os.getpid()}")
        gate.listen()
        gate.settimeout(60)
        project.write(
            "check.py",
            "import socket\ngate = socket.socket(socket.AF_UNIX)\n"
            f"if gate.connect_ex({gate.getsockname()!r}) == 0: gate.recv(1)\n"
            + before["check.py"].decode(),
        )
        process = project.start("--json", "mutate", "lib.py")
        with gate.accept()[0], (project.root / "check.py").open("a") as script:
            script.write("# saved meanwhile\n")
    assert project.finish(process).verdict == (3, ["workspace-changed"])


@pytest.mark.parametrize(
    ("words", "settings", "message"),
    [
        (["--in-place", "-j2"], "", "one edit at a time"),
        (["--by-test", "--shard", "1/2"], "", "--by-test needs all"),
        (["--by-test", "--sample", "1"], "", "--by-test needs all"),
        (["--sample", "0"], "", "--sample takes a whole number"),
        (["--seed", "1"], "", "add --sample"),
        (["--shard", "3/2"], "", "3/2"),
        (["--lane", "unti"], "", "did you mean 'unit'"),
        ([], "mutate: {lanes: [nope]}", "nope"),
        ([], "mutate: {memmory: 1GiB}", "did you mean 'memory'"),
        ([], "mutate: {private: [$NO_SUCH_NAME]}", "NO_SUCH_NAME"),
    ],
)
def test_bad_input_is_named(project, words, settings, message):
    plant(project, {"a": FAIL}, settings=settings)
    outcome = project.proctor("mutate", "lib.py", *words)
    assert outcome.code == 2 and message in outcome.stderr, outcome
