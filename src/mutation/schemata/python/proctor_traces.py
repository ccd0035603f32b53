"""Whether loading the tests left anything that forks of this process would share or lack.

Only Linux can tell. Elsewhere a host forks before the project's code runs.
"""

from __future__ import annotations

import os
import stat
import sys
import threading
from contextlib import suppress
from types import FrameType
from typing import Any, Callable

CHANGES_FILE = {"open", "os.mkdir", "os.remove", "os.rename"}
WATCHED = {
    *("os.fork", "os.forkpty", "os.posix_spawn", "os.system", "subprocess.Popen"),
    *CHANGES_FILE,
    *("fcntl.flock", "fcntl.lockf", "socket.__new__", "sqlite3.connect"),
    *("os.chmod", "os.link", "os.rmdir", "os.symlink", "os.truncate"),
}
NOT_THE_PROJECT = ("<", os.path.dirname(os.__file__) + os.sep, os.path.dirname(__file__) + os.sep)


def is_for_project(frame: FrameType | None) -> bool:
    while frame is not None:
        file = frame.f_code.co_filename
        is_installed = file.startswith(NOT_THE_PROJECT) or "-packages" in file
        if not is_installed and frame.f_globals.get("__name__") != "__main__":
            return True
        frame = frame.f_back
    return False


def is_harmless(event: str, arguments: tuple[Any, ...]) -> bool:
    if event == "open" and (
        isinstance(arguments[0], int) or not arguments[2] & (os.O_WRONLY | os.O_RDWR)
    ):
        return True
    return event in CHANGES_FILE and any(
        part in str(arguments[0]) for part in ("__pycache__", os.devnull)
    )


def open_files() -> dict[int, os.stat_result]:
    files = {}
    for number in map(int, os.listdir("/proc/self/fd")):
        with suppress(OSError):  # That of the listing itself.
            files[number] = os.fstat(number)
    return files


def shared_objects() -> set[object]:
    with open("/proc/self/maps", "rb") as maps:
        memory = {line for line in maps if b" rw-s " in line}
    return {
        *memory,
        *(each.st_ino for each in open_files().values() if stat.S_ISFIFO(each.st_mode)),
    }


def has_threads() -> bool:
    """That of pytest-rerunfailures only waits for xdist's workers, and a host has none."""
    targets = [getattr(thread, "_target", None) for thread in threading.enumerate()]
    idle = [getattr(target, "__module__", "") for target in targets].count("pytest_rerunfailures")
    return len(os.listdir("/proc/self/task")) > 1 + idle


class Traces:
    def __init__(self) -> None:
        self.is_loading = True
        self.found = not os.path.isdir("/proc/self/task")
        self.sockets: list[Any] = []
        self.accept_shared()
        sys.addaudithook(self.hearer())

    def hearer(self) -> Callable[[str, tuple[Any, ...]], None]:
        # Python calls a plain function much faster than a method, and does so at each id().
        def hear(event: str, arguments: tuple[Any, ...]) -> None:
            if event not in WATCHED or not self.is_loading or is_harmless(event, arguments):
                return
            if is_for_project(sys._getframe()):
                if event == "socket.__new__":  # Libraries open one to look for IPv6, and close it.
                    self.sockets.append(arguments[0])
                else:
                    self.found = True

        return hear

    def accept_shared(self) -> None:
        """The pipes and the shared memory that there are now are the host's own."""
        self.accepted = set() if self.found else shared_objects()

    def are_none(self) -> bool:
        if self.found or any(each.fileno() >= 0 for each in self.sockets):
            return False
        if has_threads():  # OpenBLAS ends its threads at a fork, and starts them again.
            was_loading, self.is_loading = self.is_loading, False
            os.waitpid(os.fork() or os._exit(0), 0)
            self.is_loading = was_loading
        return not has_threads() and shared_objects() <= self.accepted


class Offsets:
    """Forks share the position in each open file, and the files that capture their output."""

    def __init__(self) -> None:
        files = open_files() if os.path.isdir("/proc/self/fd") else {}
        self.files = [
            (number, os.lseek(number, 0, os.SEEK_CUR), info)
            for number, info in files.items()
            if stat.S_ISREG(info.st_mode) and (number > 2 or info.st_nlink == 0)
        ]

    def restore(self) -> None:
        for number, offset, info in self.files:
            with suppress(OSError):
                os.lseek(number, offset, os.SEEK_SET)
                if info.st_nlink == 0:
                    os.ftruncate(number, info.st_size)
