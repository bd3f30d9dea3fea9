# SPDX-License-Identifier: GPL-2.0
"""Tests that one cgroup cannot push the records of others out of the ring."""

import json

import pytest

from journal import record


@pytest.mark.parametrize("flood", [
    "churn files 6000",
    # In this flood every process is new, and every record is large.
    "sh -c 'for i in $(seq 400); do churn nothing $(printf %04000d 0); done'",
], ids=["files", "execs"])
def test_flood_leaves_room_for_other_cgroups(guest, flood):
    journal = record(guest, f"""
        kill -STOP $recorder
        in_cgroup /flood/er {flood}
        in_cgroup /flood/er churn execs 20
        in_cgroup /victim churn execs 200
        in_cgroup /victim cat /etc/shadow >/dev/null
        provcap status --json >"$OUT/status"
        kill -CONT $recorder
    """, before="unload; echo made-up >/etc/shadow", parameters="ring_kb=2048", seconds=600)
    victim = journal.one("file.read", file="/etc/shadow")["process"]["cgroup"]
    runs = journal.find("process.exec", process_cgroup=victim, process_comm="exe")
    assert [r["argv"][2] for r in runs] == [str(n) for n in range(200)]

    status = json.loads(journal.job.read("status"))
    drops = {(drop["class"], drop["cause"]): drop["count"] for drop in status["drops"]}
    assert drops["file" if "files" in flood else "process", "shed"] > 100
    assert sum(drops.values()) == status["events_dropped_ringbuf"] <= journal.lost()
    if "files" in flood:
        assert len(journal.find("process.exec", process_comm="exe")) == 220
