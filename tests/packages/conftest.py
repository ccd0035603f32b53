"""Builds the packages once, from build/ and from the Windows program that the tests use."""

import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(REPOSITORY / "tests" / "e2e"))


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    """Gives the one package that matches a pattern."""
    folder = tmp_path_factory.mktemp("packages")
    inputs = ["build", "build/windows-tested/proctor.exe"]
    subprocess.run([sys.executable, "tools/package", *inputs, folder], cwd=REPOSITORY, check=True)

    def find(pattern):
        (package,) = folder.glob(pattern)
        return package

    return find
