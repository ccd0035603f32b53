"""Jest, Vitest, Mocha and node:test, each against the real tool."""

import json
import re
import shutil

import pytest
from harness import NODE_MODULES
from manual import passes
from scenarios import Scenarios, exactly, executed_names

pytestmark = pytest.mark.heavy


def package(**scripts):
    return json.dumps({"name": "shop", "version": "1.2.3", "scripts": scripts})


def install(project):
    (project.root / "node_modules").symlink_to(NODE_MODULES)
    # Jest's cache of transformed files.
    project.env["TMPDIR"] = str(project.home)


class JavascriptScenarios(Scenarios):
    total = 7
    hit = ("Name~ADDS & ClassName!~stock", 2)
    verdicts = {"broken": (1, ["run-error"])}
    hang_timeout = "8s"
    ending = "js"
    header = ""  # What a test file needs to have describe, it, before and after.

    @property
    def sample(self):
        return f"tests/projects/{self.runner}"

    @property
    def cart(self):
        return f"test/cart.test.{self.ending}"

    @property
    def failing(self):
        return f"{self.cart}::Cart::adds"

    @property
    def awkward_names(self):
        names = ['says "hi", it\'s (a|b) [0-9]+ \\d $x é', "a.c"]
        return [f"{self.cart}::Cart::{name}" for name in names]

    @property
    def edits(self):
        return {
            "empty": {self.cart: None, f"test/stock.test.{self.ending}": None},
            "broken": {self.cart: "describe(\n"},
        }

    def prepare(self, project):
        install(project)

    @pytest.fixture
    def own(self, project):
        """Makes a project of one file for each text, a.test.js first, with these keys."""

        def make(*texts, **keys):
            install(project)
            project.write("package.json", '{"jest": {"transform": {}}}')
            for letter, text in zip("abc", texts, strict=False):
                project.write(f"test/{letter}.test.{self.ending}", self.header + text)
            project.configure(json.dumps({"suites": {"js": {"runner": self.runner, **keys}}}))
            return project

        return make

    def name(self, *titles):
        return "::".join([f"test/a.test.{self.ending}", *titles])

    def test_one_fails(self, built):
        outcome = self.play(built, "fail")
        assert outcome.counts == (self.total - 1, 1, 0)
        (failed,) = outcome.json["failed"]
        assert failed["name"] == self.failing
        (line,) = re.findall(rf"\({self.cart}:(\d+)\)", built.proctor("show").stdout)
        assert '"fail"' in (built.root / self.cart).read_text().split("\n")[int(line) - 1]

    def test_a_hang(self, built):
        outcome = self.play(built, "hang", "--timeout", self.hang_timeout, self.cart)
        assert f"{self.cart}::Cart::waits unfinished" in outcome.finding("timeout")["message"]

    def test_a_file_and_a_name_in_it_select_that_test_alone(self, built):
        outcome = self.play(built, "pass", f"{self.cart}::adds", f"{self.cart}::Cart::abc")
        assert outcome.counts == (2, 0, 0)

    def test_case_timeout_ends_a_busy_test_with_its_stack(self, own):
        project = own(
            "function spin() { for (;;); }\nit('spins', () => spin());",
            **{"case-timeout": "200ms"},
        )
        outcome = project.run()
        assert outcome.code == 1
        (failed,) = outcome.json["failed"]
        assert failed["name"] == self.name("spins")
        assert "at spin (" in (outcome.bundle / failed["report"]).read_text()

    def test_a_failed_closing_hook_is_an_error_outside_the_tests(self, own):
        outcome = own(
            "describe('d', () => { after(() => { throw Error('no tidy'); });it('t', () => {}); });"
        ).run()
        assert outcome.verdict == (1, ["run-error"]), outcome
        assert "no tidy" in outcome.finding("run-error")["detail"]

    def test_optional_tests_are_listed_and_not_run(self, own):
        project = own(
            """describe('live', () => {
              before(() => { throw new Error('its hook ran'); });
              it('calls', () => { throw new Error('it ran'); });
            });
            it('plain', () => {});""",
            optional={"filter": "live", "requires-env": ["NO_SUCH_KEY"]},
        )
        outcome = project.run()
        assert (outcome.verdict, outcome.counts) == ((0, []), (1, 0, 1)), outcome


