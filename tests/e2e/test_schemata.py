"""The schemata engine's guards. Each project has a trap that would give a wrong verdict."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
import textwrap
import time
from pathlib import Path

import pytest
from harness import PROCTOR, Project, wait_until
from mutants import PYTHON, by_function, contents, fates, mutate, plant

pytestmark = pytest.mark.heavy

UNITTEST = "suites: {{unit: {{runner: unittest, program: [{}, -m, unittest]}}}}"


def write_tests(project, tests, before="", python=PYTHON):
    """`tests` has the body of each method. `lib.get_NAME()` gives 0, and its mutant None."""
    text = f"import os, subprocess, sys, time, unittest, lib\n{textwrap.dedent(before)}\n"
    text += "class T(unittest.TestCase):\n"
    for name, body in tests.items():
        text += f"  def {name}(self):\n{textwrap.indent(textwrap.dedent(body).strip(), '    ')}\n"
    project.write("test_lib.py", text)
    project.configure(UNITTEST.format(python))


def engines(outcome):
    return {name: mutant["engine"] for name, mutant in by_function(outcome).items()}


def was_killed_in_a_host(mutant):
    return mutant["reason"].endswith(f": {mutant['killed_by'][0]} failed")


# What a mutant leaves; how the next one's test sees that; and how that test then mends it, so that
# a control would pass.
LITTER = {
    "new": ("open('new', 'w').close()", "os.path.exists('new')", "os.unlink('new')"),
    "folder": ("os.makedirs('data/a/b')", "os.path.exists('data/a')", "os.removedirs('data/a/b')"),
    "temporary": ("open(TMP, 'w').close()", "os.path.exists(TMP)", "os.unlink(TMP)"),
    "shared": ("open(SHM, 'w').close()", "os.path.exists(SHM)", "os.unlink(SHM)"),
    "edit": ("put('other')", "open('data/kept').read() != 'first'", "put('first')"),
    "removal": ("os.unlink('data/kept')", "not os.path.exists('data/kept')", "put('first')"),
    "anew": (
        "os.system('rm -r data; mkdir data')",
        "not os.path.exists('data/kept')",
        "put('first')",
    ),
    "mode": (
        "os.chmod('data', 0o700)",
        "os.stat('data').st_mode & 0o77 == 0",
        "os.chmod('data', 0o755)",
    ),
    "all": (
        "os.stat('scratch-mark'); os.system('rm -rf ./*')",
        "not os.path.exists('data')",
        "os.mkdir('data'); put('first')",
    ),
    "static": ("lib.spoiled = True", "hasattr(lib, 'spoiled')", "del lib.spoiled"),
}
LITTER_TOOLS = """
    TMP, SHM = os.environ['TMPDIR'] + '/litter', '/dev/shm/litter'
    def put(text): open('data/kept', 'w').write(text)
