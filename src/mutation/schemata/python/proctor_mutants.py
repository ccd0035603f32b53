"""What woven Python calls: `__proctor__[NUMBER]()` counts, and says whether that mutant is on.

The first woven file runs this in the user's interpreter. It needs only the standard library, and
keeps its own references to what a test may replace.
"""

from __future__ import annotations

import atexit
import builtins
import os
import sys
from collections import defaultdict
from itertools import chain, repeat
from operator import not_
from os import O_APPEND, O_CREAT, O_WRONLY, _exit, close, getpid, write
from os import open as open_descriptor
from types import MethodType, ModuleType

TYPE_CHECKING = False  # Importing `typing` would slow every process down.
if TYPE_CHECKING:
    from typing import Callable, Collection, NoReturn

NAME = "__proctor__"
TRAPPED = 86
OVER = 87

folder = os.environ.get("PROCTOR_HITS")
counts: dict[int, int] = {}
_strays = os.path.join(os.path.dirname(__file__), "strays")
_wanted: tuple[Collection[int], int] = ((), 0)


class Slots(dict):  # type: ignore[type-arg]
    """Fills each slot when it is first reached."""

    def __init__(self, make: Callable[[int], Callable[[], object]]) -> None:
        self.make = make

    def __missing__(self, number: int) -> Callable[[], object]:
        slot = self[number] = self.make(number)
        return slot


def install(slots: object) -> None:
    setattr(builtins, NAME, slots)


def call_at_each_hit(function: Callable[[int], object]) -> None:
    install(Slots(lambda number: MethodType(function, number)))


def note(line: str) -> None:
    """Keeps no file open, since a test may close or count them."""
    if folder is None:
        return
    try:
        file = open_descriptor(f"{folder}/python-{getpid()}", O_WRONLY | O_APPEND | O_CREAT, 0o666)
    except OSError:
        return
    write(file, line.encode() + b"\n")
    close(file)


def _trap(number: int) -> NoReturn:
    write(2, b"proctor forces a failure at mutant %d\n" % number)
    _exit(TRAPPED)


def _end_as_over() -> NoReturn:
    note("over")
    _exit(OVER)


def _count(number: int) -> bool:
    """Writes whenever a count has doubled, so that a killed process leaves at least half of it."""
    count = counts[number] = counts.get(number, 0) + 1
    if count & (count - 1) == 0:
        note(f"{number} {count - count // 2}")
    return number in _wanted[0]


def switch_on(mutants: Collection[int], limit: int, over: Callable[[], object]) -> None:
    """These slots are written in C, so they add no frame to the stack, and wake no tracer."""
    budget = chain(repeat(False, limit), iter(over, None)) if limit else repeat(False)
    off: Callable[[], object] = budget.__next__
    on: Callable[[], object] = map(not_, budget).__next__

    def note_first(number: int) -> Callable[[], object]:
        note(f"{number} 1")
        return on if number in mutants else off

    if folder is None:
        install(defaultdict(repeat(off).__next__, dict.fromkeys(mutants, on)))
    else:
        install(Slots(note_first))


def start(mutants: Collection[int], limit: int) -> None:
    global _wanted
    _wanted = (mutants, limit)
    counts.clear()
    if folder is None or limit:
        switch_on(mutants, limit, _end_as_over)
    else:
        call_at_each_hit(_count)


def _finish() -> None:
    for number, count in list(counts.items()):
        rest = count - (1 << count.bit_length() - 1)
        if rest:
            note(f"{number} {rest}")
    # Python takes added builtins away before it runs the last __del__.
    for module in list(sys.modules.values()):
        if type(module) is ModuleType:
            vars(module).setdefault(NAME, getattr(builtins, NAME))


def _start_from_environment() -> None:
    global folder
    if folder is None and os.path.isdir(_strays):
        folder = _strays
    mutants = os.environ.get("PROCTOR_MUTANTS", "")
    if mutants == "trap":
        call_at_each_hit(_trap)
        return
    limit = min(int(os.environ.get("PROCTOR_HIT_LIMIT") or 0), sys.maxsize)
    start({int(number) for number in mutants.split(",") if number}, limit)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=counts.clear)


_start_from_environment()
atexit.register(_finish)
