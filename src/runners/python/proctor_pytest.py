"""The pytest plugin that selects tests for proctor and reports on them."""

from __future__ import annotations

import os
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest
from proctor_link import Link, leave_python_path

# They say how to run a test, not what kind it is.
NOT_CATEGORIES = {"parametrize", "usefixtures", "filterwarnings"}
# The markers of the items with which plugins check the text of a source file.
LINTERS = {
    "black",
    "flake8",
    "flakes",
    "isort",
    "mypy",
    "pycodestyle",
    "pydocstyle",
    "pylint",
    "ruff",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--proctor", metavar="FOLDER", help="where proctor's request is")


def pytest_configure(config: pytest.Config) -> None:
    leave_python_path()
    link = Link(config.getoption("proctor"))
    # With xdist the workers select and run, and the controller hears of every result.
    is_worker = hasattr(config, "workerinput")
    plugins: list[object] = [Categories() if is_worker else Reporter(link, config)]
    if link.names or link.paths or link.shuffle_seed:
        plugins.append(Selector(link))
    if (link.names or link.paths) and hasattr(pytest, "version_tuple"):  # Since pytest 7.
        plugins.append(FileSkipper(link, config))
    if link.case_timeout:
        plugins.append(Clock(link))
    if "PROCTOR_ONLY_TESTS" in os.environ:
        plugins.append(OnlyTests())
    config.add_cleanup(link.check_what_was_tested)
    for plugin in plugins:
        config.pluginmanager.register(plugin)


def split_name(name: str) -> tuple[str, str]:
    """The fixture and the short name. A parameter may itself hold "::"."""
    file, separator, inner = name.partition("::")
    fixture = (file + separator + inner.partition("[")[0]).rpartition("::")[0]
    return (fixture, name[len(fixture) + 2 :]) if separator else (name, name)


def categories(item: pytest.Item) -> list[str]:
    return sorted({marker.name for marker in item.iter_markers()} - NOT_CATEGORIES)


class Categories:
    """Puts a test's markers on its report, which is all that an xdist controller gets."""

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> Generator[None, Any, None]:
        outcome = yield
        if call.when == "setup" and outcome.excinfo is None:
            outcome.get_result().proctor_categories = categories(item)


class Selector:
    """Narrows what the user's own arguments collect, so that those keep their meaning."""

    def __init__(self, link: Link) -> None:
        self.link = link

    # First, since xdist then adds its group to the names.
    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        kept: list[pytest.Item] = []
        dropped: list[pytest.Item] = []
        for item in items:
            file = str(getattr(item, "path", None) or item.fspath)
            selected = self.link.selects(item.nodeid, file, item.nodeid.partition("::")[2])
            (kept if selected else dropped).append(item)
        if self.link.shuffle_seed:
            kept.sort(key=lambda item: self.link.shuffle_key(*item.nodeid.split("::")))
        config.hook.pytest_deselected(items=dropped)
        items[:] = kept


class OnlyTests:
    """Leaves out linters and the least coverage, which fail a mutant that no test notices."""

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        coverage = session.config.pluginmanager.get_plugin("_cov")
        if coverage is not None:
            coverage.options.cov_fail_under = 0

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [
            item
            for item in items
            if isinstance(item, pytest.Function) or LINTERS.isdisjoint(categories(item))
        ]


class FileSkipper:
    """Saves importing the files that hold no selected test."""

    def __init__(self, link: Link, config: pytest.Config) -> None:
        self.link = link
        self.root = config.rootpath
        self.files = {self.root / name.partition("::")[0] for name in link.names}

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        if collection_path.name == "__init__.py" or not collection_path.is_file():
            return None
        if self.link.names:
            # Outside the root, a name does not tell its file.
            skip = self.root in collection_path.parents and collection_path not in self.files
        else:
            skip = not self.link.names_within(str(collection_path))
        return skip or None


class Clock:
    def __init__(self, link: Link) -> None:
        self.link = link

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self) -> Generator[None, None, None]:
        self.link.start_clock()
        yield
        self.link.stop_clock()

    pytest_runtest_setup = pytest_runtest_teardown = pytest_runtest_call


