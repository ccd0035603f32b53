"""What history costs a run, and how fast it answers."""

import statistics
from pathlib import Path

from frame import Bench, Command, proctor

# A run folds the waiting runs into the database once in this many, so a mean must span as many.
FOLD_PERIOD = 32


def write_report(path: Path, cases: int, failing: int = -1) -> None:
    lines = [
        f'<testcase classname="Shop.Orders.Fixture{i // 20}" name="Refunds_case_{i}" '
        f'time="0.{i % 997:03}"' + ('><failure message="no"/></testcase>' if i == failing else "/>")
        for i in range(cases)
    ]
    path.write_text('<testsuite name="shop">\n' + "\n".join(lines) + "\n</testsuite>\n")


def project(bench: Bench, name: str, cases: int) -> Path:
    folder = bench.folder(name)
    write_report(folder / "report.xml", cases)
    (folder / "proctor.yaml").write_text(
        "suites: {shop: {run: [cp, report.xml, $PROCTOR_RESULTS], results: {format: junit}}}\n"
        if cases > 1
        else "suites: {shop: {run: [/bin/true]}}\n"
    )
    return folder


def cost_of_recording(bench: Bench, cases: int, periods: int) -> tuple[float, float, Path]:
    """The mean seconds that history adds to a run, and those of the run without it."""
    recorded = project(bench, f"recorded-{cases}", cases)
    unrecorded = project(bench, f"unrecorded-{cases}", cases)
    (unrecorded / ".proctor").mkdir()
    (unrecorded / ".proctor" / "history").touch()  # A file in the folder's place turns it off.
    runs = [proctor("run", cwd=at, prints=f"{cases:,} passed") for at in (recorded, unrecorded)]
    means = []
    for _ in range(periods):
        rounds = [[bench.run(run) for run in runs] for _ in range(FOLD_PERIOD)]
        means.append([statistics.mean(times) for times in zip(*rounds, strict=True)])
    # The first period also gives every name its id, which happens once.
    added = statistics.median(ours - bare for ours, bare in means[1:])
    return max(added, 0), statistics.median(bare for _, bare in means[1:]), recorded


def recording(bench: Bench) -> None:
    added, bare, _ = cost_of_recording(bench, 1, periods=10)
    bench.within("history's share of a trivial run", added, "the run without it", bare)
    added, _, folder = cost_of_recording(bench, 100_000, periods=2)
    (reading,) = bench.time(proctor("verify", "report.xml", cwd=folder, prints="100,000 passed"))
    bench.within("recording 100,000 cases", added, "reading them", reading, target=0.1)


def queries(bench: Bench) -> None:
    folder = project(bench, "long", 10_000)
    for _ in range(999):
        bench.run(proctor("run", cwd=folder))
    write_report(folder / "report.xml", 10_000, failing=5000)
    bench.run(proctor("run", cwd=folder, status=1))
    questions = {
        "": "980 earlier runs",
        "--failed": "Refunds_case_5000",
        "--stale 0": "Refunds_case_9999",
        "--flaky": "flaky",
        "--slowest": "996ms",
        "--test Refunds_case_5000": "59 passed, 1 failed",
    }
    commands: list[Command] = [
        proctor("history", *words.split(), cwd=folder, prints=answer)
        for words, answer in questions.items()
    ]
    for words, seconds in zip(questions, bench.time(*commands), strict=True):
        work = f"1,000 x 10,000: history {words.partition(' ')[0]}"
        bench.under(work, seconds * 1000, "ms", target=100)
    size = sum(file.stat().st_size for file in (folder / ".proctor" / "history").rglob("*"))
    bench.under("1,000 x 10,000: size of the history", size / 2**20, "MiB")


def measure(bench: Bench) -> None:
    recording(bench)
    queries(bench)
