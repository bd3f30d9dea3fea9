# SPDX-License-Identifier: GPL-2.0
"""Tests changing, showing and locking the policy."""

import json
import re
import shlex

import pytest

from journal import Journal, provcap, record
from machine import TOP

POLICIES = TOP / "userspace/packaging/policies"


@pytest.mark.smoke
def test_change_is_a_record_and_makes_traces_incomplete(guest):
    journal = record(guest, """
        sh -c 'cp source early'
        policy "capture_env: true"; sh -c 'cp source unhindered'
        policy "exclude_comms: [cat]"; cat early >during
        policy; await restated 2; cp source late; cp late later
    """, before="echo >source")
    changes = [r["policy"] for r in journal.find("sensor.policy")]
    assert [(c["action"], c["rules"], c["hides_flows"]) for c in changes] == [
        ("apply", ["capture_env"], False), ("apply", ["exclude_comms cat"], True),
        ("apply", [], False)]
    assert not journal.backward("during").complete and not journal.forward("early").complete
    assert journal.forward("late").complete
    copy = journal.one("file.create", file="unhindered")["process"]["pid"]
    assert journal.backward(f"pid:{copy}").complete
    assert re.search("INCOMPLETE.*policy", provcap(
        "trace", journal.folder, "--backward", journal.path("during")).stdout, re.S)


def test_policy_from_before_the_journal_is_known_to_it(guest):
    journal = Journal(guest.run("""
        load; policy "exclude_comms: [cat]"; provcap record -q -o /run/discarded -- true
        provcap record -o /run/journal -- sh -c 'cat /etc/hostname >new'; save_journal journal
    """))
    assert journal.one("sensor.policy")["policy"]["rules"] == ["exclude_comms cat"]
    assert not journal.backward("new").complete


def test_show_gives_what_apply_takes_and_a_bad_file_changes_nothing(guest):
    copies = "".join(f"printf %s {shlex.quote(path.read_text())} >{path.name}\n"
                     for path in POLICIES.iterdir())
    job = guest.run(copies + """
        load; policy
        for file in *.yaml; do
            provcap policy apply "$file"; provcap policy show >shown
            provcap policy check "$file" | cmp - shown
            provcap policy apply shown; provcap policy show | cmp - shown
        done
        fails policy "exclude_comms: [a]" "sample: {process: 0.5}"
        provcap policy show | cmp - shown; cat shown
        fails provcap record -o never --policy /run/policy.yaml; [ ! -e never ]
    """)
    assert "/watched.slice" in job.read("stdout")
    assert job.read("errors").count("policy.yaml:2: sample: process") == 2


def test_swaps_under_load_lose_nothing_that_both_policies_keep(guest):
    journal = record(guest, """
        policy
        (while [ ! -e swapped ]; do churn files 200; churn execs 5; echo; done) & load=$!
        swap-policies 10000
        # This stays on one CPU because of the QEMU bug that guest/init describes.
        # Event 11 is file.unlink.
        : >swapped; wait $load; rm swapped; taskset -p 1 $$ >/dev/null
        (while [ ! -e swapped ]; do churn connections 20; echo >&2; done) & load=$!
        swap-policies 10 11
        : >swapped; wait $load
    """, seconds=600)
    rounds, later_rounds = len(journal.job.read("stdout")), len(journal.job.read("stderr"))
    changes = journal.find("sensor.policy", policy_action="apply")
    assert len(changes) == 10010 and journal.lost() == 0
    for kind in "file.create", "file.write", "file.unlink":
        records = journal.find(kind, process_comm="churn")
        assert len(records) == 200 * rounds
        assert sum(changes[0]["seq"] < r["seq"] < changes[9999]["seq"] for r in records) >= 200
    assert len(journal.find("process.exec", process_comm="exe")) == 5 * rounds
    assert len(journal.find("socket.accept")) == 20 * later_rounds


def test_lock(own_guest):
    job = own_guest().run("""
        load; policy "exclude_comms: [a, b]"; provcap policy lock; provcap policy lock
        policy "exclude_comms: [b, a]  # the same"
        fails policy "exclude_comms: [c]"
        fails rmmod provcap
        provcap record -q -o /run/journal --policy /run/policy.yaml -- touch made
        save_journal journal; provcap policy show >"$OUT/shown"; provcap status --json
    """)
    refusal, unloading = job.read("errors").splitlines()
    assert "locked until reboot" in refusal and "in use" in unloading
    assert "warning: recording without /run/policy.yaml" in job.read("stderr")
    assert "- a\n- b\n" in job.read("shown")
    assert json.loads(job.read("stdout"))["policy"] == {"rules": 2, "generation": 1, "locked": True}
    assert Journal(job).one("file.create", file="made")
    assert Journal(job).one("sensor.policy", policy_action="lock")["policy"]["locked"]


def test_example_of_the_manual(guest):
    job = guest.run("""
        load; policy; daemon manual-example >lines
        seen() { cat /etc/hostname >/dev/null; grep -q "pid .* opened /etc/hostname" lines; }
        await seen; provcap policy show
    """)
    assert "exclude_path_prefixes:\n- /proc\n" in job.read("stdout")
