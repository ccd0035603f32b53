"""examples/real-workspace, in a repository with a submodule and uncommitted work."""

import pytest
from manual import follow
from workspaces import Workspace

PREPARE = """
git init -q; mv packages/core ../core
(cd ../core; git init -q; git add .; git commit -qm core)
git submodule -q add ../core packages/core; git add .; git commit -qm all
echo 0.9.1 > packages/app/VERSION; echo idea > packages/core/notes.txt
"""


@pytest.fixture
def example(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.copy("examples/real-workspace")
    workspace.env["PYTHONDONTWRITEBYTECODE"] = "1"
    workspace.sh(PREPARE)
    return workspace


def test_the_commands_of_its_readme_leave_the_work_as_it_was(example):
    before = example.state()
    *runs, alone = follow(example, "real-workspace").values()
    assert [(run.verdict, run.counts) for run in runs] == [
        ((0, []), (count, 0, 0)) for count in (5, 5, 3)
    ]
    assert "Ran 2 tests" in alone.stderr
    assert example.state() == before


def test_under_restore_the_leaked_commit_is_reported_and_undone(example):
    before = example.state()
    outcome = example.run("--workspace", "restore")
    assert (outcome.verdict, outcome.counts) == ((3, ["workspace-changed"]), (5, 0, 0)), outcome
    assert example.state() == before
