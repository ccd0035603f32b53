"""A built solution of 8 test projects, beside `dotnet test --no-build`, in both of its modes."""

import json
from pathlib import Path

from frame import Bench, Command, proctor

PROJECTS = 8
CASES = 50
# A package list, an attribute for the class, one for each test, and the assertion.
FRAMEWORKS = {
    "NUnit": (
        {"Microsoft.NET.Test.Sdk": "18.12.0", "NUnit": "4.6.1", "NUnit3TestAdapter": "6.3.1"},
        "using NUnit.Framework;",
        "[Test]",
        "Assert.That(N.ToString().Length, Is.Positive)",
    ),
    "MSTest": (
        {"MSTest": "4.5.3"},
        "using Microsoft.VisualStudio.TestTools.UnitTesting; [TestClass]",
        "[TestMethod]",
        "Assert.IsNotNull(N.ToString())",
    ),
    "xUnit": (
        {
            "Microsoft.NET.Test.Sdk": "18.12.0",
            "xunit": "2.9.3",
            "xunit.runner.visualstudio": "3.1.5",
        },
        "using Xunit;",
        "[Fact]",
        "Assert.NotEmpty(N.ToString())",
    ),
}


def write_solution(folder: Path, frameworks: list[str], properties: str) -> None:
    members = ""
    for number in range(PROJECTS):
        packages, heading, attribute, assertion = FRAMEWORKS[frameworks[number % len(frameworks)]]
        name = f"Part{number}.Tests"
        references = "".join(
            f'<PackageReference Include="{package}" Version="{version}" />'
            for package, version in packages.items()
        )
        tests = "".join(
            f"{attribute} public void Case{n}() => {assertion.replace('N.', f'{n}.')};\n"
            for n in range(CASES)
        )
        (folder / name).mkdir()
        (folder / name / "Tests.cs").write_text(f"{heading} public class Tests {{\n{tests}}}\n")
        (folder / name / f"{name}.csproj").write_text(
            '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><NuGetAudit>false</NuGetAudit>'
            f"<TargetFramework>net10.0</TargetFramework>{properties}</PropertyGroup>"
            f"<ItemGroup>{references}</ItemGroup></Project>"
        )
        members += f'<Project Path="{name}/{name}.csproj" />'
    (folder / "All.slnx").write_text(f"<Solution>{members}</Solution>")


def compare(bench: Bench, folder: Path, mode: str) -> None:
    bench.run(Command(["dotnet", "build", "--disable-build-servers"], cwd=folder))
    passed = f"{PROJECTS * CASES} passed"
    unbuilt, checked, theirs = bench.time(
        proctor("run", "--no-build", cwd=folder, prints=passed),
        proctor("run", cwd=folder, prints=passed),
        Command(["dotnet", "test", "--no-build"], cwd=folder),
        runs=3,
    )
    peer = "dotnet test --no-build"
    bench.faster(f"8 .NET projects, {mode}, --no-build", unbuilt, peer, theirs, target=2)
    bench.faster(f"8 .NET projects, {mode}", checked, peer, theirs, target=2)


def measure(bench: Bench) -> None:
    bench.env.update(DOTNET_CLI_TELEMETRY_OPTOUT="1", UseSharedCompilation="false")
    vstest, platform = bench.folder("vstest"), bench.folder("platform")
    write_solution(vstest, ["xUnit", "NUnit", "MSTest"], "")
    compare(bench, vstest, "VSTest")

    write_solution(
        platform,
        ["NUnit", "MSTest"],
        "<OutputType>Exe</OutputType><EnableNUnitRunner>true</EnableNUnitRunner>"
        "<EnableMSTestRunner>true</EnableMSTestRunner>",
    )
    runner = {"test": {"runner": "Microsoft.Testing.Platform"}}
    (platform / "global.json").write_text(json.dumps(runner))
    compare(bench, platform, "MTP")
