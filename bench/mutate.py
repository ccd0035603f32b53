"""What `proctor mutate` adds to a project's own build and tests, and what a second worker gives."""

import json
import statistics
import subprocess
import time
from pathlib import Path

from frame import PROCTOR, Bench, BenchError, Command, proctor

FUNCTIONS = 14
MAKEFILE = """\
check: lib.o check.o
\tcc -o $@ $^
%.o: %.c
\tcc -O2 -c $<
"""
CONFIG = "build: {run: [make, -s]}\nsuites: {unit: {run: [./check]}}\n"
# About a quarter of a second of tests, which run before those that notice the mutants.
OTHER_TESTS = "volatile unsigned sum = 0; for (unsigned i = 0; i < 800000000; i++) sum += i;"


def write_project(folder: Path) -> None:
    names = [f"total_{number}" for number in range(FUNCTIONS)]
    source = "".join(f"int {name}(int a, int b)\n{{\n    return a + b;\n}}\n" for name in names)
    (folder / "lib.c").write_text(source)
    (folder / "check.c").write_text(
        "".join(f"int {name}(int, int);\n" for name in names)
        + f"int main(void) {{ {OTHER_TESTS} return "
        + " || ".join(f"{name}(2, 3) != 5" for name in names)
        + "; }\n"
    )
    (folder / "Makefile").write_text(MAKEFILE)
    (folder / "proctor.yaml").write_text(CONFIG)
    (folder / ".gitignore").write_text("*.o\ncheck\n")
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)


def mutated_sources(folder: Path) -> list[str]:
    listed = subprocess.check_output([PROCTOR, "--json", "mutate", "--list", "lib.c"], cwd=folder)
    sources = []
    for mutant in json.loads(listed)["mutants"]:
        lines = (folder / "lib.c").read_text().splitlines(keepends=True)
        line, column = lines[mutant["line"] - 1], mutant["column"] - 1
        changed = line[column:].replace(mutant["original"], mutant["replacement"], 1)
        lines[mutant["line"] - 1] = line[:column] + changed
        sources.append("".join(lines))
    return sources


def by_hand(folder: Path, mutants: list[str]) -> float:
    """The same builds and tests with nothing around them: two unchanged runs, then each mutant."""
    source = folder / "lib.c"
    original = source.read_text()
    started = time.perf_counter()
    for text in [original, original, *mutants]:
        source.write_text(text)
        subprocess.run(["make", "-s"], cwd=folder, check=True)
        if (subprocess.call(["./check"], cwd=folder) == 0) != (text == original):
            raise BenchError("every mutant should be killed")
    seconds = time.perf_counter() - started
    source.write_text(original)
    return seconds


def measure(bench: Bench) -> None:
    folder = bench.folder("project")
    write_project(folder)
    mutants = mutated_sources(folder)
    bench.run(Command(["make", "-s"], cwd=folder))
    killed = f"{len(mutants)} killed"
    words = ["mutate", "lib.c", "--engine", "naive", "-j"]
    ours = [proctor(*words, jobs, cwd=folder, prints=killed) for jobs in "12"]
    rounds = [[by_hand(folder, mutants), *map(bench.run, ours)] for _ in range(3)]
    own, one, two = (statistics.median(times) for times in zip(*rounds, strict=True))
    bench.within(f"{len(mutants)} mutants of C, one worker", one, "make and test", own, target=1.05)
    bench.faster(f"{len(mutants)} mutants of C, two workers", two, "one worker", one, target=1.7)
    bench.under("Added to each mutant", (one - own) / (len(mutants) + 2) * 1000, "ms")
