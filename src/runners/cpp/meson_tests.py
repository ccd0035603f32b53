"""Prints, as JSON, what `meson test ARGUMENTS` would run. Runs in Meson's own interpreter.

`meson introspect --tests` leaves out should_fail, test setups and wrappers, and shows a variable
that a test extends as if it were replaced. So the list comes from the code of `meson test`.
"""

import argparse
import inspect
import json
import os
import sys
from typing import Any

from mesonbuild import mtest  # type: ignore[import]


def describe(harness: Any, test: Any) -> dict[str, object]:
    takes_iteration = "iteration" in inspect.signature(harness.get_test_runner).parameters
    runner = harness.get_test_runner(test, *[0] * takes_iteration)
    environment = runner.runobj.env
    is_main = test.project_name == harness.build_data.project_name
    return {
        "name": test.name if is_main else f"{test.project_name}:{test.name}",
        "suites": [suite.split(":", 1)[-1] for suite in test.suite],
        "command": runner.cmd + test.cmd_args + runner.options.test_args if runner.cmd else [],
        "env": [f"{k}={v}" for k, v in environment.items() if os.environ.get(k) != v]
        + [name for name in os.environ if name not in environment],
        "workdir": test.workdir,
        "timeout": runner.timeout or 0,
        "parallel": test.is_parallel,
        "protocol": str(test.protocol),
        "should_fail": getattr(test, "expected_fail", getattr(test, "should_fail", False)),
        "status": getattr(test, "expected_exitcode", None) or 0,
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="meson test")
    mtest.add_arguments(parser)
    options = parser.parse_args(["--no-rebuild", *sys.argv[1:]])
    answer, sys.stdout = sys.stdout, sys.stderr
    with mtest.TestHarness(options) as harness:
        tests = [describe(harness, test) for test in harness.get_tests()]
    width = 1 if options.benchmark else options.num_processes
    json.dump({"width": width, "tests": tests * options.repeat}, answer)


main()
