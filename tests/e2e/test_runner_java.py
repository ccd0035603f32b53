"""The runners for Maven and Gradle, offline on Debian's jars. Each JVM costs seconds, so a run
checks several things where it can."""

import json
import subprocess
from pathlib import Path

import pytest
from covering import check_marks
from harness import PATIENCE_S, wait_until
from manual import passes
from scenarios import Scenarios, exactly, executed_names, put_files

pytestmark = pytest.mark.heavy

MONEY = "shop.MoneyTest"
MONEY_FILE = "money/src/test/java/shop/MoneyTest.java"
ORDERS_FILE = "orders/src/test/java/shop/OrdersTest.java"
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"
SIGN_FILE = "money/src/main/java/shop/Sign.java"
SIGN = """package shop;
class Sign {
    static int of(int number) {
        if (number > 0)
            return 1; // hit
        return 0; // miss
    }
}"""
SIGN_TEST = """package shop;
class SignTest { @org.junit.jupiter.api.Test void above() { Sign.of(1); } }"""


def processes(project, word):
    """The command lines that have `word`, of the processes that were started for `project`."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if f"HOME={project.home}\0".encode() in (folder / "environ").read_bytes():
                found.append((folder / "cmdline").read_text())
        except OSError:
            continue
    return [line for line in found if word in line]


class JavaScenarios(Scenarios):
    sample = "tests/projects/java"
    total = 7
    failing = f"{MONEY}.adds"
    awkward_names = [f"{MONEY}.rates[2]"]
    edits = {
        "broken": {"money/src/test/java/shop/Broken.java": "class Broken { Nothing here; }"},
        "empty": {MONEY_FILE: None, ORDERS_FILE: None},
    }

    def test_a_filter_that_hits(self, built):
        """A nested class, an inherited method and both kinds of category, in any letter case.
        It also matches a class that the build excludes, and a test that must not start."""
        wanted = "(Name=ADDS&ClassName!=shop.MoneyTest)|(Category=slow&ClassName~Orders)"
        outcome = built.run("-f", wanted, env={"SCENARIO": "exit"})
        assert outcome.verdict == (0, []), outcome
        assert sorted(name.split(".")[-1] for name in executed_names(outcome)) == [
            "adds",
            "adds",
            "ships",
        ]

    def test_a_method_named_as_kotlin_allows(self, built):
        """The name is put in the class file, since Java cannot spell it."""
        name = 'ships "a", (b+c) #1*'
        if not any(built.root.rglob("OrdersTest.class")):
            self.play(built, "pass")
        (file,) = built.root.rglob("OrdersTest.class")
        original = file.read_bytes()
        file.write_bytes(original.replace(b"\0\5ships", bytes([0, len(name)]) + name.encode()))
        try:
            wanted = exactly(f"shop.OrdersTest.{name}")
            outcome = built.run("--no-build", "-f", wanted, "--", *self.without_compiling)
        finally:
            file.write_bytes(original)
        assert (outcome.verdict, outcome.counts) == ((0, []), (1, 0, 0)), outcome
        assert executed_names(outcome)[0].endswith(name)

    def test_exit_0_in_a_test(self, built):
        outcome = self.play(built, "exit")
        assert self.culprit in outcome.finding("incomplete-results")["message"]
        assert outcome.counts[0] >= 2, "the later module runs"
        assert outcome.counts[2] == 0

    def test_a_crash(self, built):
        outcome = built.run(env={"SCENARIO": "crash"})
        assert outcome.verdict == (1, ["crashed"]), outcome
        assert f"status 7 in {self.culprit}" in outcome.finding("crashed")["message"]

    def test_coverage_with_no_plugin_in_the_build(self, built):
        files = {SIGN_FILE: SIGN, "money/src/test/java/shop/SignTest.java": SIGN_TEST}
        put_files({built.root / path: text for path, text in files.items()})
        try:
            outcome = built.run("--coverage", "--", *self.money_alone)
            check_marks(outcome, SIGN_FILE)
        finally:
            put_files(dict.fromkeys(built.root.rglob("Sign*")))
        assert outcome.json["coverage"]["branches"] == {"covered": 1, "total": 2}

    def test_does_not_compile(self, built):
        assert "Broken.java" in json.dumps(self.play(built, "broken").finding("build-failed"))

    def check_hang(self, outcome):
        finding = outcome.finding("timeout")
        assert f"{MONEY}.ends" in finding["message"]
        assert f"at {MONEY}.ends(" in json.dumps(finding)


class TestMaven(JavaScenarios):
    runner = "maven"
    culprit = MONEY
    money_alone = ["mvn", "-pl", "money", "test"]
    without_compiling = ["mvn", "test"]  # It finds the classes newer than their sources.

    def prepare(self, project):
        repository = project.scratch / "repository"
        subprocess.run(["cp", "-rs", "/usr/share/maven-repo", repository], check=True)
        project.write(".mvn/maven.config", f"--offline\n-Dmaven.repo.local={repository}\n")
        project.env.update(JAVA_TOOL_OPTIONS=QUICK_JVM)

    def test_all_pass(self, built):
        outcome = self.play(built, "pass")
        assert outcome.counts == (self.total, 0, 0)
        built.healthy_s = outcome.json["duration_s"]

    def test_a_hang(self, built):
        limit = max(5, 1.5 * getattr(built, "healthy_s", 20))
        self.check_hang(self.play(built, "hang", "--timeout", f"{limit:.0f}s"))

    def test_a_filter_that_misses(self, built):
        outcome = built.run("--no-build", "-f", "NoTestHasThisName")
        assert outcome.verdict == (3, ["no-tests"]), outcome

    def test_the_commands_in_the_manual(self, built):
        assert passes(built, "maven") == [5]

    def test_a_quiet_command_with_a_failed_fixture(self, built):
        outcome = built.run("--", "mvn", "-q", "-pl", "money", "test", env={"SCENARIO": "fixture"})
        assert (outcome.verdict, outcome.counts) == ((1, ["run-error"]), (0, 0, 0)), outcome
        assert "the till is locked" in json.dumps(outcome.finding("run-error"))

    def test_a_failure_with_no_report_does_not_pass(self, built):
        command = ["mvn", "-pl", "money", "-DdisableXmlReport", "test"]
        outcome = built.run("--", *command, env={"SCENARIO": "fail"})
        assert outcome.verdict == (1, ["run-error"]), outcome

    def test_a_missing_plugin_is_named(self, built):
        outcome = built.run("--", "mvn", "shop:absent:1:goal", "test")
        assert outcome.verdict == (3, ["not-started"]), outcome
        assert "shop:absent" in json.dumps(outcome.finding("not-started"))


class TestGradle(JavaScenarios):
    runner = "gradle"
    culprit = f"{MONEY}.ends"
    money_alone = ["gradle", "--offline", "--configuration-cache", ":money:test"]
    suite = {"args": ["--offline", "--build-cache"]}
    without_compiling = ["gradle", "--offline", ":orders:test", "-x", "compileTestJava"]

    def prepare(self, project):
        project.env.update(
            JAVA_TOOL_OPTIONS=QUICK_JVM, GRADLE_USER_HOME=str(project.home / ".gradle")
        )
        # Should the tests be killed, the daemon ends itself.
        project.write("gradle.properties", "org.gradle.daemon.idletimeout=120000\n")

    @pytest.fixture(scope="class", autouse=True)
    def daemon_is_stopped(self, built):
        yield
        subprocess.run(["gradle", "--stop"], env=built.env, timeout=PATIENCE_S, check=True)
        wait_until(lambda: not processes(built, "GradleDaemon"), "the daemon is gone")

    def test_all_pass(self, built):
        assert self.play(built, "pass").counts == (self.total, 0, 0)
        assert len(processes(built, "GradleDaemon")) == 1

    def test_a_hang(self, built):
        suite = {"runner": "gradle", "case-timeout": "3s", **self.suite}
        file = built.write("limited.yaml", json.dumps({"suites": {"limited": suite}}))
        outcome = built.run("--config", file, env={"SCENARIO": "hang"})
        assert outcome.verdict == (1, ["timeout"]), outcome
        self.check_hang(outcome)
        wait_until(lambda: not processes(built, "GradleWorkerMain"), "the test JVM is gone")

    def test_a_command_with_a_failed_fixture_and_the_configuration_cache(self, built):
        command = ["gradle", "--offline", "--configuration-cache", "check"]
        outcome = built.run("--shuffle", "--", *command, env={"SCENARIO": "fixture"})
        assert (outcome.verdict, outcome.counts) == ((1, ["run-error"]), (2, 0, 0)), outcome

    def test_the_commands_in_the_manual(self, built):
        assert passes(built, "gradle") == [7, 4, 5, 2]
