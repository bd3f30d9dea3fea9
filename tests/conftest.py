# SPDX-License-Identifier: GPL-2.0
"""Runs each guest test on each kernel, one guest a kernel, and prints the total."""

import fcntl

import pytest

from machine import SERIES, Machine

# kmemleak reports only what is five seconds old, and was unreferenced in two scans.
CHECK_FOR_LEAKS = """
    mount_debugfs; unload 2>/dev/null || provcap status --json | grep -q '"locked":true'
    for scan in 1 2; do sleep 6; echo scan >/sys/kernel/debug/kmemleak; done
    if grep . /sys/kernel/debug/kmemleak; then exit 1; fi
    grep -q 'debug_locks: *1' /proc/lockdep_stats
"""


def pytest_addoption(parser):
    parser.addoption("--kernel", action="append", help="run guest tests on this kernel")


def pytest_generate_tests(metafunc):
    if "series" in metafunc.fixturenames:
        chosen = metafunc.config.getoption("kernel") or SERIES
        usual = metafunc.definition.get_closest_marker("usually")
        metafunc.parametrize("series", [
            pytest.param(series, marks=[pytest.mark.xdist_group(series)] + (
                [pytest.mark.full] if usual and series not in usual.args else []))
            for series in chosen])


def suits_its_kernel(item):
    if item.get_closest_marker("stock"):
        return item.callspec.params["series"] in SERIES
    return not item.get_closest_marker("debug") or "-debug" in item.callspec.params["series"]


def pytest_collection_modifyitems(items):
    """Tests with a guest of their own go first, so that the shared one boots once."""
    items[:] = sorted(filter(suits_its_kernel, items),
                      key=lambda item: "own_guest" not in item.fixturenames)


def close_all(machines):
    while machines:
        with machines.popitem()[1] as machine:
            if machine.alive and "-debug" in machine.series:
                machine.run(CHECK_FOR_LEAKS, seconds=600)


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
        return own.setdefault(len(own), Machine(series, **options))

    own = {}
    yield boot
    close_all(own)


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