class WithOnlyAndBail(JavascriptScenarios):
    bail = ["--bail"]

    def test_tests_that_only_dropped_are_skipped_and_those_filtered_out_are_absent(self, own):
        project = own(
            "it.only('x one', () => {}); it('x two', () => {}); it('y', () => {});",
            args=["-g" if self.runner == "mocha" else "-t", "x "],
        )
        assert project.run().counts == (1, 0, 1)

    def test_a_retry_after_a_bail_runs_the_tests_not_reached(self, own):
        once = "it('flakes', () => { if (process.env.PROCTOR_ATTEMPT === '1') throw Error('x'); });"
        outcome = own(once, once, args=self.bail, retries=1).run()
        assert (outcome.verdict, outcome.counts) == ((0, ["flaky"]), (2, 0, 0)), outcome

    def test_shuffle_changes_the_order(self, own):
        project = own("for (let i = 10; i < 30; i++) it(`t${i}`, () => log(i));" + self.log)
        assert project.run("--shuffle", "--seed", "5").code == 0
        order = (project.root / "order").read_text().split()
        assert len(set(order)) == 20
        assert order != sorted(order)

    log = "function log(i) { process.getBuiltinModule('fs').appendFileSync('order', `${i} `); }"


class TestJest(WithOnlyAndBail):
    runner = "jest"
    header = "const before = beforeAll, after = afterAll;\n"
    suite = {"args": ["--runInBand"]}
    bail = ["--bail", "--runInBand"]

    def test_settings_reporters_and_node_options_stay_the_users(self, own):
        project = own(
            "it('t', () => expect([process.env.NODE_OPTIONS, SET]).toEqual(['--no-warnings', 1]));",
            args=["--watchAll"],
            env={"NODE_OPTIONS": "--no-warnings"},
        )
        project.write("set.js", "globalThis.SET = 1;")
        project.write(
            "mine.js",
            "module.exports = class { onRunStart() { require('fs').mkdirSync('heard'); } }",
        )
        settings = {"reporters": ["./mine.js"], "setupFilesAfterEnv": ["./set.js"]}
        project.write("package.json", json.dumps({"jest": {"transform": {}, **settings}}))
        assert project.run().verdict == (0, [])
        assert (project.root / "heard").exists()

    def test_a_worker_that_exits_names_its_test(self, own):
        project = own(
            "it('leaves', () => process.exit(0));",
            "it('stays', () => {});",
            args=["--maxWorkers=2", "--no-cache"],
        )
        outcome = project.run()
        assert outcome.code == 1
        assert [case["name"] for case in outcome.json["failed"]] == [self.name("leaves")]

    def test_updating_one_snapshot_keeps_the_others(self, own):
        project = own(
            "for (const n of ['one', 'two']) it(n, () => expect(n).toMatchSnapshot());",
            args=["-u"],
        )
        assert project.run().code == 0
        assert project.run("-f", "Name=one").counts == (1, 0, 0)
        assert "two" in (project.root / "test/__snapshots__/a.test.js.snap").read_text()


class TestVitest(WithOnlyAndBail):
    runner = "vitest"
    ending = "mjs"
    header = "import { describe, it, beforeAll as before, afterAll as after } from 'vitest';\n"
    # Vitest makes process.exit() throw.
    verdicts = {**JavascriptScenarios.verdicts, "exit": (1, ["test-failed"])}
    bail = ["--bail=1", "--no-file-parallelism"]

    def test_configured_reporters_stay_and_an_unhandled_error_fails(self, own):
        project = own(
            "it('t', () => { Promise.reject(Error('stray')); return new Promise(setImmediate); });",
            args=["watch"],
        )
        project.write(
            "vitest.config.mjs",
            "export default { test: { reporters: [['junit', { outputFile: 'mine.xml' }]] } };",
        )
        outcome = project.run()
        assert (outcome.verdict, outcome.counts) == ((1, ["run-error"]), (1, 0, 0)), outcome
        assert "<testcase" in (project.root / "mine.xml").read_text()

    def test_a_tag_is_a_category(self, own):
        project = own("it('a', { tags: ['slow'] }, () => {}); it('b', () => {});")
        project.write("vitest.config.mjs", "export default { test: { tags: [{ name: 'slow' }] } };")
        assert executed_names(project.run("--category", "slow")) == ["a"]


