# SPDX-License-Identifier: GPL-2.0
"""Tests that a hot flow takes few records, and that traces still follow what it carries."""

import pytest

from dialogues import EAGER, SETUP, TOOLS, flows_of
from journal import ADDED, python, record

pytestmark = pytest.mark.portable

# The relay and the keeper make no record but those of their channels, until the keeper saves.
CHAIN = """
    def relay(near, far):
        while (word := os.read(near[0], 1)) != b"q":
            os.write(near[1], ask(far, word))
        os.write(far[1], word)

    def keeper(end):
        kept = b""
        while (word := os.read(end[0], 1)) != b"q":
            kept = max(kept, word)
            os.write(end[1], b".")
        save("out", kept)

    def sender(end):
        ask(end, times=150)
        ask(end, word_of("secret"))
        ask(end, times=150)
        os.write(end[1], b"q")
        time.sleep(2)
        word_of("late")
        os.write(end[1], b".")

    # The relay accepts neither connection, or it would be a proxy, which has no bursts.
    (second, first), (third, fourth) = connect(kind), connect(kind)
    wait_for(spawn(sender, first), spawn(relay, second, third), spawn(keeper, fourth))
"""


def chain(kind):
    return python(TOOLS, f"{kind=}\n", CHAIN) + '[ "$(cat out)" = s ]'


@pytest.mark.parametrize("kind", ["pipe", "unix", pytest.param("tcp", marks=pytest.mark.smoke),
                                  "tcp6"])
def test_secret_is_followed_through_bursts_that_have_no_record_of_it(guest, kind, report):
    journal = record(guest, chain(kind), before=SETUP, parameters=EAGER)
    flows = flows_of(journal)
    report(f"{len(flows)} records for 2,408 reads and writes")
    assert journal.lost() == 0 and len(flows) < 400
    last_begun = max(each["seq"] for each in flows if each.get("burst"))
    assert any(each["seq"] > last_begun for each in journal.find("sensor.burst_end"))

    backward = journal.backward("out")
    assert backward.complete and journal.path("late") not in backward
    assert journal.path("secret") in backward.likely
    assert journal.path("out") in journal.forward("secret").likely
    assert journal.path("out") not in journal.forward("late")


@pytest.mark.parametrize("parameters, before", [
    ("burst_after=0", ":"), (EAGER, "policy 'flow_cache: false'")], ids=["parameter", "policy"])
def test_bursts_can_be_turned_off(guest, parameters, before):
    flows = flows_of(record(guest, f"{before}\n{chain('tcp')}", before=SETUP,
                            parameters=parameters))
    assert len(flows) > 1000 and not any("burst" in each for each in flows)


def test_flow_that_has_stopped_carries_nothing_after_its_burst(guest):
    journal = record(guest, python(TOOLS, """
        def sender(end):
            word_of("early")
            ask(end, times=100)
            os.write(end[1], b"q")
            time.sleep(3)
            word_of("late")
            save("read", b"")
            time.sleep(1)

        def keeper(end):
            while os.read(end[0], 1) != b"q":
                os.write(end[1], b".")
            while not os.path.exists("read"):
                time.sleep(0.1)
            save("out", b"")

        first, second = connect("pipe")
        wait_for(spawn(sender, first), spawn(keeper, second))
    """), before=SETUP, parameters=EAGER)
    trace = journal.backward("out")
    assert journal.find(burst=True)
    assert journal.path("early") in trace and journal.path("late") not in trace


def test_story_does_not_send_what_was_read_after_the_last_message(guest):
    journal = record(guest, python(TOOLS, """
        def sender(end):
            ask(end, times=100)
            os.write(end[1], b"q")
            word_of("secret")

        def keeper(end):
            while os.read(end[0], 1) != b"q":
                os.write(end[1], b".")
            time.sleep(0.3)
            save("out", b"")

        first, second = connect("pipe")
        wait_for(spawn(sender, first), spawn(keeper, second))
    """), before=SETUP, parameters=EAGER)
    assert journal.find(burst=True)
    assert journal.path("out") not in journal.forward("secret").likely
    assert journal.path("secret") not in journal.backward("out").likely


def test_last_receive_of_a_burst_is_recorded_before_an_exec(guest):
    journal = record(guest, python(TOOLS, """
        def keeper(end):
            while os.read(end[0], 1) != b"q":
                os.write(end[1], b".")
            os.execv("/bin/true", ["true"])

        first, second = connect("pipe")
        child = spawn(keeper, second)
        ask(first, times=200)
        os.write(first[1], b"q")
        wait_for(child)
    """), parameters=EAGER)
    run = journal.one("process.exec", argv=["true"])
    before = [each for each in journal.find(process_pid=run["process"]["pid"])
              if each["type"] not in ADDED and each["seq"] < run["seq"]]
    assert any(each.get("burst") for each in before) and before[-1]["type"] == "pipe.read"


def test_story_of_a_long_pipeline_has_every_file(guest):
    journal = record(guest, """
        cat part-* | dd bs=512 status=none | tr a b | dd bs=512 status=none | wc -c >out
    """, before="for n in $(seq 8); do head -c 300000 /dev/urandom >part-$n; done",
                     parameters="burst_after=1")
    parts = {journal.path(f"part-{n}") for n in range(1, 9)}
    assert journal.find(burst=True) and parts <= journal.backward("out").likely
    assert journal.path("out") in journal.forward("part-5").likely
