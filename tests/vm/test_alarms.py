# SPDX-License-Identifier: GPL-2.0
"""Tests that the rig itself notices a guest in trouble."""

import pytest

from machine import GuestError


def test_silent_guest_fails(own_guest):
    with pytest.raises(GuestError, match="said nothing"):
        own_guest().run("sleep 1000", seconds=1)


def test_panic_fails(own_guest):
    with pytest.raises(GuestError, match="(?s)died.*Kernel panic"):
        own_guest().run("echo c >/proc/sysrq-trigger")


def test_kernel_warning_fails_a_job(guest):
    # Only the kernel can log under its own facility, so have it refuse a module.
    with pytest.raises(GuestError, match="logged trouble"):
        guest.run("unload; insmod /usr/local/bin/provcap.ko ring_kb=1 || true")


def test_count_of_suppressed_notices_is_no_trouble(guest):
    # The kernel tells of ten resized disks in five seconds, and then warns of the rest.
    log = guest.run("""
        modprobe loop; truncate -s 1M image; loop=$(losetup --find --show image)
        python3 -IS -c "if True:
            import fcntl, os, time
            LOOP_SET_CAPACITY, loop = 0x4C07, os.open('$loop', os.O_RDWR)
            for size in range(2, 42):
                time.sleep(6 if size == 41 else 0)
                os.truncate('image', size << 20)
                fcntl.ioctl(loop, LOOP_SET_CAPACITY)"
        losetup -d $loop
    """).read("kernel-log")
    if log.count("detected capacity change") >= 40:
        pytest.skip("This kernel has no limit on those notices")
    assert "callbacks suppressed" in log


def test_failing_command_fails_a_job(guest):
    with pytest.raises(GuestError, match="status 1"):
        guest.run("false; true")


def test_guest_has_two_cpus(guest):
    assert guest.run("nproc").read("stdout") == "2\n"
