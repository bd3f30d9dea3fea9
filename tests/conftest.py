# SPDX-License-Identifier: GPL-2.0
"""Chooses the kernels that each guest test runs on, gives it a guest, and prints the total."""

import os
import shutil
import subprocess
import threading
from http.server import ThreadingHTTPServer

import pytest

from guests import Guests
from machine import BUILT_KERNELS, SERIES, TOP
from shipping import OK, Handler

# A test is "heavy", and so left out of "make test-quick", if it has that marker, uses one of
# these fixtures, or has one of these words in its id.
HEAVY_FIXTURES = {"series", "browser", "clickhouse"}
HEAVY_NAMES = ["postgresql", "test_hook_types.py", "test_coverage_page_has_each_system_call"]


def pytest_addoption(parser):
    parser.addoption("--kernel", action="append", default=[],
                     help="run every guest test on this kernel")
    parser.addoption("--smoke-kernel", action="append", default=[],
                     help='run the guest tests that are marked "smoke" on this kernel')


def kernels_of(config):
    """Returns the kernels for the smoke tests, and those for every test."""
    return config.getoption("smoke_kernel"), config.getoption("kernel") or SERIES[-1:]


def pytest_generate_tests(metafunc):
    """Repeats a guest test for each of its kernels.

    A worker takes a whole group of tests at a time. A kernel's smoke tests are one group, so
    that it boots once. Otherwise each file is a group, so that both workers share a kernel.
    """
    if "series" not in metafunc.fixturenames:
        return
    smoke, whole = kernels_of(metafunc.config)
    groups = {series: series for series in smoke}
    groups |= {series: f"{series}-{metafunc.module.__name__}" for series in whole}
    shares_a_guest = "own_guest" not in metafunc.fixturenames
    metafunc.parametrize("series", [
        pytest.param(series, marks=[pytest.mark.xdist_group(group)] if shares_a_guest else [])
        for series, group in groups.items()])


def series_of(item):
    return item.callspec.params["series"] if "series" in item.fixturenames else None


def suits_its_kernel(item):
    _, whole = kernels_of(item.config)
    if series_of(item) not in [*whole, None] and not item.get_closest_marker("smoke"):
        return False
    if (series_of(item) or "").endswith("-arm64") and not item.get_closest_marker("portable"):
        return False
    if series_of(item) and "release" in item.fixturenames:
        return series_of(item).removesuffix("-probe") in item.callspec.params["release"].kernels
    if item.get_closest_marker("drivers") and any(k in series_of(item) for k in BUILT_KERNELS):
        return False
    if item.get_closest_marker("stock"):
        return series_of(item) in SERIES
    return not item.get_closest_marker("debug") or "-debug" in series_of(item)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Marks the heavy tests, and orders the tests so that guests boot as seldom as possible.

    Tests that need both guests go first. Then comes one kernel after another, each beginning
    with the tests that boot a guest of their own. The host's short tests fill the end.
    """
    smoke, whole = kernels_of(config)
    kernels = [*smoke, *whole, None]
    for item in items:
        if (HEAVY_FIXTURES.intersection(item.fixturenames)
                or any(name in item.nodeid for name in HEAVY_NAMES)):
            item.add_marker("heavy")
    config.hook.pytest_deselected(items=[item for item in items if not suits_its_kernel(item)])
    items[:] = sorted(filter(suits_its_kernel, items), key=lambda item: (
        not item.get_closest_marker("pair"), kernels.index(series_of(item)),
        "own_guest" not in item.fixturenames, not item.get_closest_marker("heavy")))


@pytest.fixture(scope="session")
def guests(tmp_path_factory):
    """This worker's guests. The folder above its temporary one is common to all workers."""
    guests = Guests(tmp_path_factory.getbasetemp().parent)
    yield guests
    guests.close()


@pytest.fixture(autouse=True)
def no_idle_guest(request, guests):
    if "guest" not in request.fixturenames:
        guests.close()


@pytest.fixture
def guest(guests, series):
    """The guest that this worker's tests share."""
    return guests.shared(series)


@pytest.fixture
def turn(request, guests):
    """Waits until the test may boot a guest, or two if it is marked "pair"."""
    guests.wait_for_turn(alone=bool(request.node.get_closest_marker("pair")))
    yield
    guests.close()


@pytest.fixture
def own_guest(guests, series, turn):
    """A function that boots a guest for this test alone. It takes the options of Machine."""
    return lambda **options: guests.boot(series, **options)


@pytest.fixture(autouse=True)
def private_indexes(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A collector on loopback, for a shipper that keeps its cursors in this test's folder."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("STATE_DIRECTORY", raising=False)
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/"
        server.requests, server.received, server.answer = [], "", lambda body: OK
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """A folder that "make install" has installed today's provcap under."""
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(["make", "-s", "-C", TOP, f"PREFIX={prefix}", "install"], check=True)
    return prefix


@pytest.fixture(scope="session")
def todays_library(prefix):
    """The compiler's flags for a program that uses the installed libprovcap."""
    return subprocess.check_output(
        ["pkg-config", "--cflags", "--libs", "libprovcap"], text=True,
        env={**os.environ, "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}).split()


@pytest.fixture
def report(request):
    """A function that takes a measurement, to be printed after the results."""
    return lambda text: request.node.user_properties.append(("measured", text))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """Keeps the last job of a test that has failed, since its timing may be hard to repeat."""
    result = (yield).get_result()
    guest = getattr(item, "funcargs", {}).get("guest")
    if result.failed and result.when == "call" and guest:
        job = guest.share / f"job{guest.jobs}"
        if job.exists():
            kept = shutil.move(job, item.funcargs["tmp_path"])
            result.sections.append(("The guest's last job", f"Its files are kept in {kept}."))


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
