"""The collectors for Python and JavaScript, against the real tools."""

import json
import shutil
import subprocess
import sys

import pytest
from covering import check_marks, check_unmeasured, files_of, hits_of, reached
from harness import NODE_MODULES
from test_javascript import install

pytestmark = pytest.mark.heavy

SIGN_PY = '''
    """A docstring is no line."""
    def sign(number):  # hit
        if number > 0:
            return str(  # hit
                "above"
            )
        if (
            number < 0
            and number != 5
        ):
            return "below"  # hit
        return "zero"  # miss
'''
# The first attempt fails before it reaches its line, so only the retry can have.
TESTS_PY = """
    import os, unittest
    from shop.sign import sign
    class T(unittest.TestCase):
        def test_above(self):
            self.assertEqual(sign(1), "above")
        def test_below(self):
            self.assertFalse(os.environ.get("FLAKY") == os.environ["PROCTOR_ATTEMPT"])
            self.assertEqual(sign(-1), "below")
"""


def configure(project, runner, **keys):
    project.configure(json.dumps({"suites": {"it": {"runner": runner, **keys}}}))


@pytest.fixture
def python(project):
    project.write("shop/__init__.py", "")
    project.write("shop/sign.py", SIGN_PY)
    project.write("tests/__init__.py", "")
    project.write("tests/test_sign.py", TESTS_PY)
    return project


def test_unittest_split_and_retried_with_a_file_that_no_test_imports(python):
    python.write("shop/unused.py", "UNUSED = 1  # miss\n")
    configure(python, "unittest", program=[sys.executable], split=True, retries=1)
    before = files_of(python)
    outcome = python.run("--coverage", "-j", "2", env={"FLAKY": "1"})
    check_marks(outcome, "shop/sign.py", "shop/unused.py", codes=["flaky"])
    assert outcome.json["coverage"]["lines"] == {"covered": 5, "total": 7}
    assert outcome.json["coverage"]["branches"] == {"covered": 3, "total": 4}
    assert files_of(python) == before


def test_a_suite_that_names_its_own_report_is_not_split_and_keeps_it_through_a_retry(python):
    program = [sys.executable, "-m", "pytest", "--cov=shop", "--cov-report=xml:own.xml"]
    own = {"coverage": {"from": "own.xml"}, "split": True, "retries": 1}
    configure(python, "pytest", program=program, **own)
    outcome = python.run("--coverage", "-j", "2", "--workspace", "isolate", env={"FLAKY": "1"})
    check_marks(outcome, "shop/sign.py", codes=["flaky"])


def test_a_process_that_died_is_retried_whole(python):
    dies = 'os.kill(os.getpid(), 9) if os.environ["PROCTOR_ATTEMPT"] == "1" else None'
    python.write("tests/test_sign.py", TESTS_PY + f"        def test_dies(self): {dies}\n")
    configure(python, "unittest", program=[sys.executable], retries=1)
    check_marks(python.run("--coverage"), "shop/sign.py", codes=["flaky"])


def test_children_are_measured_and_a_sitecustomize_still_runs(python):
    python.write(
        "tests/test_sign.py",
        """
        import multiprocessing, os, subprocess, sys
        from shop.sign import sign
        def test_fork():
            child = multiprocessing.get_context("fork").Process(target=sign, args=[1])
            child.start()
            child.join()
        def test_program():
            code = f"import os; os.chdir({os.getcwd()!r}); import shop.sign as s; s.sign(-1)"
            subprocess.run([sys.executable, "-c", code], cwd="/", check=True)
            assert sys.is_customized
        """,
    )
    (python.scratch / "sitecustomize.py").write_text("import sys; sys.is_customized = True")
    configure(python, "pytest", env={"PYTHONPATH": str(python.scratch)})
    check_marks(python.run("--coverage", "--workspace", "copy"), "shop/sign.py")


def test_a_project_that_uses_pytest_cov_keeps_its_settings_and_its_gate(python):
    python.write("shop/omitted.py", "OMITTED = 1\n")
    python.write(".coveragerc", "[run]\nomit = shop/omitted.py\nrelative_files = true\n")
    configure(python, "pytest", args=["--cov=shop", "--cov-fail-under=100"])
    outcome = python.run("--coverage")
    assert outcome.verdict == (1, ["exit-status"]), outcome
    assert hits_of(outcome).keys() == {"shop/sign.py"}
    assert outcome.json["coverage"]["lines"] == {"covered": 5, "total": 6}


def test_django_is_measured_from_its_first_import(project):
    project.copy("tests/projects/django")
    outcome = project.run("--coverage")
    assert outcome.verdict == (0, []), outcome
    assert all(reached(outcome, "shop/models.py").values())


