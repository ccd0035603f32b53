"""The runners for Maven and Gradle, offline on Debian's jars. Each JVM costs seconds, so a run
checks several things where it can."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from covering import check_marks
from harness import PATIENCE_S, wait_until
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

    def test_paths_select(self, built):
        assert built.run(f"{MONEY_FILE}::rates", "orders").counts == (4, 0, 0)


def planned(project, *words):
    outcome = project.proctor("run", "--dry-run", *words)
    assert outcome.code == 0, outcome
    return outcome.stdout


def test_modules_are_one_suite_and_the_wrapper_runs_it(project):
    project.copy("tests/projects/java")
    project.write("mvnw", "exit 1\n")
    project.write("gradlew", "#!/bin/sh\n", executable=True)
    assert planned(project).count("/mvnw --batch-mode") == 1
    assert "gradlew" not in planned(project)
    for pom in project.root.rglob("pom.xml"):
        pom.unlink()
    assert planned(project).count("/gradlew --init-script") == 1


def test_builds_that_are_no_modules(project):
    for folder in ["", "tools/", "src/it/sample/"]:
        project.write(f"{folder}pom.xml", "<project/>")
        project.write(f"{folder}src/test/java/ATest.java", "")
    project.write("app/pubspec.yaml", "name: app")
    project.write("app/android/build.gradle", "")
    project.write("app/android/src/test/java/ATest.java", "")
    assert planned(project).count("mvn --batch-mode") == 2
    for pom in project.root.rglob("pom.xml"):
        pom.unlink()
    assert "--init-script" not in project.proctor("run", "--dry-run").stdout


def test_tests_are_found_in_class_files_and_damaged_ones_are_passed_over(project):
    source = project.write(
        "All.java",
        """
        import java.lang.annotation.*;
        import org.junit.jupiter.api.*;

        @Retention(RetentionPolicy.RUNTIME) @Test @Tag("db") @Tag("slow") @interface Stored {}
        interface Checks { @Stored default void inherited() {} }
        class MarkedTest implements Checks { @Test void plain() {} long wide = 1L << 40; }
        @Tag("db") class OuterTest { @Nested class Inner { @Test void nested() {} } }
        class GroupTest {
            @org.testng.annotations.Test(groups = {"x", "db"}) public void grouped() {}
            @org.testng.annotations.BeforeTest(groups = "db") public void prepares() {}
        }
        class OldTest extends junit.framework.TestCase {
            public void testOld() {}
            public void testOther() {}
        }
        @Tag("db") class SlowIT { @Test void integrates() {} }
        """,
    )
    jars = ["junit-jupiter-api", "junit-platform-commons", "junit4", "testng"]
    class_path = ":".join(f"/usr/share/java/{jar}.jar" for jar in jars)
    classes = project.root / "target/test-classes"
    subprocess.run(["javac", "-nowarn", "-cp", class_path, "-d", classes, source], check=True)
    whole = (classes / "GroupTest.class").read_bytes()
    for size in range(len(whole)):
        (classes / f"Cut{size}.class").write_bytes(whole[:size].replace(b"GroupTest", b"BrokeTest"))
    project.configure("suites: {s: {runner: maven, args: [verify]}}")

    words = planned(project, "--no-build", "-f", "Category=db|Name=testOld")
    unit, integration = re.findall(r"-D(?:it\.)?test=no.such.Class,([^ ']*)", words)
    assert unit.split(",") == [
        "GroupTest",
        "MarkedTest#inherited+inherited[*]",
        "OldTest#testOld+testOld[*]",
        "OuterTest$Inner",
    ]
    assert integration == "SlowIT"


def test_failures_are_not_ignored_before_publishing(project):
    project.copy("tests/projects/java")
    assert "failure.ignore" in planned(project, "--", "mvn", "clean", "verify")
    assert "failure.ignore" not in planned(project, "--", "mvn", "clean", "deploy")


@pytest.mark.parametrize("runner", ["maven", "gradle"])
def test_a_missing_tool_is_named(project, runner):
    project.configure(f"suites: {{s: {{runner: {runner}}}}}")
    outcome = project.run(env={"PATH": "/nowhere"})
    assert outcome.verdict == (3, ["not-started"])
    assert f"install {runner.title()}" in outcome.finding("not-started")["hint"]


def test_split_is_refused(project):
    project.configure("suites: {s: {runner: gradle, split: true}}")
    outcome = project.proctor("run")
    assert outcome.code == 2
    assert "maxParallelForks" in outcome.stderr
