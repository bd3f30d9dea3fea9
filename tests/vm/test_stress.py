# SPDX-License-Identifier: GPL-2.0
"""Tests the module under heavy mixed load, and checks that no user can make it leak memory."""

import json
import random
import re
import subprocess
from collections import Counter
from typing import NamedTuple

import pytest

from journal import NOBODY, PROVCAP, python, record
from machine import BUILD

pytestmark = pytest.mark.portable

LONG = [pytest.mark.full, pytest.mark.stock]

STRESSORS = """
    open rename link symlink xattr chmod copy-file sendfile splice tee mmap mknod dir dup
    sock udp sockpair sockfd pipe fifo pty mq msg shm shm-sysv vm-rw vm-splice
    fork vfork pthread kill daemon ptrace unshare clone io-uring aiol
""".split()
# An interrupt can be left pending on a CPU that goes offline. The one that provcap raises, the
# irq_work at vector 0xf6, must not be. Linux 5.10 also warns of the scheduler's and RCU's softirqs.
UNPLUGGING = r"no longer affine|APIC: Stale IRR: ..[0-389ab]|pending, handler #(80|200|280)!"
# With this boot option, SLUB keeps the stack trace that allocated each live kmalloc object.
TRACK_SLAB = "slub_debug=U,kmalloc-*,provcap*"
# `measure_memory` prints one Memory. It waits first, because some memory is freed only after an
# RCU grace period. It also shrinks the caches, which keep empty slabs and KASAN's quarantine.
# A recorder is paused meanwhile, or the freed arguments of its ioctls would refill the quarantine.
MEASURE_MEMORY = r"""
    slab_objects() {
        # Before Linux 5.14, the second of these has the same counts, by their direct callers.
        cat /sys/kernel/debug/slab/*/alloc_traces /sys/kernel/slab/*/alloc_calls 2>/dev/null |
        awk -v frame="$1" '
            $1 ~ /^[0-9]+$/ { objects = $1 }
            $0 ~ frame { sum += objects; objects = 0 }
            END { print sum + 0 }'
    }
    measure_memory() {
        mount_debugfs; sync; echo 3 >/proc/sys/vm/drop_caches; sleep 3
        [ -z "$recorder" ] || kill -STOP $recorder
        echo 1 | tee /sys/kernel/slab/*/shrink >/dev/null
        grep -E 'SUnreclaim|VmallocUsed|Percpu' /proc/meminfo >&2
        awk '{ print int($3 * $4 / 1024), "KiB in", $1 }' /proc/slabinfo | sort -nr | sed 12q >&2
        awk '/^(SUnreclaim|VmallocUsed|Percpu):/ { sum += $2 } END { print sum }' /proc/meminfo
        awk '/provcap/ { sum += $2 } END { print sum + 0 }' /proc/vmallocinfo
        # Once the module is unloaded, its frames have no symbol and show as bare addresses.
        if [ -e /sys/module/provcap ]; then slab_objects '[[]provcap]'; else slab_objects ' 0xf'; fi
        if [ -e /sys/kernel/debug/slab ]; then echo 1; else echo 0; fi
        [ -z "$recorder" ] || kill -CONT $recorder
    }
"""
# A heartbeat may be in progress, and an interrupt that allocates may have a hook on its stack.
TRANSIENT_OBJECTS = 5


class Memory(NamedTuple):
    kernel_kib: int  # all that the whole kernel cannot reclaim
    vmalloc_bytes: int  # allocated by the module
    slab_objects: int  # allocated with a function of the module on the stack
    whole_stacks: int  # zero if the kernel keeps only the top of each stack


def memory_before_and_after(job):
    """The results of the job's two calls of `measure_memory`."""
    numbers = [int(word) for word in job.read("stdout").split()]
    return Memory(*numbers[:4]), Memory(*numbers[4:])


def assert_module_did_not_grow(before, after):
    # A loaded module has memory of both kinds, so zero would mean that nothing was measured.
    # But it is not the direct caller of any slab object that lasts.
    assert before.vmalloc_bytes and (before.slab_objects or not before.whole_stacks)
    assert after.vmalloc_bytes == before.vmalloc_bytes
    assert after.slab_objects <= before.slab_objects + TRANSIENT_OBJECTS


def count_records(folder):
    """Counts records by type, with the checks of Journal.lost(), without loading them all."""
    lines = subprocess.check_output([BUILD / "tally", folder], text=True).splitlines()
    return Counter({kind: int(count) for kind, count in map(str.split, lines)})


@pytest.mark.parametrize("seconds", [
    10, pytest.param(300, marks=pytest.mark.full), pytest.param(1800, marks=LONG)])
