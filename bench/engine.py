"""What proctor itself costs: per suite, per run, per byte of output, and over a real tool."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from frame import PROCTOR, Bench, BenchError, Command, proctor

TRUE = "/bin/true"


def configure(folder: Path, suites: dict[str, dict[str, object]]) -> None:
    lines = [f"  {name}: {json.dumps(keys)}\n" for name, keys in suites.items()]
    (folder / "proctor.yaml").write_text("suites:\n" + "".join(lines))


def trivial_suites(bench: Bench, count: int) -> tuple[Command, Command]:
    """The same work for proctor and for CTest."""
    folder = bench.folder(f"trivial-{count}")
    configure(folder, {f"t{i}": {"run": [TRUE]} for i in range(count)})
    tests = [f"add_test(t{i} {TRUE})\n" for i in range(count)]
    (folder / "CTestTestfile.cmake").write_text("".join(tests))
    return (
        proctor("run", "-j2", cwd=folder, prints=f"{count:,} passed"),
        Command(["ctest", "-j2"], cwd=folder, prints=f"0 tests failed out of {count}"),
    )


def many_suites(bench: Bench) -> None:
    loop = bench.scratch / "spawn_loop"
    bench.run(Command(["cc", "-O2", "-o", loop, Path(__file__).with_name("spawn_loop.c")]))
    work = "2,000 trivial suites, -j2"
    usual_pair = trivial_suites(bench, 2000)
    ours, ctest, bare = bench.time(*usual_pair, Command([loop, "2000", "2", TRUE]), runs=5)
    bench.faster(work, ours, "ctest", ctest, target=3)
    bench.within(work, ours, "bare posix_spawn", bare)

    # CTest is left out here: its time grows faster than the number of tests.
    work = "20,000 trivial suites, -j2"
    large, usual, bare = bench.time(
        trivial_suites(bench, 20000)[0],
        usual_pair[0],
        Command([loop, "20000", "2", TRUE]),
        runs=3,
        warm_up=False,
    )
    bench.within(work, large, "bare posix_spawn", bare)
    bench.within(work, large, "2,000 suites", usual, target=11)


def one_suite(bench: Bench) -> None:
    ours, ctest = bench.time(*trivial_suites(bench, 1), runs=101)
    bench.faster("one trivial suite, start to exit", ours, "ctest", ctest, target=2)


def peaks_of_proctor(pid: int) -> dict[int, int]:
    """The peak resident bytes of each process of proctor from `pid` down."""
    peaks = {}
    process = Path(f"/proc/{pid}")
    with suppress(OSError, IndexError):  # It may end while it is being read.
        if (process / "exe").readlink() == PROCTOR:
            peak = (process / "status").read_text().split("VmHWM:")[1].split()[0]
            peaks[pid] = int(peak) * 1024
        for children in process.glob("task/*/children"):
            for child in children.read_text().split():
                peaks.update(peaks_of_proctor(int(child)))
    return peaks


def loud_suite(bench: Bench) -> None:
    folder = bench.folder("loud")
    script = f"head -c {1 << 30} < <(yes 'a line of output from a very talkative test')"
    configure(folder, {"loud": {"run": ["bash", "-c", script], "fail-on-log": ["FATAL: .*"]}})
    peaks: dict[int, int] = {}
    with subprocess.Popen(
        [PROCTOR, "run"], cwd=folder, env=bench.env, stdout=subprocess.DEVNULL
    ) as front:
        while front.poll() is None:
            peaks.update(peaks_of_proctor(front.pid))
            time.sleep(0.005)
    if front.returncode != 0 or len(peaks) < 2:
        raise BenchError(
            f"the loud suite gave {front.returncode}, with {len(peaks)} processes seen"
        )
    work = f"1 GiB of output: peaks of {len(peaks)} processes"
    bench.under(work, sum(peaks.values()) / 1e6, "MB", target=50)


def over_a_tool(bench: Bench) -> None:
    folder = bench.folder("pytest")
    (folder / "test_work.py").write_text(
        "import time, pytest\n"
        "@pytest.mark.parametrize('n', range(100))\n"
        "def test_work(n): time.sleep(0.008)\n"
    )
    tool = [sys.executable, "-m", "pytest"]
    configure(folder, {"work": {"runner": "pytest", "program": tool}})
    ours, alone = bench.time(
        proctor("run", cwd=folder, prints="100 passed"),
        Command(tool, cwd=folder, prints="100 passed"),
        runs=11,
    )
    bench.within("a pytest suite of about 1 s", ours, "pytest alone", alone, target=1.02)


def measure(bench: Bench) -> None:
    many_suites(bench)
    one_suite(bench)
    loud_suite(bench)
    over_a_tool(bench)
