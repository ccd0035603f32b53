"""Fixtures for the tests under Wine, which borrow the harness and the rows of tests/e2e."""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))


@pytest.fixture(scope="session")
def wine(tmp_path_factory):
    from wine import Wine

    machine = Wine(tmp_path_factory.mktemp("wine"))
    yield machine
    machine.close()


@pytest.fixture
def project(tmp_path, wine):
    """An empty project folder on drive Z, with a scratch HOME beside it."""
    from wine import WindowsProject

    return WindowsProject(tmp_path, wine)