def test_a_python_without_coverage_py(python):
    subprocess.run(
        [sys.executable, "-m", "venv", "--without-pip", python.root / ".venv"], check=True
    )
    configure(python, "unittest")
    check_unmeasured(python.run("--coverage"), "pip install coverage", ".venv")


SIGN_JS = """
    // A comment is no line.
    function sign(number) {
      if (number > 0) {
        return "above"; // hit
      }
      if (number < 0) {
        return "below"; // hit
      }
      return "zero"; // miss
    }
"""
TESTS_JS = """
    it("above", () => { sign(1); });
    it("below", () => {
      if (process.env.FLAKY === process.env.PROCTOR_ATTEMPT) throw new Error("not yet");
      sign(-1);
    });
"""
HEADERS = {
    "jest": 'const { sign } = require("../src/sign");',
    "mocha": 'const { sign } = require("../src/sign");',
    "node": 'const { it } = require("node:test"); const { sign } = require("../src/sign");',
    "vitest": 'import { it } from "vitest"; import { sign } from "../src/sign.js";',
}


def make_package(project, runner, settings=None, **keys):
    install(project)
    export = "export { sign };" if runner == "vitest" else "module.exports = { sign };"
    project.write("package.json", json.dumps(settings or {}))
    project.write("src/sign.js", f"{SIGN_JS}    {export}\n")
    project.write("test/sign.test.js", HEADERS[runner] + TESTS_JS)
    configure(project, runner, **keys)


@pytest.mark.parametrize("runner", HEADERS)
def test_a_retry_adds_to_the_first_attempt_and_dormant_thresholds_stay_so(project, runner):
    make_package(
        project, runner, {"jest": {"coverageThreshold": {"global": {"lines": 100}}}}, retries=1
    )
    if runner == "vitest":
        settings = "export default { test: { coverage: { thresholds: { lines: 100 } } } };"
        project.write("vitest.config.mjs", settings)
    before = files_of(project)
    check_marks(project.run("--coverage", env={"FLAKY": "1"}), "src/sign.js", codes=["flaky"])
    assert files_of(project) == before


def test_jest_keeps_the_reports_and_the_threshold_of_a_project_that_collects(project):
    threshold = {"coverageThreshold": {"global": {"lines": 100}}}
    make_package(project, "jest", {"jest": threshold}, args=["--coverage"])
    outcome = project.run("--coverage")
    assert outcome.verdict == (1, ["exit-status"]), outcome
    assert (project.root / "coverage/clover.xml").exists()
    assert reached(outcome, "src/sign.js")['return "above"; // hit']


def test_vitest_without_a_provider(project):
    make_package(project, "vitest")
    (project.root / "node_modules").unlink()
    (project.root / "node_modules/.bin").mkdir(parents=True)
    (project.root / "node_modules/vitest").symlink_to(NODE_MODULES / "vitest")
    (project.root / "node_modules/.bin/vitest").symlink_to("../vitest/vitest.mjs")
    check_unmeasured(project.run("--coverage"), "npm add -D @vitest/coverage-v8")


def test_v8_follows_source_maps_and_split_changes_nothing(project):
    make_package(project, "node", split=True)
    typed = f"    type Unseen = string;\n{SIGN_JS}".replace("(number)", "(number: number)")
    project.write("src/sign.ts", f"{typed}    export {{ sign }};\n")
    compile_it = """
        const [ts, fs] = [require("typescript"), require("fs")];
        const options = { fileName: "sign.ts", compilerOptions: { inlineSourceMap: true } };
        const { outputText } = ts.transpileModule(fs.readFileSync("src/sign.ts", "utf8"), options);
        fs.writeFileSync("src/sign.js", outputText);
    """
    subprocess.run([shutil.which("node"), "-e", compile_it], cwd=project.root, check=True)
    outcome = project.run("--coverage", "-j", "2")
    check_marks(outcome, "src/sign.ts")
    assert "type Unseen = string;" not in reached(outcome, "src/sign.ts")


def test_v8_refuses_code_that_was_compiled_with_no_source_map(project):
    make_package(project, "node", args=["--require=./test/hook.cjs", "test/sign.test.js"])
    hook = """
        const { prototype } = require("module"), compile = prototype._compile;
        prototype._compile = function (text, file) {
          return compile.call(this, `;;${text}`, file);
        };
    """
    project.write("test/hook.cjs", hook)
    outcome = project.run("--coverage")
    check_unmeasured(outcome, "source maps")
