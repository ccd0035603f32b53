"""Only a test kills a mutant: no linter, coverage limit or busy machine does."""

import json

import pytest
from harness import NODE_MODULES
from mutants import PYTHON, mutate, plant, statuses

pytestmark = pytest.mark.heavy

ONLY_TESTS = {"PROCTOR_ONLY_TESTS": "1"}
# Stands in for a plugin such as pytest-mypy.
LINTING_PLUGIN = """
    import pytest
    class Check(pytest.Item):
        def runtest(self): assert "return None" not in open("lib.py").read()
    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(items):
        items.append(Check.from_parent(items[0].parent, name="mypy"))
        items[-1].add_marker("mypy")
"""


def write_package(project, scripts, **fields):
    project.write("package.json", json.dumps({"scripts": scripts, **fields}))
    project.write("lib.js", "exports.used = () => 1;\nexports.unused = () => 2;\n")
    (project.root / "node_modules").symlink_to(NODE_MODULES)
    project.env["TMPDIR"] = str(project.home)


def test_pytests_coverage_limit_and_linters_kill_nothing(project):
    project.write("lib.py", "def zero():\n    return int()\n")
    project.write("test_lib.py", "import lib\ndef test_it():\n  if lib.zero() == 0:\n    print()\n")
    project.write("conftest.py", LINTING_PLUGIN)
    project.write("pytest.ini", "[pytest]\naddopts = --cov=test_lib --cov-fail-under=100\n")
    project.configure(f"suites: {{unit: {{runner: pytest, program: [{PYTHON}, -m, pytest]}}}}")
    assert statuses(mutate(project)) == ["survived"]


def test_a_script_loses_its_linters_and_keeps_its_build(project):
    scripts = {
        "pretest": "npm run lint:js && npm run format-messages && npx eslint missing.js",
        "format-messages": "touch built",
        "test": "c8 --100 node --test --test-coverage-lines=100",
        "posttest": "prettier --check missing.js",
        "lint:js": "false",
    }
    write_package(project, scripts)
    project.write("lib.test.js", "require('node:test')('x', () => require('fs').statSync('built'))")
    stand_in = '#!/bin/sh\necho "$@" > words; shift 2; exec "$@"\n'
    project.env["PATH"] += f":{project.write('bin/c8', stand_in, executable=True).parent}"
    outcome = project.run(env=ONLY_TESTS)
    assert (outcome.verdict, outcome.counts) == ((0, []), (1, 0, 0)), outcome
    words = (project.root / "words").read_text()
    assert words.startswith("--check-coverage=false --100=false node ") and "=100" not in words
    assert project.run().verdict == (1, ["build-failed"])


@pytest.mark.parametrize("run", [["npm", "test"], "npm test"])
def test_so_does_a_script_whose_tool_has_no_runner(project, run):
    scripts = {
        "pretest": "npm run lint && touch built",
        "lint": "! grep -q false lib.js",
        "test": "npm run tests-only",
        "tests-only": "nyc --check-coverage node check.js",
        "posttest": 'npx npm@">= 10.2" audit --production',
    }
    write_package(project, scripts)
    project.write("check.js", "require('fs').statSync('built'); require('./lib').used()")
    # Stand-ins: a coverage limit that is never met, and an audit that always finds something.
    nyc = '#!/bin/sh\n[ "$1 $3" = "--check-coverage=false node" ] && shift 2 && exec "$@"\n'
    project.write("bin/npx", "#!/bin/sh\nexit 1\n", executable=True)
    project.env["PATH"] = (
        f"{project.write('bin/nyc', nyc, executable=True).parent}:{project.env['PATH']}"
    )
    project.configure(json.dumps({"suites": {"unit": {"run": run}}}))
    outcome = project.proctor("--json", "mutate", "lib.js")
    assert set(statuses(outcome)) == {"survived", "unreached"}, outcome
    assert project.run().code == 1


@pytest.mark.parametrize(
    "script", ["jest", "vitest --globals --coverage --coverage.thresholds.functions=100"]
)
def test_a_tools_own_coverage_limit_is_off(project, script):
    settings = {"collectCoverage": True, "coverageThreshold": {"global": {"functions": 100}}}
    write_package(project, {"test": script}, jest=settings)
    project.write("lib.test.js", "test('x', () => { require('./lib').used(); })")
    project.write("vitest.config.mjs", "export default {test: {coverage: {include: ['lib.js']}}}")
    assert project.run(env=ONLY_TESTS).verdict == (0, [])


def test_a_linter_that_proctor_cannot_leave_out_is_shown(project):
    write_package(project, {})
    project.write("eslint.config.js", "module.exports = [{rules: {'no-constant-condition': 2}}];")
    project.configure("suites: {all: {run: [node_modules/.bin/eslint, lib.js]}}")
    outcome = project.proctor("mutate", "lib.js")
    assert outcome.code == 3 and "[baseline-touchy]" in outcome.stdout, outcome
    assert "no-constant-condition" in outcome.stdout and "PROCTOR_ONLY_TESTS" in outcome.stdout


def test_a_comment_that_must_stay_first_does(project):
    project.write("lib.ts", "/** @jest-environment jsdom */\nexport const one = () => 1;\n")
    check = "head -1 lib.ts | grep -q '^/[*]' && grep -q '=> 1;' lib.ts"
    project.configure(json.dumps({"suites": {"unit": {"run": check}}}))
    assert set(statuses(project.proctor("--json", "mutate", "lib.ts"))) == {"killed"}


def test_a_test_that_ran_out_of_time_only_once_is_no_killer(project):
    plant(project, {"once": "", "always": ""})
    late = project.scratch / "was-late"
    project.write(
        "test_lib.py",
        f"""
        import os, unittest, lib
        class T(unittest.TestCase):
            def test_it(self):
                if lib.get_once() is None and not os.path.exists({str(late)!r}):
                    os.mkdir({str(late)!r})
                    self.fail("timed out after 2 s")
                assert lib.get_always() == 0, "Timeout of 2000ms exceeded"
        """,
    )
    project.configure(f"suites: {{unit: {{runner: unittest, program: [{PYTHON}, -m, unittest]}}}}")
    assert statuses(mutate(project, "--in-place")) == ["survived", "killed"]