def failure_message(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    lines = report.longreprtext.splitlines()
    marked = [line[1:].strip() for line in lines if line.startswith("E ")]
    message: str = crash.message if crash else (marked or lines or ["failed"])[-1]
    if hasattr(report, "context"):
        return f"{report.head_line}: {message}"
    return f"in {report.when}: {message}" if report.when in ("setup", "teardown") else message


def failure_detail(failures: list[Any], last: Any) -> str:
    output = [f"--- {title} ---\n{text}" for title, text in last.sections]
    return "\n\n".join([failure.longreprtext for failure in failures] + output)


def skip_reason(report: Any) -> str:
    if hasattr(report, "wasxfail"):
        return str(report.wasxfail or "expected to fail")
    return str(report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longrepr)


def outcome_fields(reports: list[Any]) -> dict[str, Any]:
    """One outcome from the reports on a test's set-up, call, subtests and teardown."""
    failures = [report for report in reports if report.failed]
    if failures:
        detail = failure_detail(failures, reports[-1])
        return {"status": "failed", "message": failure_message(failures[0]), "detail": detail}
    own = [report for report in reports if not hasattr(report, "context")]
    for report in own:
        if report.skipped:
            expected = hasattr(report, "wasxfail")
            return {"status": "skipped", "message": skip_reason(report), "expected": expected}
    if not any(report.when == "call" and report.passed for report in reports):
        return {"status": "skipped", "message": "pytest did not call it"}
    return {"status": "passed", "flaky": any(report.outcome == "rerun" for report in own)}


class Reporter:
    def __init__(self, link: Link, config: pytest.Config) -> None:
        self.link = link
        self.root = str(config.rootpath)
        self.grouped = config.getoption("dist", None) == "loadgroup"
        self.reports: dict[tuple[str, object], list[Any]] = {}
        self.categories: dict[str, list[str]] = {}
        self.finished = 0
        self.why_stopped = ""
        link.send("begin")

    def name_of(self, node_id: str) -> str:
        has_group = self.grouped and node_id.rfind("@") > node_id.rfind("]")
        return node_id.rpartition("@")[0] if has_group else node_id

    def send_case(self, name: str, file: str, line: int | None, **fields: Any) -> None:
        fixture, short_name = split_name(name)
        fields.update(file=os.path.join(self.root, file), line=0 if line is None else line + 1)
        self.link.send_case(name, fixture=fixture, short_name=short_name, **fields)

    def pytest_collectreport(self, report: Any) -> None:
        name = report.nodeid
        if report.failed:
            what = f"cannot collect {name or 'the tests'}: {failure_message(report)}"
            detail = failure_detail([report], report)
            # Above a syntax error there are only the frames of the import machinery.
            self.link.send_error(what, detail[detail.find("\nE     File ") + 1 :])
        elif report.skipped and self.link.selects(name, os.path.join(self.root, name), ""):
            self.send_case(name, name, None, status="skipped", message=skip_reason(report))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.categories = {item.nodeid: categories(item) for item in session.items}
        for item in session.items if self.link.listing else []:
            file, line, _ = item.location
            self.send_case(item.nodeid, file, line, status="skipped", categories=categories(item))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.link.send("start", name=self.name_of(nodeid))

    def pytest_runtest_logreport(self, report: Any) -> None:
        key = (report.nodeid, getattr(report, "node", None))
        reports = self.reports.setdefault(key, [])
        reports.append(report)
        # The report on a test whose worker crashed has no phase, and none follows it.
        if report.when in ("setup", "call") or report.outcome == "rerun":
            return
        del self.reports[key]
        self.finished += 1
        self.send_case(
            self.name_of(report.nodeid),
            *reports[0].location[:2],
            categories=getattr(
                reports[0], "proctor_categories", self.categories.get(report.nodeid)
            ),
            seconds=sum(each.duration for each in reports if not hasattr(each, "context")),
            **outcome_fields(reports),
        )

    def pytest_internalerror(self, excrepr: object) -> None:
        last_line = str(excrepr).rstrip().rpartition("\n")[2]
        self.link.send_error(f"pytest failed internally: {last_line}", str(excrepr))

    def pytest_keyboard_interrupt(self, excinfo: Any) -> None:
        self.why_stopped = excinfo.exconly().replace("_pytest.outcomes.Exit", "pytest.exit")

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        why = session.shouldfail or session.shouldstop or self.why_stopped
        left_out = self.finished < session.testscollected and not session.config.option.collectonly
        if why or left_out:
            progress = f"pytest stopped after {self.finished} of {session.testscollected} tests"
            self.link.send("stopped", text=f"{progress} ({why})" if why else progress)
        self.link.send("end")
