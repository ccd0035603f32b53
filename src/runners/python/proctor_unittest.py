"""`python -m unittest`, selecting tests for proctor and reporting on them.

The first argument is the folder of proctor's request; the others are unittest's own.
"""

from __future__ import annotations

import os
import sys
import unittest
from collections.abc import Iterator
from time import perf_counter
from traceback import format_exception_only
from typing import Any

from proctor_link import Link, leave_python_path

# As in unittest's own modules, this keeps our frames out of tracebacks.
__unittest = True

link: Link


def stands_for_module(test: Any) -> bool:
    """The loader makes up a test for a module that it could not import, or that skipped itself."""
    return type(test).__module__ == "unittest.loader"


def name_of(test: Any) -> str:
    return str(test._testMethodName if stands_for_module(test) else test.id())


def file_of(test: Any) -> str:
    if stands_for_module(test):
        files = (os.path.join(folder, *name_of(test).split(".")) + ".py" for folder in sys.path)
        return next(filter(os.path.exists, files), "")
    if hasattr(test, "_dt_test"):  # A doctest.
        return test._dt_test.filename or ""
    return getattr(sys.modules.get(type(test).__module__), "__file__", None) or ""


def identity(test: Any) -> dict[str, Any]:
    name, file = name_of(test), file_of(test)
    method_name = getattr(test, "_testMethodName", "")
    short_name = method_name if name.endswith(f".{method_name}") else name.rpartition(".")[2]
    method = getattr(type(test), method_name, None)
    code = getattr(method, "__code__", None)
    tags = [getattr(each, "tags", None) for each in (type(test), method)]  # Django's.
    return {
        "name": name,
        "fixture": name[: -len(short_name) - 1] or name,
        "short_name": short_name,
        "categories": sorted({str(tag) for each in tags if isinstance(each, set) for tag in each}),
        "file": file,
        "line": code.co_firstlineno if code and code.co_filename == file else 0,
    }


def leaves(test: Any) -> Iterator[Any]:
    if isinstance(test, unittest.BaseTestSuite):
        for child in test:
            yield from leaves(child)
    else:
        yield test


def is_selected(test: Any) -> bool:
    file = file_of(test)
    if stands_for_module(test) and not file:
        return True
    name_in_file = f"{type(test).__name__}::{getattr(test, '_testMethodName', '')}"
    return link.selects(name_of(test), file, name_in_file)


def arrange(suite: Any) -> None:
    """Narrows and shuffles in place, so that a suite of the user's own class still runs its way."""
    kept = []
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            arrange(test)
        elif not is_selected(test):
            continue
        kept.append(test)
    if link.shuffle_seed:
        kept.sort(key=lambda test: link.shuffle_key(" ".join(map(name_of, leaves(test)))))
    suite._tests = kept


def summary(error: Any) -> str:
    return "".join(format_exception_only(error[0], error[1])).strip()


def send_import_failure(test: Any) -> None:
    detail = str(test._exception).strip()
    link.send_error(f"cannot import {name_of(test)}: {detail.splitlines()[-1]}", detail)


class Result(unittest.TextTestResult):
    """Sends each test once it is over, since one test can have several outcomes."""

    running: Any = None

    def startTest(self, test: Any) -> None:
        super().startTest(test)
        self.running = test
        self.outcome: dict[str, Any] = {"status": "inconclusive", "message": "it gave no result"}
        self.started = perf_counter()
        if not hasattr(test, "_exception") or not stands_for_module(test):
            link.send("start", name=name_of(test))
        if link.case_timeout:
            link.start_clock()

    def stopTest(self, test: Any) -> None:
        if link.case_timeout:
            link.stop_clock()
        super().stopTest(test)
        if self.running is not None and self.outcome:
            link.send_case(**identity(test), **self.outcome, seconds=perf_counter() - self.started)
        self.running = None

    def note(self, status: str, **fields: Any) -> None:
        if self.outcome["status"] != "failed":
            self.outcome = {"status": status, **fields}
        elif status == "failed":
            self.outcome["detail"] = f"{self.outcome.get('detail', '')}\n{fields.get('detail', '')}"

    def note_failure(self, test: Any, error: Any, label: str = "") -> None:
        detail = self._exc_info_to_string(error, test)  # type: ignore[attr-defined]
        if self.running is None:  # As in setUpClass or tearDownModule.
            link.send_error(f"{test.id()}: {summary(error)}", detail)
        elif stands_for_module(test):
            send_import_failure(test)
            self.outcome = {}
        else:
            self.note("failed", message=label + summary(error), detail=label + detail)

    def addSuccess(self, test: Any) -> None:
        super().addSuccess(test)
        self.note("passed")

    def addError(self, test: Any, err: Any) -> None:
        super().addError(test, err)
        self.note_failure(test, err)

    def addFailure(self, test: Any, err: Any) -> None:
        super().addFailure(test, err)
        self.note_failure(test, err)

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        super().addSubTest(test, subtest, err)
        if err is None:
            self.note("passed")
        else:
            self.note_failure(test, err, f"{subtest._subDescription()} ")

    def addSkip(self, test: Any, reason: str) -> None:
        super().addSkip(test, reason)
        if self.running is None:  # A whole class or module.
            link.send_case(name_of(test), "skipped", str(reason))
        elif test is self.running or self.outcome["status"] != "passed":
            self.note("skipped", message=str(reason))

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        super().addExpectedFailure(test, err)
        self.note("skipped", message="expected to fail", expected=True)

    def addUnexpectedSuccess(self, test: Any) -> None:
        super().addUnexpectedSuccess(test)
        self.note("failed", message="it passed, but is marked as an expected failure")


def send_end(result: Any, total: int) -> None:
    if result.shouldStop and result.testsRun < total:
        link.send("stopped", text=f"unittest stopped after {result.testsRun} of {total} tests")
    link.check_what_was_tested()
    link.send("end")


def send_listing(suite: Any) -> None:
    for test in leaves(suite):
        if stands_for_module(test) and hasattr(test, "_exception"):
            send_import_failure(test)
        else:
            link.send_case(status="skipped", **identity(test))
    link.send("end")


class Runner(unittest.TextTestRunner):
    resultclass = Result

    def run(self, test: Any) -> Any:
        total = test.countTestCases()
        result = super().run(test)
        send_end(result, total)
        return result


class Program(unittest.TestProgram):
    test: Any

    def createTests(self, *arguments: Any, **options: Any) -> None:
        link.send("begin")
        super().createTests(*arguments, **options)

    def runTests(self) -> None:
        if link.names or link.paths or link.shuffle_seed:
            arrange(self.test)
        if link.listing:
            send_listing(self.test)
        else:
            super().runTests()


def main(link_class: type[Link], runner_class: type[unittest.TextTestRunner]) -> None:
    global link
    leave_python_path()
    link = link_class(sys.argv.pop(1))
    sys.argv[0] = f"{os.path.basename(sys.executable)} -m unittest"
    Program(module=None, testRunner=runner_class)


if __name__ == "__main__":
    main(Link, Runner)
