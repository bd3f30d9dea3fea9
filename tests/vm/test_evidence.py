# SPDX-License-Identifier: GPL-2.0
"""Tests that the journal and its key survive what an operator, a disk or a clock can do."""

import json
import re

import pytest

from journal import Journal, provcap, python, record

KEYGEN = 'provcap keygen /run/journal --key "$OUT/key"'
HAS = """
    has() { provcap export /run/journal --type file.create 2>/dev/null | grep -q "/$1"; }
"""
HARMS = {
    "removed": "rm -r /run/journal",
    "moved": 'mv /run/journal /run/aside',
    "unlinked": "rm /run/journal/*.seg",
    "emptied": ": >/run/journal/0000000001.seg",
}


def verify(journal, key="key", status=0):
    return provcap("verify", journal.folder, "--key", journal.job.folder / key,
                   status=status).stdout


def test_recording_goes_on_loudly_when_the_journal_is_taken_away(guest):
    """The sleep lets the recorder finish its write, which would leave other traces of a harm."""
    job = guest.run(HAS + "unload; load\n" + "".join(f"""
        provcap keygen /run/journal --key "$OUT/{name}.key"; start_recorder
        touch before; await has before; sleep 0.5; {harm}; touch {name}; await has {name}
        provcap status --json >"$OUT/{name}.status"; provcap status >"$OUT/text"
        stop_recorder {name}; cp /run/recorder.log "$OUT/{name}.log"; rm before
    """ for name, harm in HARMS.items()) + 'mv /run/aside "$OUT"; unload')
    for count, name in enumerate(HARMS, 1):
        journal, log = Journal(job, name), job.read(f"{name}.log")
        assert journal.one("file.create", file=name) and journal.find("process.present")
        assert not journal.find("file.create", file="before")
        assert "earlier records are missing" in log and "none were lost" not in log
        status = json.loads(job.read(f"{name}.status"))
        assert status["degraded"] and status["journal_losses"] == count
        faults = re.findall("FAULT.*", verify(journal, f"{name}.key", status=1))
        assert len(faults) == 1 and "the segments before it are gone" in faults[0]
    assert "history is missing" in job.read("text")
    assert "removed segment 2 " in provcap("export", job.folder / "emptied").stderr
    assert "Note" not in verify(Journal(job, "aside"), "moved.key")


def test_segment_that_is_emptied_during_a_write_is_given_up(guest):
    """strace holds the recorder between its look at the segment and its write."""
    journal = record(guest, HAS + """
        segment=/run/journal/0000000001.seg; touch before; await has before
        strace -o calls -P $segment -e inject=pwrite64:delay_enter=600s -p $recorder & tracer=$!
        await grep -qs pwrite64 calls; : >$segment; kill -KILL $tracer
        await grep -q "earlier records are missing" /run/recorder.log
        rm $segment; touch afterwards; await has afterwards
    """, before="unload")
    guest.run("unload")
    assert journal.one("file.create", file="afterwards") and journal.find("process.present")


def test_removed_key_state_is_made_again(guest):
    journal = record(guest, """
        rm /run/journal/key.state; await test -s /run/journal/key.state
        grep "key state" /run/recorder.log
    """, before=KEYGEN)
    assert journal.lost() == 0 and "Note" not in verify(journal)


def test_smaller_limit_makes_room_on_a_full_disk(guest):
    job = guest.run(HAS + f"""
        load; mkdir /run/journal; mount -t tmpfs -o size=1M small /run/journal; {KEYGEN}
        start_recorder --max-size 512K
        until [ -e /run/journal/0000000005.seg ]; do churn files 500; done
        kill $recorder; wait $recorder

        mount -o remount,size=$(du -sk /run/journal | cut -f1)k /run/journal
        provcap record -o /run/journal --max-size 200K 2>/run/recorder.log & recorder=$!
        await grep -q recording /run/recorder.log
        touch resumed; await has resumed; kill $recorder; wait $recorder
        cp -r /run/journal "$OUT"; umount /run/journal
    """, seconds=90)
    journal = Journal(job)
    assert journal.one("file.create", file="resumed") and "retention note" in verify(journal)
    assert not list(journal.folder.glob("*.removed"))


