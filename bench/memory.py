"""How true the memory figures are, and what sampling them costs."""

import json
from pathlib import Path

from frame import Bench, Command, proctor

MIB = 1 << 20


def measure_suite(bench: Bench, name: str, script: str) -> tuple[dict[str, float], float]:
    """The suite's diagnostics, and the percentage of a core that its slot used."""
    folder = bench.folder(name)
    suite = {"run": f"{script}; cat /proc/$PPID/schedstat > slot"}
    (folder / "proctor.yaml").write_text(json.dumps({"suites": {name: suite}}))
    bench.run(proctor("run", "--bundle", folder / "bundle", cwd=folder))
    (figures,) = json.loads((folder / "bundle/diagnostics.json").read_text())["suites"]
    slot_seconds = int((folder / "slot").read_text().split()[0]) / 1e9
    return figures, 100 * slot_seconds / figures["duration_s"]


def measure(bench: Bench) -> None:
    load = bench.scratch / "memory_load"
    bench.run(Command(["cc", "-O1", "-o", load, Path(__file__).with_name("memory_load.c")]))
    rows = [
        ("one process, 1 GiB for 2 s", "hold 1024 2000", "peak_memory_bytes", 1024),
        ("its private memory", "hold 1024 2000", "peak_private_bytes", 1024),
        ("4 processes that share, 1 GiB for 2 s", "shared 512 2000", "peak_tree_bytes", 1024),
        ("a spike of 256 MiB for 50 ms", "spike 256 50", "peak_memory_bytes", 256),
    ]
    for index, (work, arguments, figure, truth_mib) in enumerate(rows):
        figures, _ = measure_suite(bench, f"accuracy-{index}", f"{load} {arguments}")
        bench.under(work, 100 * abs(figures[figure] / MIB / truth_mib - 1), "% off", target=5)

    scripts = {
        "sampling one process of 1 GiB": f"{load} hold 1024 6000",
        "sampling 4 processes that share 1 GiB": f"{load} shared 512 6000",
        "sampling 100 processes": "for i in {1..100}; do sleep 10 & done; wait",
    }
    for index, (work, script) in enumerate(scripts.items()):
        bench.under(work, measure_suite(bench, f"cost-{index}", script)[1], "% of a core", target=1)
