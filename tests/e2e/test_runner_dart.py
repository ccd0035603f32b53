"""The runner for Dart and Flutter, against a stand-in for both."""

import json

import pytest
from covering import check_marks, files_of
from manual import passes
from scenarios import Scenarios

MONEY = "test/money_test.dart"
ORDERS = "test/orders_test.dart"
FLUTTER_PUBSPEC = "name: shop\ndev_dependencies:\n  flutter_test:\n    sdk: flutter\n"


def install(project, name):
    folder = project.scratch / "bin"
    folder.mkdir(exist_ok=True)
    (folder / name).symlink_to(project.root / "stand_in.py")
    project.env["PATH"] = f"{folder}:{project.env['PATH']}"


class TestDart(Scenarios):
    runner = "dart"
    sample = "tests/projects/dart"
    total = 6
    failing = f"{MONEY}::adds"
    hit = ("Name=ADDS", 2)
    awkward_names = [f'{MONEY}::says "hi", (twice) & 100%', f"{MONEY}::a.*b|[c]", f"{MONEY}::a.*b"]
    edits = {"broken": {"test/broken_test.dart": "oops"}, "empty": {MONEY: None, ORDERS: None}}

    def prepare(self, project):
        install(project, "dart")


class TestFlutter(TestDart):
    def prepare(self, project):
        project.write("pubspec.yaml", FLUTTER_PUBSPEC)
        install(project, "flutter")


@pytest.fixture
def sample(project):
    project.copy("tests/projects/dart")
    install(project, "dart")
    return project


@pytest.mark.parametrize(
    ("words", "count"),
    [
        (["--shuffle"], 6),
        (["--category", "Slow"], 1),
        (["--exclude-category", "slow", "-f", "money"], 4),
        (["-f", "ORDERS_test.dart::ad"], 1),
        (["-f", "ClassName!~money|Name=ends"], 2),
        (["-f", "Name!~a.*b&FullyQualifiedName!~adds"], 2),
        ([ORDERS, f"{MONEY}::ends"], 2),
        (["--", "dart", "test", "--name", "adds", MONEY], 1),
    ],
)
def test_selections(sample, words, count):
    outcome = sample.run(*words)
    assert (outcome.verdict, outcome.counts) == ((0, []), (count, 0, 0))


def test_the_commands_in_the_manual(sample):
    assert passes(sample, "dart") == [6, 1, 5, 2]


def test_each_package_is_a_suite(sample):
    sample.write("packages/app/pubspec.yaml", FLUTTER_PUBSPEC)
    sample.write("packages/app/test/app_test.dart", (sample.root / ORDERS).read_text())
    install(sample, "flutter")
    outcome = sample.run()
    assert (outcome.verdict, outcome.counts) == ((0, []), (7, 0, 0))
    assert len(outcome.json["suites"]) == 2


@pytest.mark.parametrize(
    ("scenario", "status", "code", "words"),
    [
        ("solo", 3, "incomplete-results", "solo"),
        ("exit", 3, "incomplete-results", "ends"),
        ("fixture", 1, "run-error", "(setUpAll)"),
    ],
)
def test_the_cause_is_named(sample, scenario, status, code, words):
    outcome = sample.run(env={"SCENARIO": scenario})
    assert outcome.verdict == (status, [code])
    assert words in outcome.finding(code)["message"]


def test_a_case_timeout_ends_only_that_test(sample):
    sample.configure("suites: {s: {runner: dart, case-timeout: 100ms}}")
    outcome = sample.run(env={"SCENARIO": "hang"})
    assert (outcome.verdict, outcome.counts) == ((1, ["test-failed"]), (5, 1, 0))


def test_a_missing_package_or_tool_is_named(sample):
    sample.write("pubspec.yaml", "name: shop\n")
    assert "dart pub add dev:test" in sample.run().finding("not-started")["hint"]
    assert "Dart SDK" in sample.run(env={"PATH": "/nowhere"}).finding("not-started")["hint"]


@pytest.mark.parametrize("tool", ["dart", "flutter"])
def test_coverage(project, tool):
    project.copy("tests/projects/dart")
    install(project, tool)
    project.write("lib/shop.dart", "int one() => 1; // hit\nint two() => 2; // miss\n")
    packages = [
        {"name": "shop", "rootUri": "../", "packageUri": "lib/"},
        {"name": "test", "rootUri": (project.home / "test").as_uri(), "packageUri": "lib/"},
    ]
    project.write(".dart_tool/package_config.json", json.dumps({"packages": packages}))
    suite = {"runner": "dart", "program": [tool, "test"], "cwd": ".", "path": "test"}
    project.configure(json.dumps({"suites": {"it": suite}}))
    before = files_of(project)
    check_marks(project.run("--coverage"), "lib/shop.dart")
    assert files_of(project) == before
