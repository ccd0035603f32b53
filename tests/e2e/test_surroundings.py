"""Odd but real places to run in: a CI service's log, a cleaned tree, a read-only checkout."""

import re
import subprocess

from harness import PROCTOR

CI_COMMANDS = [
    "::error file=a::boo",
    "  ::Stop-Commands::token",
    "x ##[group]y",
    "##vso[task.complete result=Succeeded]",
    "##teamcity[buildStatus status='SUCCESS']",
]
CI_COMMAND = re.compile(r"^\s*::(error|stop-commands)|##(vso|teamcity)?\[", re.I | re.M)


def test_a_ci_service_finds_no_command_in_the_output(project):
    project.write("lines", "\n".join(["first", *CI_COMMANDS, "::testing::Test std::error::Error"]))
    project.configure("suites: {a: {run: 'cat lines; exit 1'}}")
    shown = project.proctor("run", "-v").stdout
    assert not CI_COMMAND.search(shown), shown
    assert shown.count("task.complete result=Succeeded") == 2
    assert shown.count("::testing::Test std::error::Error") == 2
    assert "\\::testing" not in shown


def test_json_and_the_rerun_command_keep_a_name_that_looks_like_a_ci_command(project):
    project.write(
        "test_a.py",
        """
        import pytest
        @pytest.mark.parametrize("x", ["##vso[a]", "other"])
        def test_a(x): assert x == "other"
        """,
    )
    outcome = project.run()
    assert not CI_COMMAND.search(outcome.stdout)
    (failure,) = outcome.json["failed"]
    assert failure["name"] == "test_a.py::test_a[##vso[a]]"
    (rerun,) = re.findall("rerun: proctor (.*)", project.proctor("show").stdout)
    again = subprocess.run(
        ["bash", "-c", f'"$0" {rerun}', PROCTOR],
        cwd=project.root,
        env=project.env,
        capture_output=True,
        text=True,
        check=False,
    )
    assert "0 passed, 1 failed" in again.stdout
