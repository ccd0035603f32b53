"""proctor_unittest.py as a host, with the same arguments."""

from __future__ import annotations

import unittest
from typing import Any

import proctor_unittest
from proctor_host import HostLink, host
from proctor_unittest import leaves, name_of


class Result(proctor_unittest.Result):
    def _exc_info_to_string(self, *_: object) -> str:
        """To write a traceback takes longer than most tests."""
        return "failed"


class Runner(unittest.TextTestRunner):
    resultclass = Result

    def run(self, test: Any) -> Any:
        by_name: dict[str, list[Any]] = {}
        for leaf in leaves(test):
            by_name.setdefault(name_of(leaf), []).append(leaf)
        names = host.collected(by_name)
        if names is not None:
            test = unittest.TestSuite(leaf for name in names for leaf in by_name.get(name, []))
        self.failfast = host.order is not None and not host.order.records
        result = super().run(test)
        host.finish()
        return result


if __name__ == "__main__":
    host.stop()
    proctor_unittest.main(HostLink, Runner)
