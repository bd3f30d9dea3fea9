# SPDX-License-Identifier: GPL-2.0
"""Runs each guest test on each kernel, one guest a kernel, and prints the total."""

import fcntl
from contextlib import ExitStack

import pytest

from machine import SERIES, Machine


def pytest_addoption(parser):
    parser.addoption("--kernel", action="append", help="run guest tests on this kernel")


def pytest_generate_tests(metafunc):
    if "series" in metafunc.fixturenames:
        chosen = metafunc.config.getoption("kernel") or SERIES
        if metafunc.definition.get_closest_marker("stock"):
            chosen = [series for series in chosen if series in SERIES]
        if metafunc.definition.get_closest_marker("debug"):
            chosen = [series for series in chosen if "-debug" in series]
        usual = metafunc.definition.get_closest_marker("usually")
        metafunc.parametrize("series", [
            pytest.param(series, marks=[pytest.mark.xdist_group(series)] + (
                [pytest.mark.full] if usual and series not in usual.args else []))
            for series in chosen])


def pytest_collection_modifyitems(items):
    """A test that is for none of the chosen kernels is not part of the run."""
    items[:] = [item for item in items
                if "series" not in item.fixturenames or item.get_closest_marker("xdist_group")]


def close_all(machines):
    while machines:
        machines.popitem()[1].close()


@pytest.fixture(scope="session")
def machines():
    running = {}
    yield running
    close_all(running)


@pytest.fixture
def turn(request, machines, tmp_path_factory):
    """Two guests run at most, so a test that has two of its own runs alone."""
    with open(tmp_path_factory.getbasetemp().parent / "guests.lock", "w") as lock:
        mode = fcntl.LOCK_EX if request.node.get_closest_marker("pair") else fcntl.LOCK_SH
        try:
            fcntl.flock(lock, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            close_all(machines)
            fcntl.flock(lock, mode)
        yield


@pytest.fixture
def guest(machines, series, turn):
    """The shared guest, booted again if an earlier test has killed it."""
    if series in machines and not machines[series].alive:
        machines.pop(series).close()
    if series not in machines:
        close_all(machines)
        machines[series] = Machine(series)
    return machines[series]


@pytest.fixture
def own_guest(machines, series, turn):
    """Boots a guest for this test alone, in place of the shared one."""
    def boot(**options):
        close_all(machines)
        return stack.enter_context(Machine(series, **options))

    with ExitStack() as stack:
        yield boot


@pytest.fixture(autouse=True)
def private_indexes(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def report(request):
    """Has a measurement printed after the results."""
    return lambda text: request.node.user_properties.append(("measured", text))


def pytest_terminal_summary(terminalreporter):
    for result in terminalreporter.stats.get("passed", []):
        for _, text in result.user_properties:
            terminalreporter.line(f"{result.head_line}: {text}")


def pytest_unconfigure(config):
    if hasattr(config, "workerinput"):
        return
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    passed, failed, errors, skipped = (
        len(stats.get(outcome, [])) for outcome in ("passed", "failed", "error", "skipped"))
    print(f"{passed} passed, {failed + errors} failed" + (f", {skipped} skipped" * bool(skipped)))
