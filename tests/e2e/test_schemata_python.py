"""The schemata engine on Python: what it weaves, and its hosts for pytest and unittest."""

import json
import textwrap

import pytest
from mutants import PYTHON, by_function, fates, mutate, plant

pytestmark = pytest.mark.heavy

SAME = {"unreached": "survived", "hung": "killed"}

TRAPS = '''
    """The module's docstring.

    >>> sign(-2)
    '-'
    """
    from __future__ import annotations
    import sys

    __all__ = ["sign"]
    total = 0


    def sign(x):
        """Stays its docstring."""
        if x < 0: text = "-"
        else: text = "+"
        return text


    def line():
        return sys._getframe().f_lineno


    def bump(step):
        global total
        if step: total += step
        return total


    def extend(items, more):
        items += more; more.clear()


    def binds(a, b, c):
        return a / b ** c, not a or b and c


    def pause(box):
        box.value = yield


    def shadow(source):
        print(total := source, end="")
        return total


    def chained(box):
        box.value = total = 1
        return total


    def shown(x):
        return f"{x + x=} {x * x}"


    def text(x):
        return (x and  # Why.
                """a
    # b""")


    class Box:
    \tdef put(self, value):
    \t\tself.__kept = value
    \t\treturn self.__kept

    \tdef __del__(self):
    \t\tself.farewell()
'''
CHECKS = """
    import lib, types

    public = {name for name in vars(lib) if not name.startswith("__") or "proctor" in name}
    names = "annotations sys total sign line bump extend binds pause shadow chained shown text Box"
    assert public == set(names.split()) and lib.__all__ == ["sign"]
    assert lib.sign.__doc__ == "Stays its docstring." and lib.line() == 21
    assert ">>> sign(-2)" in lib.__doc__ and lib.sign(-2) + lib.sign(1) == "-+"
    assert (lib.bump(2), lib.bump(0), lib.total) == (2, 2, 2)
    items = [1]
    lib.extend(items, [2])
    assert items == [1, 2]
    assert lib.binds(8, 2, 2) == (2, 2)
    assert isinstance(lib.pause(None), types.GeneratorType)
    assert lib.shadow("") == "" and lib.chained(lib.sign)
    assert lib.shown(2) == "x + x=4 4" and lib.text(1) == "a\\n# b"
    box = lib.Box()
    box.farewell = int
    assert box.put(3) == box._Box__kept == 3
"""
AT_EXIT = "import lib, os; box = lib.Box(); box.farewell = lambda w=os.write: w(1, b'bye')"


def outcomes(outcome):
    assert outcome.stdout, outcome
    return {
        (each["line"], each["column"], each["replacement"]): SAME.get(
            each["status"], each["status"]
        )
        for each in outcome.json["mutants"]
    }


def test_the_engines_agree_on_code_that_is_hard_to_weave(project):
    project.write("lib.py", TRAPS)
    project.write("check.py", CHECKS)
    project.write("leave.py", AT_EXIT)
    python = json.loads(PYTHON)
    command = f'{python} -S check.py && test "$({python} -S leave.py)" = bye'
    project.configure(json.dumps({"suites": {"unit": {"run": command}}}))
    # A mutant as long as the original must not meet the original's bytecode.
    project.env.pop("PYTHONDONTWRITEBYTECODE", None)
    assert project.run().code == 0

    woven = mutate(project, "--engine", "schemata")
    assert woven.json["notes"] == []
    assert outcomes(woven) == outcomes(mutate(project, "--engine", "naive"))
    assert set(outcomes(woven).values()) == {"killed", "survived"}
    left = {each["function"] for each in woven.json["mutants"] if each["engine"] == "naive"}
    assert left == {"extend", "pause", "shadow", "chained", "shown"}


@pytest.mark.parametrize(
    "stored",
    [
        b"\xef\xbb\xbfdef one(x):\r\n    x += 1\r\n    return x, '\xc3\xa9'\r\n",
        b"# coding: latin-1\ndef one(x):\n    x += 1\n    return x, '\xe9'",
    ],
)
def test_a_file_keeps_its_encoding(project, stored):
    plant(project, {"a": ""})
    (project.root / "lib.py").write_bytes(stored)
    project.write("check.py", r"import lib; assert lib.one(1) == (2, '\xe9')")
    found = mutate(project).json["mutants"]
    assert {(each["status"], each["engine"]) for each in found} == {("killed", "schemata")}


def write_host_project(project, tests, runner="unittest", args=(), names="abc"):
    """Each `get_NAME()` gives 0, and has one mutant, which gives None."""
    plant(project, dict.fromkeys(names, ""))
    project.write("test_lib.py", "import lib, os, sys, unittest\n" + textwrap.dedent(tests))
    python = [json.loads(PYTHON), *(["-m", "pytest"] if runner == "pytest" else [])]
    suite = {"runner": runner, "program": python, "args": list(args)}
    project.configure(json.dumps({"suites": {"unit": suite}}))


