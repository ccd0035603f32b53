"""Finding mutants, in copies of proctor's own source."""

import shutil

from frame import REPOSITORY, Bench, Command, proctor


def listing(bench: Bench, copies: int) -> Command:
    root = bench.folder(f"copies-{copies}")
    (root / "proctor.yaml").write_text("suites: {unit: {run: 'true'}}\n")
    for i in range(copies):
        shutil.copytree(REPOSITORY / "src" / "results", root / f"copy{i}")
    return proctor("mutate", "--list", "--all", cwd=root, prints="mutants in the whole project")


def measure(bench: Bench) -> None:
    small, large = listing(bench, 2), listing(bench, 20)
    one = proctor("mutate", "--list", "copy0/tap.c", cwd=small.cwd, prints="mutants in")
    one_time, small_time, large_time = bench.time(one, small, large, runs=3)
    bench.under("The mutants of one file", one_time * 1000, "ms", target=30)
    bench.within("Ten times the files", large_time, "a tenth of them", small_time, target=11)
