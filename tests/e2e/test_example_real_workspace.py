"""examples/real-workspace, in a repository with a submodule and uncommitted work."""

import pytest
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


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ([], (0, [])),
        (["--workspace", "copy"], (0, [])),
        (["--workspace", "restore"], (3, ["workspace-changed"])),
    ],
)
def test_the_pipeline_leaves_the_work_as_it_was(example, words, verdict):
    before = example.state()
    outcome = example.run(*words)
    assert (outcome.verdict, outcome.counts) == (verdict, (5, 0, 0)), outcome
    assert example.state() == before


def test_one_file_protects_itself(example):
    before = example.state()
    assert "Ran 2 tests" in example.sh("cd tests/versioner; python3 -m unittest 2>&1")
    assert example.state() == before
