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


def test_failing_command_fails_a_job(guest):
    with pytest.raises(GuestError, match="status 1"):
        guest.run("false; true")


def test_guest_has_two_cpus(guest):
    assert guest.run("nproc").read("stdout") == "2\n"
