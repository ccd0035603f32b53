"""The plugin that makes pytest a host. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
import tempfile
from collections.abc import Generator
from typing import Any

import proctor_pytest
import pytest
from proctor_host import HostLink, host

proctor_pytest.Link = HostLink  # type: ignore[attr-defined]
# In its usual place, `tmp_path` removes what earlier runs left, which would cost a new host.
os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", tempfile.mkdtemp(prefix=""))
host.stop()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    early_config.known_args_namespace.cov_source = []  # Nobody would read the coverage.
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, None, None]:
    if hasattr(config.option, "numprocesses"):  # xdist's workers would not be warm.
        vars(config.option).update(numprocesses=0, dist="no", distload=False, tx=[])
    yield


class Recording:
    """What a fixture reaches belongs to no one test, if several tests can share it."""

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, None, None]:
        if fixturedef.scope == "function":
            yield
            return
        own = host.take_counts()
        yield
        host.shared += host.take_counts()
        host.counts += own


def no_traceback(excinfo: Any, *_: object, **__: object) -> str:
    """To write one takes longer than most tests."""
    return str(excinfo.typename)


def pytest_collectstart(collector: Any) -> None:
    if host.order is not None:
        collector.repr_failure = no_traceback


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: Any) -> None:
    item.repr_failure = item._repr_failure_py = no_traceback


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> Generator[None, None, None]:
    by_name: dict[str, list[pytest.Item]] = {}
    for item in session.items:
        by_name.setdefault(item.nodeid, []).append(item)
    names = host.collected(by_name)
    if names is not None:
        session.items = [item for name in names for item in by_name.get(name, [])]
    records = host.order is not None and host.order.records
    session.config.option.maxfail = 0 if records else 1
    if records:
        session.config.pluginmanager.register(Recording())
    yield
    # After a failure, fixtures are still set up.
    session.config.pluginmanager.get_plugin("runner").pytest_sessionfinish(session)
    host.finish()
