# SPDX-License-Identifier: GPL-2.0
"""Tests that on a kernel that is booted or set up awkwardly, provcap works or says why not."""
import json
import re

import pytest

from journal import Journal, provcap, python, record
from machine import WITHOUT_BPF


def findings(text):
    """Returns the grade and the whole text of each of the doctor's findings, by subject."""
    return {subject: (grade, words) for grade, subject, words in re.findall(
        r"^(ok|warn|FAIL) +(\S+(?: \S+)?)  +(.*(?:\n .*)?)", text, re.M)}


def test_doctor_passes_a_working_host_and_names_each_fault(guest):
    job = guest.run("""
        unload; load; start_recorder; provcap doctor /scratch/journal >"$OUT/well"; stop_recorder
        mkdir small; mount -t tmpfs -o size=1M small small
        echo 0.0.1 >version; mount --bind version /sys/module/provcap/version
        fails provcap doctor small/new >"$OUT/mismatch"; umount /sys/module/provcap/version small
        unload; mount -t tmpfs boot /boot; echo CONFIG_X86_64=y >/boot/config-$(uname -r)
        fails provcap doctor >"$OUT/unloaded"; umount /boot
    """)
    well, mismatch, unloaded = (findings(job.read(name))
                                for name in ("well", "mismatch", "unloaded"))
    assert len(well) == 10 and well["device"][0] == well["version"][0] == "ok"
    assert well["LSM list"][0] == ("ok" if guest.engine == "lsm" else "warn")
    for finding, words in [(mismatch["version"], "module is 0.0.1.*modprobe provcap"),
                           (mismatch["disk space"], "1.0.*MiB free.*--max-size"),
                           (unloaded["kernel options"], "CONFIG_KRETPROBES=y"),
                           (unloaded["headers"], "apt install linux-headers-[567]"),
                           (unloaded["DKMS"], "dkms install provcap/"),
                           (unloaded["device"], "modprobe provcap")]:
        assert finding[0] == "FAIL" and re.search(words, finding[1], re.S)


def test_doctor_says_what_is_lost_without_cgroup_v2(guest):
    job = guest.run("""
        load; provcap doctor /scratch >"$OUT/unified" || true
        unshare -m sh -ec '
            mount -t tmpfs cgroups /sys/fs/cgroup; cd /sys/fs/cgroup; mkdir systemd unified
            mount -t cgroup -o none,name=systemd cgroup systemd
            provcap doctor /scratch >"$OUT/legacy" || true
            mount -t cgroup2 cgroup unified; provcap doctor /scratch >"$OUT/hybrid" || true'
    """)
    unified, legacy, hybrid = (findings(job.read(name))["cgroups"]
                               for name in ("unified", "legacy", "hybrid"))
    assert (unified[0], legacy[0], hybrid[0]) == ("ok", "warn", "warn")
    assert re.search("containers are recorded as the host.*cgroup rules.*hierarchy=1", legacy[1],
                     re.S)
    assert "only in v1" in hybrid[1]


@pytest.mark.parametrize("count", [500, 1200])
def test_threads_asleep_in_a_probed_call_are_captured_or_counted(guest, count):
    # Each blocks inside vfs_truncate() until the disk thaws. A probe has room for 1,024.
    journal = record(guest, python(f"""
        import _thread, fcntl, os, time
        FIFREEZE, FITHAW = 0xC0045877, 0xC0045878
        def await_threads(state):
            while not state(os.listdir("/proc/self/task")): time.sleep(0.2)
        _thread.stack_size(1 << 16)
        # The kernel counts missed probes with no lock, so only on one CPU is it exact.
        os.sched_setaffinity(0, [0])
        disk = os.open("/scratch", os.O_RDONLY)
        fcntl.ioctl(disk, FIFREEZE)
        try:
            for n in range({count}): _thread.start_new_thread(os.truncate, ("file", n))
            await_threads(lambda tasks: {count} == sum(
                ") D" in open(f"/proc/self/task/{{task}}/stat").read() for task in tasks))
        finally: fcntl.ioctl(disk, FITHAW)
        await_threads(lambda tasks: len(tasks) == 1)
    """), before="echo >file")
    assert len(journal.find("file.truncate", file="file")) == min(count, 1024)
    assert journal.lost() == max(count - 1024, 0)
    # The module learns of the misses up to a heartbeat later, and a trace must date them sooner.
    frozen = journal.find("file.open", file="/scratch")[-1]["seq"]
    first_look = next(r for r in journal.find("file.open") if r["seq"] > frozen
                      and r["file"]["path"].endswith("/stat"))
    assert (count > 1024) == ("INCOMPLETE" in provcap(
        "trace", journal.folder, "--backward", journal.path("file"),
        "--until", first_look["time"]).stdout)


