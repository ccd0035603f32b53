"""The pytest and unittest runners, against the real tools."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from harness import REPOSITORY
from manual import passes
from scenarios import Scenarios, exactly, executed_names

pytestmark = pytest.mark.heavy

SHOP = "tests/test_shop.py"
PASSING = "def test_ok(): assert 1\n"
CASE = "import unittest\nclass T(unittest.TestCase):\n    def test_ok(self): self.assertTrue(1)\n"


class PythonScenarios(Scenarios):
    edits = {"broken": {"tests/test_broken.py": "def test(:\n"}}
    verdicts = {"broken": (1, ["run-error"])}
    hang_timeout = "1s"


class TestPytest(PythonScenarios):
    runner = "pytest"
    sample = "tests/projects/pytest"
    total = 8
    failing = f"{SHOP}::TestOrders::test_refunds[it's (a, b)]"
    hit = ("Name~refunds|Category=slow", 3)
    awkward_names = [
        f"{SHOP}::test_names[{text}]" for text in ['say "hi"', "a.*|b&c=d", r"back\\slash \xe9"]
    ]

    @pytest.mark.parametrize(
        ("words", "count"),
        [
            (["--exclude-category", "slow"], 7),
            (["--fixture", "TestOrders"], 3),
            (["-f", "Name=test_names[a::b[0]]"], 1),
            ([f"{SHOP}::TestOrders::test_refunds"], 2),
            (["tests", "--category", "slow"], 1),
            (["sample", "--", "-k", "adds"], 1),
        ],
    )
    def test_selects(self, built, words, count):
        assert self.play(built, "pass", *words).counts == (count, 0, 0)


class TestUnittest(PythonScenarios):
    runner = "unittest"
    sample = "tests/projects/unittest"
    suite = {"program": [sys.executable]}
    total = 6
    failing = "tests.test_shop.Orders.test_refunds"
    hit = ("Name~refunds", 2)
    awkward_names = [
        f"tests.test_shop.Orders.test_{text}" for text in ["it's (a, b)", 'say "hi"', "a.*|b"]
    ]

    def test_selects_by_path_and_name(self, built):
        assert self.play(built, "pass", f"{SHOP}::Orders::test_refunds").counts == (1, 0, 0)


class TestDjango(PythonScenarios):
    runner = "django"
    sample = "tests/projects/django"
    suite = {"program": [sys.executable, "manage.py", "test"]}
    edits = {"broken": {"shop/test_broken.py": "def test(:\n"}}
    total = 6
    failing = "shop.tests.Orders.test_refunds"
    hit = ("Name=test_adds|Category=slow", 2)
    awkward_names = ["shop.tests.Orders.test_it's (a, b)"]

    def test_keeps_the_projects_runner_and_runs_in_parallel(self, project):
        project.copy(self.sample)
        project.write("shop/test_more.py", CASE)
        project.write(
            "store/runner.py",
            """
            from django.test.runner import DiscoverRunner
            class Own(DiscoverRunner):
                def teardown_databases(self, *arguments, **options): open("own", "w")
            """,
        )
        with (project.root / "store/settings.py").open("a") as settings:
            settings.write("TEST_RUNNER = 'store.runner.Own'")
        command = ["--", sys.executable, "manage.py", "test", "--parallel", "2"]
        outcome = project.run(*command)
        assert (outcome.verdict, outcome.counts) == ((0, []), (7, 0, 0)), outcome
        assert (project.root / "own").exists()
        assert project.run("-f", "Name=test_ok", *command).counts == (1, 0, 0)

    @pytest.mark.parametrize("folder", [".", "site"])
    def test_is_detected(self, project, folder):
        shutil.copytree(REPOSITORY / self.sample, project.root / folder, dirs_exist_ok=True)
        outcome = project.run()
        assert (outcome.verdict, outcome.counts) == ((0, []), (6, 0, 0)), outcome


@pytest.fixture
def run(project):
    """Runs one test file under a runner."""

    def run(runner, source, *words, **keys):
        project.write("test_it.py", source)
        suite = {"runner": runner, "program": [sys.executable, "-m", runner], **keys}
        project.configure(json.dumps({"suites": {"it": suite}}))
        return project.run(*words)

    return run


def messages(outcome):
    return {case["name"]: case["message"] for case in outcome.json["failed"]}


@pytest.mark.parametrize("args", [[], ["-n", "2", "--dist", "loadgroup"]], ids=["alone", "xdist"])
def test_pytest_gives_each_test_one_outcome(project, run, args):
    project.write("test_absent.py", "import pytest\npytest.importorskip('no_such_module')")
    source = """
        import pytest

        @pytest.fixture
        def leaky():
            yield
            raise OSError("still open")

        def test_teardown(leaky): pass

        @pytest.mark.xfail
        def test_known_bug(): assert 0

        @pytest.mark.xfail
        def test_lucky(): pass

        @pytest.mark.xfail(strict=True)
        def test_fixed(): pass

        @pytest.mark.xdist_group("g")
        def test_subtests(subtests):
            for n in range(3):
                with subtests.test(n=n):
                    assert n != 1

        def test_good_subtests(subtests):
            with subtests.test():
                pytest.skip("only this part")
    """
    outcome = run("pytest", source, args=args)
    assert outcome.verdict == (1, ["test-failed"])
    assert outcome.counts == (2, 3, 2)
    assert messages(outcome) == {
        "test_it.py::test_teardown": "in teardown: OSError: still open",
        "test_it.py::test_fixed": "[XPASS(strict)]",
        "test_it.py::test_subtests": "test_subtests (n=1): assert 1 != 1",
    }


def test_unittest_gives_each_test_one_outcome(project, run):
    project.write("test_absent.py", "import unittest\nraise unittest.SkipTest('not here')")
    source = """
        import unittest

        class T(unittest.TestCase):
            @unittest.expectedFailure
            def test_known_bug(self): self.fail()

            @unittest.expectedFailure
            def test_fixed(self): pass

            def test_subtests(self):
                for n in range(3):
                    with self.subTest(n=n):
                        self.assertNotEqual(n, 1)

            def test_good_subtests(self):
                with self.subTest(): pass
                with self.subTest(): self.skipTest("only this part")

        class Absent(unittest.TestCase):
            @classmethod
            def setUpClass(cls): raise unittest.SkipTest("no server")
            def test_a(self): pass
    """
    outcome = run("unittest", source)
    assert outcome.verdict == (1, ["test-failed"])
    assert outcome.counts == (1, 2, 3)
    assert messages(outcome) == {
        "test_it.T.test_fixed": "it passed, but is marked as an expected failure",
        "test_it.T.test_subtests": "(n=1) AssertionError: 1 == 1",
    }


def body(statement):
    return f"import os, pytest\n{PASSING}def test_x(): {statement}\ndef test_z(): pass\n"


BAD_CLASS = CASE + "    @classmethod\n    def setUpClass(cls): "


@pytest.mark.parametrize(
    ("runner", "source", "args", "verdict", "words"),
    [
        ("pytest", body("pytest.exit('bye', 0)"), [], (3, ["incomplete-results"]), "1 of 3"),
        ("pytest", body("pytest.exit('bye')"), [], (1, ["exit-status"]), "test_it.py::test_x"),
        ("pytest", body("os.abort()"), [], (1, ["crashed"]), "test_it.py::test_x"),
        ("pytest", body("os._exit(0)"), ["-n1"], (1, ["test-failed"]), "crashed while running"),
        ("pytest", body("assert 0"), ["-x"], (1, ["test-failed"]), "stopped after 2 of 3"),
        ("pytest", PASSING, ["--no-such-flag"], (1, ["run-error"]), "refused its arguments"),
        ("pytest", PASSING, ["--version"], (3, ["no-results"]), "no report"),
        ("pytest", PASSING, ["--setup-only"], (3, ["no-tests"]), "skipped"),
        ("pytest", "import sys; sys.exit(0)", [], (1, ["run-error"]), "SystemExit"),
        ("unittest", BAD_CLASS + "1 / 0", [], (1, ["run-error"]), "ZeroDivisionError"),
        ("unittest", BAD_CLASS + "raise SystemExit", [], (3, ["incomplete-results"]), "ended"),
        ("unittest", CASE + "    def test_a(self): 1 / 0", ["-f"], (1, ["test-failed"]), "1 of 2"),
    ],
    ids=range(12),
)
def test_a_run_that_ends_oddly(run, runner, source, args, verdict, words):
    outcome = run(runner, source, args=args)
    assert outcome.verdict == verdict, outcome
    assert words in outcome.stdout


def test_the_commands_in_the_manual(project):
    project.copy("tests/projects/pytest")
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    assert passes(project, "pytest") == [8, 3, 1, 2]


def test_a_plugin_may_fail_a_run_whose_tests_passed(project, run):
    project.write("conftest.py", "def pytest_sessionfinish(session): session.exitstatus = 1")
    assert run("pytest", PASSING).verdict == (1, ["exit-status"])


def test_a_broken_plugin_is_an_error(project, run):
    project.write("conftest.py", "def pytest_collection_modifyitems(): 1 / 0")
    outcome = run("pytest", PASSING)
    assert outcome.verdict == (1, ["run-error"])
    assert "failed internally: ZeroDivisionError" in outcome.finding("run-error")["message"]


def test_proctor_costs_no_coverage_and_raises_no_warning(project, run):
    args = ["--cov=.", "--cov-branch", "--cov-fail-under=100", "-n1"]
    outcome = run("pytest", PASSING, args=args, env={"PYTHONWARNINGS": "default"})
    assert outcome.verdict == (0, []), outcome
    log = (outcome.bundle / "console.log").read_text()
    assert ".proctor/python" not in log
    assert "events.jsonl" not in log


FAILS_ONCE = """
    import os
    def test_steady(): open("runs", "a").write("x")
    def test_shaky():
        if not os.path.exists("tried"):
            open("tried", "w")
            assert 0
