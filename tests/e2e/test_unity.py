"""The unity runner, against a stand-in editor: see tests/projects/unity/editor.py."""

import fcntl
import json
import shutil

import pytest
from covering import check_marks, check_unmeasured
from scenarios import Scenarios, executed_names

VERSION = "6000.0.23f1"


def install_editor(project, folder, program="Editor/Unity"):
    editor = folder / VERSION / program
    editor.parent.mkdir(parents=True)
    shutil.copy(project.root / "editor.py", editor)
    return editor


@pytest.fixture
def game(project):
    project.copy("tests/projects/unity")
    project.editor = install_editor(project, project.home / "Unity/Hub/Editor")
    return project


def configure(project, **keys):
    project.configure(json.dumps({"suites": {"game": {"runner": "unity", **keys}}}))


class TestUnity(Scenarios):
    runner = "unity"
    sample = "tests/projects/unity"
    total = 4
    failing = "Game.Inventory.Sorts"
    hit = ("Category=slow", 2)
    awkward_names = ('Game.Inventory.Names("a;b, (c)*")',)
    verdicts = {"broken": (1, ["run-error"]), "exit": (3, ["no-results"])}
    hang_timeout = "1s"

    def prepare(self, project):
        install_editor(project, project.home / "Unity/Hub/Editor")


def test_detection_finds_both_modes_and_ignores_generated_projects(game):
    game.write(
        "Game.Tests.csproj",
        "<Project><PropertyGroup><IsTestProject>true</IsTestProject></PropertyGroup></Project>",
    )
    game.write("Game.slnx", '<Solution><Project Path="Game.Tests.csproj"/></Solution>')
    outcome = game.run()
    assert outcome.verdict == (0, []), outcome
    assert sorted(suite["counts"]["total"] for suite in outcome.json["suites"]) == [1, 4]


@pytest.mark.parametrize(
    ("expression", "names"),
    [
        ("FullyQualifiedName!~Sorts&Name!=Loads", ["Names", "Stacks"]),
        ("FullyQualifiedName!~Slow&Category!=Disk", ["Names", "Sorts", "Stacks"]),
        ("Sorts|Loads", ["Loads", "Sorts"]),
        ("ClassName=Game.Inventory&Category=Slow", ["Sorts"]),
        ("ClassName=Game.Inventory&Name=stacks", ["Stacks"]),
    ],
)
def test_the_editor_runs_only_what_a_filter_selects(game, expression, names):
    configure(game)
    outcome = game.run("-f", expression)
    ran = sorted(name.partition("(")[0].rpartition(".")[2] for name in executed_names(outcome))
    assert ran == names, outcome
    (log,) = outcome.bundle.rglob("editor.log")
    assert f"Executed {len(names)} tests" in log.read_text()


def test_a_retry_names_the_failed_case(game):
    configure(game, retries=1)
    outcome = game.run(env={"SCENARIO": "fail"})
    logs = [log.read_text().splitlines()[-1] for log in outcome.bundle.rglob("editor.log")]
    assert sorted(logs) == ["Executed 1 tests", "Executed 4 tests"]


@pytest.mark.parametrize(("option", "reason"), [("-nographics", "panel"), ("-Quit", "before any")])
def test_options_that_spoil_a_run_are_refused(game, option, reason):
    configure(game, args=[option])
    outcome = game.proctor("run")
    assert outcome.code == 2, outcome
    assert reason in outcome.stderr
    configure(game)
    outcome = game.proctor("run", "game", "--", option)
    assert outcome.code in {2, 3}, outcome
    assert reason in outcome.stdout + outcome.stderr


@pytest.mark.parametrize(
    ("scenario", "platform", "verdict", "words"),
    [
        ("pass", "StandaloneLinux64", (0, []), '"passed": 1'),
        ("pass", "Toaster", (1, ["exit-status"]), "build target"),
        ("inconclusive", "EditMode", (3, ["inconclusive"]), "Game.Inventory.Sorts"),
        ("busy", "EditMode", (3, ["not-started"]), "another editor has the project open"),
        ("broken", "EditMode", (1, ["run-error"]), "Assets/Save.cs(3,9): error CS1002"),
    ],
)
def test_endings(game, scenario, platform, verdict, words):
    configure(game, platform=platform)
    outcome = game.run(env={"SCENARIO": scenario})
    assert outcome.verdict == verdict, outcome
    assert words in outcome.stdout


