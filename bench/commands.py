"""Every command, for people and with --json, on a small project, a large one and ten times that.

PROCTOR_BENCH_COMMANDS is a regular expression that picks the rows to time.
"""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from frame import PROCTOR, Bench, Command, proctor
from generated_project import generate

SIZES = (5, 250, 2500)
# Ten times the work may cost a little over ten times as much, for sorting and for the caches.
MOST_GROWTH = 15
ENOUGH_CPU_S = 0.2
MOST_TRIES = 5


@dataclass
class Row:
    words: str
    status: int = 0
    before: str = ""  # A shell script, off the clock.
    after: str = ""
    has_json: bool = True


EDIT = "for file in src/*/*0.py; do echo >> $file; done"
# What the rows that look at earlier runs read.
EARLIER_RUNS = """
proctor run --bundle ../passed
proctor run --shard 1/2 --bundle ../shards/1; proctor run --shard 2/2 --bundle ../shards/2
proctor run measured
proctor run broken --bundle ../failed || test $? = 1
"""
ROWS = [
    Row("check"),
    Row("build"),
    Row("list"),
    Row("list --summary"),
    Row("lint"),
    Row("lint --changed"),
    Row("verify whole.xml"),
    Row("verify broken.xml", status=1),
    Row("verify reports/*.xml"),
    Row("verify whole.xml --source ."),
    Row("coverage whole.info --out ../coverage"),
    Row("coverage whole.info --base main"),
    Row("show ../passed"),
    Row("show ../failed"),
    Row("show --failed"),
    Row("status"),
    Row("wait ../passed"),
    Row("stop ../passed"),
    Row("history"),
    Row("history --failed"),
    Row("history --stale 0"),
    Row("history --flaky"),
    Row("history --slowest"),
    Row("history --test test_price_7"),
    Row("history --metric measured"),
    Row("history --suggest"),
    Row("history accept-metrics"),
    Row("history reset-baseline"),
    Row("timings ../passed", after="rm proctor-timings.json"),
    Row("merge ../shards"),
    Row("run"),
    Row("run --changed", before="proctor run --changed"),
    Row("run --changed --base main"),
    Row("run --dry-run"),
    Row("run --shard 1/8"),
    Row("run whole --report junit=../out.xml --report ctrf=../out.json"),
    Row("run broken", status=1),
    Row("run --failed broken", status=1),
    Row("run covered --coverage"),
    Row("run measured"),
    Row("run judge --workspace restore"),
    Row("run judge --workspace isolate"),
    Row("run judge --workspace copy"),
    Row("run -- cp whole.xml ../copy.xml"),
    Row("workspace begin", after="proctor workspace end"),
    Row("workspace diff", before=f"proctor workspace begin; {EDIT}", after="proctor workspace end"),
    Row("workspace end", before=f"proctor workspace begin; {EDIT}"),
    Row("recover"),
    Row("mutate --list"),
    Row("mutate --fresh src/area0/part0.py"),
    Row("cuts --validate"),
    Row("cuts --cut cut0"),
    Row("red --list"),
    Row("init", before="mv proctor.yaml ..", after="mv ../proctor.yaml ."),
    Row("history import ../passed ../failed", before="rm -rf .proctor/history"),
    Row("explain no-tests"),
    Row("generate man", has_json=False),
]


def run_script(bench: Bench, script: str, top: Path) -> None:
    if script:
        function = 'proctor() { "$0" -q "$@"; }\n'
        bench.run(Command(["sh", "-ec", function + script, PROCTOR], cwd=top))


def least_cpu(bench: Bench, row: Row, options: list[str], top: Path) -> float:
    """A short command is tried several times, since anything can disturb one try."""
    command = proctor(*options, *shlex.split(row.words), cwd=top, status=row.status)
    tries: list[float] = []
    while len(tries) < MOST_TRIES and sum(tries) < ENOUGH_CPU_S:
        run_script(bench, row.before, top)
        tries.append(bench.cpu(command))
        run_script(bench, row.after, top)
    return min(tries)


def measure_row(bench: Bench, row: Row, tops: list[Path]) -> None:
    figures = []
    growth = 0.0
    interfaces: list[list[str]] = [[], ["--json"]] if row.has_json else [[]]
    for options in interfaces:
        small, large, largest = (least_cpu(bench, row, options, top) for top in tops)
        if largest > MOST_GROWTH * large:
            largest = min(largest, least_cpu(bench, row, options, tops[-1]))
        figures.append(f"{small * 1000:4.0f} {large * 1000:5.0f} {largest * 1000:6.0f} ms")
        growth = max(growth, largest / large)
    figure = f"{'; --json '.join(figures)}: {growth:4.1f}x"
    bench.row(row.words[:43], figure, f"at most {MOST_GROWTH}x", growth <= MOST_GROWTH)


def measure(bench: Bench) -> None:
    tops = [generate(bench, size) for size in SIZES]
    for top in tops:
        run_script(bench, EARLIER_RUNS, top)
    for row in ROWS:
        if re.search(os.environ.get("PROCTOR_BENCH_COMMANDS", ""), row.words):
            measure_row(bench, row, tops)
