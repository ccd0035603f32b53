"""`check` holds every test project to exactly one lane."""

import json

import pytest

CSPROJ = """<Project Sdk="Microsoft.NET.Sdk"><ItemGroup>
<PackageReference Include="Microsoft.NET.Test.Sdk" Version="17.0.0" />
<PackageReference Include="MSTest" Version="3.0.0" /></ItemGroup></Project>"""
A, B = "tests/A/A.csproj", "tests/B/B.csproj"


def write_solution(project, name, *paths):
    projects = "".join(f'<Project Path="{path}" />' for path in paths)
    project.write(name, f"<Solution>{projects}</Solution>")


@pytest.fixture
def service(project):
    project.write(A, CSPROJ)
    project.write(B, CSPROJ)
    project.write("src/App/App.csproj", '<Project Sdk="Microsoft.NET.Sdk" />')
    write_solution(project, "All.slnx", A, B, "src/App/App.csproj")
    write_solution(project, "Fast.slnx", A, "src/App/App.csproj")
    write_solution(project, "Slow.slnx", B)
    project.write("run.sh", f"#!/bin/sh\n# not {A}\ndotnet test tests/B\n", executable=True)
    return project


def check(project, fast, slow, **top):
    """The messages of the problems, and of the notes about test projects."""
    suites = {"one": {"lane": "fast", **fast}, "two": {"lane": "slow", **slow}}
    project.configure(json.dumps({"lanes": {"fast": {}, "slow": {}}, **top, "suites": suites}))
    outcome = project.proctor("--json", "check")
    problems = [problem["message"] for problem in outcome.json["problems"]]
    assert outcome.code == (2 if problems else 0)
    notes = [note["message"] for note in outcome.json["notes"]]
    return problems, [note for note in notes if "test project" in note]


def dotnet(**keys):
    return {"runner": "dotnet", **keys}


FAST, SLOW, OTHER = dotnet(each="Fast.slnx"), dotnet(each="Slow.slnx"), {"run": "true"}
TOOL = {"params": {"tool": {"default": "A", "values": ["A", "B"]}}}


@pytest.mark.parametrize(
    ("fast", "slow", "top"),
    [
        (FAST, SLOW, {}),
        (dotnet(path="tests/A"), dotnet(path=B), {}),
        (dotnet(each="tests/*"), OTHER, {}),
        (FAST, {"run": "./run.sh"}, {}),
        (FAST, {"run": ["dotnet", "test", "Slow.slnx"]}, {}),
        (FAST, {"run": "true", "path": "tests/B"}, {}),
        (FAST, OTHER, {"exclude-projects": ["B"]}),
        (dotnet(each="All.slnx", filter="Category=X"), dotnet(path=A, filter="Category!=X"), {}),
        (dotnet(each="All.slnx", framework="net8.0"), dotnet(path=A, framework="net48"), {}),
        (dotnet(each="All.slnx", params=[]), dotnet(path=A), TOOL),
        (dotnet(path="tests/$PARAM_TOOL"), OTHER, TOOL),
        (dotnet(path="tests/$PARAM_TOOL"), OTHER, {"params": {"tool": {"default": "A"}}}),
    ],
)
def test_healthy_lanes(service, fast, slow, top):
    assert check(service, fast, slow, **top) == ([], [])


@pytest.mark.parametrize("slow", [SLOW, {"run": "./run.sh"}])
def test_a_new_project_is_in_no_lane_until_it_is_marked(service, slow):
    service.write("tests/C/C.csproj", CSPROJ)
    missing = "the test project tests/C/C.csproj (dotnet) is in no lane"
    assert check(service, FAST, slow) == ([missing], [])
    service.write("tests/C/proctor_skip.yaml", "")
    assert check(service, FAST, slow) == ([], [])


def test_a_project_that_no_value_of_a_parameter_reaches(service):
    service.write("tests/C/C.csproj", CSPROJ)
    (problem,), _ = check(service, dotnet(path="tests/$PARAM_TOOL"), OTHER, **TOOL)
    assert "tests/C/C.csproj" in problem


def test_a_project_in_two_lanes(service):
    write_solution(service, "Slow.slnx", A, B)
    twice = f"the test project {A} is in two lanes: fast (suite one/A) and slow (suite two/A)"
    assert check(service, FAST, SLOW) == ([twice], [])
    assert check(service, FAST, {**SLOW, "env": {"DB": "real"}}) == (
        [],
        [f"{twice}, with different `env`"],
    )
    problems, (note,) = check(service, {**FAST, "filter": "Category=Smoke"}, SLOW)
    assert not problems and "is partly in two lanes" in note


def test_projects_of_other_languages(project):
    project.write("api/pytest.ini", "[pytest]\n")
    project.write("api/unit/test_a.py", "def test_a(): pass\n")
    project.write("api/slow/test_b.py", "def test_b(): pass\n")
    project.write("Makefile", "test:\n\tproctor run\n")
    halves = [{"runner": "pytest", "path": f"api/{half}"} for half in ("unit", "slow")]
    assert check(project, *halves) == ([], [])
    project.write("cli/go.mod", "module cli\n")
    project.write("cli/a_test.go", "package cli\n")
    assert check(project, *halves) == (["the test project cli (go) is in no lane"], [])
    assert check(project, halves[0], {"run": "cd cli && go test ./..."}) == ([], [])


def test_with_no_lanes_a_command_may_run_anything(service):
    service.configure("suites: {all: {run: 'true'}}")
    outcome = service.proctor("check")
    assert (outcome.code, "is in no lane" in outcome.stdout) == (0, True)
    service.configure("suites: {all: {runner: dotnet, each: Fast.slnx}}")
    assert service.proctor("check").code == 2
