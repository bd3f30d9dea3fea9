# SPDX-License-Identifier: GPL-2.0
"""Tests the heartbeat, and the status that is served over generic netlink."""

import json
import subprocess

from journal import NOBODY, record
from machine import PACKAGES


def test_heartbeat_has_the_figures(guest):
    journal = record(guest, """
        policy "exclude_comms: [churn]" "sample: {ipc: 0}"
        churn files 100; echo | cat >/dev/null
        sleep 6
    """, before="unload")
    first, *_, last = journal.find("sensor.heartbeat")
    assert first["seq"] < last["events_emitted"] < last["seq"]
    assert last["events_filtered"] >= 300 and last["events_sampled"] >= 2
    assert first["events_filtered"] == first["events_sampled"] == 0
    assert last["ring_unread_bytes"] < last["ring_bytes"] == 8 << 20
    assert last.items() >= {"engine": guest.engine, "missing_sites": [], "self_test_passed": True,
                            "degraded": False, "events_dropped_ringbuf": 0}.items()


def test_loss_sets_degraded_and_it_clears_again(guest):
    journal = record(guest, """
        daemon provcap status --watch --json >watched; await test -s watched
        kill -STOP $recorder; churn files 1000; kill -CONT $recorder
        for tick in $(seq 30); do
            sleep 3
            if tr -d '\\n ' <watched | grep -q 'degraded":true.*degraded":false'; then break; fi
        done
        cp watched "$OUT"
    """, before="unload", parameters="ring_kb=256")

    def changes(reports):
        states = [report["degraded"] for report in reports]
        return [state for state, last in zip(states, [None] + states) if state != last]

    watched = [json.loads(line) for line in journal.job.read("watched").splitlines()]
    assert changes(watched) == changes(journal.find("sensor.heartbeat")) == [False, True, False]
    assert {report["recorder"] for report in watched} == {"attached"}


def test_only_the_privileged_may_ask_or_listen(guest):
    job = guest.run(f"""
        load
        fails {NOBODY} provcap status
        fails {NOBODY} provcap status --watch
        fails {NOBODY} unshare -r provcap status
        {NOBODY} python3 -IS -c '
import socket, struct
link = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, 16)
link.send(struct.pack("IHHIIBBHHH8s", 32, 16, 1, 0, 0, 3, 1, 0, 12, 2, b"provcap"))
family = link.recv(4096)
name = family.index(b"health")
group, = struct.unpack_from("I", family, name - 8)
try: link.setsockopt(270, 1, group)
except PermissionError: print("refused")'
    """)
    assert job.read("errors").count("no permission") == 3
    assert job.read("stdout") == "refused\n"


def test_promtool_accepts_the_metrics(guest):
    metrics = guest.run("load; provcap status --prometheus").read("stdout")
    subprocess.run([PACKAGES / "usr/bin/promtool", "check", "metrics"], input=metrics, text=True,
                   check=True)
    samples = dict(line.split() for line in metrics.splitlines() if not line.startswith("#"))
    assert int(samples["provcap_events_emitted_total"]) > 0
    assert samples["provcap_self_test_passed"] == "1"
