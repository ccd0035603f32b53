"""The dotnet runner, against the real SDK. One solution is built once, and serves every test."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from covering import check_unmeasured, reached
from harness import Project, wait_until
from manual import passes
from scenarios import Scenarios, exactly, executed_names, put_files

pytestmark = pytest.mark.heavy

MTP = json.dumps({"test": {"runner": "Microsoft.Testing.Platform"}})
ODD = r'"a \"b\", (c) | d\\e & f=*"'
ORDERS = "Shop.Tests.Orders."
REFUNDS = ORDERS + "Refunds"
ODD_ROWS = {
    "NUnit": f"{ORDERS}Labels({ODD})",
    "MSTest": f"{ORDERS}Labels ({ODD})",
    "Xunit2": f"{ORDERS}Labels(text: {ODD})",
    "Xunit3": f"{ORDERS}Labels(text: {ODD})",
}
PACKAGES = os.environ.get("NUGET_PACKAGES") or str(Path.home() / ".nuget" / "packages")


def dotnet_project(folder):
    project = Project(folder)
    project.env.update(
        NUGET_PACKAGES=PACKAGES,
        DOTNET_CLI_TELEMETRY_OPTOUT="1",
        TESTINGPLATFORM_TELEMETRY_OPTOUT="1",
        DOTNET_NOLOGO="1",
        DOTNET_GENERATE_ASPNET_CERTIFICATE="false",
        # A compiler server that is this project's alone, so that ending it disturbs nobody.
        SharedCompilationId=f"proctor-{os.getpid()}-{folder.name}",
        UseSharedCompilation="true",  # Some machines turn it off.
        MSBUILDDISABLENODEREUSE="1",
    )
    return project


def compiler_servers(project):
    wanted = f"-pipename:{project.env['SharedCompilationId']}".encode()
    found = []
    for arguments in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if wanted in arguments.read_bytes().split(b"\0"):
                found.append(int(arguments.parent.name))
    return found


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The sample solution after `proctor run` with no file, whose outcome is `shop.first`."""
    project = dotnet_project(tmp_path_factory.mktemp("shop"))
    project.copy("tests/projects/dotnet")
    try:
        project.first = project.run("-v")
        yield project
    finally:
        for pid in compiler_servers(project):
            os.kill(pid, signal.SIGTERM)


@contextmanager
def changed(project, texts):
    files = {project.root / path: text for path, text in texts.items()}
    originals = {file: file.read_text() if file.exists() else None for file in files}
    try:
        put_files(files)
        yield
    finally:
        put_files(originals)


def config(**keys):
    return json.dumps({"suites": {"sample": {"runner": "dotnet", **keys}}})


def assembly(framework):
    return f"{framework}.Tests/bin/Debug/net10.0/{framework}.Tests.dll"


def play(project, way, scenario, *words, env=None, **keys):
    """`way` is a framework and a mode: vstest, mtp, or console for VSTest through `dotnet test`."""
    framework, mode = way.split("-")
    keys = {"path": assembly(framework), "policy": {"tests-vanished": "allow"}, **keys}
    if mode == "console":
        keys["args"] = ["--logger", "console;verbosity=minimal"]
    files = {"proctor.yaml": config(**keys), "global.json": MTP if mode == "mtp" else None}
    with changed(project, files):
        return project.run(*words, env={"SCENARIO": scenario, **(env or {})})


def verdict(outcome):
    code, codes = outcome.verdict
    return code, [each for each in codes if each != "tests-vanished"]


def failed_names(outcome):
    return sorted(case["name"] for case in outcome.json["failed"])


def test_a_solution_runs_with_no_configuration(shop):
    outcome = shop.first
    assert outcome.verdict == (0, []), outcome
    totals = {suite["name"]: suite["counts"]["total"] for suite in outcome.json["suites"]}
    assert totals == {"MSTest.Tests": 6, "NUnit.Tests": 8, "Xunit2.Tests": 6, "Xunit3.Tests": 6}
    assert outcome.counts == (24, 0, 2)


