"""The schemata engine against the naive one and other tools, on projects that you name.

    make bench ONLY=schemata PROJECTS="../one ../two"
    tools/python.sh bench/schemata.py ../one --only agree --naive kept.json

A project is a folder in which `proctor mutate --all` works. It is copied and built off the clock.
Each figure is one whole command, with its own builds and baselines.
"""

import argparse
import importlib
import json
import os
import random
import shutil
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from frame import PROCTOR, Bench, BenchError, show_time
from mutation_work import Cost, Peer, Tally, Work

PARTS = ("agree", "whole", "diff", "peers")
STRETCHES, STRETCH_LINES = 3, 50
BASE = "before"
# How many times as fast as the naive engine: on a whole library, and on a diff.
NAIVE_TARGETS = {".c": (50, 5), ".cc": (50, 5), ".cpp": (50, 5), ".py": (20, 3)}
SAME_STATUS = {"unreached": "survived", "hung": "killed"}
GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]


@dataclass
class Run(Tally):
    found: list[dict[str, Any]]  # The mutants of proctor's JSON.


def read_run(cost: Cost, report: dict[str, Any]) -> Run:
    found = report["mutants"]
    return Run(cost, Counter(mutant["operator"] for mutant in found), found)


def mutate(work: Work, engine: str, *words: str, keep: Path | None = None) -> Run:
    argv = ["--json", "mutate", "--fresh", "--engine", engine, f"-j{work.jobs}", *words]
    cost, output = work.run([PROCTOR, *argv], statuses=(0, 1, 3))
    report = json.loads(output)
    if keep:
        keep.write_text(json.dumps({**report, "cpu_s": cost.cpu}))
    if report["counts"]["unmeasured"] * 20 > len(report["mutants"]) or not report["mutants"]:
        raise BenchError(f"the {engine} engine measured too little: {report['findings']}")
    return read_run(cost, report)


def is_left_out(path: Path) -> bool:
    """A build folder holds the paths of the original."""
    marks = ("CMakeCache.txt", "meson-info", "project.assets.json")
    is_build = path.is_dir() and any((path / mark).exists() for mark in marks)
    return path.name in (".git", ".proctor") or is_build


def choose_lines(work: Work, found: list[dict[str, Any]], seed: int) -> None:
    """Stretches that start at a mutant and do not overlap."""
    for mutant in random.Random(seed).sample(found, len(found)):
        file = mutant["file"]
        last = min(mutant["line"] + STRETCH_LINES, (work.folder / file).read_bytes().count(b"\n"))
        first = max(last - STRETCH_LINES + 1, 1)
        if all(last < start or end < first for start, end in work.changed.get(file, [])):
            work.changed.setdefault(file, []).append((first, last))
        if sum(map(len, work.changed.values())) == STRETCHES:
            return


def commit_diff(work: Work) -> None:
    """The branch before it has other text on the chosen lines."""
    originals = {file: (work.folder / file).read_bytes() for file in work.changed}
    for file, stretches in work.changed.items():
        lines = originals[file].split(b"\n")
        for first, last in stretches:
            lines[first - 1 : last] = [b"earlier"] * (last - first + 1)
        (work.folder / file).write_bytes(b"\n".join(lines))
    work.run([*GIT, "commit", "-qam", "Before"])
    work.run([*GIT, "checkout", "-qb", "change"])
    for file, text in originals.items():
        (work.folder / file).write_bytes(text)
    work.run([*GIT, "commit", "-qam", "After"])