"""


@pytest.mark.parametrize("keys", [{"retries": 1}, {"args": ["--reruns=1"]}], ids=str)
def test_a_retry_reruns_only_the_failure(project, run, keys):
    outcome = run("pytest", FAILS_ONCE, **keys)
    assert (outcome.verdict, outcome.counts) == ((0, ["flaky"]), (2, 0, 0))
    assert (project.root / "runs").read_text() == "x"


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_case_timeout_fails_one_case_and_goes_on(run, runner):
    source = CASE + "    def test_hangs(self): import time; time.sleep(600)"
    outcome = run(runner, source, **{"case-timeout": "1s"})
    assert outcome.counts == (1, 1, 0)
    assert "case-timeout of 1s" in outcome.json["failed"][0]["message"]


def test_case_timeout_ends_a_case_that_ignores_it(run):
    source = CASE + (
        "    def test_deaf(self):\n"
        "        import signal, time\n"
        "        signal.signal(signal.SIGALRM, signal.SIG_IGN)\n"
        "        time.sleep(600)\n"
    )
    outcome = run("unittest", source, **{"case-timeout": "500ms"})
    assert outcome.verdict == (1, ["incomplete-results", "test-failed"])
    assert "line 7 in test_deaf" in (outcome.bundle / "failures.md").read_text()


def test_a_hang_shows_where_it_hung(run):
    source = "import time\ndef wait_for_lock(): time.sleep(600)\ndef test_x(): wait_for_lock()"
    outcome = run("pytest", source, timeout="5s")
    assert "test_it.py::test_x" in outcome.finding("timeout")["message"]
    digest = (outcome.bundle / "failures.md").read_text()
    assert "line 2 in wait_for_lock" in digest
    assert "_pytest" not in digest
    assert "Thread 0x" not in digest


def test_tests_see_the_users_own_settings(project, run):
    project.write("pytest.ini", "[pytest]\naddopts = --junitxml=theirs.xml")
    source = "import os\ndef test_env(): assert os.environ['PYTHONPATH'] == 'lib'"
    assert run("pytest", source, env={"PYTHONPATH": "lib"}).verdict == (0, [])
    assert "test_env" in (project.root / "theirs.xml").read_text()


def test_a_path_spares_other_files_their_import(project, run):
    project.write("test_other.py", "raise ImportError")
    assert run("pytest", PASSING, "test_it.py").counts == (1, 0, 0)
    assert project.run("-f", exactly("test_it.py::test_ok")).verdict == (1, ["run-error"])


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_shuffle_mixes_the_cases(run, runner):
    source = CASE + "".join(f"    def test_p{n}(self): pass\n" for n in range(10, 40))
    names = executed_names(run(runner, source, "--shuffle"))
    assert len(set(names)) == 31
    assert names != sorted(names)


@pytest.mark.parametrize(
    ("command", "passed"),
    [
        (["pytest", "-x", "-k", "ok"], 2),
        ([sys.executable, "-W", "ignore", "-m", "pytest", "test_a.py"], 2),
        ([sys.executable, "-m", "unittest", "-v", "test_a"], 2),
        ([sys.executable, "-I", "-m", "pytest"], 1),  # Judged by its exit status.
    ],
)
def test_adopts_a_command(project, command, passed):
    project.write("test_a.py", CASE + "    def test_ok_too(self): pass")
    outcome = project.run("--", *command)
    assert (outcome.verdict, outcome.counts) == ((0, []), (passed, 0, 0))


@pytest.mark.parametrize(
    ("files", "passed_by_suite"),
    [
        ({"tests/test_a.py": "import mine\n" + PASSING, "mine.py": ""}, [1]),
        ({"tests/test_a.py": CASE, "pkg/__init__.py": "", "pkg/b_test.py": CASE}, [1, 1]),
        ({"test_a.py": CASE, "test_b.py": PASSING}, [2]),
        ({"test_a.py": PASSING, "api/pyproject.toml": "", "api/test_a.py": PASSING}, [1, 1]),
        ({"pytest.ini": "[pytest]\npython_files = check_*", "check_a.py": PASSING}, [1]),
        ({"web/setup.py": "", "web/test_a.py": CASE, "test_link.py": "raise OSError"}, [1]),
    ],
    ids=["pytest", "unittest", "mixed", "nested", "configured", "script"],
)
def test_detects(project, files, passed_by_suite):
    for path, text in files.items():
        project.write(path, text)
    outcome = project.run()
    assert outcome.verdict == (0, []), outcome
    assert [suite["counts"]["passed"] for suite in outcome.json["suites"]] == passed_by_suite


def make_environment(project, *options):
    command = [sys.executable, "-m", "venv", "--without-pip", *options, project.root / ".venv"]
    subprocess.run(command, check=True)


IN_ENVIRONMENT = """
    import shutil, sys
    def test_python():
        assert sys.prefix.endswith(".venv")
        assert shutil.which("python") == sys.prefix + "/bin/python"