class TestMocha(WithOnlyAndBail):
    runner = "mocha"
    hang_timeout = "3s"

    def test_parallel_mode_with_the_users_reporter_and_watch_setting(self, own):
        project = own("it('a', () => {}); it('no', () => {});", "it('a', () => { throw 1; });")
        settings = {"parallel": True, "jobs": 2, "watch": True, "reporter": "json"}
        settings["reporter-option"] = ["output=mine.json"]
        project.write(".mocharc.json", json.dumps(settings))
        outcome = project.run("-f", "Name=a")
        assert (outcome.verdict, outcome.counts) == ((1, ["test-failed"]), (1, 1, 0)), outcome
        assert json.loads((project.root / "mine.json").read_text())["stats"]["tests"] == 2

    def test_an_exit_while_loading_names_the_file(self, own):
        outcome = own("process.exit(0);").run()
        assert outcome.verdict == (3, ["incomplete-results"]), outcome
        assert self.name() in outcome.finding("incomplete-results")["message"]

    def test_a_crash_names_the_test(self, own):
        outcome = own("it('dies', () => process.kill(process.pid, 'SIGKILL'));").run()
        assert f"{self.name('dies')} unfinished" in outcome.finding("crashed")["message"]

    def test_an_idle_hang_says_what_it_waits_for(self, own):
        project = own("it('t', () => { setInterval(() => {}, 1000); });", timeout="3s")
        finding = project.run().finding("timeout")
        assert "waits for: Timeout" in finding["detail"]
        assert "its tests were over" in finding["hint"]

    def test_a_dry_run_passes_nothing(self, own):
        assert own("it('t', () => {});", args=["--dry-run"]).run().verdict == (3, ["no-tests"])

    def test_its_own_retry_is_flaky(self, own):
        outcome = own("let n = 0; it('t', () => { if (!n++) throw Error(); }).retries(1);").run()
        assert (outcome.verdict, outcome.counts) == ((0, ["flaky"]), (1, 0, 0)), outcome

    def test_split_runs_on_after_an_exit(self, own):
        project = own(
            "for (const n of 'abc') it(n, () => n == 'a' && process.exit(0));", split=True
        )
        outcome = project.run("-j", "1")
        assert (outcome.verdict, outcome.counts) == ((3, ["incomplete-results"]), (2, 0, 0))


class TestNode(JavascriptScenarios):
    runner = "node"
    header = "const { describe, it, before, after } = require('node:test');\n"
    hang_timeout = "3s"

    def test_a_subtest_is_selected_exactly(self, own):
        project = own(
            """it('outer', async (t) => {
              await t.test('one', () => {});
              await t.test('two', () => { throw Error('it ran'); });
            });"""
        )
        assert project.run().counts == (1, 2, 0)
        assert project.run("-f", exactly(self.name("outer", "one"))).counts == (1, 0, 0)

    def test_an_error_after_a_test_is_not_hidden_by_another_failure(self, own):
        project = own(
            """it('late', () => { setTimeout(() => { throw Error('stray'); }, 1); });
            it('fails', () => { throw Error(); });"""
        )
        assert project.run().verdict == (1, ["run-error", "test-failed"])

    def test_a_plain_script_is_one_test_and_a_fork_is_none(self, own):
        project = own("it('forks', () => { require('child_process').fork('child.js'); });")
        project.write("child.js", "")
        project.write("test/plain.js", "require('assert').ok(true);")
        assert project.run().counts == (2, 0, 0)

    def test_a_crash_names_the_test(self, own):
        outcome = own("it('dies', () => process.kill(process.pid, 'SIGKILL'));").run()
        assert [case["name"] for case in outcome.json["failed"]] == [self.name("dies")]

    def test_missing_packages_are_named(self, project):
        project.write("package.json", '{"scripts": {"test": "node --test"}, "dependencies": {}}')
        project.write("yarn.lock", "")
        project.write("a.test.js", "require('left-pad');")
        outcome = project.run()
        assert outcome.verdict == (3, ["not-started"]), outcome
        assert "yarn install" in outcome.finding("not-started")["hint"]


@pytest.mark.parametrize("tool", ["mocha", "node"])
@pytest.mark.parametrize(
    ("rest", "code"), [("", 0), ("describe('e', () => it('u', () => {}));", 3)]
)
def test_an_exit_in_a_closing_hook_passes_only_if_no_test_is_left(project, tool, rest, code):
    header = TestNode.header if tool == "node" else ""
    text = "describe('d', () => { after(() => process.exit(0)); it('t', () => {}); });"
    project.write("test/a.js", header + text + rest)
    project.configure(json.dumps({"suites": {"js": {"runner": tool}}}))
    assert project.run().code == code


