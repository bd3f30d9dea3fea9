# SPDX-License-Identifier: GPL-2.0
"""provcap-ship, against servers on loopback."""
import json
import re
import shutil
import ssl
import subprocess

import pytest

from machine import TOP
from segments import segments_of, synthesize
from servers import ClickHouse, free_port, wait_until
from shipping import DEMO, OK, SHIP, exported, ship

pytestmark = pytest.mark.usefixtures("server")


@pytest.fixture
def journal(tmp_path):
    return synthesize(tmp_path / "journal", 30, 4000, 6)


@pytest.mark.parametrize("format", ["json", "ocsf"])
def test_each_record_goes_once_as_export_prints_it(server, journal, format):
    for _ in range(2):
        ship(journal, server.url, "--format", format, "--compress")
    synthesize(journal, 5, 4000, 6, 30)
    ship(journal, server.url, "--format", format)
    assert server.received == exported(journal, format)
    assert [headers["Content-Encoding"] for _, headers in server.requests] == ["gzip", None]


def test_follows_new_segments(server, journal):
    with subprocess.Popen([SHIP, journal, "--url", server.url]) as shipper:
        try:
            wait_until(lambda: server.received)
            synthesize(journal, 50, 4000, 3, 30)
            whole = exported(journal)
            wait_until(lambda: server.received == whole)
        finally:
            shipper.terminate()


@pytest.mark.parametrize("how", ["moved", "removed", "emptied"])
def test_follows_a_journal_that_is_made_anew(server, journal, tmp_path, how):
    old, log = exported(journal), tmp_path / "log"
    with subprocess.Popen([SHIP, journal, "--url", server.url], stderr=log.open("w")) as shipper:
        try:
            wait_until(lambda: server.received == old)
            if how == "emptied":
                for path in segments_of(journal):
                    path.unlink()
            else:
                journal.rename(tmp_path / "aside") if how == "moved" else shutil.rmtree(journal)
                wait_until(lambda: "was moved or removed" in log.read_text(), 20)
            new = exported(synthesize(journal, 5, 4000, 6, 100))
            wait_until(lambda: server.received == old + new, 20)
        finally:
            shipper.terminate()
    assert "holds a new journal" in log.read_text()


def test_segments_removed_ahead_of_it_are_reported_as_removed(server, journal):
    ship(journal, server.url)
    shipped = len(segments_of(journal))
    synthesize(journal, 60, 4000, 6, 30)
    for path in segments_of(journal)[shipped:shipped + 2]:
        path.unlink()
    assert f"removed segments {shipped + 1} to {shipped + 2} " in ship(journal, server.url)
    records = map(json.loads, server.received.splitlines())
    assert [r["cause"] for r in records if r["type"] == "sensor.lost"] == ["removed"]


def test_backs_off_and_honours_retry_after(server, journal):
    answers = [(503, {}, b"busy"), (500, {}, b""), (429, {"Retry-After": 3}, b""), OK]
    server.answer = lambda body: answers.pop(0)
    assert "answered 503: busy; trying again" in ship(journal, server.url)
    times = [when for when, _ in server.requests]
    assert times[1] - times[0] >= 0.125 and times[2] - times[1] >= 0.25
    assert times[3] - times[2] >= 3 and server.received == exported(journal)


def test_splits_on_413_and_a_refusal_loses_nothing(server, journal):
    server.answer = lambda body: (
        (413, {}, b"") if len(body) > 5000 else
        (403, {}, b"quota\x1b[2J used") if len(server.received) > 20000 else OK)
    assert ship(journal, server.url, status=1) == (
        "provcap-ship: the collector answered 403: quota\\x1b[2J used\n")
    server.answer = lambda body: (413, {}, b"never")
    assert "413: never" in ship(journal, server.url, status=1)
    server.answer = lambda body: OK
    ship(journal, server.url)
    assert server.received == exported(journal)


