"""Imported as sitecustomize, it starts coverage.py. Run as a script, it writes the LCOV report.

It lies in a subfolder of the folder for the data. The project's own settings for coverage.py
apply, apart from those that say where data goes and what kind it is.
"""

from __future__ import annotations

import atexit
import importlib
import os
import sys
from contextlib import suppress
from typing import Any, Iterator, NoReturn  # noqa: UP035 (the user's Python may be old)

HOME = os.path.dirname(os.path.abspath(__file__))
FOLDER = os.path.dirname(HOME)
QUIET = ["no-data-collected", "module-not-imported", "module-not-measured", "already-imported"]


def configured(data_file: str) -> Any:
    """Call in the suite's folder, where the settings are and from which their paths start."""
    measure = importlib.import_module("coverage").Coverage(data_file=data_file, branch=True)
    option = measure.get_option
    measure.set_option("run:disable_warnings", [*option("run:disable_warnings"), *QUIET])
    measure.set_option("run:omit", [*(option("run:omit") or []), "*/.proctor/*", f"{HOME}/*"])
    # A forked child is saved below, and a spawned one imports this module.
    kinds = [kind for kind in option("run:concurrency") or [] if kind != "multiprocessing"]
    measure.set_option("run:concurrency", kinds)
    if not (option("run:source") or option("run:source_pkgs") or option("run:include")):
        # Files that no test imports are looked for in these, and in the packages below them.
        folders = [os.environ["PROCTOR_ROOT"], os.getcwd(), os.path.abspath("src")]
        measure.set_option("run:source", sorted(set(filter(os.path.isdir, folders))))
    return measure


def start() -> None:
    here = os.getcwd()
    os.chdir(os.environ["PROCTOR_COVERAGE_FROM"])
    try:
        measure = configured(os.path.join(FOLDER, ".coverage"))
        measure.set_option("run:relative_files", False)  # A child may be in another folder.
        measure.set_option("run:parallel", True)
        measure.start()
    finally:
        os.chdir(here)
    leave, write_file = os._exit, open

    def save() -> None:
        measure.stop()
        measure.save()
        # A launcher such as Poetry may run on another Python than the tests.
        if "proctor_link" in sys.modules:
            draft = os.path.join(FOLDER, f"interpreter-{os.getpid()}")
            with write_file(draft, "wb") as file:
                file.write(os.fsencode(sys.executable))
            os.replace(draft, os.path.join(FOLDER, "interpreter"))

    def save_and_leave(status: int) -> NoReturn:
        try:
            save()
        finally:
            leave(status)

    atexit.register(save)
    os._exit = save_and_leave


def import_displaced_module() -> None:
    """Runs the sitecustomize that Python would have found without this one."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != HOME]
    own = sys.modules.pop("sitecustomize")
    try:
        importlib.import_module("sitecustomize")
    except ModuleNotFoundError as error:
        sys.modules["sitecustomize"] = own
        if error.name != "sitecustomize":
            raise


def records(measure: Any, scratch: str) -> Iterator[str]:
    """coverage.py's own LCOV numbers a line's branches by outcome, so two could not be merged."""
    import json

    measure.json_report(outfile=scratch, ignore_errors=True)
    with open(scratch, encoding="utf-8") as file:
        files = json.load(file)["files"]
    for name, facts in files.items():
        missing = set(facts["missing_lines"])
        lines = sorted(missing.union(facts["executed_lines"]))
        if len(lines) != facts["summary"]["num_statements"]:
            lines = measure.analysis2(name)[1]  # Docstrings are executed, and no statements.
        yield f"SF:{os.path.abspath(name)}"
        yield from (f"DA:{line},{int(line not in missing)}" for line in lines)
        for taken, key in enumerate(["missing_branches", "executed_branches"]):
            # A negative target leaves a function. A statement of several lines leads to itself.
            for line, target in sorted({(arc[0], arc[1]) for arc in facts.get(key, [])}):
                if target != line:
                    yield f"BRDA:{line},{int(target < 0)},{abs(target)},{taken}"
        yield "end_of_record"


def write_report(report: str) -> None:
    from glob import escape, glob

    # The project's own collector may have measured lines only, which cannot be combined with arcs.
    groups = [glob(f"{escape(FOLDER)}/.coverage.*")]
    groups += [glob(f"{escape(step)}/.coverage*") for step in glob(f"{escape(FOLDER)}/step-*")]
    with open(report, "w", encoding="utf-8", errors="surrogateescape") as out:
        out.write("TN:\nend_of_record\n")
        for number, group in enumerate(filter(None, groups)):
            measure = configured(os.path.join(FOLDER, f"combined-{number}"))
            measure.set_option("run:parallel", False)
            measure.combine(group)
            if measure.get_data().measured_files():
                out.writelines(f"{line}\n" for line in records(measure, f"{report}.json"))


if __name__ == "__main__":
    write_report(sys.argv[1])
else:
    import_displaced_module()
    if "PROCTOR_COVERAGE_FROM" in os.environ:
        # proctor says so, if it is the tests' own Python that lacks coverage.py.
        with suppress(ImportError):
            start()
