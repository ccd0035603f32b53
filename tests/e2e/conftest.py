"""Fixtures for every test."""

import signal

import pytest
from harness import Project, take_sanitizer_reports
from hosts import Machine
from workspaces import SEED, Workspace

pytest.register_assert_rewrite("scenarios")

# A background job or nohup ignores these, and proctor would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
for ignored in (signal.SIGQUIT, signal.SIGHUP, signal.SIGTSTP):
    signal.signal(ignored, signal.SIG_DFL)


def pytest_collection_modifyitems(items):
    """A worker takes a whole file, so one that is long must not be left for the end."""
    longest = {"test_runner_java", "test_dotnet", "test_javascript", "test_files"}
    items.sort(key=lambda item: item.path.stem not in longest)


@pytest.fixture(autouse=True)
def no_sanitizer_report():
    """Also hears processes that have no standard error, or that outlive the one a test started."""
    yield
    reports = take_sanitizer_reports()
    assert not reports, reports


@pytest.fixture
def project(tmp_path):
    """An empty project folder, with a scratch HOME beside it."""
    return Project(tmp_path)


@pytest.fixture
def repo(tmp_path):
    """A project that is a git repository with one commit."""
    workspace = Workspace(tmp_path)
    workspace.sh(SEED)
    return workspace


@pytest.fixture
def machine(tmp_path):
    """Makes projects that compete for one machine."""
    shared = Machine(tmp_path)
    yield shared
    shared.clean_up()