"""


def test_uses_the_projects_environment(project):
    make_environment(project, "--system-site-packages")
    project.write("test_a.py", IN_ENVIRONMENT)
    assert project.run().counts == (1, 0, 0)


def test_a_missing_pytest_is_named(project):
    make_environment(project)
    project.write("test_a.py", PASSING)
    outcome = project.run()
    assert outcome.verdict == (3, ["not-started"])
    assert ".venv/bin/python" in outcome.finding("not-started")["message"]
    assert "pip install pytest" in outcome.finding("not-started")["hint"]


def test_goes_through_uv(project):
    project.env.update(UV_OFFLINE="1", UV_PYTHON=sys.executable)
    project.write("pyproject.toml", '[project]\nname = "shop"\nversion = "1"')
    subprocess.run(["uv", "lock", "-q"], cwd=project.root, env=project.env, check=True)
    project.write("test_a.py", CASE + "import sys; assert sys.prefix.endswith('.venv')")
    assert project.run().counts == (1, 0, 0)


def test_goes_through_poetry(project):
    project.env["POETRY_VIRTUALENVS_OPTIONS_NO_PIP"] = "true"
    project.env["PATH"] = os.path.dirname(sys.executable) + os.pathsep + project.env["PATH"]
    settings = '[tool.poetry]\nname = "shop"\nversion = "1"\ndescription = ""\nauthors = []'
    project.write("pyproject.toml", settings)
    project.write("poetry.lock", "")
    project.write("test_a.py", CASE + "import sys; assert 'pypoetry' in sys.prefix")
    assert project.run().counts == (1, 0, 0)


def test_check_notices_a_python_without_pytest(project):
    project.write("test_a.py", PASSING)
    assert project.proctor("check").code == 0
    subprocess.run(
        [sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True
    )
    (problem,) = project.proctor("--json", "check").json["problems"]
    assert "pytest is not installed for" in problem["message"]
    assert "pip install pytest" in problem["hint"]


def test_the_reason_for_a_stop_is_withheld_with_the_output(project, run):
    project.write("conftest.py", "def pytest_runtest_call(item): item.session.shouldstop = 'hush'")
    outcome = run("pytest", "def test_a(): assert 0\n" + PASSING, **{"keep-output": False})
    assert outcome.counts == (0, 1, 0)
    assert "hush" not in outcome.stdout


def src_layout(project, runner):
    project.write("pyproject.toml", '[project]\nname = "py-shop"\nversion = "1"')
    project.write("src/shop/__init__.py", "__version__ = '0'\nRATE = 2\n")
    for name in "ab":
        project.write(f"test_{name}.py", "import shop\n" + CASE)
    project.configure(json.dumps({"suites": {"it": {"runner": runner}}}))


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_a_project_that_is_not_installed_is_told_so(project, runner):
    src_layout(project, runner)
    outcome = project.run()
    assert outcome.verdict == (3, ["not-started"]), outcome
    assert "pip install -e ." in outcome.finding("not-started")["hint"]


@pytest.mark.parametrize(
    ("runner", "words", "rate", "expected"),
    [
        ("pytest", [], 1, (3, ["foreign-results"])),
        ("pytest", ["it", "--", "-n1"], 1, (3, ["foreign-results"])),
        ("unittest", [], 1, (3, ["foreign-results"])),
        ("unittest", [], 2, (0, [])),
    ],
)
def test_an_installed_copy_must_be_as_the_source_is(project, runner, words, rate, expected):
    src_layout(project, runner)
    copy = project.write("../installed/shop/__init__.py", f"__version__ = '1'\r\nRATE = {rate}\r\n")
    outcome = project.run(*words, env={"PYTHONPATH": str(copy.parent.parent)})
    assert outcome.verdict == expected, outcome


def test_a_folder_of_src_that_is_only_named_like_a_library_is_no_copy(project):
    src_layout(project, "unittest")
    project.write("src/json/__init__.py", "OWN = 1")
    project.write("test_a.py", "import json\n" + CASE)
    project.write("test_b.py", "")
    assert project.run().verdict == (0, [])


def test_one_missing_library_is_one_error(project):
    for name, library in zip("abcd", ["absent", "absent", "other", "absent"], strict=True):
        project.write(f"test_{name}.py", f"import {library}\n{CASE}")
    messages = [finding["message"] for finding in project.run().json["findings"]]
    assert [message.partition("named ")[2] for message in messages] == [
        "'absent' (and 2 more like it)",
        "'other'",
    ]


def test_an_environment_that_uv_cannot_make_is_no_failed_test(project):
    project.write("pyproject.toml", '[project]\nname = "shop"\nversion = "1"')
    project.write("uv.lock", "damaged")
    project.write("test_a.py", CASE)
    outcome = project.run(env={"UV_OFFLINE": "1", "UV_PYTHON": sys.executable})
    assert outcome.verdict == (3, ["not-started"]), outcome
