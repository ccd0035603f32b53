"""Writing the HTML report of a large run, beside writing JUnit."""

from frame import Bench, Command, proctor
from verify import junit, write

CASES = 100_000


def verify_as(bench: Bench, form: str, count: int) -> Command:
    report = write(bench, junit, count)
    return proctor("verify", report, f"--report={form}={bench.scratch / form}", status=1)


def measure(bench: Bench) -> None:
    html, xml, tenfold = bench.time(
        verify_as(bench, "html", CASES),
        verify_as(bench, "junit", CASES),
        verify_as(bench, "html", 10 * CASES),
        runs=3,
    )
    bench.within(f"{CASES:,} cases to HTML", html, "to JUnit", xml, target=1.2)
    bench.within(f"{10 * CASES:,} cases to HTML", tenfold, f"{CASES:,}", html, target=12)
