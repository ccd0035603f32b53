"""`proctor verify` on large reports, beside xmlwf, which only checks that XML is well-formed."""

import json
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

from frame import Bench, Command, proctor

CASES = 200_000
PER_CLASS = 40
FAILS_EVERY = 500


def class_of(index: int) -> str:
    return f"Shop.Area{index // 4000}.Orders{index // PER_CLASS}Tests"


def method_of(index: int) -> str:
    return f"Refunds_once_when_paid_{index}"


def fails(index: int) -> bool:
    return index % FAILS_EVERY == 0


def trace_of(index: int) -> str:
    return f"   at {class_of(index)}.{method_of(index)}() in /src/Orders.cs:line 88\n" * 8


def junit(count: int) -> Iterator[str]:
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites tests="{count}">\n'
    for first in range(0, count, PER_CLASS):
        yield f'  <testsuite name="{class_of(first)}" tests="{PER_CLASS}" time="1.25">\n'
        for i in range(first, first + PER_CLASS):
            yield f'    <testcase classname="{class_of(i)}" name="{method_of(i)}" time="0.{i % 97}"'
            failure = f'><failure message="expected {i}">{trace_of(i)}</failure></testcase>\n'
            yield failure if fails(i) else "/>\n"
        yield "  </testsuite>\n"
    yield "</testsuites>\n"


def trx(count: int) -> Iterator[str]:
    def guid(number: int) -> uuid.UUID:
        return uuid.UUID(int=number * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128)

    yield '<?xml version="1.0" encoding="utf-8"?>\n'
    yield '<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010">\n<Results>\n'
    for i in range(count):
        yield (
            f'    <UnitTestResult executionId="{guid(count + i)}" testId="{guid(i)}" '
            f'testName="{method_of(i)}" computerName="agent" duration="00:00:00.00{i % 997}" '
            'startTime="2027-01-02T17:15:00.9035834+02:00" '
            f'outcome="{"Failed" if fails(i) else "Passed"}"'
        )
        failure = (
            f"><Output><ErrorInfo><Message>expected {i}</Message><StackTrace>{trace_of(i)}"
            "</StackTrace></ErrorInfo></Output></UnitTestResult>\n"
        )
        yield failure if fails(i) else " />\n"
    yield "</Results>\n<TestDefinitions>\n"
    for i in reversed(range(count)):
        yield (
            f'    <UnitTest name="{method_of(i)}" storage="shop.dll" id="{guid(i)}">\n'
            f'      <TestMethod codeBase="Shop.dll" className="{class_of(i)}" '
            f'name="{method_of(i)}" />\n    </UnitTest>\n'
        )
    yield '</TestDefinitions>\n<ResultSummary outcome="Failed" />\n</TestRun>\n'


def tap(count: int) -> Iterator[str]:
    yield f"1..{count}\n"
    for i in range(count):
        yield f"{'not ok' if fails(i) else 'ok'} {i + 1} - {class_of(i)} {method_of(i)}\n"


def gotest(count: int) -> Iterator[str]:
    def event(action: str, **fields: object) -> str:
        head = {"Time": "2027-01-02T17:15:00.9035834Z", "Action": action, "Package": "shop/orders"}
        return json.dumps(head | fields, separators=(",", ":")) + "\n"

    for i in range(count):
        name, outcome = f"Test{method_of(i)}", "fail" if fails(i) else "pass"
        yield event("run", Test=name)
        yield event("output", Test=name, Output=f"=== RUN   {name}\n")
        yield event("output", Test=name, Output=f"--- {outcome.upper()}: {name} (0.00s)\n")
        yield event(outcome, Test=name, Elapsed=0)
    yield event("fail")


def write(bench: Bench, writer: Callable[[int], Iterator[str]], count: int) -> Path:
    path = bench.scratch / f"{writer.__name__}-{count}"
    with path.open("w") as report:
        report.writelines(writer(count))
    return path


def verify(report: Path, count: int) -> Command:
    return proctor("verify", report, status=1, prints=f"{count - count // FAILS_EVERY:,} passed")


def measure(bench: Bench) -> None:
    for name, writer in (("JUnit", junit), ("TRX", trx)):
        report = write(bench, writer, CASES)
        as_json = proctor("verify", "--json", report, status=1, prints=str(CASES))
        ours, ours_json, xmlwf = bench.time(
            verify(report, CASES), as_json, Command(["xmlwf", report])
        )
        bench.within(f"{CASES:,} {name} cases", ours, "xmlwf", xmlwf, target=2)
        bench.within(f"{CASES:,} {name} cases, --json", ours_json, "xmlwf", xmlwf, target=2)

        large = write(bench, writer, 10 * CASES)
        tenfold, once = bench.time(
            verify(large, 10 * CASES), verify(report, CASES), runs=3, warm_up=False
        )
        bench.within(f"{10 * CASES:,} {name} cases", tenfold, f"{CASES:,}", once, target=12)
        large.unlink()

    for name, writer in (("TAP", tap), ("go test", gotest)):
        report = write(bench, writer, CASES)
        (seconds,) = bench.time(verify(report, CASES), runs=3)
        bench.under(f"{CASES:,} {name} cases", seconds * 1000, "ms")
