"""Runs the benchmarks named, or all. Exits with 1 if one misses its target or cannot run."""

import importlib
import sys
import tempfile
from pathlib import Path

from frame import Bench, BenchError


def main(asked: list[str]) -> int:
    sources = sorted(Path(__file__).parent.glob("[!_]*.py"))
    known = [source.stem for source in sources if "\ndef measure(" in source.read_text()]
    for name in asked:
        if name not in known:
            print(f"unknown benchmark '{name}'; there are: {', '.join(known)}", file=sys.stderr)
            return 2
    missed: list[str] = []
    for name in asked or known:
        print(name, flush=True)
        with tempfile.TemporaryDirectory(prefix="proctor-bench-") as scratch:
            bench = Bench(Path(scratch))
            try:
                importlib.import_module(name).measure(bench)
            except (BenchError, OSError) as error:
                print(f"  BROKEN {error}")
                missed.append(name)
            missed += bench.missed
    print(f"missed: {'; '.join(missed)}" if missed else "every target is met")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
