"""The schemata engine on C#. One run of tests/projects/schemata/csharp serves every test.

Its libraries make warnings errors. One is C# 3 on .NET Standard; the other sees its internals, and
has nullable references and analyzers. The suites' filter leaves out a test that always fails.
"""

import pytest
from test_dotnet import dotnet_project

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    project = dotnet_project(tmp_path_factory.mktemp("traps"))
    project.copy("tests/projects/schemata/csharp")
    return project.proctor("--json", "mutate", "--all", "--engine", "schemata")


def fates(outcome, function):
    return {
        (mutant["original"], mutant["replacement"].strip(), mutant["status"])
        for mutant in outcome.json["mutants"]
        if mutant.get("function") == function
    }


def test_one_build_serves_all_but_a_constant_and_the_woven_code_is_as_it_was(outcome):
    assert outcome.verdict == (1, []), outcome
    naive = [each for each in outcome.json["mutants"] if each["engine"] != "schemata"]
    assert [(each["original"], each["status"]) for each in naive] == [("8", "killed")], outcome
    assert outcome.json["notes"] == []


@pytest.mark.parametrize(
    "function",
    [
        *["Overload", "Tree", "Length", "Parse", "Pattern", "LocalConstant", "Branches"],
        *["Twice", "Later", "Size", "Switch", "Toggle"],
    ],
)
def test_what_a_conditional_would_get_wrong_is_killed(outcome, function):
    assert {status for _, _, status in fates(outcome, function)} == {"killed"}


def test_an_error_that_another_hides_is_found(outcome):
    assert [
        (each["file"], each["replacement"], f":{each['line']}: error CS0019" in each["reason"])
        for each in outcome.json["mutants"]
        if each["status"] == "uncompilable"
    ] == [("Modern/Traps.cs", "+", True), ("Old/Tickets.cs", "+", True)]


def test_each_framework_is_hosted_and_static_state_does_not_leak(outcome):
    escaped = [each for each in outcome.json["mutants"] if each["status"] == "survived"]
    assert [each["replacement"] for each in escaped if each.get("function") == "Draw"] == [">="] * 4
    # Only a host words a kill so, and only once the same test has passed there with no mutant.
    assert {each.get("reason") for each in outcome.json["mutants"]} >= {
        "unit/MSTest.Tests: Tests.Draws (10,5) failed",
        "unit/NUnit.Tests: Tests.Draws failed",
        "unit/Xunit2.Tests: Tests.Draws failed",
        "unit/Xunit3.Tests: Tests.Draws(high: 10, low: 5) failed",
    }


def test_a_copy_that_passes_on_its_line_number_keeps_it(outcome):
    assert {fate for fate in fates(outcome, "Line") if fate[2] != "killed"} == {
        (">", ">=", "survived")
    }


def test_a_copy_that_throws_has_its_line_in_the_stack_trace(outcome):
    assert (">", ">=", "survived") in fates(outcome, "Throws")


def test_a_kill_names_the_row_that_failed(outcome):
    [boundary] = [
        each
        for each in outcome.json["mutants"]
        if (each.get("function"), each["operator"]) == ("Pattern", "boundary")
    ]
    assert boundary["killed_by"] == ['Tests.Pattern(value: 5, size: "large")']


def test_a_host_outlives_an_endless_loop(outcome):
    assert ("++", "--", "killed") in fates(outcome, "Repeat")


def test_code_that_is_not_reached(outcome):
    assert fates(outcome, "Unreached") == {("value", "0", "unreached")}
