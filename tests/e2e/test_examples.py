"""The two pipelines in examples/ that need a host. The commands of each README are typed once,
and the project then serves its tests."""

import json
import os
import re
import signal
import subprocess

import pytest
from harness import REPOSITORY, is_alive, wait_until
from manual import follow
from test_dotnet import changed, compiler_servers, dotnet_project
from workspaces import GIT_SETTINGS

pytestmark = pytest.mark.heavy

EVERY_YEAR = "proctor run -p year=all"
YEARS = ("2024", "2027")
MANIFEST = (REPOSITORY / "examples/hosted-addin/host/addins.xml").read_bytes()


def sh(project, script):
    return subprocess.check_output(
        ["bash", "-ec", script], cwd=project.root, env=project.env, text=True
    )


def example(tmp_path_factory, name):
    project = dotnet_project(tmp_path_factory.mktemp(name))
    project.root = project.scratch / "examples" / name
    project.copy(f"examples/{name}")
    (project.scratch / "tests").symlink_to(REPOSITORY / "tests")
    project.env.update(
        HOST_HOME=str(project.scratch / "R&D host"),
        UNITY_EDITOR=str(REPOSITORY / "tests/projects/unity/editor.py"),
        RunAnalyzers="false",
    )
    (project.home / ".gitconfig").write_text(GIT_SETTINGS)
    sh(project, "git init -q; git clean -qXdf; git add -A; git commit -qm first")
    try:
        project.typed = follow(project, name)
        yield project
    finally:
        for pid in compiler_servers(project):
            os.kill(pid, signal.SIGTERM)


@pytest.fixture(scope="module")
def addin(tmp_path_factory):
    yield from example(tmp_path_factory, "hosted-addin")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    yield from example(tmp_path_factory, "unity-library")


def host_folder(addin, year):
    return addin.scratch / "R&D host" / year


def totals(outcome):
    return {suite["name"]: suite["counts"]["passed"] for suite in outcome.json["suites"]}


def assert_host_is_as_installed(addin):
    for year in YEARS:
        assert (host_folder(addin, year) / "addins.xml").read_bytes() == MANIFEST
        assert not (host_folder(addin, year) / "parameters.json").exists()


def test_every_year_is_built_checked_and_tested_in_its_host(addin):
    outcome = addin.typed[EVERY_YEAR]
    assert outcome.verdict == (0, []), outcome
    assert totals(outcome) == {
        f"{suite}[year={year}]": count
        for suite, count in (("assemblies", 6), ("hosted", 5))
        for year in YEARS
    }
    assert_host_is_as_installed(addin)
    assert sh(addin, "git status --porcelain") == ""


def test_a_later_run_builds_nothing_and_loads_the_payload_from_the_same_path(addin):
    outcome = addin.typed["proctor run -p year=2024 --select cloud"]
    assert outcome.verdict == (0, []), outcome
    assert totals(outcome) == {"assemblies": 6, "hosted": 3}
    assert "out/2024/Walls.dll" in (addin.typed[EVERY_YEAR].bundle / "console.log").read_text()
    assert "out/2024/Walls.dll" not in (outcome.bundle / "console.log").read_text()
    folder = host_folder(addin, "2024")
    assert (folder / "trusted.txt").read_text() == f"{folder}/payload/Walls.dll\n"


def test_the_adapter_is_given_names_from_source(addin):
    outcome = addin.typed["proctor run tests/Walls.Tests/Tests.cs:22"]
    assert (outcome.verdict, outcome.counts) == ((0, []), (1, 0, 0)), outcome
    assert "MeasuresArea" in (outcome.bundle / "junit.xml").read_text()


def test_the_source_and_the_history_answer_with_no_host(addin):
    assert "3 tests in 1 file" in addin.typed["proctor list --select cloud"].stdout
    assert "Walls.Tests" not in addin.typed["proctor history --stale 7"].stdout


def test_two_runs_share_the_host_of_a_year(addin):
    words = ("--json", "run", "hosted", "--no-build", "--fixture", "Loading")
    for process in [addin.start(*words), addin.start(*words)]:
        outcome = addin.finish(process)
        assert (outcome.verdict, outcome.counts) == ((0, []), (3, 0, 0)), outcome
    assert_host_is_as_installed(addin)


