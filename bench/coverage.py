"""`proctor coverage` on the reports of 8 shards, beside grcov and ReportGenerator.

With PROCTOR_BENCH_SOLUTION, a .NET checkout in which tests have left coverage.cobertura.xml files,
it also compares proctor's totals for those with ReportGenerator's.
"""

import json
import os
import random
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from frame import PROCTOR, Bench, BenchError, Command, proctor

SHARDS = 8
FILES = 2_000
LINES = 250
BRANCH_EVERY = 10
VARIANTS = 50
REPORT_GENERATOR = ["dotnet-reportgenerator-globaltool", "--version", "5.6.0"]

Marks = list[tuple[int, int, tuple[int, ...]]]  # A line, its hits, and those of its branches.


def path_of(index: int) -> str:
    return f"src/area{index // 40}/Orders{index}.cs"


def marks(seed: int) -> Marks:
    """A shard runs about a third of each file, in stretches."""
    chance = random.Random(seed)
    found: Marks = []
    hits = 0
    for line in range(1, LINES + 1):
        if chance.random() < 0.2:
            hits = int(chance.paretovariate(0.7)) % 10**6 if chance.random() < 0.35 else 0
        taken = chance.choice([0, hits, hits // 2])
        found.append((line, hits, (taken, hits - taken) if line % BRANCH_EVERY == 0 else ()))
    return found


def lcov_body(lines: Marks) -> str:
    branches = "".join(
        f"BRDA:{line},0,{way},{taken if hits else '-'}\n"
        for line, hits, ways in lines
        for way, taken in enumerate(ways)
    )
    return branches + "".join(f"DA:{line},{hits}\n" for line, hits, _ in lines)


def cobertura_body(lines: Marks) -> str:
    def branch(ways: tuple[int, ...]) -> str:
        taken = sum(map(bool, ways))
        return f'"true" condition-coverage="{50 * taken}% ({taken}/2)"' if ways else '"false"'

    return "".join(
        f'<line number="{line}" hits="{hits}" branch={branch(ways)}/>\n'
        for line, hits, ways in lines
    )


def lcov(root: Path, bodies: list[str]) -> Iterator[str]:
    for index, body in enumerate(bodies):
        yield f"TN:\nSF:{root / path_of(index)}\n{body}end_of_record\n"


def cobertura(root: Path, bodies: list[str]) -> Iterator[str]:
    yield f'<?xml version="1.0"?>\n<coverage><sources><source>{root}</source></sources>\n'
    yield '<packages><package name="Shop"><classes>\n'
    for index, body in enumerate(bodies):
        yield f'<class name="Shop.Orders{index}" filename="{path_of(index)}"><methods/>\n'
        yield f"<lines>\n{body}</lines></class>\n"
    yield "</classes></package></packages></coverage>\n"


def make_project(bench: Bench, files: int) -> Path:
    root = bench.folder(f"project-{files}")
    (root / "proctor.yaml").touch()
    text = "".join(f"    if (total < {n}) total += Price({n});\n" for n in range(LINES))
    for index in range(files):
        source = root / path_of(index)
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text(text)
    return root


def write_reports(root: Path, suffix: str, files: int, shards: int = SHARDS) -> list[str]:
    body, document = (lcov_body, lcov) if suffix == "info" else (cobertura_body, cobertura)
    variants = [body(marks(seed)) for seed in range(VARIANTS)]
    names = [f"shard{shard}.{suffix}" for shard in range(shards)]
    for shard, name in enumerate(names):
        with (root / name).open("w") as report:
            report.writelines(document(root, random.Random(shard).choices(variants, k=files)))
    return names


def peak_mib(bench: Bench, command: Command) -> float:
    """GNU time's figure: a child of this process would start with the memory of this one."""
    figure = bench.scratch / "peak"
    bench.run(Command(["time", "-f", "%M", "-o", figure, *command.argv], cwd=command.cwd))
    return round(int(figure.read_text()) / 1024, 1)


def totals(root: Path, *reports: str | Path) -> list[int]:
    argv: list[str | Path] = [PROCTOR, "coverage", "--json", *reports]
    result = json.loads(subprocess.check_output(argv, cwd=root))
    return [result[kind][part] for kind in ("lines", "branches") for part in ("covered", "total")]


def against_grcov(bench: Bench, root: Path, files: int, runs: int) -> None:
    reports = write_reports(root, "info", files)
    for kind, output in (("lcov", "merged.lcov"), ("html", "html/index.html")):
        ours = proctor("coverage", *reports, "--report", f"{kind}=ours/{output}", cwd=root)
        target = f"theirs-{kind}"
        theirs = Command(["grcov", *reports, "--branch", "-s.", "-t", kind, "-o", target], root)
        mine, peer = bench.time(ours, theirs, runs=runs, warm_up=False)
        work = f"{SHARDS} x {files:,} files, LCOV to {kind.upper()}"
        bench.faster(work, mine, "grcov", peer, target=2)
        bench.under(
            "  its memory, under grcov's", peak_mib(bench, ours), "MiB", peak_mib(bench, theirs)
        )
    # Not the branches: grcov 0.8.12 counts one that was taken 0 times as taken.
    if totals(root, "ours/merged.lcov")[:2] != totals(root, "theirs-lcov")[:2]:
        raise BenchError("proctor and grcov merged to different lines")


def with_more_shards(bench: Bench, root: Path) -> None:
    reports = write_reports(root, "info", FILES, 4 * SHARDS)
    few, many = (
        peak_mib(bench, proctor("coverage", *some, cwd=root)) for some in (reports[:16], reports)
    )
    bench.under(f"memory for {len(reports)} shards, over that for 16", many / few, "times", 1.2)


def report_generator(tool: Path, root: Path, reports: list[str], kinds: str) -> Command:
    words = [f"-reports:{';'.join(reports)}", f"-targetdir:{tool}/out", f"-reporttypes:{kinds}"]
    return Command([tool / "reportgenerator", *words, "-verbosity:Error"], cwd=root)


def against_report_generator(bench: Bench, tool: Path, root: Path) -> None:
    reports = write_reports(root, "xml", FILES)
    (ours,) = bench.time(proctor("coverage", *reports, "--out", "ours", cwd=root), runs=3)
    theirs = bench.run(report_generator(tool, root, reports, "Cobertura;lcov;MarkdownSummary;Html"))
    work = f"{SHARDS} x {FILES:,} files, Cobertura to all"
    bench.faster(work, ours, "ReportGenerator", theirs, target=10)
    if totals(root, "ours/Cobertura.xml") != totals(root, tool / "out" / "Cobertura.xml"):
        raise BenchError("proctor and ReportGenerator merged to different totals")


def compare_solution(bench: Bench, tool: Path, root: Path) -> None:
    reports = [str(path) for path in root.rglob("coverage.cobertura.xml")]
    ours, theirs = bench.time(
        proctor("coverage", *reports, "--out", tool / "ours", cwd=root),
        report_generator(tool, root, reports, "Cobertura;lcov;MarkdownSummary;Html;JsonSummary"),
        runs=3,
    )
    bench.faster(f"{root.name}, {len(reports)} reports to all", ours, "ReportGenerator", theirs, 10)
    summary = json.loads((tool / "out" / "Summary.json").read_text(encoding="utf-8-sig"))["summary"]
    names = ("coveredlines", "coverablelines", "coveredbranches", "totalbranches")
    mine, peer = totals(root, *reports), [summary[name] for name in names]
    bench.row("  its lines and branches", f"{mine}, ReportGenerator {peer}", "equal", mine == peer)


def measure(bench: Bench) -> None:
    tool = bench.folder("reportgenerator")
    bench.run(Command(["dotnet", "tool", "install", *REPORT_GENERATOR, "--tool-path", tool]))
    if solution := os.environ.get("PROCTOR_BENCH_SOLUTION"):
        compare_solution(bench, tool, Path(solution).resolve())
    root = make_project(bench, FILES)
    against_grcov(bench, root, FILES, runs=3)
    with_more_shards(bench, root)
    against_report_generator(bench, tool, root)
    shutil.rmtree(root)
    against_grcov(bench, make_project(bench, 10 * FILES), 10 * FILES, runs=1)
