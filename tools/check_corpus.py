"""Checks `proctor verify` and `proctor coverage` against real reports with known counts.

Usage: check_corpus.py [FOLDER]

The corpus is no part of the project. FOLDER defaults to $PROCTOR_CORPUS, and then to
../shared/corpus beside the checkout; if that is absent there is nothing to check. It holds
results/expected.tsv, with the columns file, format, the counts and sound, and
coverage/expected.tsv, with file, files, and lines_ and branches_ covered and total. "?" accepts
anything.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
PROCTOR = Path(os.environ.get("PROCTOR_BINARY", REPOSITORY / "build" / "proctor")).resolve()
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


def report_differences(report: Path, row: dict[str, str]) -> list[str]:
    return differences(report, row) or differences(report, row, "--format", row["format"])


def coverage_figures(report: Path, folder: str, *options: str) -> dict[str, str]:
    command: list[str | Path] = [PROCTOR, "coverage", "--json", *options, report]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        return {"error": f"exit {done.returncode}: {done.stderr.strip()}"}
    result = json.loads(done.stdout)
    return {"files": str(result["files"])} | {
        f"{kind}_{figure}": str(count)
        for kind in ("lines", "branches")
        for figure, count in result[kind].items()
    }


def coverage_differences(report: Path, row: dict[str, str]) -> list[str]:
    """What proctor writes of the report must also read back the same."""
    with tempfile.TemporaryDirectory() as folder:
        got = coverage_figures(report.resolve(), folder, "--out", ".")
        if "error" in got:
            return [got["error"]]
        return [
            f"{name} is {value}, not {row[name]}"
            for name, value in got.items()
            if row[name] not in ("?", value)
        ] + [
            f"{output} reads back as {again}"
            for output in ("lcov.info", "Cobertura.xml")
            if (again := coverage_figures(Path(output), folder)) != got
        ]


CHECKS = {"results": report_differences, "coverage": coverage_differences}


def check_table(folder: Path) -> bool:
    with (folder / "expected.tsv").open(newline="", encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    kind = "coverage" if rows and "lines_total" in rows[0] else "results"
    wrong = 0
    for row in rows:
        if found := CHECKS[kind](folder / row["file"], row):
            wrong += 1
            print(f"{row['file']}: {'; '.join(found)}")
    print(f"{kind}: {len(rows) - wrong} of {len(rows)} reports are read as expected")
    return bool(rows) and not wrong


def main(words: list[str]) -> int:
    named = words[0] if words else os.environ.get("PROCTOR_CORPUS")
    corpus = Path(named or REPOSITORY.parent / "shared" / "corpus")
    places = [corpus, *(corpus / kind for kind in CHECKS)]
    verdicts = [check_table(folder) for folder in places if (folder / "expected.tsv").is_file()]
    if not verdicts:
        print(f"no corpus of reports at {corpus}: nothing was checked")
        return 2 if named else 0
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
