"""The test process's end of its link with proctor: reads the request, and writes events.

The request and the events are files in one folder; see link_events.h for the events. This runs
in the user's interpreter, so it needs only the standard library, and keeps its own references to
what a test may have replaced.
"""

from __future__ import annotations

import faulthandler
import json
import os
import signal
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
