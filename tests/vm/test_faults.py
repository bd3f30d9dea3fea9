# SPDX-License-Identifier: GPL-2.0
"""Makes each allocation fail in turn. The guest is scanned for leaks before it is closed."""

import pytest

from journal import python, record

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
"""


def run(guest, source, seconds=600):
    # The kernel logs a failed allocation. Any report of a checker is a panic.
    return guest.run(f"mount_debugfs\n{source}", expected_log=".", seconds=seconds)


def test_each_allocation_of_open_read_and_ioctl_fails_in_turn(guest, report):
    job = run(guest, "load\n" + python(FAIL, """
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
    report(f"allocations failed: {job.read('stdout')}")


def test_each_allocation_of_a_policy_that_moves_sites_fails_in_turn(guest, report):
    """No return probe is detached under a fault: the kernel itself warns if that fails."""
    journal = record(guest, python(FAIL, """
    FILE_UNLINK, CREDENTIAL_CHANGE, CGROUP_CREATE = 11, 54, 59
    device = os.open("/dev/provcap", 0)

    def disable(*events):
        rules = b"".join(struct.pack("HH12x", 6, event) for event in events)
        buffer = ctypes.create_string_buffer(rules)
        return ioctl(8, ctypes.addressof(buffer), len(rules), layout="QI")

    assert disable(FILE_UNLINK, CREDENTIAL_CHANGE, CGROUP_CREATE) == 0
    each("attaching", disable,
         lambda result: disable(FILE_UNLINK, CREDENTIAL_CHANGE, CGROUP_CREATE))
    assert disable() == 0
    each("detaching", lambda: disable(CREDENTIAL_CHANGE, CGROUP_CREATE), lambda result: disable())
    """) + """
        touch gone; rm gone; setpriv --euid 55 true
        mkdir /sys/fs/cgroup/afterwards; rmdir /sys/fs/cgroup/afterwards
    """, before="mount_debugfs", expected_log=".", seconds=600)
    journal.one("file.unlink", file="gone")
    journal.one("cgroup.create", process_comm="mkdir")
    assert journal.find("credential.change", new_euid=55)
    report(f"allocations failed: {journal.job.read('stdout')}")


def test_allocations_of_a_load_fail_in_turn(guest, report):
    """
    Each one until 200 into attaching, by when a site of every kind is attached, and each one from
    the last site on. The thousands between are sampled, as a try there takes seconds. They repeat
    the same kernel calls for other sites, mostly to copy ftrace's filter.
    """
    job = run(guest, "unload\n" + python(FAIL, """
    import errno, re
    module = os.open("/usr/local/bin/provcap.ko", 0)
    log, sites = ctypes.create_string_buffer(1 << 17), set()

    def load(n, parameters):
        "Gives the error, and how many allocations there were."
        result, left = fail(n, lambda: libc.syscall(313, module, parameters, 0))
        error = ctypes.get_errno() if result else 0
        assert os.path.exists("/dev/provcap") == (not error), n
        assert error or libc.syscall(176, b"provcap", 0) == 0
        size = libc.klogctl(4, log, len(log))
        sites.update(re.findall(rb"cannot attach to (.*) .error -12", log[:size]))
        return error, n - left

    # The first of these is refused just before attaching, which saves time.
    ENDS_EARLY, WHOLE = b"ring_kb=16 engine=none", b"ring_kb=16"
    attach, total = (load(10 ** 6, each)[1] for each in (ENDS_EARLY, WHOLE))

    errors = [load(n, ENDS_EARLY)[0] for n in range(1, attach + 1)]
    assert set(errors) == {errno.ENOMEM, errno.EINVAL}, errors
    print(len(errors), errors.count(errno.ENOMEM))

    # A refused load allocates a little as it is undone, so attaching starts sooner.
    sampled = (attach + 2 ** power for power in range(8, (total - attach).bit_length()))
    late = *range(attach - 30, attach + 200), *sampled, *range(total - 80, total + 1)
    errors = [load(n, WHOLE)[0] for n in late]
    print(len(errors), len(errors) - errors.count(0), total, len(sites))
    """) + "load", seconds=7200)
    early, refused_early, late, refused_late, total, sites = map(int, job.read("stdout").split())
    assert refused_early > 20 and refused_late > 20 and sites > 3
    report(f"of {total} allocations, the first {early} failed and {refused_early} ended the load; "
           f"{late} later ones failed and {refused_late} ended it, at {sites} sites")
