"""What `schemata.py` and its peers share: a project to mutate, and what a tool did with it.

A peer is a module `peer_NAME.py` in this folder:

    def run(work: Work) -> Tally:
        work.run(["tool", "prepare"])  # Off the clock.
        cost, output = work.run(["tool", "-j", str(work.jobs)], statuses=(0, 1))
        return Tally(cost, Counter(each["mutator"] for each in json.loads(output)))

    PEER = Peer("Tool", (".c", ".h"), run, whole_target=10, diff_target=2)
"""

import resource
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from frame import BenchError


@dataclass
class Cost:
    wall: float  # Seconds.
    cpu: float | None  # Of all the processes that were waited for. None if it is not known.


@dataclass
class Tally:
    cost: Cost
    operators: Counter[str]  # How many mutants each one gave.

    @property
    def mutants(self) -> int:
        return self.operators.total()


@dataclass
class Work:
    """`folder` is a built copy of the project, which a peer may change."""

    folder: Path
    jobs: int
    env: Mapping[str, str]
    files: list[str]  # Those that proctor mutates, from `folder`.
    # For a diff: the branch before it, and each file's first and last changed lines.
    base: str | None = None
    changed: dict[str, list[tuple[int, int]]] = field(default_factory=dict)

    def run(
        self,
        argv: Sequence[str | Path],
        statuses: Collection[int] = (0,),
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
    ) -> tuple[Cost, str]:
        """What it took, and its standard output."""
        before, started = cpu_of_children(), time.perf_counter()
        done = subprocess.run(
            argv,
            cwd=cwd or self.folder,
            env={**self.env, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
        )
        cost = Cost(time.perf_counter() - started, cpu_of_children() - before)
        if done.returncode not in statuses:
            raise BenchError(
                f"{' '.join(map(str, argv))} exited with {done.returncode} after:\n"
                f"{done.stdout[:1500]}\n{done.stderr[-1500:]}"
            )
        return cost, done.stdout


@dataclass
class Peer:
    name: str
    suffixes: tuple[str, ...]  # Of the files that it mutates.
    run: Callable[[Work], Tally]  # Raises BenchError if the tool is not there, or did not finish.
    whole_target: float | None = None  # Times its mutants a second.
    diff_target: float | None = None  # Times as fast, by the time of the whole command.


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
