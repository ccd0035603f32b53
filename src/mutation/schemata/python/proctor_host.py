"""A test process that stays, and forks for each order. docs/schemata.md has the orders.

It goes the way of an ordinary run, with nothing on, and leaves a process waiting at each of three
stops: before the project is loaded, at the first counter, and once the tests are collected. Until
its counter is reached a mutant changes nothing, so its order starts from the last stop before that.
A stop is left out if the way there left traces; see proctor_traces.py.
"""

from __future__ import annotations

import atexit
import builtins
import gc
import marshal
import mmap
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from os import _exit, getpid, listdir, write
from time import perf_counter
from typing import Any, NamedTuple, NoReturn

if hasattr(builtins, "__proctor__"):
    sys.exit("proctor: the project was loaded before the host")

import proctor_mutants as runtime
from proctor_link import Link
from proctor_traces import Offsets, Traces


class Order(NamedTuple):
    mutants: frozenset[int]
    limit: int
    tests: list[int] | None  # None is all.
    records: bool


def parse_order(line: str) -> Order:
    if line.strip() == "record":
        return Order(frozenset(), 0, None, True)
    _, limit, mutants, tests = line.split()
    return Order(
        frozenset(map(int, mutants.split(",")) if mutants != "-" else ()),
        min(int(limit), sys.maxsize),
        list(map(int, tests.split(","))) if tests != "*" else None,
        False,
    )


