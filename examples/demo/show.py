"""Runs the demo, and fails unless proctor found exactly its two bugs. Usage: show.py PROCTOR"""

import json
import os
import subprocess
import sys
from pathlib import Path

DEMO = Path(__file__).resolve().parent
EXPECTED = {
    "proctor's exit status": 1,
    "findings": [("billing", "test-failed"), ("stock", "incomplete-results")],
    "failed tests": ["test_billing.py::test_loses_no_cent"],
    "GoogleTest's exit status": 0,
}


def show(title: str, command: list[str | Path]) -> int:
    print(f"\n$ {title}", flush=True)
    status = subprocess.call(command, cwd=DEMO)
    print(f"(exit status {status})", flush=True)
    return status


def main(proctor: Path) -> int:
    # `make demo` installed pytest for this Python, whatever environment is active.
    os.environ.pop("VIRTUAL_ENV", None)
    os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]

    status = show("cd examples/demo && proctor run", [proctor, "run"])
    stored = subprocess.run([proctor, "show", "--json"], cwd=DEMO, stdout=subprocess.PIPE)
    summary = json.loads(stored.stdout)
    alone = show("build/stock_test    # without proctor", [DEMO / "build" / "stock_test"])
    seen = {
        "proctor's exit status": status,
        "findings": sorted((each["suite"], each["code"]) for each in summary["findings"]),
        "failed tests": [each["name"] for each in summary["failed"]],
        "GoogleTest's exit status": alone,
    }
    if seen != EXPECTED:
        print(f"\nThe demo went wrong.\nexpected: {EXPECTED}\n     saw: {seen}")
        return 1
    print(
        "\nproctor found both planted bugs. billing has a test that fails."
        "\nstock exits with 0 in its second test of three, which any CI would take for a pass."
    )
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