@pytest.mark.full
def test_removal_on_a_disk_that_stays_full_is_recorded_by_the_next_recorder(guest):
    journal = Journal(guest.run(f"""
        load; mkdir /run/journal; mount -t tmpfs -o size=1M small /run/journal; {KEYGEN}
        for segment in 1 2 3; do provcap record -q -o /run/journal -- churn files 900; done
        # A second name keeps the removal from freeing any space.
        mkdir /run/journal/pins; ln /run/journal/*.seg /run/journal/pins
        cat /dev/zero >/run/journal/pins/filler 2>/dev/null || true
        provcap record -o /run/journal --max-size 64K 2>/run/recorder.log & recorder=$!
        await grep -q waiting /run/recorder.log; kill -KILL $recorder; wait $recorder || true
        [ ! -e /run/journal/0000000001.seg ]; rm -r /run/journal/pins
        provcap record -q -o /run/journal -- true
        cp -r /run/journal "$OUT"; umount /run/journal
    """))
    assert journal.one("sensor.retention", segment_number=1)["cause"] == "max-size"
    assert "A retention note covers them" in verify(journal)
    assert not list(journal.folder.glob("*.removed"))


def test_age_does_not_follow_the_wall_clock(guest):
    job = guest.run("""
        load; run() { provcap record -q -o /run/journal "$@"; }
        shift_clock() { date -s "$1 days" >/dev/null; }
        run --max-age 30d -- touch old
        shift_clock +40
        run --max-age 30d -- true
        sed -i 's/^boot=.*/boot=earlier/' /run/journal/age.state || true
        run --max-age 30d -- true
        shift_clock -40; cp -r /run/journal "$OUT/kept"

        shift_clock -40; sleep 2; run --max-age 2s -- true; shift_clock +40
        save_journal expired
    """)
    kept, expired = Journal(job, "kept"), Journal(job, "expired")
    assert kept.find("file.create", file="old") and not kept.find("sensor.retention")
    assert not expired.find(file="old") and expired.find("sensor.retention", cause="max-age")


def test_keys_are_locked_in_memory_and_never_dumped(guest):
    job = guest.run(f"""
        load; {KEYGEN}; ulimit -c unlimited
        pattern=$(cat /proc/sys/kernel/core_pattern)
        echo "|/usr/bin/tee $PWD/core.%e" >/proc/sys/kernel/core_pattern
        echo 4 >/proc/sys/kernel/core_pipe_limit
        crash() {{ kill -ABRT $1; wait $1 || true; }}
        sleep 100 & await grep -q sleep /proc/$!/comm; crash $!

        start_recorder; sleep 1; kill -STOP $recorder; export recorder
    """ + python("""
        import os, re
        pid = os.environ["recorder"]
        key = open("/run/journal/key.state", "rb").read()[32:64]
        memory = open(f"/proc/{pid}/mem", "rb", 0)
        for start, end, flags in re.findall(r"^(\\w+)-(\\w+) rw.*?^VmFlags:(.*?)$",
                                            open(f"/proc/{pid}/smaps").read(), re.M | re.S):
            memory.seek(int(start, 16))
            if key in memory.read(int(end, 16) - int(start, 16)):
                print("locked" if " lo " in flags else "swappable")
    """) + """
        kill -CONT $recorder; crash $recorder
        mkfifo pipe; provcap verify /run/journal --key pipe & exec 3>pipe
        grep VmLck /proc/$!/status >"$OUT/verifier"; crash $!
        echo "$pattern" >/proc/sys/kernel/core_pattern; echo 0 >/proc/sys/kernel/core_pipe_limit
        ls core.* >"$OUT/cores"
    """)
    assert job.read("cores") == "core.sleep\n"
    assert set(job.read("stdout").split()) == {"locked"}
    assert int(job.read("verifier").split()[1]) > 0


def test_copy_of_a_live_journal_raises_no_alarm(guest):
    job = guest.run("""
        load; start_recorder; cp -a /run/journal copy; provcap verify copy >"$OUT/live"
        provcap export copy 2>>"$OUT/live" >/dev/null
        kill -KILL $recorder; wait $recorder || true
        rm -r /run/journal; provcap record -o killed 2>log & await grep -q recording log
        kill -KILL $!; wait $! || true; provcap verify killed
    """)
    assert not re.search("kill|unclean", job.read("live"))
    assert job.read("live").count("is a copy") == 2
    assert "as by a kill or a power cut" in job.read("stdout")


def test_advice_after_a_loss_fits_its_cause(guest):
    blocked = python("""
        import os, threading, time
        threading.stack_size(1 << 16)
        source, sink = os.pipe()
        threads = [threading.Thread(target=os.read, args=(source, 1)) for _ in range(1100)]
        for thread in threads: thread.start()
        os.write(sink, bytes(1100))
        for thread in threads: thread.join()
    """)
    job = guest.run(f"""
        load; start_recorder\n{blocked}
        stop_recorder; cp /run/recorder.log "$OUT/table"
        load ring_kb=64; start_recorder; kill -STOP $recorder; churn files 500
        kill -CONT $recorder; stop_recorder flooded; cp /run/recorder.log "$OUT/ring"
    """)
    assert "very many threads" in job.read("table") and "ring_kb" not in job.read("table")
    assert "ring_kb" in job.read("ring") and "threads" not in job.read("ring")
