"""How evenly shards are dealt, and how long their merge takes."""

import json
import random
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from frame import PROCTOR, Bench, BenchError, Command, proctor

SHARDS = 8
CASES_A_SUITE = 500
SHAPES: list[Callable[[random.Random], float]] = [
    lambda dice: dice.lognormvariate(2, 1),
    lambda dice: dice.paretovariate(1.5),
    lambda dice: dice.uniform(20, 60),
    lambda dice: dice.choice([1, 1, 1, 30]) * dice.uniform(0.8, 1.2),
]


def project(bench: Bench, name: str, suites: dict[str, Any]) -> Path:
    folder = bench.folder(name)
    (folder / "proctor.yaml").write_text(json.dumps({"suites": suites}))
    return folder


def answer(bench: Bench, folder: Path, *words: str | Path) -> Any:
    return json.loads(
        subprocess.check_output([PROCTOR, "--json", *words], cwd=folder, env=bench.env)
    )


def bound(times: list[float], count: int) -> float:
    """What no split can beat: of the k * count + 1 longest, some shard gets k + 1."""
    longest = sorted(times, reverse=True)
    rounds = range((len(times) + count - 1) // count)
    crowded = [sum(longest[k * count - k : k * count + 1]) for k in rounds]
    return max(sum(times) / count, *crowded)


def measure_deals(bench: Bench) -> None:
    dice = random.Random()
    ratios = []
    for size, count in [(12, 2), (20, 4), (40, 8), (200, 8), (200, 16), (2000, 16)]:
        names = [f"s{n}" for n in range(size)]
        folder = project(bench, f"deal-{size}-{count}", {name: {"run": "true"} for name in names})
        for shape in SHAPES * 2:
            times = {name: shape(dice) for name in names}
            (folder / "proctor-timings.json").write_text(json.dumps({"schema": 1, "suites": times}))
            parts = [
                answer(bench, folder, "run", "--dry-run", f"--shard={number}/{count}")["suites"]
                for number in range(1, count + 1)
            ]
            if sorted(suite["name"] for part in parts for suite in part) != sorted(names):
                raise BenchError("the shards do not hold each suite once")
            slowest = max(sum(times[suite["name"]] for suite in part) for part in parts)
            ratios.append(slowest / bound(list(times.values()), count))
    work = f"Slowest shard over the best, worst of {len(ratios)}"
    bench.under(work, (max(ratios) - 1) * 100, "%", target=5)


def measure_real_run(bench: Bench) -> None:
    """Timings are taken by a run. The suites sleep, so four shards fit on any machine."""
    dice = random.Random()
    cases = [round(min(dice.lognormvariate(-4, 1.2), 1), 3) for _ in range(200)]
    others = [round(dice.uniform(0.2, 1.5), 2) for _ in range(7)]
    suites: dict[str, Any] = {f"s{n}": {"run": ["sleep", str(s)]} for n, s in enumerate(others)}
    suites["large"] = {"runner": "gtest", "path": "large", "split": True}
    folder = project(bench, "real", suites)
    tests = [f"TEST(T, t{n}) {{ usleep({int(s * 1e6)}); }}" for n, s in enumerate(cases)]
    source = "\n".join(["#include <gtest/gtest.h>", "#include <unistd.h>", *tests])
    (folder / "large.cc").write_text(source)
    bench.run(Command(["g++", "large.cc", "-o", "large", "-lgtest_main", "-lgtest"], cwd=folder))
    bench.run(proctor("run", "-j4", cwd=folder))
    bench.run(proctor("timings", cwd=folder))
    runs = [proctor("run", "-j1", f"--shard={n}/4", f"--bundle=b/{n}", cwd=folder) for n in "1234"]
    with ThreadPoolExecutor(len(runs)) as pool:
        slowest = max(pool.map(bench.run, runs))
    bench.run(proctor("merge", "b", cwd=folder, prints="207 passed"))
    best = bound(cases + others, len(runs))
    bench.within("Slowest of 4 real shards", slowest, "the best split's sleep", best, target=1.05)


def run_shards(bench: Bench, suite_count: int) -> tuple[Command, Command]:
    """The merge, and the judging of the same shards' JUnit reports."""
    suite = {"run": ["cat", "cases.tap"], "results": {"from": "stdout"}}
    folder = project(bench, f"merge-{suite_count}", {f"s{n}": suite for n in range(suite_count)})
    lines = [f"ok {n} - Orders.Checkout.Refunds_case_{n}" for n in range(1, CASES_A_SUITE + 1)]
    (folder / "cases.tap").write_text("\n".join([f"1..{CASES_A_SUITE}", *lines, ""]))
    bundles = [folder / "bundles" / str(number) for number in range(1, SHARDS + 1)]
    for bundle in bundles:
        bench.run(proctor("run", f"--shard={bundle.name}/{SHARDS}", "--bundle", bundle, cwd=folder))
    elsewhere = bench.folder(f"elsewhere-{suite_count}")
    tally = f"{suite_count * CASES_A_SUITE:,} passed"
    reports = [bundle / "junit.xml" for bundle in bundles]
    return (
        proctor("merge", *bundles, "--bundle=merged", cwd=elsewhere, prints=tally),
        proctor(
            "verify", *reports, "--report=junit=j", "--report=html=h", cwd=elsewhere, prints=tally
        ),
    )


def measure(bench: Bench) -> None:
    measure_deals(bench)
    measure_real_run(bench)
    usual, verified, tenfold = bench.time(
        *run_shards(bench, 200), run_shards(bench, 2000)[0], runs=5
    )
    bench.within(
        f"merge of {SHARDS} shards, 100,000 cases", usual, "verify of their JUnit", verified
    )
    bench.within("merge of 1,000,000 cases", tenfold, "100,000", usual, target=12)
