# SPDX-License-Identifier: GPL-2.0
"""A trace from ClickHouse must be the trace from the journals."""
import json
import re

import pytest

from fleet import (CHDB, CurrentEngine, Front, add_made_up_hosts, fleet, made_up_host, passing_to,
                   ship_graph)
from journal import provcap
from machine import TOP
from segments import rewrite, segments_of, synthesize
from servers import ClickHouse, free_port
from story import Process, Story, address, node

JOURNALS = TOP / "tests/story/journals"
HOSTILE = "/x'); DROP TABLE provcap_nodes; --\\\t\"{a:String}"
HASH = "5a" * 32


@pytest.fixture
def clickhouse(tmp_path):
    server = ClickHouse(tmp_path / "clickhouse")
    try:
        fleet("create", "--store", server.url)
        yield server
    finally:
        server.kill()


@pytest.fixture(params=["debian", pytest.param("current", marks=pytest.mark.full)])
def store(request, tmp_path):
    if request.param == "debian":
        with Front(passing_to(request.getfixturevalue("clickhouse").url)) as front:
            yield front
        return
    assert CHDB.exists(), "run 'make chdb'"
    engine = CurrentEngine(tmp_path / "engine")
    with Front(engine.answer) as front:
        fleet("create", "--store", front.url)
        yield front
    engine.stop()


pytestmark = pytest.mark.heavy


def traced(where, *question):
    where = where if isinstance(where, list) else ["--store", where.url]
    return provcap("trace", *where, *question).stdout


def relay(folder, number, last=3, until=10):
    """Host N takes a file from host N - 1 and passes it on. Only host 2 has handshakes with 3."""
    story = Story(folder / f"relay-{number}")
    story.host, story.boot = story.folder.name, b"boot%d" % number
    who = story.run(10, "/usr/bin/relay", ["relay", "--password=hunter2"])

    def on_link(kind, client):
        ends = address(f"192.0.2.{client}", 5000), address(f"192.0.2.{client + 1}", 80)
        story.add(kind, who, socket=node(5, client), protocol="tcp", socket_inode=client,
                  local=ends[client != number], remote=ends[client == number],
                  **({"handshake": 77} if client == 2 else {}))

    story.time = 1
    if number > 1:
        on_link("socket.accept", number - 1)
        on_link("socket.receive", number - 1)
        story.on_file("file.write", who, f"/got{number}")
    else:
        story.on_file("file.read", who, HOSTILE)
    if number < last:
        on_link("socket.connect", number)
        on_link("socket.send", number)
    story.on_file("file.hash", who, "/usr/bin/relay", sha256=HASH if number != 2 else "00" * 32)
    story.time = until
    story.add("sensor.heartbeat", Process(0), self_test=1, repeat_seconds=30)
    return story


@pytest.fixture
def relays(store, tmp_path):
    journals = [relay(tmp_path, number).save() for number in (1, 2, 3)]
    for journal in journals:
        ship_graph(journal, store.url)
    return journals


def test_hosts_are_joined_as_their_journals_are(store, relays):
    for question in (("--forward", HOSTILE), ("--backward", "/got3"), ("--backward", "got2"),
                     ("--backward", "ip:192.0.2.3"), ("--forward", f"sha256:{HASH}"),
                     ("--forward", "pid:10", "--host", "relay-2")):
        for form in "text", "json":
            assert traced(store, *question, "-f", form) == traced(relays, *question, "-f", form)
    assert "/got3" in traced(store, "--forward", HOSTILE)
    assert not [query for query in store.queries if re.search(r"'|relay|got|192", query)]


@pytest.mark.parametrize("name", ["php", "container", "logins"])
def test_recorded_journal_gives_the_same_story_and_closure(store, tmp_path, name):
    journal = rewrite(JOURNALS / name, tmp_path / "journal", 500)
    ship_graph(journal, store.url)
    records = map(json.loads, provcap("export", journal, "-f", "json").stdout.splitlines())
    *_, path = (each["file"]["path"] for each in records if each["type"] == "file.create")
    for question in (("--backward", path), ("--backward", path, "-f", "json"),
                     ("--backward", path, "--explain"), ("--forward", "/etc/passwd", "--possible")):
        assert traced(store, *question) == traced([journal], *question)


def test_queries_grow_with_neither_hosts_nor_nodes(store, tmp_path):
    def count():
        store.queries.clear()
        nodes = json.loads(traced(store, "--forward", "/include/1.h", "-f", "json"))["nodes"]
        return len(store.queries), len(nodes)

    journal = synthesize(tmp_path / "journal", 100)
    ship_graph(journal, store.url)
    queries, nodes = count()
    ship_graph(synthesize(journal, 5000, 50000, 20, 100), store.url)
    add_made_up_hosts(tmp_path, store.url, 10)
    later_queries, later_nodes = count()
    assert later_nodes > 30 * nodes and later_queries <= queries + 2


def test_hub_is_fetched_in_pages(clickhouse, tmp_path):
    journal = synthesize(tmp_path / "journal", 101000)
    ship_graph(journal, clickhouse.url)
    question = "--backward", "/out/100900.o"
    assert traced(clickhouse, *question) == traced([journal], *question)


