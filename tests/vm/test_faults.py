# SPDX-License-Identifier: GPL-2.0
"""Allocations fail in turn. The guest is scanned for leaks before it is closed."""

import pytest

from journal import python

pytestmark = [pytest.mark.full, pytest.mark.debug]

FAIL = """
    import ctypes, itertools, os, struct
    libc = ctypes.CDLL(None, use_errno=True)
    for kind in "failslab", "fail_page_alloc":
        for knob in "ignore-gfp-wait", "verbose":
            with open(f"/sys/kernel/debug/{kind}/{knob}", "w") as file:
                file.write("0")
    nth = os.open("/proc/thread-self/fail-nth", os.O_RDWR)

    def fail(n, action):
        "Gives the result with allocation n failed, and how far that was beyond the last."
        os.pwrite(nth, b"%d" % n, 0)
        result = action()
        left = int(os.pread(nth, 16, 0))
        os.pwrite(nth, b"0", 0)
        return result, left
"""


def run(guest, source):
    # The kernel logs a failed allocation. Any report of a checker is a panic.
    return guest.run(f"mount_debugfs\n{source}", expected_log=".", seconds=600).read("stdout")


def test_each_allocation_of_open_read_and_ioctl_fails_in_turn(guest, report):
    output = run(guest, "load\n" + python(FAIL, """
    def each(name, action, undo=lambda result: None):
        for n in itertools.count(1):
            result, left = fail(n, action)
            if result >= 0:
                undo(result)
            if left:
                assert n > 1 and result >= 0, (name, n, ctypes.get_errno())
                return print(name, n - 1, end="; ")

    def ioctl(number, *fields, layout=""):
        request = struct.pack("II" + layout, 2048, 0, *fields).ljust(2048, b"\\0")
        return libc.ioctl(device, 0xbe00 + number, ctypes.create_string_buffer(request))

    each("open", lambda: libc.open(b"/dev/provcap", 0), os.close)
    device = os.open("/dev/provcap", 0)
    buffer = ctypes.create_string_buffer(4096)
    rules = ctypes.create_string_buffer(struct.pack("HHIII8s", 2, 0, 0, 7, 0, b"/hidden"))
    each("read", lambda: libc.read(device, buffer, 99))
    each("layout", lambda: ioctl(1))
    each("status", lambda: ioctl(2))
    each("attach", lambda: ioctl(3), lambda result: ioctl(5))
    ioctl(3)
    each("advance", lambda: ioctl(4))
    each("restate", lambda: ioctl(6))
    each("detach", lambda: ioctl(5), lambda result: ioctl(3))
    ioctl(5)
    each("set_policy", lambda: ioctl(8, ctypes.addressof(rules), 24, layout="QI"),
         lambda result: ioctl(8))
    each("get_policy", lambda: ioctl(9, ctypes.addressof(buffer), 4096, layout="QI"))
    """) + "provcap record -q -o journal -- touch seen; provcap export journal | grep -q /seen")
    report(f"allocations failed: {output}")


def test_allocations_of_a_load_fail_in_turn(guest, report):
    """Each, until sites are attached. Those are thousands and alike, so they are sampled."""
    total, tried, refused = map(int, run(guest, "unload\n" + python(FAIL, """
    module = os.open("/usr/local/bin/provcap.ko", 0)
    log = os.open("/dev/kmsg", os.O_RDONLY | os.O_NONBLOCK)
    os.lseek(log, 0, os.SEEK_END)
    outcomes = []

    def load(n):
        result, left = fail(n, lambda: libc.syscall(313, module, b"ring_kb=16", 0))
        outcomes.append(result)
        assert os.path.exists("/dev/provcap") == (result == 0), n
        assert result or libc.syscall(176, b"provcap", 0) == 0
        return left

    def has_begun_to_attach():
        lines = iter(lambda: libc.read(log, line, 4096), -1)
        return sum(b"provcap: cannot attach" in line[:size] for size in lines if size > 0)

    line, n = ctypes.create_string_buffer(4096), 1
    total = 10 ** 6 - load(10 ** 6)
    while n < total and not has_begun_to_attach():
        load(n); n += 1
    step = 1
    while n < total - 8:
        load(n); n += step; step *= 2
    for n in range(total - 8, total + 1):
        load(n)
    print(total, len(outcomes) - 1, outcomes.count(-1))
    """) + "load").split())
    assert refused > 20
    report(f"{tried} of {total} allocations failed, and {refused} loads were refused")
