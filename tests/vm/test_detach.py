# SPDX-License-Identifier: GPL-2.0
"""Tests what happens when the kernel will not detach a site that a policy no longer needs."""

import shutil
import subprocess

from journal import record
from machine import KERNELS

# While this module is loaded, every removal of an address from an ftrace filter fails, as it
# would for lack of memory. The second argument is the address, and the third says to remove it.
REFUSER = """
#include <linux/device.h>
#include <linux/kprobes.h>
#include <linux/module.h>

static int spoil_address(struct kprobe *probe, struct pt_regs *regs)
{
    if ((int)regs->dx)
        regs->si = 1;
    return 0;
}

static struct kprobe probe = { .symbol_name = "ftrace_set_filter_ip",
                               .pre_handler = spoil_address };
module_driver(probe, register_kprobe, unregister_kprobe);
MODULE_DESCRIPTION("Makes removals from ftrace filters fail");
MODULE_LICENSE("GPL");
"""


def test_failed_detach_is_reported_and_tried_again(guest, tmp_path):
    (tmp_path / "refuser.c").write_text(REFUSER)
    (tmp_path / "Kbuild").write_text("obj-m := refuser.o\n")
    subprocess.run(["make", "-s", "-C", KERNELS / guest.series / "headers", f"M={tmp_path}",
                    "CONFIG_DEBUG_INFO_BTF_MODULES="], check=True)
    shutil.copy(tmp_path / "refuser.ko", guest.share)
    journal = record(guest, """
        mkdir tracing; mount -t tracefs none tracing
        sites() { grep -c '^do_mq_timedsend ' tracing/enabled_functions || true; }
        hide() { policy "disable: [queue.send]"; }
        sites; insmod "$OUT/../refuser.ko"
        hide; sites; policy ""; sites; hide
        rmmod refuser; provcap status >/dev/null; sites
        policy ""; sites; umount tracing
    """, expected_log="cannot detach")
    assert journal.job.read("stdout").split() == ["1", "1", "1", "0", "1"]
    assert journal.job.read("kernel-log").count("cannot detach from do_mq_timedsend") == 2
