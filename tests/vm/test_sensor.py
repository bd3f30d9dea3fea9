# SPDX-License-Identifier: GPL-2.0
"""Tests the module when the clock or the CPUs change under it, and when the machine is idle."""

from datetime import datetime

from journal import record


def test_clock_changes_wall_time_but_not_order(guest):
    journal = record(guest, """
        year=$((365 * 86400))
        shift_clock() { date -s "@$(($(date +%s) + $1))" >/dev/null; }
        cp secret first; shift_clock -$year
        cp first second; shift_clock $((2 * year))
        cp second third; shift_clock -$year
        cat late >>first
    """, before="echo >secret; echo >late")
    first, second, third = (datetime.fromisoformat(journal.one("file.create", file=name)["time"])
                            for name in ("first", "second", "third"))
    assert round((first - second).total_seconds() / 86400) == 365
    assert round((third - first).total_seconds() / 86400) == 365
    trace = journal.backward("third")
    assert journal.path("secret") in trace and journal.path("late") not in trace
    assert journal.lost() == 0


def test_cpu_that_was_offline_at_load(guest):
    journal = record(guest, """
        echo 1 >/sys/devices/system/cpu/cpu1/online
        taskset 2 churn files 100
    """, before="unload; echo 0 >/sys/devices/system/cpu/cpu1/online")
    assert len(journal.find("file.unlink", process_comm="churn")) == 100 and journal.lost() == 0


def test_idle_journal_does_not_feed_on_itself_and_shows_other_writers(guest):
    journal = record(guest, """
        daemon provcap tail >text; daemon tail -f /dev/provcap >more
        sleep 3; : >idle; sleep 3; : >done
        for segment in /run/journal/*; do exec 4<>$segment; done; printf P >&4
    """)
    idle, done = (journal.one("file.create", file=name)["seq"] for name in ("idle", "done"))
    readers = [r for r in journal.records if idle < r["seq"] < done
               and r["process"]["comm"] in ("provcap", "tail")]
    assert len(readers) <= 4
    assert journal.one("file.write", file="/run/journal/0000000001.seg", process_comm="sh")
