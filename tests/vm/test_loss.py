# SPDX-License-Identifier: GPL-2.0
"""Tests that every record is either delivered or counted as lost."""

import json
from collections import Counter, defaultdict
from ipaddress import ip_address

import pytest

from journal import ADDED, Journal, provcap, python, record

pytestmark = pytest.mark.portable

# Succeeds once the recorder has read all but a tenth of the ring.
CAUGHT_UP = "caught_up() { provcap status | grep -q ' [0-9]% unread'; }"


def test_mixed_load_appears_exactly_once_in_causal_order(guest):
    journal = record(guest, """
        churn execs 3000 & a=$!; churn files 3000 & b=$!; churn connections 2000 & c=$!
        wait $a; wait $b; wait $c
    """, seconds=600)
    assert journal.lost() == 0

    stories = defaultdict(list)
    for r in journal.records:
        if r["type"] == "process.fork":
            stories[r["child"]["pid"]].append(r["type"])
        elif r["type"] in ("process.exec", "process.exit"):
            stories[r["process"]["pid"]].append(r["type"])
        elif r["type"] in ("socket.connect", "socket.send"):
            stories[r["socket"]["local"].split(":")[0]].append(r["type"])
        elif r["type"] == "socket.accept" or (
                r["type"] == "socket.receive" and r["socket"]["local"].endswith(":7000")):
            stories[r["socket"]["remote"].split(":")[0]].append(r["type"])
        elif "file" in r:
            stories[r["file"].get("path")].append(r["type"])

    runs = [r for r in journal.find("process.exec") if r["argv"][:2] == ["churn", "nothing"]]
    assert [r["argv"][2] for r in runs] == [str(n) for n in range(3000)]
    for run in runs:
        assert stories[run["process"]["pid"]] == ["process.fork", "process.exec", "process.exit"]
    for n in range(3000):
        assert stories[journal.path(f"file-{n}")] == ["file.create", "file.write", "file.unlink"]
    for n in range(2000):
        story = stories[str(ip_address("127.1.0.0") + n)]
        counts = Counter(story)
        assert counts["socket.connect"] == counts["socket.accept"] == counts["socket.send"] == 1
        assert story[0] == "socket.connect" and story[-1] == "socket.receive"


def test_stopped_recorder_stalls_nothing_and_loss_is_exact(guest):
    # churn causes three records for each file, far more in all than the ring holds.
    journal = record(guest, CAUGHT_UP + """
        sh -c 'cp source before-gap'
        kill -STOP $recorder
        churn files 2000
        provcap status --json >"$OUT/status"
        kill -CONT $recorder
        await caught_up; await restated 2
        cp source after-gap; cp after-gap later
        provcap status --json >"$OUT/status-after"
    """, before="echo >source", parameters="ring_kb=64")

    status = json.loads(journal.job.read("status"))
    assert status["degraded"] and status["events_dropped_ringbuf"] > 5000
    assert journal.lost() == json.loads(journal.job.read("status-after"))["events_dropped"]
    start = journal.one("file.create", file="before-gap")["seq"]
    assert {r["cause"] for r in journal.find("sensor.lost") if r["seq"] > start} == {"dropped"}

    # The records that were lost are churn's.
    assert not journal.forward("/usr/local/bin/churn").complete
    assert "INCOMPLETE" in provcap("trace", journal.folder, "--forward",
                                   "/usr/local/bin/churn").stdout
    assert journal.forward("after-gap").complete
    copy = journal.one("file.create", file="before-gap")["process"]["pid"]
    assert journal.backward(f"pid:{copy}").complete


def test_delivered_and_counted_equal_what_happened(guest):
    # The shell itself opens a file 3,000 times, and nothing else happens meanwhile.
    journal = record(guest, """
        : >start
        kill -STOP $recorder
        count=0
        while [ $count -lt 3000 ]; do : <start; count=$((count + 1)); done
        kill -TERM $recorder; kill -CONT $recorder; wait $recorder
        save_journal journal; exit
    """, parameters="ring_kb=64")
    start = journal.one("file.create", file="start")["seq"]
    opens = len(journal.find("file.open", file="start"))
    assert 0 < opens < 3000
    # The recorder may have time to answer the loss by describing the running processes again.
    end = min((r["seq"] for r in journal.find("process.present") if r["seq"] > start),
              default=float("inf"))
    others = [r for r in journal.records
              if start < r["seq"] < end and r["type"] not in ("file.open", "sensor.lost", *ADDED)]
    assert [(r["type"], r["process"]["comm"]) for r in others
            if r["process"]["comm"] != "provcap"] == [("process.signal", "sh")] * 3
    # The signals fitted in the part of the ring that is reserved for process events. The
    # recorder's own first read or write may have been dropped, and then counts as lost too.
    assert 3000 <= opens + journal.lost() <= 3000 + 3


