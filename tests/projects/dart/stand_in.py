#!/usr/bin/python3
"""Stands in for `dart test` and `flutter test`, whose packages cannot be installed for the tests.

Its options, events, messages and statuses follow the source of package:test and flutter_tools.
It finds tests by their lines, and acts out what the sample's would do in each SCENARIO.
"""

import argparse
import json
import os
import re
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

IS_FLUTTER = Path(sys.argv[0]).name == "flutter"
SCENARIO = os.environ.get("SCENARIO")

parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("command", choices=["test"])
parser.add_argument("targets", nargs="*")
parser.add_argument("--name", action="append", default=[])
for option in ["tags", "file-reporter", "reporter", "timeout", "test-randomize-ordering-seed"]:
    parser.add_argument(f"--{option}")
if IS_FLUTTER:
    parser.add_argument("--coverage", action="store_true")
    parser.add_argument("--coverage-path", default="coverage/lcov.info")
else:
    parser.add_argument("--coverage")
options = parser.parse_intermixed_args()

if "test:" not in Path("pubspec.yaml").read_text():
    print("Could not find package `test` or file `test:test`", file=sys.stderr)
    sys.exit(65)
report = os.open(options.file_reporter.removeprefix("json:"), os.O_WRONLY | os.O_CREAT)


def emit(kind, **fields):
    os.write(report, (json.dumps({**fields, "type": kind, "time": 0}) + "\n").encode())


def has_tags(tags):
    words = {"&&": " and ", "||": " or ", "!": " not "}
    text = re.sub(
        r"&&|\|\||!|[\w-]+",
        lambda found: words.get(found[0], str(found[0] in tags)),
        options.tags or "",
    )
    return eval(text or "True")


def selected_files():
    for target in map(urlsplit, options.targets or ["test"]):
        place = Path(unquote(target.path))
        for file in sorted(place.rglob("*_test.dart")) if place.is_dir() else [place]:
            yield file, options.name + parse_qs(target.query).get("name", [])


class Suite:
    last_id = 0
    executed = 0
    succeeded = True

    def __init__(self, path):
        self.id = Suite.last_id = Suite.last_id + 1
        emit("suite", suite={"id": self.id, "platform": "vm", "path": path})

    def start(self, name, skip_reason=None):
        Suite.last_id += 1
        metadata = {"skip": skip_reason is not None, "skipReason": skip_reason}
        test = {"id": Suite.last_id, "name": name, "suiteID": self.id, "groupIDs": []}
        emit("testStart", test={**test, "metadata": metadata})

    def end(self, error=None, skipped=False, hidden=False):
        if error:
            emit("error", testID=Suite.last_id, error=error, stackTrace="", isFailure=False)
            Suite.succeeded = False
        result = "error" if error else "success"
        hidden = hidden and not error
        emit("testDone", testID=Suite.last_id, result=result, skipped=skipped, hidden=hidden)
        Suite.executed += not hidden


def act(suite, file, name):
    is_left_out = SCENARIO == "solo" and name != "adds"
    suite.start(name, 'does not have "solo"' if is_left_out else None)
    error = None
    if name == "ends" and SCENARIO == "exit":
        os._exit(0)
    if name == "ends" and SCENARIO == "hang":
        time.sleep(int(options.timeout.removesuffix("ms")) / 1000 if options.timeout else 1000)
        error = f"TimeoutException: Test timed out after {options.timeout}."
    if (file.name, name, SCENARIO) == ("money_test.dart", "adds", "fail"):
        error = "Expected: not 'fail'\n  Actual: 'fail'\n"
    suite.end(error, skipped=SCENARIO == "skip" or is_left_out)


def write_coverage(path):
    """Every test file reaches the first line of lib/shop.dart, and none the second."""
    if IS_FLUTTER:
        Path(options.coverage_path).write_text("SF:lib/shop.dart\nDA:1,1\nDA:2,0\nend_of_record\n")
        return
    sources = ["package:shop/shop.dart", "package:test/test.dart", Path(path).resolve().as_uri()]
    scripts = [{"source": source, "hits": [1, 1, 2, 0]} for source in sources]
    file = Path(options.coverage, f"{path}.vm.json")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"type": "CodeCoverage", "coverage": scripts}))


def run_file(file, patterns):
    path = str(file.resolve() if IS_FLUTTER else file)
    source = file.read_text()
    suite = Suite(path)
    suite.start(f"loading {path}")
    if "void main() {" not in source:
        suite.end(f"Failed to load \"{path}\":\n{path}:1:1: Error: Undefined name 'main'.")
        return
    suite.end(hidden=True)
    if SCENARIO == "fixture" and file.name == "money_test.dart":
        suite.start("(setUpAll)")
        suite.end("Bad state: the till is locked")
        return
    for name, tag in re.findall(r"^  test\('(.*?)',(?: tags: '(.*?)',)?", source, re.MULTILINE):
        if all(re.search(pattern, name) for pattern in patterns) and has_tags([tag]):
            act(suite, file, name)
    if options.coverage:
        write_coverage(path)


emit("start", protocolVersion="0.1.1", runnerVersion="1.25.0", pid=os.getpid())
for each in selected_files():
    run_file(*each)
emit("done", success=Suite.succeeded)
if Suite.executed == 0:
    print("No tests were found.", file=sys.stderr)
    sys.exit(1 if IS_FLUTTER else 79)
sys.exit(0 if Suite.succeeded else 1)
