# SPDX-License-Identifier: GPL-2.0
"""Tests the journal under kills, power cuts, a full disk and retention."""
import json
import random
import re
import time

import pytest

from journal import ADDED, Journal, provcap, record

KEYGEN = 'provcap keygen /run/journal --key "$OUT/key"'
# `has_creation JOURNAL NAME` succeeds if the journal records the creation of that file.
# `await_sync JOURNAL` waits until the batches written so far are on disk. The recorder rewrites
# the key state after each sync, and the first sync to finish may have begun too early.
WAITING = """
    has_creation() { provcap export "$1" --format json --type file.create | grep -q "/$2\\""; }
    key_state_changed() { ! cmp -s "$1/key.state" /run/key.state.seen; }
    await_sync() {
        for sync in 1 2; do
            cp "$1/key.state" /run/key.state.seen; await key_state_changed "$1"
        done
    }
"""

LONG = [pytest.mark.full, pytest.mark.stock]


def verify(journal, key=None):
    return provcap("verify", journal.folder, "--key", key or journal.job.folder / "key").stdout


@pytest.mark.parametrize("kills", [15, pytest.param(100, marks=LONG)])
def test_kills_leave_each_number_exactly_once(guest, kills):
    dice = random.Random(kills)
    # Every second recorder is timed from its first write, so it dies with a segment open however
    # slow the host is. The others are timed from their start, and may die while starting up.
    lives = "\n".join(f"live {('at_once', 'once_writing')[life % 2]} "
                      f"{dice.uniform(0, 0.9 * guest.patience):.3f}" for life in range(kills))
    journal = record(guest, f"""
        (while [ ! -e over ]; do churn files 50; churn execs 2; echo; sleep 0.1; done) & load=$!
        live() {{
            segment=$(printf /run/journal/%010d.seg $(($(ls /run/journal/*.seg | wc -l) + 1)))
            provcap record -q -o /run/journal & recorder=$!
            [ $1 = at_once ] || await test -s $segment
            sleep $2; kill -KILL $recorder; wait $recorder || true
        }}
        kill -KILL $recorder; wait $recorder || true
        {lives}
        : >over; wait $load; start_recorder
    """, before=KEYGEN, seconds=600)
    assert journal.lost() == 0
    rounds = len(journal.job.read("stdout"))
    assert len(journal.find("file.unlink", process_comm="churn")) == 50 * rounds > 0
    ids = [(r["stream"], r["seq"]) for r in journal.records]
    assert len(ids) == len(set(ids))
    assert len(list(journal.folder.glob("*.seg"))) >= kills // 2 + 2
    assert "OK" in verify(journal)


@pytest.mark.parametrize("cuts", [1, pytest.param(10, marks=LONG)])
def test_power_cuts_leave_a_journal_that_opens_and_verifies(own_guest, cuts):
    machine, pauses = own_guest(), random.Random(cuts)
    key = machine.run('provcap keygen /scratch/journal --key "$OUT/key"').folder / "key"
    for boot in range(cuts):
        machine.run(WAITING + f"""
            insmod /usr/local/bin/provcap.ko
            provcap record -o /scratch/journal 2>log & await grep -q recording log
            touch /scratch/boot{boot}; await has_creation /scratch/journal boot{boot}
            await_sync /scratch/journal
            (while :; do churn files 100; churn execs 3; done) &
        """)
        time.sleep(pauses.uniform(0, 1))
        machine.boot()
        journal = Journal(machine.run('cp -r /scratch/journal "$OUT"'))
        assert verify(journal, key).count("ended uncleanly") == boot + 1
    assert provcap("export", journal.folder).stderr.count("ended uncleanly") == cuts
    assert len({journal.one("file.create", file=f"/scratch/boot{boot}")["stream"]
                for boot in range(cuts)}) == cuts


def test_full_disk_degrades_and_resumes_with_the_loss_counted(guest):
    journal = Journal(guest.run(f"""
        unload; load ring_kb=256; mkdir /run/journal; mount -t tmpfs -o size=1M small /run/journal
        {KEYGEN}; start_recorder
        cat /dev/zero >/run/journal/filler 2>/dev/null || true
        stalled() {{
            churn files 20; provcap status --json | tee "$OUT/status" | grep -q stalled.:true
        }}
        await stalled; churn files 1000
        rm /run/journal/filler; await grep -q "room again" /run/recorder.log
        caught_up() {{ provcap status | grep -q ' [0-9]% unread'; }}
        await caught_up; touch afterwards; provcap status --json >"$OUT/after"
        kill $recorder; wait $recorder; cp /run/recorder.log "$OUT"
        cp -r /run/journal "$OUT"; umount /run/journal
    """))
    assert json.loads(journal.job.read("status"))["degraded"]
    after = json.loads(journal.job.read("after"))
    assert not after["recorder_stalled"] and journal.lost() == after["events_dropped"] > 1000
    assert "No space left on device; waiting for room" in journal.job.read("recorder.log")
    assert not journal.forward("/usr/local/bin/churn").complete
    assert "unclean" not in verify(journal)


