"""The test process's end of its link with proctor: reads the request, and writes events.

The request and the events are files in one folder; see link_events.h for the events. This runs
in the user's interpreter, so it needs only the standard library, and keeps its own references to
what a test may have replaced.
"""

from __future__ import annotations

import faulthandler
import json
import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from io import FileIO
from typing import Any, NoReturn

_encode = json.JSONEncoder(separators=(",", ":")).encode
_getpid = os.getpid

TEXT_LIMIT = 1 << 17
# How long a test that ignores its timeout, as one stuck in C code does, keeps the process alive.
GRACE_S = 3


class CaseTimeout(BaseException):
    """Not an Exception, so that a retry loop in the test does not swallow it."""


def leave_python_path() -> None:
    """Tests and their children must see the PYTHONPATH that the user set."""
    before, _, last = os.environ.get("PYTHONPATH", "").rpartition(os.pathsep)
    if last and os.path.realpath(last) == os.path.realpath(os.path.dirname(__file__)):
        del os.environ["PYTHONPATH"]
        if before:
            os.environ["PYTHONPATH"] = before


def open_to_append(folder: str, name: str) -> int:
    return os.open(os.path.join(folder, name), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)


def shorten(text: str) -> str:
    if len(text) > TEXT_LIMIT:
        text = f"{text[: TEXT_LIMIT // 2]}\n[...]\n{text[-TEXT_LIMIT // 2 :]}"
    return text.replace("\0", "\\x00")


def read_file(*names: str) -> bytes:
    with suppress(OSError), open(os.path.join(*names), "rb") as file:
        return file.read()
    return b""


def own_packages(folder: str) -> Iterator[str]:
    """What was imported under the name of the project in `folder`, and is in its src/ too."""
    for entry in os.listdir(os.path.join(folder, "src")):
        name = entry[:-3] if entry.endswith(".py") else entry
        if name in sys.modules:
            files = ("pyproject.toml", "setup.cfg", "setup.py")
            settings = b"\n".join(read_file(folder, file) for file in files)
            spelling = os.fsencode(re.escape(name).replace("_", "[-_.]"))
            if re.search(rb"(?i)\bname\s*=\s*['\"]?[\w.-]*" + spelling, settings):
                yield name


def code_in(path: str) -> list[bytes]:
    """Installing may write the version into a file, and change its line ends."""
    return [line for line in read_file(path).splitlines() if b"version" not in line.lower()]


def stale_copies(folder: str) -> Iterator[str]:
    """Tells of the project's modules that were loaded from elsewhere, and are not as in src/."""
    packages = set(own_packages(folder))
    for name, module in list(sys.modules.items()) if packages else []:
        if name.partition(".")[0] not in packages or "version" in name.rpartition(".")[2]:
            continue
        copy = getattr(module, "__dict__", {}).get("__file__") or ""
        ending = "/__init__.py" if os.path.basename(copy) == "__init__.py" else ".py"
        own = f"src/{name.replace('.', '/')}{ending}"
        source = os.path.join(folder, own)
        if (
            copy.endswith(".py")
            and all(map(os.path.isfile, (copy, source)))
            and not os.path.samefile(copy, source)
            and code_in(copy) != code_in(source)
        ):
            yield f"the tests ran on {copy}, which differs from {own}"


class Link:
    def __init__(self, folder: str) -> None:
        with open(os.path.join(folder, "request.json"), encoding="utf-8") as file:
            request = json.load(file)
        self.listing: bool = request["list"]
        self.case_timeout: float = request["case_timeout"]
        self.shuffle_seed: int = request["shuffle_seed"]
        self.names = set(request["names"])
        self.paths = [
            (os.path.realpath(path), inner)
            for path, _, inner in (each.partition("::") for each in request["paths"])
        ]

        # Unbuffered and open to the end, so that what came before an os._exit() is on disk.
        self._events = FileIO(open_to_append(folder, "events.jsonl"), "a", closefd=False)
        self._stacks = open_to_append(folder, f"stacks-{_getpid()}.txt")
        self._pid = _getpid()
        self._folder = os.getcwd()
        if hasattr(signal, "SIGUSR2"):
            faulthandler.register(signal.SIGUSR2, self._stacks, chain=True)

    def send(self, event: str, **fields: Any) -> None:
        # A child that a test forked may fall through into the rest of the run.
        if _getpid() == self._pid:
            self._events.write(_encode({"event": event, **fields}).encode() + b"\n")

    def send_case(
        self, name: str, status: str, message: str = "", detail: str = "", **fields: Any
    ) -> None:
        if status != "passed":
            fields.update(message=shorten(message), detail=shorten(detail))
        self.send("case", name=name, status=status, **fields)

    def send_error(self, what: str, detail: str) -> None:
        self.send("error", text=shorten(f"{what}\n{detail}"))

    def check_what_was_tested(self) -> None:
        # A mutant differs from an installed copy too, but that is not a test's doing.
        if "PROCTOR_ONLY_TESTS" not in os.environ and not self.listing:
            with suppress(OSError, StopIteration):
                self.send("foreign", text=next(stale_copies(self._folder)))

    def names_within(self, file: str) -> list[str]:
        """The "name" of each "path::name" asked for that covers `file`; "" is all of the file."""
        file = os.path.realpath(file)
        return [inner for path, inner in self.paths if (file + os.sep).startswith(path + os.sep)]

    def selects(self, name: str, file: str, name_in_file: str) -> bool:
        if self.names:
            return name in self.names
        return not self.paths or any(
            inner in ("", name_in_file) or name_in_file.startswith((f"{inner}::", f"{inner}["))
            for inner in self.names_within(file)
        )

    def shuffle_key(self, *groups: str) -> list[bytes]:
        """Sorting by this mixes the tests, but keeps those of a module or class together."""
        from hashlib import sha256

        return [sha256(f"{self.shuffle_seed} {group!a}".encode()).digest() for group in groups]

    def start_clock(self) -> None:
        faulthandler.dump_traceback_later(self.case_timeout + GRACE_S, file=self._stacks, exit=True)
        # Windows has no SIGALRM, and other threads get no signals: there the line above must do.
        with suppress(AttributeError, ValueError):
            signal.signal(signal.SIGALRM, self._time_out)
            signal.setitimer(signal.ITIMER_REAL, self.case_timeout)

    def stop_clock(self) -> None:
        with suppress(AttributeError):
            signal.setitimer(signal.ITIMER_REAL, 0)
        faulthandler.cancel_dump_traceback_later()

    def _time_out(self, *_: object) -> NoReturn:
        __tracebackhide__ = True
        raise CaseTimeout(f"still running after the case-timeout of {self.case_timeout:g}s")