def test_a_killed_run_puts_the_manifest_back(addin):
    folder = host_folder(addin, "2027")
    trusted = folder / "trusted.txt"
    trusted.unlink()
    os.mkfifo(trusted)  # The host waits at its trust prompt.
    try:
        process = addin.start("run", "hosted", "--no-build")
        wait_until(
            lambda: b"payload/Walls.dll" in (folder / "addins.xml").read_bytes(), "it is set"
        )
        assert json.loads((folder / "parameters.json").read_text())["year"] == "2027"
        assert "host-2027" in addin.proctor("status").stdout
        process.kill()
        addin.finish(process)
        wait_until(lambda: "host-2027" not in addin.proctor("status").stdout, "the lock is free")
        assert_host_is_as_installed(addin)
    finally:
        trusted.unlink()


def test_an_edit_is_never_tested_with_the_old_build(addin):
    source = "src/Walls/Commands.cs"
    with changed(addin, {source: (addin.root / source).read_text().replace("h * h", "h + h")}):
        refused = addin.run("--no-build")
        assert refused.verdict == (4, ["stale-build"]), refused
        assert source in refused.stdout
        outcome = addin.run()
    assert outcome.verdict == (1, ["test-failed"]), outcome
    assert [case["name"] for case in outcome.json["failed"]] == [
        "Walls.Tests.Geometry.MeasuresArea"
    ]
    assert "Fix every failure" in (outcome.bundle / "failures.md").read_text()
    for pattern in ("console.log", "summary.json", "failed/*.md", "**/*.trx", "**/vstest.log"):
        assert len(list(outcome.bundle.glob(pattern))) == 1, pattern
    assert "MeasuresArea" in addin.proctor("history", "--failed").stdout
    assert "100000" in addin.proctor("show", "--failed", "area").stdout
    assert_host_is_as_installed(addin)


def test_the_library_passes_without_its_player(library):
    outcome = library.typed["proctor run"]
    assert outcome.verdict == (0, []), outcome
    assert totals(outcome) == {"generated": 1, "core": 11, "edit": 4, "play": 1}


def test_a_selection_reaches_every_runner(library):
    outcome = library.typed["proctor run core editor --select quick"]
    assert totals(outcome) == {"core": 10, "edit": 2, "play": 1}, outcome


def test_cuts_at_two_layers_give_different_holes(library):
    printed = library.typed["proctor cuts --baseline holes.tsv"].stdout
    assert re.findall(r"(\d) holes? \(\d known\) among 3 cases", printed) == ["1", "2"]
    assert sh(library, "git status --porcelain") == ""


def test_only_the_library_is_mutated_and_not_its_generated_file(library):
    printed = library.typed["proctor mutate --list Assets/Runtime"].stdout
    assert set(re.findall(r"([\w.]+\.cs):\d", printed)) == {"Bag.cs", "Inventory.cs", "Loot.cs"}


def test_lint_asks_for_the_canary(library):
    file = "dotnet/Game.Tests/Slots.cs"
    with changed(library, {file: re.sub(".*Is.Positive.*", "", (library.root / file).read_text())}):
        assert library.proctor("--json", "lint").verdict == (1, ["no-allocation-canary"])


def test_a_generated_file_must_match_its_generator(library):
    with changed(library, {"items.txt": "Arrow 64\n"}):
        assert library.run("generated").verdict == (1, ["out-of-date"])
    assert sh(library, "git status --porcelain") == ""


@pytest.mark.parametrize(
    ("scenario", "status", "code"),
    [("broken", 1, "run-error"), ("inconclusive", 3, "inconclusive")],
)
def test_an_editor_that_proved_nothing_does_not_pass(library, scenario, status, code):
    outcome = library.typed[f"SCENARIO={scenario} proctor run edit"]
    assert (outcome.code, code in outcome.codes) == (status, True), outcome


def test_a_player_that_outlives_its_editor_is_ended(library):
    outcome = library.typed["proctor wait"]
    assert (outcome.verdict, outcome.counts) == ((0, []), (1, 0, 0)), outcome
    (log,) = outcome.bundle.rglob("editor.log")
    assert not is_alive(int(re.search(r"Player (\d+) listens", log.read_text())[1]))
    assert "ProjectSettings.asset" in (outcome.bundle / "events.jsonl").read_text()
    assert sh(library, "git status --porcelain") == ""
