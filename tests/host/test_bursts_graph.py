# SPDX-License-Identifier: GPL-2.0
"""Tests for how long the graph takes a burst to have gone on, and what a story finds in it."""
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from journal import trace_of
from story import Process, Story, address, node

PIPE, SOCKET = 4, 5
WRITER, READER = Process(10, "writer"), Process(20, "reader")
SERVER = Process(50, "server")
OTHER_THREAD = replace(WRITER, thread=11)


def write(story, who, burst):
    story.add("pipe.write", who, file=node(PIPE, 1), burst=burst)


def on_connection(story, kind, who, port=5000, **fields):
    ends = [address("127.0.0.1", each) for each in (port, 80)]
    story.add(f"socket.{kind}", who, socket=node(SOCKET, port), protocol="tcp",
              local=ends[who == SERVER], remote=ends[who != SERVER], **fields)


@pytest.fixture
def serving(tmp_path):
    """A story in which a server has two connections, and has answered on the first."""
    story = Story(tmp_path / "journal")
    for port in 5001, 5000:
        on_connection(story, "accept", SERVER, port)
    on_connection(story, "receive", SERVER)
    on_connection(story, "send", SERVER)
    return story


def reload(story):
    story.save()
    story.load += 1


@pytest.mark.parametrize("between, carries", [
    (lambda story: None, True),
    (lambda story: story.save(), True),
    (lambda story: story.add("pipe.write", WRITER, file=node(PIPE, 1)), True),
    (lambda story: write(story, WRITER, False), False),
    (lambda story: (write(story, WRITER, True), write(story, WRITER, False)), False),
    (lambda story: write(story, OTHER_THREAD, False), True),
    (lambda story: (write(story, OTHER_THREAD, True), write(story, WRITER, False)), True),
    (lambda story: (write(story, OTHER_THREAD, True), story.add("sensor.burst_end", Process(0))),
     False),
    (reload, False),
], ids=["nothing", "new segment", "plain record", "ended", "begun twice", "ended by another thread",
        "another thread goes on", "all ended", "module reloaded"])
def test_burst_carries_what_is_read_until_it_ends(tmp_path, between, carries):
    story = Story(tmp_path / "journal")
    story.on_file("file.read", WRITER, "/early")
    write(story, WRITER, True)
    between(story)
    story.on_file("file.read", WRITER, "/secret")
    story.add("pipe.read", READER, file=node(PIPE, 1))
    story.on_file("file.write", READER, "/out")
    trace = trace_of(story.save(), "--backward", "/out")
    assert "/early" in trace and ("/secret" in trace) == carries


@pytest.mark.parametrize("last_write", [{}, {"burst": True}], ids=["plain", "burst"])
def test_burst_of_reads_gets_the_writes_that_the_flow_cache_skipped(tmp_path, last_write):
    """The writer has one record, and all that it writes after that is a repeat."""
    story = Story(tmp_path / "journal")
    earlier, relay = Process(30, "earlier"), Process(40, "relay")

    def pass_on(**fields):
        story.add("pipe.read", relay, file=node(PIPE, 1), **fields)
        story.add("pipe.write", relay, file=node(PIPE, 2), **fields)
        story.add("pipe.read", READER, file=node(PIPE, 2))

    story.on_file("file.read", earlier, "/innocent")
    for _ in range(10):
        story.add("pipe.write", earlier, file=node(PIPE, 1))
        pass_on()
        story.add("pipe.write", READER, file=node(PIPE, 3))
    story.on_file("file.read", WRITER, "/secret")
    story.add("pipe.write", WRITER, file=node(PIPE, 1), **last_write)
    for _ in range(3):
        pass_on(burst=True)
        story.add("pipe.write", READER, file=node(PIPE, 3))
        story.add("sensor.burst_end", Process(0))
    pass_on(burst=True)
    story.on_file("file.write", READER, "/out")

    journal = story.save()
    backward = trace_of(journal, "--backward", "/out")
    assert "/secret" in backward.likely and "/innocent" in backward.names - backward.likely
    assert "/out" in trace_of(journal, "--forward", "/secret").likely


def test_read_that_begins_a_burst_gets_the_request_if_the_server_acts_at_once(serving):
    on_connection(serving, "receive", SERVER, burst=True)
    on_connection(serving, "send", SERVER, burst=True)
    serving.on_file("file.read", WRITER, "/request")
    on_connection(serving, "send", WRITER)
    serving.add("sensor.burst_end", Process(0))
    on_connection(serving, "receive", SERVER, burst=True)
    serving.on_file("file.write", SERVER, "/out")
    assert "/request" in trace_of(serving.save(), "--backward", "/out").likely


def test_burst_of_answers_is_not_for_a_request_whose_answer_was_a_repeat(serving):
    """Two clients use one connection, and the flow cache skips the answer to the first."""
    for client, name, begins in (WRITER, "/first", True), (READER, "/second", False):
        serving.on_file("file.read", client, name)
        on_connection(serving, "send", client)
        on_connection(serving, "receive", SERVER, burst=begins)
    on_connection(serving, "send", SERVER, burst=True)
    keeper = Process(30, "keeper")
    on_connection(serving, "receive", keeper)
    serving.on_file("file.write", keeper, "/out")

    journal = serving.save()
    backward = trace_of(journal, "--backward", "/out")
    assert "/second" in backward.likely and "/first" in backward.names - backward.likely
    assert "/out" in trace_of(journal, "--forward", "/second").likely
    assert "/out" not in trace_of(journal, "--forward", "/first").likely


def test_ended_burst_of_answers_is_not_read_after_the_next_request(tmp_path):
    """The journal is of tests/vm/test_bursts_in_servers.py, with a pool and a new connection.

    All bursts ended just after the proxy had an answer for c, and just before it asked for b.
    """
    journal = shutil.copytree(Path(__file__).with_name("journal-proxy"), tmp_path / "journal")
    trace = trace_of(journal, "--backward", "/scratch/job2/out")
    assert [name for name in "abc" if f"/scratch/job2/{name}" in trace.likely] == ["b"]


@pytest.mark.parametrize("client", "abc")
def test_read_that_waits_gets_no_answer_to_an_earlier_request(tmp_path, client):
    """The journal is of the same test, with a pool and clients that ask together.

    The proxy began to wait for a while the server saved b's file, which had interrupted its
    bursts. Later it began to wait for c when the server had last read a request of b.
    """
    journal = shutil.copytree(Path(__file__).with_name("journal-pool"), tmp_path / "journal")
    trace = trace_of(journal, "--backward", f"/scratch/job52/kept-{client}")
    named = {name for name in ("a", "b", "c", "secret") if f"/scratch/job52/{name}" in trace.likely}
    assert named == ({"b", "secret"} if client == "b" else {client})