# The mutant of `a` is killed only in a fork from after the tests were loaded, and that of `b` only
# in a host. That of `c` shows whether an earlier order has spoilt something.
PROBES = """
    LOADED_BY = os.getpid()

    class Tests(unittest.TestCase):
        def test_a(self):
            assert lib.get_a() == 0 or LOADED_BY == os.getpid()

        def test_b(self):
            assert lib.get_b() == 0 or "proctor_host" not in sys.modules

        def test_c(self):
            lib.get_c()
            assert is_fresh()
"""
LOADINGS = {
    "state": ("seen = []\nis_fresh = lambda: seen.append(1) or seen == [1]", True),
    "an open file": ("data = open('lib.py')\nis_fresh = lambda: data.read()", True),
    "a seed": (
        "import random; random.seed(1)\n"
        "is_fresh = lambda: random.random() == random.Random(1).random()",
        True,
    ),
    "a thread": (
        "import threading\n"
        "worker = threading.Thread(target=threading.Event().wait, daemon=True); worker.start()\n"
        "is_fresh = worker.is_alive",
        False,
    ),
    "a folder": (
        "import tempfile; folder = tempfile.mkdtemp()\nis_fresh = lambda: not os.rmdir(folder)",
        False,
    ),
    "a pipe": (
        "out, into = os.pipe(); os.write(into, b'x'); os.close(into)\n"
        "is_fresh = lambda: os.read(out, 1)",
        False,
    ),
    "a socket": ("import socket; pair = socket.socketpair()\nis_fresh = lambda: True", False),
    "shared memory": (
        "import mmap; page = mmap.mmap(-1, 1)\n"
        "is_fresh = lambda: page[0] == 0 and page.write(b'x')",
        False,
    ),
}


@pytest.mark.parametrize("loading", LOADINGS)
def test_a_host_forks_after_loading_only_where_forks_share_nothing(project, loading):
    code, forks_late = LOADINGS[loading]
    write_host_project(project, code + textwrap.dedent(PROBES))
    outcome = mutate(project, "-j1")
    late = "killed" if forks_late else "survived"
    assert fates(outcome) == {"a": late, "b": "killed", "c": "survived"}
    assert outcome.json["notes"] == []


def test_unittest_mutants_that_load_set_up_or_need_an_order(project):
    tests = """
        LOADED = lib.get_a()
        lib.get_b() + 1
        seen = []

        class Tests(unittest.TestCase):
            @classmethod
            def setUpClass(cls):
                cls.shared = lib.get_c()

            def test_1_first(self):
                seen.append(1)

            def test_2_second(self):
                lib.get_d()
                assert seen

            def test_3_loaded(self):
                assert LOADED == 0 and self.shared == 0

            def test_4_exit(self):
                if lib.get_e() is None:
                    os._exit(3)

        class Skipped(unittest.TestCase):
            @classmethod
            def setUpClass(cls):
                raise unittest.SkipTest

            def test_never(self):
                assert lib.get_f() == 0
    """
    write_host_project(project, tests, names="abcdef")
    outcome = mutate(project, "-j1")
    killed = dict.fromkeys("abce", "killed")
    assert fates(outcome) == {**killed, "d": "survived", "f": "unreached"}
    assert outcome.json["notes"] == []


def test_a_slow_mutant_in_a_child_is_not_killed_by_the_hit_limit(project):
    tests = """
        import subprocess

        def work(first):
            for _ in range(100_000 if first is None else 1):
                lib.get_c()

        class Tests(unittest.TestCase):
            def test_started(self):
                code = "import lib; [lib.get_c() for _ in range(100_000 * (lib.get_a() is None))]"
                subprocess.run([sys.executable, "-Sc", code], check=True)

            def test_forked(self):
                child = os.fork() or (work(lib.get_b()), os._exit(0))
                assert os.waitpid(child, 0)[1] == 0
    """
    write_host_project(project, tests)
    outcome = mutate(project, "-j1")
    assert (fates(outcome), outcome.json["notes"]) == (dict.fromkeys("abc", "survived"), [])


def test_pytest_with_fixtures_parameters_children_and_plugins(project):
    tests = '''
        import pytest, subprocess
        LOADED_BY = os.getpid()

        def example():
            """
            >>> lib.get_a()
            0
            """

        @pytest.fixture(scope="session")
        def shared():
            return lib.get_b()

        def test_sets_it_up(shared):
            pass

        def test_checks_it(shared):
            assert shared == 0

        @pytest.mark.parametrize("value", [lib.get_c()])
        def test_is_named_by_a_mutant(value):
            assert value == 0

        def test_child():
            subprocess.run([sys.executable, "-Sc", "import lib; lib.get_d() + 1"], check=True)

        def test_is_warm(capfd, tmp_path):
            print("mine")
            assert capfd.readouterr().out == "mine\\n" and not os.listdir(tmp_path)
            assert lib.get_e() == 0 or LOADED_BY == os.getpid()
            assert os.environ.keys().isdisjoint({"PYTHONPATH", "PROCTOR_ORDERS"})

        def test_loops():
            while lib.get_f() is None:
                pass

        def test_ends():
            assert lib.get_f() == 0
    '''
    args = ["--doctest-modules", "--cov=lib", "test_lib.py", "test_skipped.py"]
    write_host_project(project, tests, "pytest", args, "abcdef")
    project.write("test_skipped.py", "import pytest\npytest.importorskip('no_such_module')\n")
    project.env.pop("PYTHONPATH", None)
    project.env.pop("PYTHONDONTWRITEBYTECODE", None)
    outcome = mutate(project, "-j1")
    assert (fates(outcome), outcome.json["notes"]) == (dict.fromkeys("abcdef", "killed"), [])
    killers = {name: mutant["killed_by"] for name, mutant in by_function(outcome).items()}
    assert killers["a"] == ["test_lib.py::test_lib.example"]
    assert killers["b"] == ["test_lib.py::test_checks_it"]
    assert killers["d"] == ["test_lib.py::test_child"]
