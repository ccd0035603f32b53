"""Checks `proctor verify --json` against a corpus of real reports with known counts.

Usage: check_corpus.py [FOLDER]

The corpus is no part of the project. FOLDER defaults to $PROCTOR_CORPUS, and then to
../shared/corpus beside the checkout; if that is absent there is nothing to check. It holds
results/expected.tsv, with the columns file, format, the counts and sound; "?" accepts anything.
"""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
PROCTOR = os.environ.get("PROCTOR_BINARY", str(REPOSITORY / "build" / "proctor"))
COUNTS = ("total", "passed", "failed", "skipped", "inconclusive")


def differences(report: Path, row: dict[str, str], *options: str) -> list[str]:
    done = subprocess.run(
        [PROCTOR, "verify", "--json", *options, report], capture_output=True, text=True, check=False
    )
    if not done.stdout:
        return [f"exit {done.returncode}: {done.stderr.strip()}"]
    summary = json.loads(done.stdout)
    counts = summary["counts"]
    codes = {finding["code"] for finding in summary["findings"]}
    unsound = codes & {"run-error", "incomplete-results"} or (
        "no-tests" in codes and counts["total"] == 0
    )
    got = {name: str(counts[name]) for name in COUNTS} | {"sound": "no" if unsound else "yes"}
    found = [
        f"{name} is {value}, not {row[name]}"
        for name, value in got.items()
        if row[name] not in ("?", value)
    ]
    healthy = not unsound and counts["passed"] > 0 == counts["failed"] + counts["inconclusive"]
    if (done.returncode == 0) != healthy:
        found.append(f"exit {done.returncode} with {sorted(codes)}")
    return found


def main(words: list[str]) -> int:
    named = words[0] if words else os.environ.get("PROCTOR_CORPUS")
    folder = Path(named or REPOSITORY.parent / "shared" / "corpus")
    if (folder / "results").is_dir():
        folder /= "results"
    if not (folder / "expected.tsv").is_file():
        print(f"no corpus of reports at {folder}: nothing was checked")
        return 2 if named else 0
    with (folder / "expected.tsv").open(newline="", encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    wrong = 0
    for row in rows:
        report = folder / row["file"]
        found = differences(report, row) or differences(report, row, "--format", row["format"])
        if found:
            wrong += 1
            print(f"{row['file']}: {'; '.join(found)}")
    print(f"{len(rows) - wrong} of {len(rows)} reports are read as expected")
    return 1 if wrong or not rows else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