def test_stress(own_guest, report, seconds):
    dice = random.Random(seconds)
    order = [name for _ in range(seconds // 60 + 1)
             for name in dice.sample(STRESSORS, len(STRESSORS))]
    job = own_guest(cpus=4, boot_options=TRACK_SLAB).run(MEASURE_MEMORY + f"""
        repeat() {{ while [ ! -e over ]; do "$@"; echo "$1" >>done; done; }}
        swap() {{ swap-policies 20; sleep 0.5; }}
        observe() {{
            timeout 2 provcap tail >/dev/null || true; timeout 1 cat /dev/provcap >/dev/null || true
        }}
        unplug() {{
            for state in 0 1; do echo $state >/sys/devices/system/cpu/cpu3/online; sleep 3; done
        }}
        kill_recorder() {{
            timeout -s KILL 7 provcap record -q -o journal || [ $? = 137 ]; sleep 1
        }}
        stress() {{
            some=$(head -n 4 order); sed -i 1,4d order; mkdir work
            stress-ng $(printf -- '--%s 1 ' $some) --clone-max 20 --pthread-max 20 \\
                --mmap-bytes 8M --vm-rw-bytes 4M --copy-file-bytes 128M --shm-bytes 1M \\
                --seed 1 -t 10 --temp-path work --metrics-brief >>stress.log 2>&1 || true
            rm -rf work
        }}
        printf '%s\\n' {" ".join(order)} >order
        load; measure_memory
        kill_recorder; waiting=
        for part in swap observe unplug kill_recorder stress; do
            repeat $part & waiting="$waiting $!"
        done
        sleep {seconds}; : >over; for part in $waiting; do wait $part; done
        provcap record -q -o journal -- provcap status --json >"$OUT/status"
        measure_memory; cp -r journal done stress.log "$OUT"
    """, seconds=seconds + 600, expected_log=UNPLUGGING)
    before, after = memory_before_and_after(job)
    assert_module_did_not_grow(before, after)
    assert after.kernel_kib - before.kernel_kib < 16 << 10, job.read("stderr")
    counts = count_records(job.folder / "journal")
    assert counts["sensor.lost"] == json.loads(job.read("status"))["events_dropped"]
    operations = re.findall(r"metrc: \[\d+\] ([a-z-]+) +(\d+) ", job.read("stress.log"))
    assert sum(int(count) > 0 for _, count in operations) > seconds / 20
    assert seconds < 600 or set(dict(operations)) == set(STRESSORS)
    report(f"{sum(int(count) for _, count in operations)} operations of "
           f"{len(dict(operations))} stressors, {counts.total()} records of which "
           f"{counts['sensor.lost']} were counted lost, {dict(Counter(job.read('done').split()))}, "
           f"kernel memory {after.kernel_kib - before.kernel_kib:+} KiB")


@pytest.mark.parametrize("cycles", [3, pytest.param(200, marks=LONG)])
def test_kill_restart_unload_and_load_under_load(own_guest, report, cycles):
    job = own_guest(boot_options=TRACK_SLAB).run(MEASURE_MEMORY + f"""
        # Stay on one CPU, because of the QEMU fault in code patching that guest/init describes.
        unload; taskset -p 1 $$ >/dev/null
        daemon nice sh -c 'while churn files 20 && churn connections 5 && churn execs 2; do :; done'
        for cycle in $(seq {cycles}); do
            insmod /usr/local/bin/provcap.ko ring_kb=1024; echo ring_kb=1024 >/run/parameters
            for life in 1 2; do
                provcap record -q -o journal$life & recorder=$!
                await test -s journal$life/0000000001.seg
                [ $life = 2 ] || if rmmod provcap 2>/dev/null; then exit 1; fi
                kill -KILL $recorder; wait $recorder || true; recorder=
            done
            rmmod provcap; rm -r journal1 journal2
            case $cycle in 2|{cycles}) measure_memory;; esac
        done
    """, seconds=30 * cycles + 120)
    early, late = memory_before_and_after(job)
    assert early.slab_objects or not early.whole_stacks
    assert late.slab_objects <= early.slab_objects
    assert late.kernel_kib - early.kernel_kib < 4 << 10
    report(f"kernel memory {late.kernel_kib - early.kernel_kib:+} KiB")


def test_mapping_alone_keeps_the_module(guest):
    guest.run("load\n" + python("""
        import ctypes, os
        libc = ctypes.CDLL(None)
        libc.mmap.restype = ctypes.c_void_p
        device = os.open("/dev/provcap", os.O_RDONLY)
        address = ctypes.c_void_p(libc.mmap(None, 4096, 1, 1, device, 0))
        os.close(device)
        assert os.system("rmmod provcap")
        libc.munmap(address, 4096)
        assert not os.system("rmmod provcap")
    """))


@pytest.mark.parametrize("count", [1000, pytest.param(100000, marks=LONG)])
def test_user_with_many_objects_grows_nothing_and_misnames_nothing(own_guest, count):
    job = own_guest(boot_options=TRACK_SLAB).run(MEASURE_MEMORY + f"""
        load; mkdir -m 777 theirs; echo word >secret; echo other >decoy; exec 4<secret 5>kept
        start_recorder; measure_memory
        (cd theirs; for kind in files connections; do {NOBODY} churn $kind {count}; done
         {NOBODY} operate fork {count} >/dev/null)
        measure_memory; cat decoy >unrelated; cat <&4 | cat >&5; stop_recorder
    """, seconds=3600)
    assert_module_did_not_grow(*memory_before_and_after(job))
    counts = count_records(job.folder / "journal")
    assert not counts["sensor.lost"]
    assert min(counts[kind] for kind in ("file.create", "socket.accept", "process.fork")) >= count
    tree = subprocess.check_output([PROVCAP, "trace", job.folder / "journal", "--backward",
                                    f"{job.cwd}/kept", "--all"], text=True)
    assert f"{job.cwd}/secret" in tree and "decoy" not in tree and "file-" not in tree


def test_recorder_is_not_steered_by_a_containers_metadata(guest):
    journal = record(guest, """
        for n in 1 2 3 4; do in_cgroup /docker/$(printf %064d $n) true; done
        sleep 1; rm -r /var/lib/docker
    """, before="""
        file() {
            mkdir -p /var/lib/docker/containers/$(printf %064d $1)
            echo /var/lib/docker/containers/$(printf %064d $1)/config.v2.json
        }
        echo '{"Name": "/read"}' >named
        cp named $(file 1); ln -s $PWD/named $(file 2); mkfifo $(file 3)
        (cat named; head -c 17M /dev/zero | tr '\\0' ' ') >$(file 4)
    """)
    assert {int(r["container"]["id"]): r["container"].get("name")
            for r in journal.find("container.start") if r["container"]["id"].isdigit()} == {
        1: "read", 2: None, 3: None, 4: None}
