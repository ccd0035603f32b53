"""The class for `manage.py test --testrunner`: the project's own runner, reporting to proctor."""

from __future__ import annotations

import os
from typing import Any

import proctor_unittest
from django.conf import settings
from django.test.utils import get_runner
from proctor_link import Link, leave_python_path
from proctor_unittest import Result, arrange, send_end, send_listing

leave_python_path()
link = proctor_unittest.link = Link(os.environ.pop("PROCTOR_LINK"))
# Django orders the tests by how they treat the database.
link.shuffle_seed = 0


def listen(suite: Any) -> None:
    """Whatever class of result the project's runner brings gets proctor's mixed in."""
    run, total = suite.run, suite.countTestCases()

    def run_and_report(result: Any, *arguments: Any, **options: Any) -> Any:
        result.__class__ = type("Result", (Result, type(result)), {})
        run(result, *arguments, **options)
        send_end(result, total)
        return result

    suite.run = run_and_report


class Runner(get_runner(settings)):  # type: ignore[misc]
    def build_suite(self, *arguments: Any, **options: Any) -> Any:
        link.send("begin")
        suite = super().build_suite(*arguments, **options)
        if link.names or link.paths:
            arrange(suite)
        return suite

    def run_suite(self, suite: Any, **options: Any) -> Any:
        listen(suite)
        return super().run_suite(suite, **options)

    def run_tests(self, test_labels: Any, *arguments: Any, **options: Any) -> Any:
        if not link.listing:
            return super().run_tests(test_labels, *arguments, **options)
        self.setup_test_environment()
        send_listing(self.build_suite(test_labels))
        return 0