def test_size_is_bounded_and_removals_are_recorded(guest):
    journal = Journal(guest.run(f"""
        load; {KEYGEN}; echo word >secret; head -c 4096 /dev/zero >shared
        start_recorder --max-size 128K
        daemon python3 -IS -c '
import mmap, os, time
mapping = mmap.mmap(os.open("shared", os.O_RDWR), 0)
open("mapped", "w")
while not os.path.exists("go"): time.sleep(0.2)
mapping[:4] = open("secret", "rb").read(4)
open("copied", "w")
time.sleep(1000)'
        await test -e mapped
        for round in $(seq 12); do
            churn files 700; stat -c %s /run/journal/* 2>/dev/null | paste -s
        done
        : >go; await test -e copied; stop_recorder
    """))
    sizes = [sum(map(int, line.split())) for line in journal.job.read("stdout").splitlines()]
    assert 64 << 10 < max(sizes) <= 128 << 10
    first = int(min(journal.folder.glob("*.seg")).stem)
    removal = journal.one("sensor.retention", segment_number=first - 1)
    assert first > 2 and removal["cause"] == "max-size" and not journal.find(file="mapped")
    assert "root could have written that note" in verify(journal)
    assert journal.path("secret") in journal.backward("shared")
    assert journal.one("file.create", file="copied")["process"]["exe"].startswith("/usr/bin/python")
    min(journal.folder.glob("*.seg")).unlink()
    assert "no retention note" in provcap("verify", journal.folder, status=1).stdout


def test_age_is_bounded(guest):
    journal = Journal(guest.run(WAITING + f"""
        load; {KEYGEN}; start_recorder --max-age 4s
        expired() {{ ! has_creation /run/journal old; }}
        touch old; for tick in $(seq 14); do sleep 0.5; done; await expired
        touch new; stop_recorder
    """))
    assert journal.find(file="new") and not journal.find(file="old")
    assert {r["cause"] for r in journal.find("sensor.retention")} == {"max-age"}
    assert "retention note" in verify(journal)


def test_keygen_takes_effect_while_recording(guest):
    journal = record(guest, WAITING + f"""
        {KEYGEN}; await_sync /run/journal
        provcap verify /run/journal --key "$OUT/key"
    """)
    assert re.search(r"\d+ are sealed.*came before the key", verify(journal), re.S)
    assert "OK" in journal.job.read("stdout") and "Note" not in journal.job.read("stdout")


@pytest.mark.parametrize("parameters", ["", "flow_cache=0"])
def test_shipper_follows_unprivileged_and_does_not_feed_on_itself(guest, parameters):
    journal = record(guest, """
        daemon collector.py 8080 posts; await listening 8080
        chgrp -R 4242 /run/journal; mkdir -m 777 state
        daemon setpriv --reuid 65534 --regid 65534 --groups 4242 \\
            provcap-ship /run/journal --url http://127.0.0.1:8080/ --cursor state/cursor
        touch early; await grep -q /early posts; sleep 2
        : >idle; sleep 12; : >busy
        touch late; await grep -q /late posts; cp posts "$OUT"
    """, parameters=parameters)
    posts = [json.loads(line)["records"] for line in journal.job.read("posts").splitlines()]
    shipped = [r for post in posts for r in post]
    assert shipped == journal.records[:len(shipped)]
    idle, busy = (journal.one("file.create", file=name)["seq"] for name in ("idle", "busy"))
    quiet = [post for post in posts
             if post[-1]["type"] not in ADDED and idle < post[-1]["seq"] < busy]
    # Heartbeats and the sleep's start and end each cause a post. A late heartbeat adds one more.
    unprompted = [post for post in quiet
                  if all(r["type"].startswith(("file.", "socket.")) for r in post)]
    assert quiet and len(unprompted) <= 1
    reads = journal.find("file.read", process_comm="provcap-ship")
    assert reads and sum(idle < r["seq"] < busy for r in reads) < 100