def test_the_solution_is_built_once(shop):
    assert (shop.first.bundle / "console.log").read_text().count("Shop -> ") == 1


def test_a_run_leaves_the_compiler_server_as_a_bare_build_does(shop):
    def leaves_a_server(build):
        for pid in compiler_servers(shop):
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not compiler_servers(shop), "no compiler server is left")
        (shop.root / "Shop/Scenario.cs").touch()
        assert build() == 0
        return bool(compiler_servers(shop))

    bare = ["dotnet", "build", "Xunit2.Tests"]
    expected = leaves_a_server(lambda: subprocess.call(bare, cwd=shop.root, env=shop.env))
    with changed(shop, {"proctor.yaml": config(path="Xunit2.Tests")}):
        assert leaves_a_server(lambda: shop.run().code) == expected


def test_the_bundle_has_the_platform_log_and_a_trx_report(shop):
    assert len(list(shop.first.bundle.rglob("vstest.log"))) == 4
    assert shop.proctor("--json", "verify", *shop.first.bundle.rglob("*.trx")).counts == (24, 0, 2)


def test_with_no_build_msbuild_starts_only_after_a_project_file_has_changed(shop):
    calls = shop.scratch / "calls"
    spy = f'#!/bin/sh\necho "$1" >>{calls}\nexec {shutil.which("dotnet")} "$@"\n'
    env = {"PATH": f"{shop.write('spy/dotnet', spy, executable=True).parent}:{shop.env['PATH']}"}
    assert shop.run("--no-build", "Xunit2.Tests", env=env).counts == (5, 0, 1)
    assert calls.read_text().split() == ["exec"]

    moved = "<Project><PropertyGroup><AssemblyName>Moved</AssemblyName></PropertyGroup></Project>"
    with changed(shop, {"Xunit2.Tests/Xunit2.Tests.csproj.user": moved}):
        shop.run("--no-build", "Xunit2.Tests", env=env)
    assert calls.read_text().split()[:2] == ["exec", "build"]


def test_coverage_under_vstest(shop):
    """As a project, and as an assembly, which does not say where the collector is."""
    suites = {"project": {"path": "Xunit2.Tests"}, "assembly": {"path": assembly("MSTest")}}
    file = json.dumps({"defaults": {"runner": "dotnet"}, "suites": suites})
    with changed(shop, {"proctor.yaml": file}):
        outcome = shop.run("--no-build", "--coverage")
    assert verdict(outcome) == (0, []), outcome
    lines = reached(outcome, "Shop/Scenario.cs")
    assert lines['return Is("fail") ? 3 : 2;']
    assert not lines["WaitForTheBank();"]


def test_coverage_under_the_testing_platform_needs_its_extension(shop):
    check_unmeasured(
        play(shop, "Xunit3-mtp", "pass", "--coverage"),
        "package Microsoft.Testing.Extensions.CodeCoverage",
    )


def test_the_whole_solution_under_the_testing_platform(shop):
    with changed(shop, {"global.json": MTP, "proctor.yaml": config(path="Shop.slnx")}):
        outcome = shop.run("--no-build", env={"SCENARIO": "fail"})
    assert verdict(outcome) == (1, ["test-failed"]), outcome
    assert outcome.counts == (20, 4, 2)
    assert len(list(outcome.bundle.rglob("*.diag"))) == 3  # xUnit v2 knows only VSTest.


@pytest.mark.parametrize(
    "way", ["NUnit-vstest", "NUnit-mtp", "NUnit-console", "MSTest-vstest", "MSTest-mtp"]
)
def test_inconclusive_is_told_from_skipped_in_german(shop, way):
    german = {"LC_ALL": "de_DE.UTF-8", "DOTNET_CLI_UI_LANGUAGE": "de"}
    outcome = play(shop, way, "inconclusive", env=german)
    assert verdict(outcome) == (3, ["inconclusive"]), outcome
    assert ORDERS + "Adds" in outcome.finding("inconclusive")["message"]
    counts = outcome.json["counts"]
    rejected_theory_rows = 1 if way.startswith("NUnit") else 0
    assert (counts["inconclusive"], counts["skipped"]) == (1, 1 + rejected_theory_rows)


