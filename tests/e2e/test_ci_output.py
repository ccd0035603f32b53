"""What a run shows on GitHub Actions."""

import pytest

REPORT = """
<testsuite><testcase name="a, b: c" file="t.py" line="7">
<failure message="100% wrong&#10;::add-mask::x">at t.py:7</failure>
</testcase></testsuite>
"""


@pytest.fixture
def github(project):
    project.env.update(
        GITHUB_ACTIONS="true",
        GITHUB_WORKSPACE=str(project.scratch),
        GITHUB_STEP_SUMMARY=str(project.write("../summary.md", "earlier step\n")),
    )
    project.write("sub/t.py", "")
    project.write("sub/r.xml", REPORT)
    project.configure("""
        suites:
          unit: {cwd: sub, run: cat r.xml, results: {from: stdout}}
          empty: {run: echo 1..0, results: {from: stdout}}
    """)
    return project


def commands(outcome):
    lines = (outcome.stdout + outcome.stderr).splitlines()
    return [line for line in lines if line.lstrip().startswith("::")]


@pytest.mark.parametrize("words", [[], ["--json"], ["-v"]])
def test_only_proctor_issues_commands(github, words):
    finding, failure = commands(github.proctor("run", *words))
    assert finding.startswith("::error title=empty%3A no-tests::no test was found%0A")
    assert failure.startswith("::error file=project/sub/t.py,line=7,title=unit%3A a%2C b%3A c::")
    assert "100%25 wrong%0A" in failure


def test_the_summary_is_added_once(github):
    github.proctor("run")
    assert commands(github.proctor("show")) == []
    summary = (github.scratch / "summary.md").read_text()
    assert summary.startswith("earlier step\n") and summary.count("| unit |") == 1


def test_a_summary_that_cannot_be_written_changes_no_verdict(github):
    outcome = github.proctor("run", "--", "true", env={"GITHUB_STEP_SUMMARY": "/no/such/file"})
    assert outcome.code == 0 and "cannot add to the step summary" in outcome.stderr


def test_elsewhere_there_is_none_of_it(github):
    assert commands(github.proctor("run", env={"GITHUB_ACTIONS": ""})) == []
    assert (github.scratch / "summary.md").read_text() == "earlier step\n"
