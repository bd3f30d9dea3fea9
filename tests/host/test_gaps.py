# SPDX-License-Identifier: GPL-2.0
"""Tests gaps and windows that are hard to bring about in a guest, on journals that are made up."""
import json

import pytest

from journal import Trace, provcap
from story import Process, Story, address, node

SENSOR, WORKER, SOCKET = Process(0, "provcap"), Process(10, "worker"), 5


@pytest.fixture
def story(tmp_path):
    return Story(tmp_path / "journal")


def beat(story, time, **fields):
    story.time = time
    story.add("sensor.heartbeat", SENSOR, self_test=1, repeat_seconds=30, **fields)


def ask(story, *options):
    return json.loads(provcap("trace", story.folder, *options, "-f", "json").stdout)


def at(seconds):
    return f"2026-01-31T12:{seconds // 60:02}:{seconds % 60:02}Z"


def test_journal_whose_first_segment_was_deleted(story):
    story.on_file("file.read", WORKER, "/secret")
    story.save()
    story.time = 60
    story.on_file("file.write", WORKER, "/copy")
    story.save()
    assert ask(story, "--backward", "/copy")["complete"]
    (story.folder / "0000000001.seg").unlink()
    gap, = ask(story, "--backward", "/copy")["gaps"]
    assert gap["cause"] == "retention" and gap["until"].startswith(at(60)[:-1])


def test_segment_that_is_gone_between_two_loads(story):
    for story.load, story.time in (1, 0), (2, 100), (2, 200):
        story.on_file("file.write", WORKER, "/copy")
        story.save()
    assert "damage" not in [gap["cause"] for gap in ask(story, "--backward", "/copy")["gaps"]]
    (story.folder / "0000000002.seg").unlink()
    assert "damage" in [gap["cause"] for gap in ask(story, "--backward", "/copy")["gaps"]]


@pytest.mark.parametrize("delay, complete", [(20, False), (60, True)])
def test_missed_probe_counts_while_the_flows_it_fed_may_be_cached(story, delay, complete):
    """The worker's read was missed, so its next write to /out was skipped as a repeat."""
    beat(story, 0)
    story.on_file("file.write", WORKER, "/out")
    for time in range(5, delay, 5):
        beat(story, time)
    story.add("sensor.lost", SENSOR, count=1, cause="dropped")
    beat(story, delay, dropped=1)
    story.add("sensor.missed", SENSOR, cause="dropped", from_seq=0, to_seq=story.seq + 1,
              missed_types=["file.read"], unattributed=["file.read"])
    story.save()
    assert ask(story, "--backward", "/out")["complete"] == complete


def test_report_of_hiding_counts_without_the_record_of_its_policy(story):
    beat(story, 0)
    story.on_file("file.create", WORKER, "/out")
    beat(story, 5)
    story.add("sensor.missed", SENSOR, cause="policy", from_seq=0, to_seq=story.seq + 1,
              missed_types=["file.write"], unattributed=["file.write"])
    story.save()
    assert [gap["cause"] for gap in ask(story, "--backward", "/out")["gaps"]] == ["policy"]


def test_window_finds_a_receive_that_waited_long(story):
    beat(story, 0)
    story.add("socket.receive", WORKER, socket=node(SOCKET, 1), protocol="tcp",
              local=address("192.0.2.1", 80), remote=address("192.0.2.2", 80))
    story.time = 600
    story.on_file("file.write", WORKER, "/download")
    story.time = 900
    story.on_file("file.write", WORKER, "/download")
    story.save()
    peer = "tcp 192.0.2.2:80 -> 192.0.2.1:80"
    assert peer in Trace(ask(story, "--backward", "/download", "--since", at(590)))
    assert peer not in Trace(ask(story, "--backward", "/download", "--since", at(800)))


def test_window_in_a_journal_with_no_bound_on_repeats(story):
    gone = Process(11, "gone")
    story.on_file("file.read", WORKER, "/secret")
    story.on_file("file.read", gone, "/secret")
    story.add("process.exit", gone)
    story.time = 3000
    story.on_file("file.open", WORKER, "/other")
    story.save()
    assert Trace(ask(story, "--forward", "/secret", "--since", at(2000))).names == {
        "/secret", "worker"}