@pytest.mark.parametrize(
    "way",
    [
        "NUnit-mtp",
        "MSTest-vstest",
        "Xunit2-vstest",
        "Xunit2-console",
        "Xunit3-vstest",
        "Xunit3-mtp",
    ],
)
def test_an_odd_name_selects_exactly_its_row(shop, way):
    name = ODD_ROWS[way.split("-")[0]]
    outcome = play(shop, way, "rows", "-f", exactly(name))
    assert outcome.counts == (0, 1, 0), outcome
    assert failed_names(outcome) == [name]


@pytest.mark.parametrize("way", ["NUnit-vstest", "NUnit-mtp", "MSTest-mtp", "Xunit2-vstest"])
def test_a_retry_runs_only_the_failed_rows(shop, way):
    outcome = play(shop, way, "flaky", "--retries", "1")
    assert verdict(outcome) == (0, ["flaky"]), outcome
    (retry,) = [trx for trx in outcome.bundle.rglob("*.trx") if "Refunds" not in trx.read_text()]
    assert retry.read_text().count("<UnitTestResult ") == 1


@pytest.mark.parametrize(
    ("way", "expression"),
    [
        ("MSTest-vstest", "Category=Slow"),
        ("Xunit2-vstest", "TestCategory=Slow"),
        ("Xunit3-mtp", "TestCategory=Slow&FullyQualifiedName~Orders"),
        ("Xunit2-vstest", "Name=Refunds"),
        ("NUnit-vstest", "ClassName=Shop.Tests.Orders&Category=Slow"),
    ],
)
def test_properties_that_an_adapter_lacks_are_translated(shop, way, expression):
    outcome = play(shop, way, "pass", "-f", expression)
    assert [name.rpartition(".")[2] for name in executed_names(outcome)] == ["Refunds"], outcome


@pytest.mark.parametrize("way", ["NUnit-vstest", "NUnit-mtp"])
def test_more_than_2000_names_are_not_dropped(shop, way):
    outcome = play(shop, way, "many", "-f", r"ClassName=Shop.Tests.Stock&Name!=Counts\(7\)")
    assert outcome.counts == (2199, 0, 0), outcome


@pytest.mark.parametrize("way", ["MSTest-vstest", "MSTest-mtp"])
def test_an_early_exit_names_its_case(shop, way):
    outcome = play(shop, way, "exit", env={"TESTINGPLATFORM_EXITCODE_IGNORE": "2;3;7;8"})
    assert outcome.code in {1, 3}, outcome
    assert REFUNDS in outcome.json["findings"][0]["message"], outcome


@pytest.mark.parametrize(
    ("way", "scenario", "expected"),
    [
        ("Xunit3-console", "exit", (3, ["incomplete-results"])),
        ("Xunit3-vstest", "crash", (1, ["crashed"])),
    ],
)
def test_a_host_that_waits_for_an_ended_worker_is_no_timeout(shop, way, scenario, expected):
    outcome = play(shop, way, scenario)
    assert verdict(outcome) == expected, outcome


def test_an_early_exit_under_dotnet_test_fails(shop):
    assert verdict(play(shop, "MSTest-console", "exit")) == (1, ["exit-status"])


@pytest.mark.parametrize("way", ["MSTest-vstest", "NUnit-mtp"])
def test_a_crash_names_its_case(shop, way):
    outcome = play(shop, way, "crash")
    assert verdict(outcome) == (1, ["crashed"]), outcome
    assert failed_names(outcome) == [REFUNDS]


@pytest.mark.parametrize("way", ["Xunit2-vstest", "Xunit3-mtp"])
def test_case_timeout_ends_the_hung_case_and_shows_its_stack(shop, way):
    outcome = play(shop, way, "hang", "-f", "Refunds", **{"case-timeout": "1s"})
    assert "timeout" in outcome.codes, outcome
    assert failed_names(outcome) == [REFUNDS]
    assert "Shop.Scenario.WaitForTheBank()" in (outcome.bundle / "failures.md").read_text()


