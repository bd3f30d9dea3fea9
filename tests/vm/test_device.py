# SPDX-License-Identifier: GPL-2.0
"""Tests /dev/provcap, and the commands that use it."""

import json
import re

import pytest

from journal import ADDED, Journal, provcap, python, record

pytestmark = pytest.mark.portable


@pytest.mark.smoke
def test_ioctls_mapping_and_poll(guest):
    job = guest.run("""
        load; daemon sh -c 'while sleep 1; do :; done'
        device-abuse
    """)
    assert job.read("stderr") == ""


@pytest.mark.parametrize("tail", ["tail", "busybox tail"])
def test_tail_and_tail_follow(guest, tail):
    job = guest.run(f"""
        load; : >earlier
        {tail} -n 40 /dev/provcap >"$OUT/tail"
        daemon {tail} -n 40 -f /dev/provcap >followed
        await test -s followed
        : >later; await grep -q "file.create.*$PWD/later" followed
    """)
    lines = job.read("tail").splitlines()
    assert len(lines) == 40
    assert any("file.create" in line and f"{job.cwd}/earlier" in line for line in lines)


@pytest.mark.parametrize("parameters", ["flow_cache=0", ""])
def test_cat_ends_and_gives_the_lines_of_export(guest, parameters):
    journal = record(guest, """
        : >"$(printf 'odd "name"\\n\\377')"
        cat /dev/provcap >lines; dd bs=7 count=3000 status=none </dev/provcap >pieces
        cat </dev/provcap >again
        cp lines pieces "$OUT"
    """, before="unload", parameters=parameters)
    lines = journal.job.read("lines")
    exported = "".join(line for line in provcap("export", journal.folder).stdout.splitlines(True)
                       if line.split()[2] not in ADDED)
    # The device gives each record alone, without what a reader derives from earlier ones.
    exported = re.sub(r" process\.parent\.exe=\S+", "", exported)
    assert exported[:exported.index("odd")] in lines
    assert f'file.path="{journal.job.cwd}/odd \\"name\\"\\x0a\\xff"' in lines
    assert journal.job.read("pieces")[:len(lines)] == lines[:21000]


def test_observers_follow_beside_the_recorder(guest):
    journal = record(guest, """
        daemon provcap tail >text; daemon provcap tail --format json >json
        seen() { : >marker; grep -q "$PWD/marker" text && grep -q "$PWD/marker" json; }
        await seen
        provcap tail --from-start 2>"$OUT/errors" | head -n 1
        grep -m 1 "$PWD/marker" json >"$OUT/observed"
    """)
    observed = json.loads(journal.job.read("observed"))
    assert observed == journal.one(None, seq=observed["seq"])
    assert journal.job.read("errors") == ""


def test_overtaken_observer_is_told(guest):
    job = guest.run("""
        load ring_kb=64
        daemon provcap tail >text; observer=$!
        seen() { : >marker; grep -q "$PWD/marker" text; }
        await seen
        kill -STOP $observer; churn files 1000; kill -CONT $observer
        await grep sensor.lost text
    """)
    assert "cause=overwritten" in job.read("stdout")


def test_unprivileged_user_cannot_open_the_device(guest):
    job = guest.run("""
        load; chmod 666 /dev/provcap
        nobody="setpriv --reuid 65534 --regid 65534 --clear-groups"
        fails $nobody cat /dev/provcap
        fails $nobody unshare --map-root-user cat /dev/provcap
        fails $nobody provcap status
        chmod 600 /dev/provcap
    """)
    by_cat, in_namespace, by_provcap = job.read("errors").splitlines()
    assert "not permitted" in by_cat and "not permitted" in in_namespace
    assert "no permission" in by_provcap and "run as root" in by_provcap


def test_second_recorder_is_refused(guest):
    job = record(guest, """
        fails provcap record -o second -- touch ran; fails provcap release
        [ ! -e second ] && [ ! -e ran ] && echo $recorder
    """).job
    pid = job.read("stdout").strip()
    errors = job.read("errors").splitlines()
    assert len(errors) == 2
    assert all(f"another recorder (pid {pid})" in line and "stop it" in line for line in errors)


def test_record_returns_the_commands_status(guest):
    job = guest.run("""
        load
        try() { code=0; provcap record -q "$@" || code=$?; echo $code; }
        try -o /run/journal -- sh -c ': >last-act; exit 42'
        try -o /run/journal sh -c 'kill -TERM $$'
        try -o /run/journal -- ./missing
        try -o /proc/journal -- true
        save_journal journal; provcap status --json >"$OUT/status"
    """)
    assert job.read("stdout").split() == ["42", "143", "127", "1"]
    assert Journal(job).one("file.create", file="last-act") and Journal(job).lost() == 0
    assert json.loads(job.read("status"))["recorder"] == "none"


@pytest.mark.smoke
def test_status(guest):
    job = guest.run("""
        unload; load ring_kb=100; start_recorder; provcap status --json; echo $recorder >&2
        stop_recorder
    """)
    status = json.loads(job.read("stdout"))
    assert status["events_emitted"] > 0 and status["recorder_pid"] == int(job.read("stderr"))
    assert status.items() >= {
        "engine": guest.engine, "degraded": False, "events_dropped_ringbuf": 0,
        "recorder": "attached", "ring_bytes": 128 * 1024, "flow_cache": True,
        "missing_sites": []}.items()


def test_status_of_each_size_since_release_1_is_answered_within_that_size(guest):
    job = guest.run("load\n" + python("""
        import fcntl, os, struct
        device, RELEASE_1 = os.open("/dev/provcap", 0), 1672
        for size in RELEASE_1, RELEASE_1 + 4, RELEASE_1 + 8:
            argument = bytearray(struct.pack("I", size).ljust(size, b"\\0") + b"beyond it")
            fcntl.ioctl(device, 0xbe02, argument)
            print(argument[40:56].strip(b"\\0").decode(), argument[size:].decode())
    """))
    assert job.read("stdout").splitlines() == [f"{guest.engine} beyond it"] * 3
