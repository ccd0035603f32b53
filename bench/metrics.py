"""How often `regress` is wrong, and what gates cost."""

import json
import subprocess

from frame import REPOSITORY, Bench, Command, proctor


def simulate(bench: Bench) -> None:
    program = bench.scratch / "regression_rates"
    sources = ["bench/regression_rates.c", "src/metrics/statistics.c"]
    glib = subprocess.check_output(["pkg-config", "--cflags", "--libs", "glib-2.0"], text=True)
    bench.run(
        Command(["cc", "-O2", "-Isrc", "-o", program, *sources, *glib.split(), "-lm"], REPOSITORY)
    )
    alarms, slower, fewer = map(float, subprocess.check_output([program]).split())
    bench.under("false alarms at 5% noise, 10 baselines", alarms, "%", target=1)
    bench.under("missed: 25% more time", slower, "%", target=10)
    bench.under("missed: 25% less throughput", fewer, "%", target=10)


def time_gates(bench: Bench, count: int) -> None:
    folder = bench.folder(f"gates-{count}")
    report = {"runs": [{"name": f"case{i}", "p95": 10 + i / 7} for i in range(count)]}
    (folder / "report.json").write_text(json.dumps(report))
    plain = {"run": "cp report.json $PROCTOR_OUT"}
    metrics = {"from": "$PROCTOR_OUT/report.json", "gates": {"runs.*.p95": {"regress": "10%"}}}
    suites = {"plain": plain, "gated": {"run": plain["run"], "metrics": metrics}}
    (folder / "proctor.yaml").write_text(json.dumps({"suites": suites}))
    gated = proctor("run", "gated", cwd=folder)
    for _ in range(60):
        bench.run(gated)
    ours, bare = bench.time(gated, proctor("run", "plain", cwd=folder))
    bench.under(f"{count:,} gated values with 60 past runs", 1000 * (ours - bare), "ms more")


def measure(bench: Bench) -> None:
    simulate(bench)
    for count in (100, 1000):
        time_gates(bench, count)
