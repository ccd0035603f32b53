"""StrykerJS, from the project's own node_modules, with the plugin for its test tool.

npm install --no-save @stryker-mutator/core @stryker-mutator/mocha-runner
"""

import json
from collections import Counter

from frame import BenchError
from mutation_work import Peer, Tally, Work

RUNNERS = ("mocha", "vitest", "jest", "tap")


def run(work: Work) -> Tally:
    plugins = work.folder / "node_modules/@stryker-mutator"
    runner = next((name for name in RUNNERS if (plugins / f"{name}-runner").is_dir()), None)
    if runner is None:
        raise BenchError(f"no runner of StrykerJS is installed in {plugins}")
    ranges = [f"{file}:{a}-{b}" for file, lines in work.changed.items() for a, b in lines]
    settings = {
        "testRunner": runner,
        "mutate": ranges or work.files,
        "concurrency": work.jobs,
        # Its fastest settings that still judge every mutant. It checks no types by default.
        "coverageAnalysis": "perTest",
        "reporters": ["json"],
        "jsonReporter": {"fileName": "stryker-report.json"},
    }
    (work.folder / "stryker-bench.json").write_text(json.dumps(settings))
    cost, _ = work.run(["node", plugins / "core/bin/stryker.js", "run", "stryker-bench.json"])
    report = json.loads((work.folder / "stryker-report.json").read_text())
    mutants = [mutant for file in report["files"].values() for mutant in file["mutants"]]
    print(" " * 9 + f"StrykerJS: {dict(Counter(mutant['status'] for mutant in mutants))}")
    return Tally(cost, Counter(mutant["mutatorName"] for mutant in mutants))


SUFFIXES = (".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx")
PEER = Peer("StrykerJS", SUFFIXES, run, whole_target=10, diff_target=3)
