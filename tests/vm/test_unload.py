# SPDX-License-Identifier: GPL-2.0
"""Tests loading and unloading the module."""

import pytest

pytestmark = pytest.mark.portable


@pytest.mark.smoke
def test_rmmod_leaves_a_clean_log(guest):
    job = guest.run("""
        [ -e /sys/module/provcap ] || load
        if rmmod provcap 3</dev/provcap; then exit 1; fi
        # This stays on one CPU because of the QEMU bug that guest/init describes.
        taskset -p 1 $$ >/dev/null
        daemon sh -c 'while churn files 50 && churn connections 20 && churn execs 5; do :; done'
        rmmod provcap
        [ ! -e /dev/provcap ]; cat /proc/sys/kernel/tainted
    """)
    # The debug kernel checks no signatures.
    out_of_tree, unsigned = 1 << 12, 0 if "-debug" in guest.series else 1 << 13
    assert int(job.read("stdout")) == out_of_tree | unsigned
    assert "in use" in job.read("stderr")


def test_missing_module_is_explained(guest):
    job = guest.run("""
        unload
        for command in status tail 'record -o journal'; do provcap $command || echo $?; done
    """)
    assert job.read("stdout").split() == ["1"] * 3
    assert job.read("stderr").splitlines() == [
        "provcap: the provcap module is not loaded: run 'modprobe provcap' as root"] * 3


def test_bad_ring_size_is_refused(guest):
    job = guest.run("unload; if insmod /usr/local/bin/provcap.ko ring_kb=1; then exit 1; fi",
                    expected_log="ring_kb")
    assert "ring_kb=1 is not between 16 and 1048576" in job.read("kernel-log")