def test_a_script_keeps_its_steps_variables_flags_and_globs(project):
    install(project)
    scripts = {
        "pretest": "echo 1 > built",
        "test": "npm run unit -- --ui tdd && test $npm_package_version = 1.2.3 && touch checked",
        "unit": "cross-env MODE='a b' npx mocha --watch spec/*.js",
    }
    project.write("package.json", package(**scripts))
    project.write("spec/deep/no.js", "throw Error('sh would not match this');")
    project.write(
        "spec/a.js",
        """test('t', () => {
          require('fs').statSync('built');
          require('assert').equal(process.env.MODE, 'a b');
        });""",
    )
    outcome = project.run("-f", "Name=t")
    assert (outcome.verdict, outcome.counts) == ((0, []), (1, 0, 0)), outcome
    assert not (project.root / "checked").exists()
    assert project.run().counts == (1, 0, 0)
    assert (project.root / "checked").exists()


@pytest.mark.parametrize(
    ("scripts", "code"),
    [
        ({"test": "false && mocha"}, "build-failed"),
        ({"test": "mocha", "posttest": "false"}, "exit-status"),
    ],
)
def test_the_rest_of_a_script_can_fail_the_suite(project, scripts, code):
    project.copy("tests/projects/mocha")
    project.write("package.json", package(**scripts))
    assert project.run().verdict == (1, [code])


@pytest.mark.parametrize(
    ("tool", "command", "passed"),
    [
        ("mocha", "npm test -- -g twice", 1),
        ("mocha", "yarn mocha", 7),
        ("node", "node --test test/stock.test.js", 1),
    ],
)
def test_a_typed_command_gets_its_runner(project, tool, command, passed):
    project.copy(f"tests/projects/{tool}")
    install(project)
    outcome = project.run("--", *command.split())
    assert (outcome.verdict, outcome.counts) == ((0, []), (passed, 0, 0)), outcome
    assert outcome.suite(tool)


def test_the_commands_in_the_manual(project):
    project.copy("tests/projects/jest")
    install(project)
    assert passes(project, "jest") == [7, 1, 1, 7]


def test_a_missing_tool_is_named_and_never_downloaded(project):
    project.write("package.json", '{"devDependencies": {"jest": "*"}}')
    project.write("pnpm-lock.yaml", "")
    (project.home / "node").symlink_to(shutil.which("node"))
    outcome = project.run("--", "npx", "jest", env={"PATH": f"{project.home}:/bin"})
    assert outcome.verdict == (3, ["not-started"]), outcome
    assert "pnpm install" in outcome.finding("not-started")["hint"]


DETECTION = {
    "a script behind a wrapper": ({"package.json": package(test="c8 --100 node --test")}, ["node"]),
    "a script that needs a shell": ({"package.json": package(test="jest | tee log")}, [None]),
    "a script of two tools": ({"package.json": package(test="jest && mocha")}, [None]),
    "a script that calls itself": ({"package.json": package(test="npm test && jest")}, [None]),
    "no script": (
        {"package.json": '{"devDependencies": {"vitest": "*"}}', "a.test.ts": ""},
        ["vitest"],
    ),
    "no script, and Node's own runner": (
        {"package.json": "{}", "a.test.mjs": "import test from 'node:test';"},
        ["node"],
    ),
    "Create React App": ({"package.json": package(test="react-scripts test")}, ["jest"]),
    "a workspace that runs its packages": (
        {
            "package.json": package(test="npm test --workspaces"),
            "a/package.json": package(test="jest"),
            "b/package.json": package(test="vitest"),
        },
        ["jest", "vitest"],
    ),
    "a root that has its packages as projects": (
        {
            "package.json": package(test="jest"),
            "jest.config.js": "module.exports = { projects: ['a'] };",
            "a/package.json": package(test="jest"),
        },
        ["jest"],
    ),
    "a root that keeps to its own tests": (
        {"package.json": package(test="jest src"), "a/package.json": package(test="jest")},
        ["jest", "jest"],
    ),
}


@pytest.mark.parametrize("name", DETECTION)
def test_detection(project, name):
    files, runners = DETECTION[name]
    for path, text in files.items():
        project.write(path, text)
    assert project.proctor("init").code == 0
    lines = (project.root / "proctor.yaml").read_text().splitlines()
    keys = [line.strip().split(": ") for line in lines if line.startswith("    run")]
    assert [value if key == "runner" else None for key, value in keys] == runners
