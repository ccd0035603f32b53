"""Stryker.NET with its default settings: `dotnet-stryker`, on PATH or named by STRYKER_NET."""

import json
import shutil
from collections import Counter

from frame import BenchError
from mutation_work import Peer, Tally, Work


def changed_spans(work: Work) -> list[str]:
    """Its own `--since` takes whole files. Spans of characters hold it to the changed lines."""
    words = []
    for file, stretches in work.changed.items():
        lines = (work.folder / file).read_bytes().decode("utf-8-sig").splitlines(keepends=True)
        spans = [
            f"{{{sum(map(len, lines[: first - 1]))}..{sum(map(len, lines[:last]))}}}"
            for first, last in stretches
        ]
        words += ["--mutate", f"{work.folder / file}{''.join(spans)}"]
    return words


def run(work: Work) -> Tally:
    program = work.env.get("STRYKER_NET") or shutil.which("dotnet-stryker")
    if program is None:
        raise BenchError("install Stryker.NET: dotnet tool install --global dotnet-stryker")
    tests = [each for each in work.folder.rglob("*.csproj") if b".Test.Sdk" in each.read_bytes()]
    if len(tests) != 1:
        raise BenchError(f"Stryker.NET is compared on one test project, and there are {len(tests)}")
    out = work.folder.parent / "stryker-net"
    argv = [program, "--concurrency", str(work.jobs), "--reporter", "json", "--output", str(out)]
    cost, _ = work.run([*argv, "--skip-version-check", *changed_spans(work)], cwd=tests[0].parent)
    report = json.loads((out / "reports" / "mutation-report.json").read_text())
    operators: Counter[str] = Counter()
    for path, file in report["files"].items():
        stretches = [
            each for name, spans in work.changed.items() if path.endswith(name) for each in spans
        ]
        for mutant in file["mutants"]:
            # It lists those that do not compile whether or not they were asked for.
            line = mutant["location"]["start"]["line"]
            is_asked = not work.changed or any(first <= line <= last for first, last in stretches)
            if is_asked and mutant["status"] != "Ignored":
                operators[mutant["mutatorName"].split(" (")[0]] += 1
    return Tally(cost, operators)


PEER = Peer("Stryker.NET", (".cs",), run, whole_target=5, diff_target=2)