def prepare(bench: Bench, project: Path, options: argparse.Namespace) -> Work:
    """A copy whose last commit is the diff. It is at the same path each time."""
    folder = bench.scratch / project.name
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(
        project,
        folder,
        symlinks=True,
        ignore=lambda above, names: [name for name in names if is_left_out(Path(above, name))],
    )
    # Without its bytecode, Python would make the naive engine look slower than it is.
    env = {name: value for name, value in bench.env.items() if name != "PYTHONDONTWRITEBYTECODE"}
    work = Work(folder, options.jobs, env, [])
    work.run([*GIT, "init", "-qb", BASE])
    work.run([*GIT, "add", "-A"])
    work.run([*GIT, "commit", "-qm", "Start"])
    found = json.loads(work.run([PROCTOR, "--json", "mutate", "--list", "--all"])[1])["mutants"]
    if not found:
        raise BenchError(f"{project} has no mutants")
    work.files = [file for file, _ in Counter(each["file"] for each in found).most_common()]
    choose_lines(work, found, options.seed)
    commit_diff(work)
    work.run([PROCTOR, "run"])
    return work


class Comparison:
    def __init__(self, bench: Bench, project: Path, options: argparse.Namespace) -> None:
        self.bench, self.project, self.options = bench, project, options
        self.work = prepare(bench, project, options)
        self.suffix = Path(self.work.files[0]).suffix
        self.targets = NAIVE_TARGETS.get(self.suffix, (None, None))
        self.sample = ["--all", "--sample", str(options.sample), "--seed", str(options.seed)]

    def mutate(self, name: str, engine: str, *words: str) -> Run:
        folder = self.options.keep
        keep = folder / f"{self.project.name}-{name}-{engine}.json" if folder else None
        run = mutate(self.work, engine, *words, keep=keep)
        self.describe(f"{name}, {engine}", run)
        return run

    def describe(self, title: str, tally: Tally) -> None:
        cpu = f", {show_time(tally.cost.cpu)} of CPU" if tally.cost.cpu is not None else ""
        lines = [f"{title}: {tally.mutants:,} mutants in {show_time(tally.cost.wall)}{cpu}"]
        groups = {"operators": tally.operators}
        if isinstance(tally, Run):
            groups["statuses"] = Counter(mutant["status"] for mutant in tally.found)
            groups["engines"] = Counter(mutant.get("engine", "naive") for mutant in tally.found)
        for name, counts in groups.items():
            lines.append(f"  {name}: " + ", ".join(f"{n} {key}" for key, n in counts.most_common()))
        print("\n".join(" " * 9 + line for line in lines), flush=True)

    def seconds(self, tally: Tally) -> float:
        seconds = tally.cost.cpu if self.options.cpu else tally.cost.wall
        if seconds is None:
            raise BenchError("the kept run has no `cpu_s`, so leave out --cpu")
        return seconds

    def compare_rates(self, ours: Tally, peer: str, theirs: Tally, target: float | None) -> None:
        mine, other = (each.mutants / self.seconds(each) for each in (ours, theirs))
        unit = "a CPU second" if self.options.cpu else "a second"
        figure = f"{mine:.1f} mutants {unit}, {peer} {other:.2f}: {mine / other:.1f}x as fast"
        goal = f"at least {target:g}x" if target else None
        self.bench.row(f"{self.project.name}, whole", figure, goal, mine / other >= (target or 0))

    def compare_times(self, ours: Tally, peer: str, theirs: Tally, target: float | None) -> None:
        lines = sum(end - start + 1 for each in self.work.changed.values() for start, end in each)
        title = f"{self.project.name}, {lines} lines" + (", CPU time" if self.options.cpu else "")
        self.bench.faster(title, self.seconds(ours), peer, self.seconds(theirs), target)

    def compare_statuses(self, scope: str, ours: Run, naive: Run) -> None:
        """A mutant that an engine did not measure agrees with nothing."""
        by_id = {mutant["id"]: mutant for mutant in ours.found}
        same = 0
        for theirs in naive.found:
            mine = by_id.get(theirs["id"], {"status": "missing"})
            statuses = {SAME_STATUS.get(each["status"], each["status"]) for each in (mine, theirs)}
            if len(statuses) == 1 and not statuses & {"unmeasured", "pending"}:
                same += 1
                continue
            change = f"{theirs['original'][:40]!r} to {theirs['replacement'][:40]!r}"
            print(f"         {theirs['id']} {theirs['file']}:{theirs['line']}: {change}")
            for engine, each in (("naive", theirs), ("schemata", mine)):
                why = each.get("reason") or ", ".join(each.get("killed_by", [])[:2])
                print(f"           {engine}: {each['status']} {why}")
        figure = f"{same} of {naive.mutants} have the naive engine's status"
        self.bench.row(f"{self.project.name}, {scope}", figure, "all", same == naive.mutants)

    def naive_sample(self) -> Run:
        if self.options.naive is None:
            return self.mutate("sample", "naive", *self.sample)
        report = json.loads(self.options.naive.read_text())
        run = read_run(Cost(report["duration_s"], report.get("cpu_s")), report)
        self.describe("sample, naive (kept)", run)
        return run

    def ask_peer(self, peer: Peer, is_diff: bool) -> Tally:
        work = prepare(self.bench, self.project, self.options)
        tally = peer.run(replace(work, base=BASE) if is_diff else replace(work, changed={}))
        if tally.mutants == 0:
            raise BenchError(f"{peer.name} tried no mutant")
        self.describe(f"{'diff' if is_diff else 'whole'}, {peer.name}", tally)
        return tally

    def peers(self) -> list[Peer]:
        files = sorted(Path(__file__).parent.glob("peer_*.py"))
        known: list[Peer] = [importlib.import_module(file.stem).PEER for file in files]
        return [peer for peer in known if self.suffix in peer.suffixes]

    def carry_out(self) -> None:
        parts, has_naive = self.options.only, not self.options.no_naive
        whole = self.mutate("whole", "schemata", "--all") if "whole" in parts else None
        diff = self.mutate("diff", "schemata", "--base", BASE) if "diff" in parts else None
        if has_naive and (whole or "agree" in parts):
            naive = self.naive_sample()
            ours = whole or self.mutate("sample", "schemata", *self.sample)
            self.compare_statuses("a seeded sample", ours, naive)
            if whole:
                self.compare_rates(whole, "naive on the sample", naive, self.targets[0])
        if has_naive and diff:
            naive = self.mutate("diff", "naive", "--base", BASE)
            self.compare_statuses("the diff", diff, naive)
            self.compare_times(diff, "naive", naive, self.targets[1])
        for peer in self.peers() if "peers" in parts else []:
            if whole:
                self.compare_rates(whole, peer.name, self.ask_peer(peer, False), peer.whole_target)
            if diff:
                self.compare_times(diff, peer.name, self.ask_peer(peer, True), peer.diff_target)


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("projects", nargs="*", type=Path, metavar="PROJECT")
    add("--only", nargs="+", choices=PARTS, default=PARTS, help="`peers` adds to whole and diff")
    add("--no-naive", action="store_true", help="leave out the naive engine")
    add("--naive", type=Path, metavar="JSON", help="a kept naive run of the same sample")
    add("--keep", type=Path, metavar="FOLDER", help="keep the JSON of each of proctor's runs")
    add("--sample", type=int, default=200, metavar="N")
    add("--seed", type=int, default=1, help="chooses the sample and the diff")
    add("-j", "--jobs", type=int, default=os.cpu_count() or 1, help="workers, for every tool")
    add("--cpu", action="store_true", help="compare CPU time, as on a busy machine")
    return parser.parse_args(words)


def compare_all(bench: Bench, options: argparse.Namespace) -> None:
    if not options.projects:
        print("  not measured: name projects, as in PROJECTS='../one ../two'")
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    for project in options.projects:
        Comparison(bench, project.resolve(), options).carry_out()


def measure(bench: Bench) -> None:
    compare_all(bench, parse(os.environ.get("PROJECTS", "").split()))


def main() -> int:
    with tempfile.TemporaryDirectory(prefix="proctor-bench-") as scratch:
        bench = Bench(Path(scratch))
        try:
            compare_all(bench, parse(sys.argv[1:]))
        except (BenchError, OSError) as error:
            print(f"  BROKEN {error}")
            return 1
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
