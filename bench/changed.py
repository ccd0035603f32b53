"""`run --changed` with nothing to do, and the time from a save to a test under `--watch`."""

import statistics
import subprocess
import time
from pathlib import Path

from frame import PROCTOR, Bench, BenchError, Command, proctor

from workspace import make_repository

WATCHED = """
workspace: {mode: "off"}
suites:
  one: {run: 'date +%s%N > ../started', inputs: [package0]}
  rest: {run: [/bin/true], inputs: ["package*", "!package0"]}
"""


def save_to_start_ms(bench: Bench, top: Path) -> float:
    (top / "proctor.yaml").write_text(WATCHED)
    delays = []
    argv = [str(PROCTOR), "run", "--watch"]
    with subprocess.Popen(argv, cwd=top, env=bench.env, stdout=subprocess.PIPE, text=True) as watch:
        try:
            saved = 0
            for number in range(8):
                if not any("watching for changes" in line for line in watch.stdout or []):
                    raise BenchError("the watch ended")
                if saved:
                    delays.append((int((top.parent / "started").read_text()) - saved) / 1e6)
                time.sleep(0.2)
                saved = time.time_ns()
                (top / "package0/module0/file0.txt").write_text(f"save {number}\n")
        finally:
            watch.terminate()
    if min(delays) <= 0:
        raise BenchError("a save started no test")
    return statistics.median(delays)


def measure(bench: Bench) -> None:
    top = make_repository(bench, 50_000)
    bench.run(proctor("run", "idle", "--changed", cwd=top, prints="1 passed"))
    idle = proctor("run", "idle", "--changed", cwd=top, prints="1 suite reused")
    ours, theirs = bench.time(idle, Command(["git", "status"], cwd=top), runs=11)
    bench.within("nothing to do, 50,000 files", ours, "git status", theirs, target=1.5)
    small = make_repository(bench, 5_000)
    bench.under("save to first test, 5,000 files", save_to_start_ms(bench, small), "ms", target=100)
    bench.under("save to first test, 50,000 files", save_to_start_ms(bench, top), "ms")

    # --no-build records nothing, and here there is no build to leave out.
    tiny = bench.folder("tiny")
    (tiny / "proctor.yaml").write_text("suites: {idle: {run: [/bin/true]}}")
    ours, theirs = bench.time(
        proctor("run", cwd=tiny), proctor("run", "--no-build", cwd=tiny), runs=101
    )
    bench.within("one trivial suite, its pass recorded", ours, "unrecorded", theirs, target=1.15)