@pytest.mark.parametrize("lock", [fcntl.flock, fcntl.lockf])
def test_an_open_editor_is_known_by_its_lock_and_not_by_the_file(game, lock):
    configure(game)
    with game.write("Temp/UnityLockfile", "").open("w") as file:
        lock(file, fcntl.LOCK_EX)
        outcome = game.run("--lock-wait", "50ms")
    assert outcome.verdict == (4, ["lock-busy"]), outcome
    assert "Temp/UnityLockfile" in outcome.finding("lock-busy")["message"]
    assert game.run("--lock-wait", "50ms").verdict == (0, [])


@pytest.mark.parametrize(("platform", "code"), [("PlayMode", 0), ("StandaloneLinux64", 4)])
def test_a_player_run_needs_the_machine(game, machine, platform, code):
    machine.hold("other")
    configure(game, platform=platform)
    assert game.run("--lock-wait", "50ms").code == code


def test_only_the_projects_own_version_will_do(game):
    configure(game)
    game.write("ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 2022.3.1f1\r\n")
    outcome = game.run()
    assert outcome.verdict == (3, ["not-started"]), outcome
    assert "Unity 2022.3.1f1" in outcome.finding("not-started")["message"]


def test_the_folder_chosen_in_the_hub_is_searched(project):
    project.copy("tests/projects/unity")
    configure(project)
    install_editor(project, project.scratch / "editors", "Unity.app/Contents/MacOS/Unity")
    settings = project.home / "Library/Application Support/UnityHub"
    settings.mkdir(parents=True)
    (settings / "secondaryInstallPath.json").write_text(json.dumps(f"{project.scratch}/editors"))
    assert project.run().counts == (4, 0, 0)


def test_an_adopted_command_keeps_its_report_and_never_trusts_an_old_one(game):
    command = [game.editor, "-runTests", "-batchmode", "-projectPath", ".", "-logFile", "-"]
    command += ["-testPlatform", "PlayMode", "-testResults", "own.xml"]
    assert game.run("--", *command).counts == (1, 0, 0)
    assert (game.root / "own.xml").exists()
    assert game.run("--", *command, env={"SCENARIO": "exit"}).verdict == (3, ["stale-results"])


def test_verify_finds_compile_errors_in_the_log(game):
    configure(game)
    (report,) = game.run().bundle.rglob("results.xml")
    log = game.write("editor.log", "Assets/A.cs(1,1): warning CS0168: an error occurred\n")
    words = ("--json", "verify", "--runner", "unity", "--log", log, report)
    assert game.proctor(*words).verdict == (0, [])
    log.write_text("Assets/A.cs(1,1): error UNT0001: an analyzer objects\n")
    assert game.proctor(*words).verdict == (1, ["run-error"])


def test_coverage_needs_its_package_and_the_editor(game):
    game.write("Assets/Save.cs", "Load(); // hit\nErase(); // miss\n")
    configure(game)
    check_unmeasured(game.run("--coverage"), "add com.unity.testtools.codecoverage")
    game.write(
        "Packages/manifest.json", '{"dependencies": {"com.unity.testtools.codecoverage": ""}}'
    )
    check_marks(game.run("--coverage"), "Assets/Save.cs")
    configure(game, platform="StandaloneLinux64", policy={"tests-vanished": "allow"})
    check_unmeasured(game.run("--coverage"), "only what runs in the editor")


INVENTORY = """
    using NUnit.Framework;
    namespace %s;
    public class Inventory
    {
        [Test] public void Stacks() { }
        [Test, Category("Slow")] public void Sorts() { }
        [TestCase("a;b, (c)*")] public void Names(string name) { }
    }
    """


def test_source_tells_whose_results_they_are_and_selects_what_the_editor_cannot(game):
    source = "Assets/Tests/Editor/Inventory.cs"
    configure(game)
    game.write(source, INVENTORY % "Tools")
    assert game.run().verdict == (3, ["foreign-results"])
    game.write(source, INVENTORY % "Game")
    assert game.run().verdict == (0, [])
    assert executed_names(game.run(f"{source}:7")) == ['Names("a;b, (c)*")']
    configure(game, **{"filter-by": "source"})
    assert executed_names(game.run("-f", "Category=Slow|Name=Stacks")) == ["Stacks", "Sorts"]
