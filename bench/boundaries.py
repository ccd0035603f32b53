"""What all four boundaries cost a pytest suite that works with files, and a .NET lane."""

import json
import shutil
import sys
from pathlib import Path

from frame import REPOSITORY, Bench, proctor

ALL = ["spawn", "network", "listen", "database"]
MODULES = 20
TESTS = """
import json
import pytest

@pytest.mark.parametrize("n", range(25))
def test_round_trip(tmp_path, n):
    (tmp_path / "it.json").write_text(json.dumps(list(range(n))))
    assert len(json.loads((tmp_path / "it.json").read_text())) == n
"""


def compare(bench: Bench, work: str, folder: Path, suite: dict[str, object], passed: int) -> None:
    commands = []
    for name, forbid in {"watched.yaml": ALL, "free.yaml": []}.items():
        (folder / name).write_text(json.dumps({"suites": {"it": {**suite, "forbid": forbid}}}))
        commands.append(proctor("--config", name, "run", cwd=folder, prints=f"{passed} passed"))
    watched, free = bench.time(*commands, runs=15)
    bench.within(work, watched, "without", free, target=1.03)


def measure(bench: Bench) -> None:
    python = bench.folder("python")
    for number in range(MODULES):
        (python / f"test_{number}.py").write_text(TESTS)
    pytest = {"runner": "pytest", "program": [sys.executable, "-m", "pytest"]}
    compare(bench, "boundaries, 500 pytest cases", python, {**pytest}, MODULES * 25)

    bench.env.update(
        TESTINGPLATFORM_TELEMETRY_OPTOUT="1",
        DOTNET_CLI_TELEMETRY_OPTOUT="1",
        UseSharedCompilation="false",
        MSBUILDDISABLENODEREUSE="1",
    )
    service = bench.folder("service")
    shutil.copytree(REPOSITORY / "examples" / "service", service, dirs_exist_ok=True)
    lane: dict[str, object] = {"runner": "dotnet", "each": "Tests.Fast.slnx"}
    compare(bench, "boundaries, 2 MSTest modules", service, lane, 7)
