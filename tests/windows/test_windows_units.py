"""The scope's contract, and the unit tests that meet paths, files or sizes, built for Windows."""

import subprocess

import pytest
from test_scope import assert_contract_holds
from wine import BUILD, WINE

# Each with the cases that are left out.
UNITS = {
    "test_artifacts": [],
    "test_bundle": [],
    "test_dotnet_projects": [],
    "test_front_ends": [],
    "test_git": ["/git/wait-is-bounded"],  # It needs sleep.
    # Wine cannot make a link; and an escaped * is [*] there, which counts as a wildcard.
    "test_glob": ["/glob/finding", "/glob/escaping"],
    "test_history": [],
    "test_results": [],
    "test_settings": [],
    "test_units": [],
}


@pytest.fixture(scope="module", autouse=True)
def built():
    subprocess.run(["cmake", "--build", BUILD, "--target", "test_scope", *UNITS], check=True)


def test_scope(project, tmp_path):
    assert_contract_holds([*WINE, BUILD / "scope/test_scope.exe"], tmp_path, project.env)


@pytest.mark.parametrize("name", UNITS)
def test_unit(project, tmp_path, name):
    skips = [word for case in UNITS[name] for word in ("-s", case)]
    command = [*WINE, BUILD / f"unit/{name}.exe", "--tap", *skips]
    assert_contract_holds(command, tmp_path, project.env)
