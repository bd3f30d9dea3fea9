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


def run(guest, source, seconds=600):
    # The kernel logs a failed allocation. Any report of a checker is a panic.
    return guest.run(f"mount_debugfs\n{source}", expected_log=".", seconds=seconds).read("stdout")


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
    """
    Each one before and after the sites are attached, which includes all the module's own. The
    thousands between are the kernel's pools for return probes. A try there takes seconds, so
    they are sampled.
    """
    early, refused_early, late, refused_late, total = map(int, run(guest, "unload\n" + python(
        FAIL, """
    import errno
    module = os.open("/usr/local/bin/provcap.ko", 0)

    def load(n, parameters):
        "Gives the error, and how many allocations there were."
        result, left = fail(n, lambda: libc.syscall(313, module, parameters, 0))
        error = ctypes.get_errno() if result else 0
        assert os.path.exists("/dev/provcap") == (not error), n
        assert error or libc.syscall(176, b"provcap", 0) == 0
        return error, n - left

    # These three loads end before the first part starts, before attaching, and not at all.
    ENDS_FIRST, ENDS_EARLY, WHOLE = b"ring_kb=1", b"ring_kb=16 engine=none", b"ring_kb=16"
    first, attach, total = (load(10 ** 6, each)[1] for each in (ENDS_FIRST, ENDS_EARLY, WHOLE))

    # A refused load allocates a little as it is undone, so the module's own start sooner.
    errors = [load(n, ENDS_EARLY)[0] for n in range(first - 30, attach + 1)]
    assert set(errors) == {errno.ENOMEM, errno.EINVAL}, errors
    print(len(errors), errors.count(errno.ENOMEM))

    sites = (attach + 2 ** power for power in range(4, (total - attach).bit_length()))
    late = *range(attach - 30, attach + 16), *sites, *range(total - 150, total + 1)
    errors = [load(n, WHOLE)[0] for n in late]
    print(len(errors), len(errors) - errors.count(0), total)
    """) + "load", seconds=3000).split())
    assert refused_early > 20 and refused_late > 3
    report(f"of {total} allocations, {early} in a row failed and {refused_early} ended the load; "
           f"{late} later ones failed and {refused_late} ended it")
