"""Fixtures for the tests that drive the real program."""

import pytest
from harness import Project


@pytest.fixture
def project(tmp_path):
    """An empty project folder, with a scratch HOME beside it."""
    return Project(tmp_path)