def test_ftrace_cannot_be_turned_off_under_it_and_is_explained_if_it_was(guest):
    job = guest.run("""
        switch() { /bin/echo "$1" >/proc/sys/kernel/ftrace_enabled; }
        load; fails switch 0
        provcap record -q -o "$OUT/journal" -- touch seen
        unload; switch 0
        insmod /usr/local/bin/provcap.ko || refused=yes
        provcap doctor >"$OUT/doctor" || true; switch 1; [ "$refused" ]
    """, expected_log="ftrace")
    assert Journal(job).one("file.create", file="seen")
    assert "set the sysctl kernel.ftrace_enabled=1" in job.read("kernel-log")
    assert "sysctl kernel.ftrace_enabled=1" in findings(job.read("doctor"))["ftrace"][1]


def test_disarmed_kprobes_are_blindness(guest):
    journal = record(guest, """
        arm 0; provcap status --json >"$OUT/status"; touch during
        provcap doctor >"$OUT/doctor" || true; arm 1; provcap status >/dev/null
        touch afterwards
    """, before="""
        unload; taskset -p 1 $$ >/dev/null; mount_debugfs
        arm() { echo "$1" >/sys/kernel/debug/kprobes/enabled; }
        arm 0; insmod /usr/local/bin/provcap.ko engine=probe || refused=yes; arm 1; [ "$refused" ]
    """, expected_log="do not fire")
    guest.run("unload")
    status = json.loads(journal.job.read("status"))
    assert status["degraded"] and not status["self_test_passed"]
    assert "kprobes/enabled" in journal.job.read("kernel-log")
    assert findings(journal.job.read("doctor"))["ftrace"][0] == "FAIL"
    assert not journal.backward("afterwards").complete


def test_without_bpf_the_probe_engine_is_chosen(own_guest):
    machine = own_guest(boot_options=WITHOUT_BPF)
    journal = record(machine, """
        cat secret | tr a b >copy; provcap status; provcap doctor /scratch >"$OUT/doctor"
        cat /sys/kernel/security/lsm >"$OUT/active"
    """, before="echo >secret; fails insmod /usr/local/bin/provcap.ko engine=lsm",
                     expected_log="do not fire")
    assert 'add "bpf" to the lsm= boot parameter' in journal.job.read("kernel-log")
    assert re.search(r"engine +probe \(.*instructions", journal.job.read("stdout"))
    active = journal.job.read("active")
    assert "landlock" in active
    assert f"lsm={active},bpf" in findings(journal.job.read("doctor"))["LSM list"][1]
    assert journal.path("secret") in journal.backward("copy")


@pytest.mark.stock
def test_unsigned_module_under_lockdown_is_explained(own_guest):
    job = own_guest(boot_options="lockdown=integrity").run("""
        fails insmod /usr/local/bin/provcap.ko
        fails provcap status; fails provcap record -o journal; fails provcap doctor
        rm /etc/os-release; echo ID=ubuntu >/etc/os-release
        provcap doctor >"$OUT/ubuntu" || true
    """)
    assert "/var/lib/shim-signed/mok/MOK.der" in findings(job.read("ubuntu"))["signing"][1]
    assert len(re.findall("only signed modules.*mokutil --import", job.read("errors"))) == 2
    grade, words = findings(job.read("stdout"))["signing"]
    assert grade == "FAIL" and "mokutil --import /var/lib/dkms/mok.pub" in words