def test_redirect_is_no_acknowledgement(server, journal):
    server.answer = lambda body: (302, {"Location": server.url}, b"")
    assert "answered 302" in ship(journal, server.url, status=1) and len(server.requests) == 1


def test_gives_up_when_told_to(journal):
    assert "cannot reach" in ship(journal, f"http://127.0.0.1:{free_port()}/", "--give-up", "1s",
                                  status=1)


def test_cursor_whose_segment_is_gone_starts_from_the_oldest(server, journal):
    ship(journal, server.url)
    old = segments_of(journal)
    synthesize(journal, 5, 4000, 6, 30)
    for path in old:
        path.unlink()
    server.received = ""
    assert "starting from its oldest" in ship(journal, server.url)
    assert server.received == exported(journal)


def test_tls_is_verified_and_the_token_is_sent(server, journal, tmp_path):
    certificate, key, token = (tmp_path / name for name in ("ca.pem", "ca.key", "token"))
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                    "-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key],
                   check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    url = server.url.replace("http", "https")
    assert "--ca FILE" in ship(journal, url, status=1)
    assert "localhost" in ship(journal, url.replace("127.0.0.1", "localhost"), "--ca", certificate,
                               status=1)
    token.write_text("one\r\nX-Injected: two\n")
    assert "one word" in ship(journal, url, "--ca", certificate, "--token-file", token, status=1)
    assert not server.requests
    token.write_text("\ufeffmade-up-token\r\n")
    ship(journal, url, "--ca", certificate, "--token-file", token)
    assert server.requests[0][1]["Authorization"] == "Bearer made-up-token"


@pytest.mark.parametrize("url", ["file:///etc/passwd", "collector", "http://127.0.0.1/a b"])
def test_bad_url_is_misuse(journal, url):
    assert "URL is not valid" in ship(journal, url, status=2)


@pytest.fixture
def clickhouse(tmp_path):
    page = (TOP / "docs/shipping.md").read_text()
    server = ClickHouse(tmp_path / "clickhouse")
    try:
        table, *server.queries = re.findall(r"```sql\n(.*?)```", page, re.S)
        server.query(table)
        server.insert = server.url + re.search(r":8123/(\S+)'", page)[1]
        yield server
    finally:
        server.kill()


def test_clickhouse_ends_with_each_record_once_after_kills(clickhouse, tmp_path):
    journal, total = synthesize(tmp_path / "journal", 6000, 50000, 20), 60000

    def rows():
        return int(clickhouse.query("SELECT count() FROM provcap")[0][0])

    def await_more():
        before = rows()
        wait_until(lambda: rows() > before + 3000)
        assert rows() < total

    for victim in "shipper", "server", "shipper":
        with subprocess.Popen([SHIP, journal, "--url", clickhouse.insert, "-z"]) as shipper:
            try:
                await_more()
                if victim == "server":
                    clickhouse.kill()
                    clickhouse.start()
                    await_more()
            finally:
                shipper.kill()
    # The second time is as if every acknowledgement had been lost.
    for options in [], ["--cursor", tmp_path / "anew"]:
        ship(journal, clickhouse.insert, *options)
        assert clickhouse.query("SELECT count(), uniqExact(seq), max(seq) FROM provcap FINAL") == [
            [str(total)] * 3]


def test_documented_queries(clickhouse):
    ship(DEMO, clickhouse.insert)
    records = [json.loads(line) for line in exported(DEMO).splitlines()]
    assert clickhouse.query("SELECT count() FROM provcap FINAL") == [[str(len(records))]]
    readers, peers, programs, health = map(clickhouse.query, clickhouse.queries)
    assert [row[2:] for row in readers] == [["/usr/bin/dash", "/home/demo/secret.txt"]]
    assert peers == [["127.0.0.1:8000", "/usr/bin/curl", "1", "2"]]
    assert {row[0] for row in programs} == {
        r["file"]["sha256"] for r in records if "sha256" in r.get("file", {})} != set()
    assert [(row[0], row[2]) for row in health] == [("guest", "0")]