def test_case_timeout_through_dotnet_test_leaves_no_memory_dump(shop):
    outcome = play(shop, "MSTest-console", "hang", "-f", "Refunds", **{"case-timeout": "8s"})
    assert verdict(outcome) == (1, ["timeout"]), outcome
    assert failed_names(outcome) == [REFUNDS]
    assert not list(outcome.bundle.rglob("*.dmp"))


@pytest.mark.parametrize("way", ["NUnit-vstest", "NUnit-mtp"])
def test_a_failed_fixture_teardown_fails_the_run(shop, way):
    outcome = play(shop, way, "teardown")
    assert verdict(outcome) == (1, ["run-error"]), outcome


@pytest.mark.parametrize("way", ["NUnit-vstest", "NUnit-mtp"])
def test_the_users_runsettings_apply(shop, way):
    reports = shop.scratch / way
    settings = f"""<RunSettings>
        <TestRunParameters><Parameter name="currency" value="EUR"/></TestRunParameters>
        <NUnit><TestOutputXml>{reports}</TestOutputXml></NUnit></RunSettings>"""
    with changed(shop, {"euro.runsettings": settings}):
        outcome = play(shop, way, "euro", runsettings="euro.runsettings")
    assert outcome.counts == (8, 0, 0), outcome
    assert [file.name for file in reports.iterdir()] == ["NUnit.Tests.xml"]


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (["--no-such-option"], (1, ["exit-status"])),
        (["--minimum-expected-tests", "7"], (3, ["too-few-tests"])),
        (["--report-trx"], (0, [])),
    ],
)
def test_options_of_the_testing_platform(shop, args, expected):
    env = {"TESTINGPLATFORM_EXITCODE_IGNORE": "5;9"}
    outcome = play(shop, "MSTest-mtp", "pass", env=env, args=args)
    assert verdict(outcome) == expected, outcome


def test_the_commands_in_the_manual(shop):
    assert passes(shop, "dotnet") == [1]


def test_dotnet_test_is_adopted_with_its_options(shop):
    results = shop.scratch / "results"
    command = ["dotnet", "test", "NUnit.Tests", "--no-build", "--filter", "Category=Slow"]
    command += ["--logger", "trx;LogFileName=own.trx", "--results-directory", results]
    outcome = shop.run("--", *command, env={"SCENARIO": "fail"})
    assert outcome.counts == (0, 1, 0), outcome
    assert failed_names(outcome) == [REFUNDS]
    assert (results / "own.trx").exists()


class SharedShop(Scenarios):
    """The common scenarios, on the solution that is built already."""

    runner = "dotnet"
    failing = REFUNDS
    hit = ("Category=Slow|Name~Labels", 3)
    hang_timeout = "5s"
    way: str
    # These two need a build; see the tests of a lone project.
    test_zero_tests = test_does_not_compile = None

    @pytest.fixture(scope="class")
    def built(self, shop):
        framework, mode = self.way.split("-")
        files = {"global.json": MTP if mode == "mtp" else None}
        keys = {"path": assembly(framework)}
        shutil.rmtree(shop.root / ".proctor")  # Its history knows `sample` by other tests.
        with changed(shop, {**files, "proctor.yaml": config(**keys)}):
            yield shop

    def test_a_hang(self, built):
        outcome = built.run("--timeout", self.hang_timeout, env={"SCENARIO": "hang"})
        assert (outcome.code, "timeout" in outcome.codes) == (1, True), outcome


class TestNunitUnderVstest(SharedShop):
    way = "NUnit-vstest"
    total = 8
    awkward_names = (ODD_ROWS["NUnit"],)


class TestMstestUnderTheTestingPlatform(SharedShop):
    way = "MSTest-mtp"
    total = 6
    awkward_names = (ODD_ROWS["MSTest"],)


