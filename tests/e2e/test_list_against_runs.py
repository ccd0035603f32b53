"""`list` names tests, and gives them categories, as a run with the real tool does."""

import json
import os
import re
from pathlib import Path

import pytest
from listing_samples import write_sample

pytestmark = pytest.mark.heavy

# The three frameworks in one assembly, so that it is built once.
PROJECT_FILE = """
    <Project Sdk="Microsoft.NET.Sdk">
      <PropertyGroup>
        <TargetFramework>net10.0</TargetFramework>
        <NuGetAudit>false</NuGetAudit>
        <RunAnalyzers>false</RunAnalyzers>
        <UseSharedCompilation>false</UseSharedCompilation>
      </PropertyGroup>
      <ItemGroup>
        <PackageReference Include="MSTest" Version="4.5.3" />
        <PackageReference Include="NUnit" Version="4.6.1" />
        <PackageReference Include="NUnit3TestAdapter" Version="6.3.1" />
        <PackageReference Include="xunit" Version="2.9.3" />
        <PackageReference Include="xunit.runner.visualstudio" Version="3.1.5" />
      </ItemGroup>
    </Project>
    """


def names_run(project, *words):
    outcome = project.run("--report", "ctrf=../run.json", *words)
    assert outcome.code == 0, outcome
    report = json.loads((project.scratch / "run.json").read_text())
    return {re.sub(r" ?[(\[][^(]*[)\]]$", "", test["name"]) for test in report["results"]["tests"]}


def names_listed(project, *words):
    return set(project.proctor("list", "-q", *words).stdout.splitlines())


@pytest.mark.parametrize("sample", ["pytest", "unittest", "node"])
def test_scripts(project, sample):
    write_sample(project, sample)
    assert names_listed(project) == names_run(project)


def test_a_pytest_category_means_the_same(project):
    write_sample(project, "pytest")
    assert names_listed(project, "--category", "db") == names_run(project, "--category", "db")


def test_dotnet(project):
    write_sample(project, "csharp")
    project.write("Shop/Shop.csproj", PROJECT_FILE)
    project.env.update(
        NUGET_PACKAGES=os.environ.get("NUGET_PACKAGES") or f"{Path.home()}/.nuget/packages",
        DOTNET_CLI_TELEMETRY_OPTOUT="1",
        DOTNET_GENERATE_ASPNET_CERTIFICATE="false",
        MSBUILDDISABLENODEREUSE="1",
    )
    assert names_listed(project) == names_run(project)
    chosen = ["-f", "TestCategory=NeedsUI | TestCategory=Document | TestCategory=Tax"]
    assert names_listed(project, *chosen) == names_run(project, *chosen)