def one_line(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r")


def leave_search_paths() -> None:
    """This folder came first in PYTHONPATH."""
    folder, _, os.environ["PYTHONPATH"] = os.environ["PYTHONPATH"].partition(os.pathsep)
    sys.path.remove(folder)


class Channel:
    """Between the process of one stop and that of the next."""

    def __init__(self, reading: int, writing: int) -> None:
        self.reading, self.writing = os.fdopen(reading, "rb"), os.fdopen(writing, "wb")

    def send(self, message: Any) -> None:
        marshal.dump(message, self.writing)
        self.writing.flush()

    def receive(self) -> Any:
        try:
            return marshal.load(self.reading)
        except EOFError:
            _exit(0)

    def close(self) -> None:
        self.reading.close()
        self.writing.close()


class Host:
    def __init__(self) -> None:
        leave_search_paths()
        self.orders = os.fdopen(os.open(os.environ.pop("PROCTOR_ORDERS"), os.O_RDONLY), "rb")
        self.answers = os.open(os.environ.pop("PROCTOR_ANSWERS"), os.O_WRONLY)
        self.finished = mmap.mmap(-1, 1)  # Shared with the process of each order.
        self.earlier: Channel | None = None
        self.names: list[str] = []  # A test's number is its place here.
        self.numbers: dict[str, int] = {}
        self.unstarted: set[str] = set()  # Modules that skipped themselves.
        self.counts: Counter[int] = Counter()
        self.shared: Counter[int] = Counter()
        self.has_counted = self.has_collected = self.is_broken = self.leaves_fast = False
        self.order: Order | None = None
        self.pid = getpid()
        self.running: int | None = None
        self.began = 0.0
        self.children_hits = ""
        tempfile.gettempdir()  # It writes a file the first time.
        self.traces = Traces()
        runtime.folder = None
        runtime.call_at_each_hit(self.count)

    def say(self, line: str) -> None:
        # A child that a test forked may fall through into the rest of the run.
        data = line.encode(errors="replace") + b"\n" if getpid() == self.pid else b""
        while data:
            data = data[write(self.answers, data) :]

    def count(self, number: int) -> object:
        if not self.has_counted:
            self.has_counted = True
            if self.order is None and self.traces.are_none():
                self.stop()
                return getattr(builtins, runtime.NAME)[number]()
        self.counts[number] += 1
        return False

    # The stops. Each of these returns only in a fork.

    def stop(self) -> None:
        """Returns once to go on to the next stop, and then once for each order."""
        offsets = Offsets()
        up, down = os.pipe(), os.pipe()
        later = self.fork()
        for number in (up[1], down[0]) if later else (up[0], down[1]):
            os.close(number)
        if not later:
            if self.earlier is not None:
                self.earlier.close()
            self.earlier = Channel(down[0], up[1])
            self.traces.accept_shared()
            self.traces.is_loading = True
            return
        channel = Channel(up[0], down[1])
        self.traces.accept_shared()
        names, later_waits = channel.receive()
        self.learn(names)
        if not later_waits:
            os.waitpid(later, 0)
        self.serve(offsets, channel if later_waits else None)

    def learn(self, names: list[str]) -> None:
        self.names = names
        self.numbers = {name: number for number, name in enumerate(names)}

    def fork(self) -> int:
        self.traces.is_loading = False
        random: Any = sys.modules.get("random")  # It would seed itself anew.
        state = random.getstate() if hasattr(random, "getstate") else None
        gc.freeze()  # A collection in a fork would copy every page.
        child = os.fork()
        if child == 0:
            self.pid = getpid()
            if state is not None:
                random.setstate(state)
        return child

    def serve(self, offsets: Offsets, later: Channel | None) -> None:
        """The last stop reads the orders, and hands back those that it is too late for."""
        if self.earlier is not None:
            self.earlier.send((self.names, True))
        if later is None:
            self.say("ready")
        while True:
            line = later.receive() if later is not None else self.orders.readline().decode()
            if not line:
                _exit(0)
            order = parse_order(line)
            if self.earlier is not None and not self.counts.keys().isdisjoint(order.mutants):
                self.earlier.send(line)
                self.earlier.receive()
            elif self.fork_for(offsets):
                self.begin(order)
                return
            if later is not None:
                later.send(None)

    def fork_for(self, offsets: Offsets) -> bool:
        offsets.restore()
        self.finished[0] = 0
        child = self.fork()
        if child == 0:
            return True
        status = os.waitpid(child, 0)[1]
        if os.WIFSIGNALED(status):
            self.say(f"died signal {os.WTERMSIG(status)}")
        elif not self.finished[0]:
            self.say(f"died exit {os.WEXITSTATUS(status)}")
        self.say("done")
        return False

    def collected(self, names: Iterable[str]) -> list[str] | None:
        """Call with the names of the tests. Gives those to run, or None for all."""
        self.leaves_fast = self.traces.are_none()
        self.traces.is_loading, self.has_collected = False, True
        found = sorted({*names, *self.unstarted})
        if self.order is None:
            self.learn(found)
            if not self.leaves_fast or self.is_broken:
                return []
            self.serve(Offsets(), None)
        assert self.order is not None
        if self.leaves_fast:
            atexit._clear()  # What came before left nothing to clean up.
        if self.order.records:
            for name in sorted(self.unstarted):
                self.end_test(name, "skipped")
        # A mutant may change which tests there are.
        if self.order.tests is None or (found is not self.names and found != self.names):
            return None
        return [self.names[number] for number in self.order.tests if number < len(self.names)]

    # An order's own process.

    def begin(self, order: Order) -> None:
        self.order = order
        self.traces.is_loading = not self.leaves_fast
        os.environ["PROCTOR_MUTANTS"] = ",".join(map(str, order.mutants))
        if order.records:
            self.children_hits = os.environ["PROCTOR_HITS"] = tempfile.mkdtemp(prefix="proctor-")
            os.register_at_fork(after_in_child=self.count_as_child)
        else:
            # A program that ended itself for the limit could not say so, and would fail its test.
            os.environ.pop("PROCTOR_HIT_LIMIT", None)
            runtime.switch_on(order.mutants, order.limit, self.end_as_over)

    def count_as_child(self) -> None:
        runtime.folder = self.children_hits
        runtime.start((), 0)

    def end_as_over(self) -> NoReturn:
        write(self.answers, b"over\n")  # Even in a child that a test forked.
        if getpid() == self.pid:
            self.finished[0] = 1
        _exit(runtime.OVER)

    def take_counts(self) -> Counter[int]:
        counts, self.counts = self.counts, Counter()
        for name in listdir(self.children_hits):
            file = os.open(f"{self.children_hits}/{name}", os.O_RDONLY)
            os.unlink(f"{self.children_hits}/{name}")
            with os.fdopen(file) as lines:
                for number, count in map(str.split, lines):
                    counts[int(number)] += int(count)
        return counts

    def say_hits(self, is_between_tests: bool) -> None:
        if not self.children_hits:
            return
        counts = self.take_counts()
        if is_between_tests:
            counts += self.shared
            self.shared = Counter()
        self.say(" ".join(["hits", *(f"{number}:{count}" for number, count in counts.items())]))

    def begin_test(self, name: str) -> None:
        if self.children_hits:
            # A class that skips itself gets a name only when it runs.
            self.say(f"test {self.numbers.setdefault(name, len(self.numbers))} {one_line(name)}")
        self.say_hits(True)
        self.running = self.numbers.get(name)
        if self.running is not None:
            self.say(f"begin {self.running}")
        self.began = perf_counter()

    def end_test(self, name: str, status: str) -> None:
        if self.running is None:
            self.begin_test(name)
        took = round((perf_counter() - self.began) * 1e6)
        self.say_hits(False)
        if self.running is not None:
            self.say(f"end {self.running} {status} {took}")
        elif status == "failed":
            self.say(f"error {one_line(name)} failed")
        self.running = None

    def hear(self, event: str, fields: dict[str, Any]) -> None:
        if event == "error" and self.order is None:
            self.is_broken = True
        elif event == "error":
            self.say("error " + one_line(fields["text"].partition("\n")[0]))
            if not self.has_collected and self.traces.are_none():
                self.leaves_fast = True
                self.finish()
        elif event == "case" and not self.has_collected:
            self.unstarted.add(fields["name"])
        elif event == "start":
            self.begin_test(fields["name"])
        elif event == "case":
            status = fields["status"]
            self.end_test(fields["name"], status if status != "inconclusive" else "skipped")

    def finish(self) -> None:
        """Call once the tests and their fixtures are over. Returns if there is more to clean up."""
        if getpid() != self.pid:
            return
        if self.order is None:
            if self.earlier is not None and not self.is_broken:
                self.earlier.send((self.names, False))
            return
        self.say_hits(True)
        self.finished[0] = 1
        if self.leaves_fast:
            atexit._run_exitfuncs()
            _exit(0)


host = Host()


class HostLink(Link):
    """Gives the host what the runner's module would report to proctor."""

    def __init__(self, folder: str) -> None:
        super().__init__(folder)
        self.case_timeout = 0

    def send(self, event: str, **fields: Any) -> None:
        host.hear(event, fields)