def test_dropped_flow_is_not_remembered(guest):
    # The writer floods the ring itself, because other processes' records would still be admitted.
    # Between its two writes it reads nothing and runs nothing, as either could make the flow cache
    # record the second write anyway. So it asks how much is unread with PROVCAP_IOC_STATUS.
    journal = record(guest, "export recorder\n" + python("""
        import fcntl, os, signal, struct, time
        recorder, device = int(os.environ["recorder"]), os.open("/dev/provcap", os.O_RDONLY)

        def unread_bytes():
            status = bytearray(struct.pack("I4092x", 4096))
            fcntl.ioctl(device, 0xbe02, status)
            return struct.unpack_from("Q", status, 88)[0]

        out = os.open("out", os.O_WRONLY | os.O_CREAT)
        os.kill(recorder, signal.SIGSTOP)
        for _ in range(3000):
            os.close(os.open("out", os.O_RDONLY))
        os.write(out, b"dropped")
        os.kill(recorder, signal.SIGCONT)
        while unread_bytes() > 4096:
            time.sleep(0.05)
        os.mkdir("caught-up")
        os.write(out, b"recorded")
    """), parameters="ring_kb=64")
    assert journal.lost() > 0
    caught_up = journal.one("file.mkdir", file="caught-up")
    assert journal.one("file.write", file="out")["seq"] > caught_up["seq"]


def test_dead_recorders_records_are_kept_and_resumed(guest):
    job = guest.run("""
        load ring_kb=64; start_recorder
        kill -KILL $recorder; wait $recorder || true
        : >evidence; churn files 1000
        provcap status >"$OUT/status"
        daemon provcap tail >/dev/null 2>"$OUT/tail"; await grep -q release "$OUT/tail"
        start_recorder; stop_recorder
    """)
    journal = Journal(job)
    assert journal.one("file.create", file="evidence") and journal.lost() > 2000
    assert "provcap release" in job.read("status") and "provcap release" in job.read("tail")


def test_what_is_stored_takes_no_room_from_a_recorder_that_dies_at_once(guest):
    journal = record(guest, CAUGHT_UP + """
        for round in $(seq 20); do churn files 100; await caught_up; done; sleep 1
        kill -KILL $recorder; wait $recorder || true
    """ + python("""
        import fcntl, os
        fcntl.ioctl(os.open("/dev/provcap", 0), 0xbe03, bytearray([24] + 23 * [0]))
    """) + "churn files 500; start_recorder", parameters="ring_kb=1024")
    assert journal.lost() == 0 and len(journal.find("file.unlink", process_comm="churn")) == 2500


def test_release_lets_the_ring_go_on(guest):
    job = guest.run("""
        load ring_kb=64; start_recorder
        kill -KILL $recorder; wait $recorder || true
        churn files 1000; provcap release; : >afterwards
        tail -n 40 /dev/provcap
    """)
    assert f"{job.cwd}/afterwards" in job.read("stdout")


def test_time_between_two_recorders_is_counted(guest):
    journal = Journal(guest.run("""
        load ring_kb=64
        provcap record -o /run/journal -- sh -c ': >first'
        churn files 1000
        provcap record -o /run/journal -- cp first second
        save_journal journal
    """))
    assert journal.lost() > 2000 and journal.find("sensor.lost")[-1]["cause"] == "overwritten"
    assert not journal.backward("second").complete


def test_history_from_before_recording_is_no_loss(guest):
    journal = Journal(guest.run("""
        load ring_kb=64; churn files 1000
        provcap record -o /run/journal -- sh -c ': >new'
        save_journal journal
    """))
    assert journal.records[0]["type"] == "sensor.lost" and journal.lost() == 0
    assert journal.backward("new").complete
