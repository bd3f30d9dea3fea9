# SPDX-License-Identifier: GPL-2.0
"""Runs each guest test on each kernel, one guest a kernel, and prints the total."""

from contextlib import ExitStack

import pytest

from machine import SERIES, Machine


def pytest_addoption(parser):
    parser.addoption("--kernel", choices=SERIES, help="run guest tests on this kernel only")


def pytest_generate_tests(metafunc):
    if "series" in metafunc.fixturenames:
        chosen = metafunc.config.getoption("kernel")
        metafunc.parametrize("series", [
            pytest.param(series, marks=pytest.mark.xdist_group(series))
            for series in ([chosen] if chosen else SERIES)])


@pytest.fixture(scope="session")
def machines():
    running = {}
    yield running
    for machine in running.values():
        machine.close()


@pytest.fixture
def guest(machines, series):
    """The shared guest, booted again if an earlier test has killed it."""
    if series in machines and not machines[series].alive:
        machines.pop(series).close()
    if series not in machines:
        machines[series] = Machine(series)
    return machines[series]


@pytest.fixture
def own_guest(machines, series):
    """Boots a guest for this test alone, in place of the shared one."""
    def boot(**options):
        if series in machines:
            machines.pop(series).close()
        return stack.enter_context(Machine(series, **options))

    with ExitStack() as stack:
        yield boot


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
