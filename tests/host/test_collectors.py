# SPDX-License-Identifier: GPL-2.0
"""provcap-ship, in the protocols of particular collectors. Only OpenSearch is a real one here."""
import base64
import json
from pathlib import Path

import pytest

from journal import provcap
from segments import synthesize
from servers import OpenSearch
from shipping import DEMO, OK, exported, ship

ODD = Path(__file__).parent / "journal-odd"


@pytest.fixture
def journal(tmp_path):
    return synthesize(tmp_path / "journal", 30, 4000, 6)


def records_of(journal):
    return [json.loads(line) for line in exported(journal).splitlines()]


def collecting(server, respond):
    bodies = []

    def answer(body):
        bodies.append(body)
        return respond(body)

    server.answer = answer
    return bodies


def test_splunk_gets_each_record_with_its_time_and_host(server, tmp_path):
    (tmp_path / "token").write_text("made-up\n")
    assert "Splunk's HEC" in ship(ODD, server.url, "--protocol", "splunk", status=1)
    server.received, server.answer = "", lambda body: (200, {}, b'{"text":"Success","code":0}')
    ship(ODD, server.url, "--protocol", "splunk", "--token-file", tmp_path / "token")
    events = [json.loads(line) for line in server.received.splitlines()]
    assert [event["event"] for event in events] == records_of(ODD)
    assert events[0].keys() == {"time", "host", "source", "sourcetype", "event"}
    assert int(events[0]["time"]) % 60 == int(events[0]["event"]["time"][17:19])
    assert server.requests[-1][1]["Authorization"] == "Splunk made-up"


def bulk_answer(body, status_of):
    ids = [json.loads(line)["create"]["_id"] for line in body.splitlines()[::2]]
    items = [{"create": {"_id": each, "status": status_of(at), "error": {"reason": "why"}}}
             for at, each in enumerate(ids)]
    return 200, {}, json.dumps({"errors": True, "items": items}).encode()


def test_failed_items_in_a_200_are_not_taken_as_delivered(server, journal):
    statuses = [400]
    bodies = collecting(server, lambda body: bulk_answer(
        body, lambda at: statuses.pop(0) if at == 7 else 409 if at % 2 else 201))
    assert "answered 400 for the event 0000000000000001-8: why" in ship(
        journal, server.url, "--protocol", "bulk", status=1)
    statuses += [429, 201]
    assert "trying again" in ship(journal, server.url, "--protocol", "bulk")
    ship(journal, server.url, "--protocol", "bulk")
    assert len(bodies) == 3 and len(set(bodies)) == 1


def test_answer_that_is_not_of_bulk_is_refused(server, journal):
    assert "/_bulk" in ship(journal, server.url, "--protocol", "bulk", status=1)


@pytest.mark.full
def test_opensearch_has_each_record_once_under_the_names_of_ecs(server, tmp_path):
    with OpenSearch(tmp_path / "opensearch") as real:
        real.request("PUT", "provcap", {"mappings": {"date_detection": False, "properties": {
            "@timestamp": {"type": "date_nanos"}}}})
        for cursor in "first", "again":
            for source in DEMO, ODD:
                ship(source, real.url + "provcap/_bulk", "--protocol", "bulk", "-z",
                     "--cursor", tmp_path / f"{cursor}-{source.name}")
        real.request("POST", "provcap/_refresh")
        assert real.request("GET", "provcap/_count")["count"] == len(
            records_of(DEMO) + records_of(ODD))
        hits = real.request("GET", "provcap/_search?q=event.action:socket.connect%20AND%20"
                            "destination.port:8000")["hits"]["hits"]
        assert {(hit["_source"]["process"]["executable"], hit["_source"]["destination"]["ip"])
                for hit in hits} == {("/usr/bin/curl", "127.0.0.1")}
        real.request("PUT", "strict", {"mappings": {"dynamic": "strict"}})
        assert "strict" in ship(DEMO, real.url + "strict/_bulk", "--protocol", "bulk", status=1)


def test_otlp_has_log_records_and_keeps_to_its_rules_for_retries(server):
    server.answer = lambda body: (500, {}, b"")
    ship(ODD, server.url, "--protocol", "otlp", status=1)
    assert len(server.requests) == 1
    partial = b'{"partialSuccess":{"rejectedLogRecords":"2","errorMessage":"too old"}}'
    answers = [(503, {}, b""), (200, {}, partial)]
    bodies = collecting(server, lambda body: answers.pop(0) if answers else (200, {}, b"{}"))
    assert "rejected 2 events" in ship(ODD, server.url, "--protocol", "otlp")
    logs = [log for body in bodies[1:] for resource in json.loads(body)["resourceLogs"]
            for log in resource["scopeLogs"][0]["logRecords"]]
    assert [json.loads(log["body"]["stringValue"]) for log in logs] == records_of(ODD)
    assert all(log["timeUnixNano"].isdigit() for log in logs)
    assert server.requests[-1][1]["Content-Type"] == "application/json"


@pytest.mark.parametrize("protocol", ["lines", "otlp"])
def test_no_post_is_over_a_million_bytes(server, tmp_path, protocol):
    bodies = collecting(server, lambda body: OK)
    ship(synthesize(tmp_path / "long", 900), server.url, "--protocol", protocol)
    assert len(bodies) > 2 and 900_000 < max(map(len, bodies)) <= 1_000_000


def test_headers_and_login_come_from_files_as_people_save_them(server, journal, tmp_path):
    headers, login = tmp_path / "headers", tmp_path / "login"
    options = "--header-file", headers, "--basic-auth-file", login
    login.write_text("\ufeffme:pass wörd\r\n")
    for bad in "A: 1\nmade-up-secret\n", "A: 1\nB: x\ry: z\n", "A: 1\nB:\n":
        headers.write_text(bad, newline="")
        error = ship(journal, server.url, *options, status=1)
        assert f"{headers}:2:" in error and "secret" not in error
    headers.write_text("\ufeff# Who we are\r\nX-ClickHouse-User: me \r\n\r\nX-Other:two: parts")
    ship(journal, server.url, *options)
    (_, sent), = server.requests
    assert (sent["X-ClickHouse-User"], sent["X-Other"]) == ("me", "two: parts")
    assert base64.b64decode(sent["Authorization"].split()[1]).decode() == "me:pass wörd"


def test_changed_password_does_not_ship_everything_again(server, journal):
    for password in "old", "new":
        ship(journal, server.url.replace("//", f"//me:{password}@") + f"?a=1&password={password}")
    assert server.received == exported(journal)


def test_filters_are_those_of_export_but_a_loss_always_goes(server):
    options = "--type", "process.exec", "--process", "cp"
    for _ in range(2):
        ship(ODD, server.url, *options)
    lines = server.received.splitlines()
    losses = [line for line in lines if json.loads(line)["type"] == "sensor.lost"]
    assert losses and [line for line in lines if line not in losses] == provcap(
        "export", ODD, "-f", "json", *options).stdout.splitlines() != []


@pytest.mark.parametrize("options", ["--protocol syslog", "--protocol bulk -f ocsf",
                                     "-f graph --type file", "--type nonsense"])
def test_what_cannot_be_done_is_misuse(server, journal, options):
    ship(journal, server.url, *options.split(), status=2)
    assert not server.requests