"""


def plant_litter(project, kinds, python=PYTHON):
    tests = {"test_sentinel": "assert lib.get_sentinel() == 0"}
    for kind in kinds:
        leaves, sees, mends = LITTER[kind]
        tests[f"test_leaves_{kind}"] = f"if lib.get_leaves_{kind}() is None: {leaves}; self.fail()"
        tests[f"test_after_{kind}"] = f"lib.get_after_{kind}()\nif {sees}: {mends}; self.fail()"
    plant(project, dict.fromkeys((name.removeprefix("test_") for name in tests), ""))
    write_tests(project, tests, LITTER_TOOLS, python)
    project.write("data/kept", "first").parent.chmod(0o755)
    project.write("scratch-mark", "")


def assert_litter_killed_nothing(outcome):
    assert outcome.json["notes"] == []
    for name, mutant in by_function(outcome).items():
        is_innocent = name.startswith("after")
        assert mutant["status"] == ("survived" if is_innocent else "killed"), mutant
        assert mutant["engine"] == "schemata" and (is_innocent or was_killed_in_a_host(mutant))


def test_what_one_mutant_leaves_does_not_kill_the_next(project):
    plant_litter(project, LITTER)
    before = contents(project.root)
    assert_litter_killed_nothing(mutate(project, "-j1"))
    assert contents(project.root) == before


def test_an_ordinary_user_gets_warm_hosts_too():
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder)
        plant_litter(project, ["new", "edit", "anew"], "/usr/bin/python3")
        program = shutil.copy(PROCTOR, folder)
        nobody = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}
        if nobody:
            subprocess.run(["chown", "-R", "65534:65534", folder], check=True)
        assert_litter_killed_nothing(mutate(project, "-j1", executable=program, **nobody))


def test_tests_that_lean_on_each_other_give_the_verdicts_of_a_whole_run(project):
    plant(project, dict.fromkeys(["leaning", "seen", "cached", "one", "other", "sentinel"], ""))
    tests = {
        "test_1_prepares": "T.ready = True",
        "test_2_needs_that": "lib.get_leaning(); assert T.ready and lib.get_seen() == 0",
        "test_3_fills_a_cache": "T.cache = [lib.get_cached()]",
        "test_4_reads_it": "assert T.cache == [0]",
        "test_5_wants_either": "assert 0 in [lib.get_one(), lib.get_other()]",
        "test_6": "assert lib.get_sentinel() == 0",
    }
    write_tests(project, tests)
    outcome = mutate(project, "-j1")
    found = by_function(outcome)
    assert {name: found[name]["killed_by"] for name in found} == {
        "leaning": [],
        "seen": ["test_lib.T.test_2_needs_that"],
        "cached": ["test_lib.T.test_4_reads_it"],
        "one": [],
        "other": [],
        "sentinel": ["test_lib.T.test_6"],
    }
    assert outcome.json["engines"] == {"naive": 0, "schemata": 6, "why_naive": {}}
    assert was_killed_in_a_host(found["sentinel"])


def test_a_test_never_meets_a_mutant_with_the_files_of_the_unchanged_code(project):
    plant(project, dict.fromkeys(["key", "one", "other"], ""))
    tests = {
        "test_1_saves": "time.sleep(0.05); open('saved', 'w').write(str(lib.get_key()))",
        "test_2_loads": "assert open('saved').read() == str(lib.get_key())",
        "test_3": "assert lib.get_one() == lib.get_other()",
    }
    write_tests(project, tests)
    found = by_function(mutate(project, "-j1"))
    assert found["key"]["status"] == "survived" and was_killed_in_a_host(found["one"])


@pytest.mark.parametrize("writer", ["a command", "a set-up", "nothing"])
def test_nor_with_those_of_a_suite_that_has_no_host(project, writer):
    plant(project, dict.fromkeys(["key", "one", "other"], ""))
    tests = {
        "test_loads": "assert open('saved').read() == str(lib.get_key())",
        "test_3": "assert lib.get_one() == lib.get_other()",
    }
    write_tests(project, tests)
    project.write("saved", "0")
    target = "/dev/null" if writer == "nothing" else "saved"
    save = f"{json.loads(PYTHON)} -BSc 'import lib; print(lib.get_key(), end=\"\")' > {target}"
    first = {"setup": save, "run": "true"} if writer == "a set-up" else {"run": save}
    unit = {"runner": "unittest", "program": [json.loads(PYTHON), "-m", "unittest"]}
    project.configure(json.dumps({"jobs": 1, "suites": {"first": first, "unit": unit}}))
    found = by_function(mutate(project, "-j1"))
    assert was_killed_in_a_host(found["one"])
    if writer == "nothing":
        assert was_killed_in_a_host(found["key"])
    else:
        assert found["key"]["status"] == "survived"


def test_code_that_no_variable_can_switch_is_built(project):
    plant(project, dict.fromkeys(["generated", "scrubbed", "untold", "plain", "unused"], ""))
    child = "import lib; assert lib.get_scrubbed() == 0"
    untold = "import os; os.environ['PROCTOR_HITS'] = '/proc'; import lib; 0 + lib.get_untold()"
    tests = {
        "test_generated": "assert open('generated').read() == '0'",
        "test_scrubbed": f"subprocess.check_call([sys.executable, '-Sc', {child!r}], env={{}})",
        "test_plain": "assert lib.get_plain() == 0",
        "test_untold": f"subprocess.check_call([sys.executable, '-Sc', {untold!r}])",
    }
    write_tests(project, tests)
    project.write("make.py", "import lib; open('generated', 'w').write(str(lib.get_generated()))")
    project.configure(f"{UNITTEST.format(PYTHON)}\nbuild: {{run: [{PYTHON}, -S, make.py]}}")
    outcome = project.proctor("mutate", "lib.py")
    assert "5 mutants: 4 killed, 1 unreached" in outcome.stdout, outcome
    assert (
        "engines: 2 by schemata, 3 by naive (1: the build runs it; 1: it runs in a process with an "
        "environment of its own; 1: its counter does not rise each time)" in outcome.stdout
    )


def test_only_what_outlasts_the_limit_on_time_is_hung(project):
    """Each of these passes the hit limit."""
    plant(project, dict.fromkeys(["slow", "endless", "caught", "busy"], ""))
    tests = {
        f"test_slow_{number}": "if lib.get_slow() is None: [lib.get_busy() for _ in range(60000)]"
        for number in range(5)
    }
    for number in range(60):
        tests[f"test_endless_{number}"] = "while lib.get_endless() is None: pass"
    tests["test_caught_never"] = "while lib.get_caught() is None: pass"
    tests["test_caught_at_last"] = "time.sleep(0.05); assert lib.get_caught() == 0"
    tests["test_busy"] = "assert lib.get_busy() == 0"
    write_tests(project, tests)
    outcome = mutate(project, "-j1")
    assert fates(outcome) == {
        "slow": "survived",
        "endless": "hung",
        "caught": "killed",
        "busy": "killed",
    }
    assert (engines(outcome)["slow"], engines(outcome)["caught"]) == ("naive", "schemata")


def test_a_deadlock_in_a_host_is_hung(project):
    plant(project, dict.fromkeys(["stuck", "checked", "also"], ""))
    tests = {f"test_{name}": f"assert lib.get_{name}() == 0" for name in ("checked", "also")}
    write_tests(project, {**tests, "test_stuck": "if lib.get_stuck() is None: time.sleep(9999)"})
    (hung,) = [each for each in mutate(project, "-j1").json["mutants"] if each["status"] == "hung"]
    assert hung["reason"].endswith("sat idle past their limit")


def test_a_function_that_must_not_be_woven_is_found_and_left_out(project):
    names = [f"n{number}" for number in range(30)]
    plant(project, dict.fromkeys(names, ""))
    tests = {
        "test_values": f"assert {{getattr(lib, 'get_' + name)() for name in {names}}} == {{0}}",
        "test_code": "assert set(lib.get_n7.__code__.co_names) <= {'n7'}",
    }
    write_tests(project, tests)
    outcome = mutate(project)
    assert (outcome.verdict, set(fates(outcome).values())) == ((0, []), {"killed"})
    assert [name for name, engine in engines(outcome).items() if engine == "naive"] == ["n7"]
    assert "leaves out some code" in outcome.json["notes"][0]


# The file; its text, in which `+` may become `-` unnoticed; its test; and what runs that.
LINE_MINDERS = {
    "lib.py": (
        "pass\ndef line(zero, where): return (zero +\n    where())\n",
        "import lib, sys; assert abs(lib.line(0, lambda: sys._getframe(1).f_lineno)) == 3",
        f"{json.loads(PYTHON)} -S check.py",
    ),
    "lib.js": (
        "exports.line = (zero, where) =>\n  zero +\n  where();\n",
        r"const where = () => +/lib.js:(\d+)/.exec(Error().stack)[1];"
        "process.exit(+(Math.abs(require('./lib.js').line(0, where)) !== 3));",
        "node check.js",
    ),
    "lib.cpp": (
        "struct At { int line; At(int, int line = __builtin_LINE()) : line(line) {} };\n"
        "At line(int zero) {\n    return zero + zero;\n}\n",
        '#include "lib.cpp"\nint main() { return line(0).line != 3; }',
        "./check",
    ),
}


@pytest.mark.parametrize("file", LINE_MINDERS)
def test_a_copy_on_other_lines_is_not_killed_for_that(project, file):
    text, check, command = LINE_MINDERS[file]
    project.write(file, text)
    project.write(file.replace("lib", "check"), check)
    build = {"build": {"run": "g++ check.cpp -o check"}} if file == "lib.cpp" else {}
    project.configure(json.dumps({"suites": {"unit": {"run": command}}, **build}))
    found = project.proctor("--json", "mutate", file, "-j1").json["mutants"]
    assert [each["status"] for each in found if each["original"] == "+"] == ["survived"]


def test_a_woven_build_that_fails_leaves_all_to_the_naive_engine(project):
    plant(project, {"a": "sys.exit(1)", "b": ""}, "assert len(open('lib.py').read()) < 100")
    outcome = mutate(project)
    assert (outcome.verdict, fates(outcome)) == ((1, []), {"a": "killed", "b": "survived"})
    assert set(engines(outcome).values()) == {"naive"}
    assert "the woven build is not used" in outcome.json["notes"][0]


def test_a_switch_that_is_stuck_gives_no_survivor(project):
    plant(project, {"a": "sys.exit(1)"})
    project.configure(f"suites: {{unit: {{run: [env, PROCTOR_MUTANTS=, {PYTHON}, -S, check.py]}}}}")
    mutant = by_function(mutate(project))["a"]
    assert mutant["status"] == "killed" and "failure is forced" in mutant["why_naive"]


def runs_in(root):
    """The command lines of the processes that work there."""
    found = set()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.readlink(process / "cwd") == str(root):
                found.add((process / "cmdline").read_text())
    return found


def test_many_hosts_are_not_all_alive_at_once(project):
    numbers = range(32)
    project.write(
        "lib.c", "".join(f"int f{n}(int a)\n{{\n    return a + 2;\n}}\n" for n in numbers)
    )
    cases = "".join(f"case {n}: return f{n}(1) != 3 || f0(1) != 3;" for n in numbers)
    project.write(
        "check.c",
        '#include <stdlib.h>\n#include "lib.c"\n'
        f"int main(int count, char **words) {{ switch (atoi(words[1])) {{ {cases} }} }}",
    )
    suites = {f"s{n}": {"run": ["./check", str(n)]} for n in numbers}
    project.configure(json.dumps({"build": {"run": "cc check.c -o check"}, "suites": suites}))

    process = project.start("-q", "mutate", "lib.c", "-j1")
    most = 0
    while process.poll() is None:
        # Of two looks, since sessions end and begin during one.
        alive = runs_in(project.root) & runs_in(project.root)
        most = max(most, sum("/session-" in line for line in alive))
        time.sleep(0.2)
    assert project.finish(process).code == 0 and most <= 24
    report = json.loads((project.root / ".proctor/mutation/mutants.json").read_text())
    assert was_killed_in_a_host(report["mutants"][-1])


def test_an_interrupt_ends_the_hosts_and_keeps_their_kills(project):
    names = [f"n{number}" for number in range(5)]
    plant(project, dict.fromkeys(names, ""))
    tests = {f"test_{name}": f"assert lib.get_{name}() == 0" for name in names[:-1]}
    tests["test_last"] = (
        "if lib.get_n4() is None: time.sleep(int(os.getenv('HOLD', 0))); self.fail()"
    )
    write_tests(project, tests)
    process = project.start("--json", "mutate", "lib.py", "-j1", env={"HOLD": "300"})
    ledgers = project.root / ".proctor/mutation"
    wait_until(
        lambda: any(path.read_text().count("killed") == 4 for path in ledgers.glob("resume-*")),
        "the first mutants are done",
    )
    process.send_signal(signal.SIGINT)
    outcome = project.finish(process)
    assert (outcome.code, fates(outcome)["n4"], runs_in(project.root)) == (130, "unmeasured", set())
    outcome = mutate(project)
    assert outcome.verdict == (0, []) and "resumed: 4 " in outcome.json["notes"][0]
    assert outcome.json["engines"]["schemata"] == 5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--engine", "fast"], "there is no engine 'fast'"),
        (["--engine", "schemata", "--in-place"], "needs private views"),
    ],
)
def test_an_engine_that_cannot_serve_is_refused(project, words, message):
    plant(project, {"a": ""})
    outcome = project.proctor("mutate", "lib.py", *words)
    assert outcome.code == 2 and message in outcome.stderr, outcome
