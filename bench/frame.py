"""Times commands side by side, and prints each ratio beside its target.

A benchmark is a module in this folder with a function `measure(bench: Bench) -> None`:

    ours, theirs = bench.time(proctor("run", cwd=folder), Command(["ctest"], cwd=folder))
    bench.faster("2,000 suites", ours, "ctest", theirs, target=3)
"""

import os
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
PROCTOR = Path(os.environ.get("PROCTOR_BINARY", REPOSITORY / "build" / "proctor")).resolve()


class BenchError(Exception):
    """A command did not do the work that it is timed for."""


@dataclass
class Command:
    argv: Sequence[str | Path]
    cwd: Path | None = None
    env: Mapping[str, str] = field(default_factory=dict)  # Added to the environment.
    status: int = 0  # The exit status that it must give,
    prints: str = ""  # and text that its output must hold.
    before: Callable[[], object] | None = None  # Runs before each timing, off the clock.


def proctor(
    *words: str | Path, cwd: Path | None = None, status: int = 0, prints: str = ""
) -> Command:
    return Command([PROCTOR, *words], cwd=cwd, status=status, prints=prints)


def show_time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


class Bench:
    """Every `target` may be None, for a figure that is only shown."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.env = {**os.environ, "PROCTOR_HOME": str(scratch / "proctor-home")}
        self.missed: list[str] = []

    def folder(self, name: str) -> Path:
        """A new folder, removed when the module is done."""
        folder = self.scratch / name
        folder.mkdir(parents=True)
        return folder

    def run(self, command: Command) -> float:
        """Runs it once, checks that it worked, and returns the seconds that it took."""
        if command.before:
            command.before()
        env = {**self.env, **command.env}
        with tempfile.TemporaryFile() as log:
            started = time.perf_counter()
            status = subprocess.call(
                command.argv,
                cwd=command.cwd,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
            seconds = time.perf_counter() - started
            log.seek(0)
            output = log.read().decode(errors="replace")
        if status != command.status or command.prints not in output:
            raise BenchError(
                f"{' '.join(map(str, command.argv))} should exit with {command.status} and print "
                f"{command.prints!r}, but exited with {status} after:\n{output[-2000:]}"
            )
        return seconds

    def cpu(self, command: Command) -> float:
        """As run(), but the CPU seconds of all its processes, which a busy machine hardly moves."""
        if command.before:
            command.before()
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.run(replace(command, before=None))
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def time(self, *commands: Command, runs: int = 7, warm_up: bool = True) -> list[float]:
        """The median seconds of each. They take turns, so that a busy spell costs all alike."""
        if warm_up:
            for command in commands:
                self.run(command)
        rounds = [[self.run(command) for command in commands] for _ in range(runs)]
        return [statistics.median(times) for times in zip(*rounds, strict=True)]

    def faster(
        self, work: str, ours: float, peer: str, theirs: float, target: float | None = None
    ) -> None:
        """proctor should be at least `target` times as fast as the peer."""
        ratio = theirs / ours
        figure = f"{show_time(ours)}, {peer} {show_time(theirs)}: {ratio:.2f}x as fast"
        self.row(work, figure, f"at least {target:g}x" if target else None, ratio >= (target or 0))

    def within(
        self, work: str, ours: float, peer: str, theirs: float, target: float | None = None
    ) -> None:
        """proctor should take at most `target` times the peer's time."""
        ratio = ours / theirs
        figure = f"{show_time(ours)}, {peer} {show_time(theirs)}: {ratio:.3f}x the time"
        self.row(work, figure, f"at most {target:g}x" if target else None, ratio <= (target or 0))

    def under(self, work: str, value: float, unit: str, target: float | None = None) -> None:
        """A figure that is no time, such as memory."""
        goal = f"under {target:g} {unit}" if target else None
        self.row(work, f"{value:.1f} {unit}", goal, value < (target or 0))

    def row(self, work: str, figure: str, goal: str | None, met: bool) -> None:
        mark = ("met" if met else "MISSED") if goal else ""
        print(
            f"  {mark:<7}{work:<44} {figure}" + (f" (target: {goal})" if goal else ""), flush=True
        )
        if goal and not met:
            self.missed.append(work)