def test_shipping_twice_or_in_steps_changes_nothing(clickhouse, tmp_path):
    whole, journal = rewrite(JOURNALS / "logins", tmp_path / "whole", 900), tmp_path / "journal"
    journal.mkdir()
    for path in segments_of(whole):
        data = path.read_bytes()
        for size in len(data) // 3, len(data):
            with open(journal / path.name, "ab") as copy:
                copy.write(data[copy.tell():size])
            ship_graph(journal, clickhouse.url)
    question = "--forward", "/etc/passwd", "-f", "json"
    assert traced(clickhouse, *question) == traced([journal], *question)
    count = "SELECT count() FROM provcap_edges FINAL WHERE type != ''"
    before = clickhouse.query(count)
    ship_graph(journal, clickhouse.url, cursor=tmp_path / "another")
    assert traced(clickhouse, *question) == traced([journal], *question)
    assert clickhouse.query(count) == before != [["0"]]


def test_store_keeps_what_the_host_has_let_expire(clickhouse, tmp_path):
    journal = synthesize(tmp_path / "journal", 2000, 50000, 20)
    ship_graph(journal, clickhouse.url)
    segments_of(journal)[0].unlink()
    ship_graph(synthesize(journal, 10, 50000, 20, 2000), clickhouse.url)
    answer = json.loads(traced(clickhouse, "--forward", "/include/1.h", "-f", "json"))
    assert answer["complete"] and {"/out/43.o", "/out/2000.o"} <= {
        each["name"] for each in answer["nodes"]}


def test_history_that_was_never_shipped_is_said(clickhouse, tmp_path):
    journal = synthesize(tmp_path / "journal", 100)
    ship_graph(journal, clickhouse.url)
    synthesize(journal, 2000, 50000, 20, 100)
    for path in segments_of(journal)[:2]:
        path.unlink()
    ship_graph(journal, clickhouse.url)
    answer = json.loads(traced(clickhouse, "--backward", "/out/2050.o", "-f", "json"))
    assert [gap["cause"] for gap in answer["gaps"]] == ["retention"]
    assert len(fleet("hosts", "--store", clickhouse.url, "-f", "json").stdout.splitlines()) == 1


@pytest.mark.parametrize("trouble", ["silence", "loss"])
def test_host_that_may_have_the_other_end_is_named(clickhouse, tmp_path, trouble):
    ship_graph(relay(tmp_path, 1, until=600).save(), clickhouse.url)
    other = Story(tmp_path / "other")
    other.host = "other"
    other.on_file("file.read", Process(1), "/a")
    if trouble == "loss":
        other.add("sensor.lost", Process(0), count=1, cause="ring full")
        other.time = 600
        other.on_file("file.read", Process(1), "/a")
    ship_graph(other.save(), clickhouse.url)
    answer = json.loads(traced(clickhouse, "--forward", HOSTILE, "-f", "json"))
    assert not answer["complete"]
    assert [(gap["cause"], gap["host"]) for gap in answer["gaps"]] == [(trouble, "other")]
    result = fleet("ran", HASH, "--store", clickhouse.url)
    assert ("1 of 2 hosts is silent" in result.stderr) == (trouble == "silence")


def test_hosts_that_ran_a_hash(store, relays):
    lines = fleet("ran", HASH.upper(), "--store", store.url, "-f", "json").stdout.splitlines()
    assert [(row["host"], row["path"]) for row in map(json.loads, lines)] == [
        ("relay-1", "/usr/bin/relay"), ("relay-3", "/usr/bin/relay")]
    assert "none of the 3 hosts" in fleet("ran", "11" * 32, "--store", store.url).stderr
    fleet("ran", "' OR 1", "--store", store.url, status=2)


def test_what_no_other_host_of_a_role_does(store, tmp_path):
    add_made_up_hosts(tmp_path, store.url, 3)
    ship_graph(made_up_host(tmp_path, "database", "cron"), store.url)
    assert "no host stands out" in fleet("rare", "--store", store.url).stderr
    ship_graph(made_up_host(tmp_path, "odd", "cron"), store.url, "--role", "web")
    rows = [json.loads(line) for line in
            fleet("rare", "--store", store.url, "-f", "json").stdout.splitlines()]
    assert {row["host"] for row in rows} == {"odd"}
    assert ("/usr/sbin/cron", "ran") in {(row["program"], row["action"]) for row in rows}


def test_secrets_can_be_kept_from_the_store(clickhouse, tmp_path):
    ship_graph(relay(tmp_path, 1).save(), clickhouse.url, "--redact")
    assert "relay --password=" in traced(clickhouse, "--forward", HOSTILE, "-f", "json")
    assert clickhouse.query("SELECT countIf(value LIKE '%hunter2%' OR command LIKE '%hunter2%'),"
                            " countIf(value LIKE '%password%') FROM provcap_nodes") == [["0", "1"]]


def test_documented_query(clickhouse, tmp_path):
    ship_graph(relay(tmp_path, 2).save(), clickhouse.url)
    query, = re.findall(r"```sql\n(.*?)```", (TOP / "docs/fleet.md").read_text(), re.S)
    assert clickhouse.query(query) == [["relay-2", "1"]]


def test_mistakes_are_named(clickhouse, tmp_path):
    def error(url, *more, status=1):
        return provcap("trace", "--store", url, "--backward", "/a", *more, status=status).stderr

    assert "has no hosts" in error(clickhouse.url)
    assert "cannot reach" in error(f"http://127.0.0.1:{free_port()}/")
    assert "not both" in error(clickhouse.url, tmp_path, status=2)
    ship_graph(relay(tmp_path, 1).save(), clickhouse.url)
    assert "is called '/a'" in error(clickhouse.url)
    assert "none of the hosts" in error(clickhouse.url, "--host", "other")
    clickhouse.query("DROP TABLE provcap_hosts")
    assert "provcap-fleet create" in error(clickhouse.url)
