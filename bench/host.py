"""What a freshness check costs beside `git status`, and how fast a lock passes to a waiter."""

import statistics
import subprocess
import time
from pathlib import Path

from frame import PROCTOR, Bench, BenchError, Command, proctor

from workspace import make_repository

BUILD = """
build: {run: 'mkdir -p out; date > out/app', inputs: ["package*/**"], outputs: ["out/**"]}
suites: {idle: {run: [/bin/true]}}
"""
# The holder notes the time as its last act, and the next one as its first.
RELAY = """
suites:
  turn: {run: 'echo $EPOCHREALTIME >> times; sleep 0.1; echo $EPOCHREALTIME >> times', locks: host}
"""
WAITERS = 21


def fresh_run(bench: Bench, top: Path) -> Command:
    (top / "proctor.yaml").write_text(BUILD)
    bench.run(proctor("build", cwd=top, prints="BUILT"))
    time.sleep(0.1)
    return proctor("run", "--no-build", "--workspace", "off", cwd=top, prints="1 passed")


def freshness(bench: Bench) -> None:
    top = make_repository(bench, 50_000)
    fresh = fresh_run(bench, top)
    status = Command(["git", "status"], cwd=top)
    ours, theirs = bench.time(fresh, status, runs=11)
    bench.within("a whole run on a fresh build, 50,000 files", ours, "git status", theirs, target=1)

    fresh.before = (top / "package0" / "module0" / "file0.txt").touch
    touched, theirs = bench.time(fresh, status)
    bench.within("the same after one file was touched", touched, "git status", theirs)
    (tenth,) = bench.time(fresh_run(bench, make_repository(bench, 5_000)))
    bench.within(
        "a whole run on a fresh build, 50,000 files", ours, "5,000 files", tenth, target=11
    )


def hand_over(bench: Bench) -> None:
    folder = bench.folder("relay")
    (folder / "proctor.yaml").write_text(RELAY)
    env = {**bench.env, "LC_ALL": "C"}
    runs = [subprocess.Popen([PROCTOR, "run", "-q"], cwd=folder, env=env) for _ in range(WAITERS)]
    statuses = [run.wait() for run in runs]
    if any(statuses):
        raise BenchError(f"the runs that share a lock exited with {statuses}")
    times = [float(line) for line in (folder / "times").read_text().split()]
    gaps = [(began - ended) * 1000 for ended, began in zip(times[1::2], times[2::2], strict=False)]
    bench.under("from one holder's command to the next's", statistics.median(gaps), "ms", target=20)
    bench.under(f"the longest of {len(gaps)}", max(gaps), "ms")


def share(bench: Bench) -> None:
    folder = bench.folder("share")
    (folder / "proctor.yaml").write_text("suites: {idle: {run: [/bin/true]}}")
    usual = proctor("run", cwd=folder, prints="1 passed")
    without = Command(usual.argv, folder, {"PROCTOR_HOME": "/dev/null"}, prints="1 passed")
    ours, theirs = bench.time(usual, without, runs=101)
    bench.within("a trivial run, which shares the machine", ours, "with no lock folder", theirs)


def measure(bench: Bench) -> None:
    hand_over(bench)
    share(bench)
    freshness(bench)