def test_the_build_is_skipped_only_while_nothing_has_changed(shop):
    def builds():
        outcome = shop.run("-f", "Adds", "Xunit2.Tests")
        assert outcome.counts == (1, 0, 0), outcome
        return "Shop -> " in (outcome.bundle / "console.log").read_text()

    # The first may come too soon after a change to count.
    assert not (builds() and builds() and builds())
    source = shop.root / "Shop/Scenario.cs"
    times = source.stat()
    source.write_text(source.read_text())
    os.utime(source, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert builds()


def test_new_source_is_built_and_an_old_binary_never_passes(shop):
    files = {"proctor.yaml": config(path="Xunit2.Tests")}
    with changed(shop, {**files, "Xunit2.Tests/Orders.cs": "class Broken {"}):
        outcome = shop.run()
        assert verdict(outcome) == (1, ["build-failed"]), outcome
        assert "CS1513" in (outcome.bundle / "failures.md").read_text()
    with changed(shop, {**files, "Xunit2.Tests/Orders.cs": "namespace Shop.Tests;\n"}):
        assert verdict(shop.run()) == (3, ["no-tests"])


def test_several_frameworks_in_the_configuration_of_the_last_build(shop):
    project_file = """<Project Sdk="Microsoft.NET.Sdk">
      <PropertyGroup>
        <TargetFramework></TargetFramework>
        <TargetFrameworks>net48;net8.0;net10.0</TargetFrameworks>
        <LangVersion>latest</LangVersion>
        <ImplicitUsings>disable</ImplicitUsings>
      </PropertyGroup>
      <ItemGroup>
        <PackageReference Include="Microsoft.NET.Test.Sdk" Version="18.12.0" />
        <PackageReference Include="xunit" Version="2.9.3" />
        <PackageReference Include="xunit.runner.visualstudio" Version="3.1.5" />
      </ItemGroup>
    </Project>"""
    source = """namespace Wide;
    public class Build
    {
    #if !DEBUG
        [Xunit.Fact] public void IsRelease() { }
    #endif
    }"""
    # The SDK's own runtime is the only one that is sure to be there.
    missing = '{"framework": {"name": "Absent.App", "version": "8.0.0"}}'
    files = {"Wide/Wide.csproj": project_file, "Wide/Build.cs": source}
    try:
        with changed(shop, files):
            release = ["dotnet", "test", "Wide", "-c", "Release", "-f", "net10.0"]
            outcome = shop.run("--", *release)
            assert outcome.counts == (1, 0, 0), outcome

            with changed(shop, {"proctor.yaml": config(path="Wide")}):
                outcome = shop.run(env={"DOTNET_ROLL_FORWARD": "Major"})
                assert (verdict(outcome), outcome.counts) == ((0, []), (2, 0, 0)), outcome
                assert "net48, which needs Windows" in outcome.stdout

                runtime = "Wide/bin/Release/net8.0/Wide.runtimeconfig.json"
                with changed(shop, {runtime: f'{{"runtimeOptions": {missing}}}'}):
                    outcome = shop.run("--no-build")
                assert verdict(outcome) == (3, ["not-started"]), outcome
                assert "Absent.App 8.0.0" in outcome.finding("not-started")["message"]
    finally:
        shutil.rmtree(shop.root / "Wide")


def test_init_writes_a_solution_as_one_each(project):
    project.copy("tests/projects/dotnet")
    project.write("tools/Lone.Tests/Lone.Tests.fsproj", '<Project Sdk="MSTest.Sdk/4.5.3"/>')
    assert project.proctor("init").code == 0
    lines = (project.root / "proctor.yaml").read_text().split()
    assert (lines.count("Shop.slnx"), lines.count("path:")) == (1, 1)
    plan = project.proctor("run", "--dry-run").stdout
    assert "Shop/NUnit.Tests" in plan
    assert "Lone.Tests" in plan


def test_a_missing_sdk_is_named(project):
    project.copy("tests/projects/dotnet")
    (project.scratch / "empty").mkdir()
    outcome = project.run(env={"PATH": str(project.scratch / "empty")})
    assert outcome.verdict == (3, ["not-started"]), outcome
    assert "install the .NET SDK" in outcome.stdout
