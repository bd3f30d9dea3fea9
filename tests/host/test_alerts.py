# SPDX-License-Identifier: GPL-2.0
"""Alerts: what they say of recorded incidents, how they are grouped, and how they are given out."""
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest

from alerts import JOURNALS, detect, names, rule, save
from fixtures import HOSTILE
from journal import PROVCAP, provcap
from machine import TOP
from shipping import ship
from story import Process, Story, address, node

SECRET = "--secret", "/srv/customers.csv"
SHARED = TOP.parent / "shared"
SOCKET = 5
# A rule that each scenario must raise, and the addresses that its story must have.
INCIDENTS = {
    "authorized-keys": ("request_persistence", "5"), "bashrc": ("others_home", "24"),
    "build": ("downloaded_source", "24 77"), "container": ("container_code", "5"),
    "cron": ("request_code", "5"), "event-loop": ("secret_left", "5 6 7"),
    "keep-alive": ("secret_left", "5 6 7"), "library": ("request_code", "5"),
    "logins": ("secret_left", "24 77"), "package": ("downloaded_persistence", "24 77"),
    "php": ("service_command", "5 6"), "threads": ("secret_left", "5 6 77"),
    "timer": ("request_code", "5")}


def hosts_in(alert, network):
    return set(re.findall(rf"{re.escape(network)}\.(\d+)", json.dumps(alert["story"]["nodes"])))


@pytest.mark.parametrize("name", INCIDENTS)
def test_scenario_is_one_incident_with_the_true_addresses(name, report):
    wanted, culprits = INCIDENTS[name]
    alerts = detect(JOURNALS / name, *SECRET)
    alert = alerts[names(alerts).index(wanted)]
    assert hosts_in(alert, "203.0.113") == set(culprits.split())
    assert all(f"203.0.113.{each}" in " ".join(alert["summary"]["story"])
               for each in culprits.split())
    assert all(each["likely"] for each in alert["story"]["nodes"] + alert["story"]["edges"])
    serious = [each for each in alerts if each["rule"]["level"] != "low"]
    assert all(each["incident"] == alert["incident"] and not hosts_in(each, "198.51.100")
               for each in serious)
    command = alert["summary"]["more"].split()
    assert f"203.0.113.{culprits.split()[-1]}" in provcap(*command[1:]).stdout
    report(dict(Counter(each["rule"]["level"] for each in alerts)))


@pytest.mark.skipif(not SHARED.exists(), reason="the server's journal is not beside the checkout")
def test_three_incidents_on_a_busy_server_and_nothing_else():
    alerts = detect(SHARED / "server/journal", "--secret", "/srv/secret/")
    incidents = {}
    for alert in alerts:
        incidents.setdefault(alert["incident"], set()).update(hosts_in(alert, "198.51.100"))
    assert list(incidents.values()) == [{"66", "67"}, {"23", "24"}, {"99"}]
    assert {"request_persistence", "secret_left", "container_code"} <= set(names(alerts))


def test_alert_has_the_record_as_export_gives_it():
    exported = provcap("export", JOURNALS / "php", "-f", "json").stdout.splitlines()
    alerts = detect(JOURNALS / "php", *SECRET)
    assert alerts and all(alert["record"] in map(json.loads, exported) for alert in alerts)
    assert {"id", "title", "level", "author", "tags"} <= alerts[0]["rule"].keys()


@pytest.mark.skipif(not SHARED.exists(), reason="the OCSF checker is not beside the checkout")
def test_findings_are_made_of_valid_objects_of_ocsf():
    """The checker has no class for findings, so their objects are put into a process event."""
    lines = "".join(
        provcap("detect", journal, "-f", "ocsf", *SECRET, "--shipped", "--rules",
                Path(__file__).parent / "rules").stdout
        for journal in (JOURNALS / "logins", JOURNALS / "container",
                        Path(__file__).parent / "journal-odd"))
    findings = [json.loads(line) for line in lines.splitlines()]
    assert {(each["category_uid"], each["class_uid"], each["activity_id"], each["type_uid"])
            for each in findings} == {(2, 2004, 1, 200401)}
    assert len({each["finding_info"]["uid"] for each in findings}) == len(findings)
    events = [{"category_uid": 1, "class_uid": 1007, "type_uid": 100701, "actor": actor,
               "process": each["evidences"][0].get("process", actor["process"]),
               **{key: each[key] for key in ("activity_id", "time", "severity_id", "status_id",
                                             "count", "message", "metadata", "device")}}
              for each in findings for actor in [each["evidences"][0]["actor"]]]
    subprocess.run([sys.executable, SHARED / "ocsf/check"], text=True, check=True,
                   input="\n".join(map(json.dumps, events)))


def test_exception_is_a_few_lines_and_goes_with_the_shipped_rules(tmp_path):
    before = names(detect(JOURNALS / "threads", *SECRET))
    rules = save(tmp_path, "placeholders: {Secrets: [/srv/*.csv]}\n---\ntitle: Reports\nfilter:\n",
                 "  rules: [request_code, service_script]\n",
                 "  ours: {OriginIp|cidr: [203.0.113.5/32, 198.51.100.0/24]}\n",
                 "  condition: not ours\n")
    assert before.count("service_script") == 2 and "request_code" in before
    assert sorted(names(detect(JOURNALS / "threads", "--rules", rules))) == [
        "secret_left", "service_script", "service_tool"]


def test_repeats_are_counted_and_a_flood_is_bounded(tmp_path):
    story = Story(tmp_path / "journal")
    for pid, story.time in enumerate([0, 1, 2, 4000], 2):
        story.run(pid, "/usr/bin/same", ["x"])
    for pid in range(100, 400):
        story.run(pid, "/usr/bin/flood", [f"x{pid}"])
    alerts = detect(story.save(), "--rules", save(tmp_path, rule("[x]")))
    assert [alert["count"] for alert in alerts] == [3, 1, *[1] * 49, 251]
    assert alerts[0]["last_time"].startswith("2026-01-31T12:00:02")


def test_hostile_text_stays_text_and_secrets_are_masked_for_people(tmp_path):
    story = Story(tmp_path / "journal")
    story.run(2, f"/tmp/{HOSTILE}", ["x", "--password=made-up", HOSTILE])
    rules = save(tmp_path, rule("[made-up]", '"a\\e[2J\\nb"') + 'author: "\\e[2J"\n')
    text = provcap("detect", story.save(), "--rules", rules).stdout
    assert "\x1b" not in text and "made-up" not in text and len(text.splitlines()) == 8
    assert "made-up" in json.dumps(detect(story.folder, "--rules", rules))
    assert "made-up" not in json.dumps(detect(story.folder, "--rules", rules, "--redact"))


def test_loss_and_blindness_are_alerts_with_any_rules(tmp_path):
    story, sensor = Story(tmp_path / "journal"), Process(0)
    story.add("sensor.heartbeat", sensor, self_test=1, missing_sites=[])
    rules = save(tmp_path, rule("[x]"))
    assert not detect(story.save(), "--rules", rules)
    story.seq += 7
    story.add("sensor.heartbeat", sensor, self_test=0)
    story.add("sensor.policy", sensor, policy_action="apply", policy_hides=1)
    story.save()
    story.load, story.seq = 2, 0
    story.add("sensor.heartbeat", sensor, self_test=1)
    story.save()
    story.load, story.seq, story.boot = 3, 0, b"another"
    story.add("sensor.heartbeat", sensor, self_test=1, missing_sites=["mem_rw"])
    alerts = detect(story.save(), "--rules", rules)
    assert len(alerts) == 5
    for alert, words in zip(alerts, ["7 records", "self-test", "policy", "unloaded", "mem_rw"]):
        assert words in alert["summary"]["what"]


def send(story, who):
    for kind in "socket.connect", "socket.send":
        story.add(kind, who, socket=node(SOCKET, who.pid), protocol="tcp",
                  local=address("192.0.2.1", who.pid), remote=address("192.0.2.9", 443))


def steal_in_stages(story):
    """Yields after each stage, the last of which sends the secret."""
    copier = story.run(2, "/usr/bin/cp", ["cp"])
    story.on_file("file.read", copier, "/srv/customers.csv")
    yield
    story.time += 600
    story.on_file("file.write", copier, "/tmp/copy")
    story.add("process.exit", copier)
    send(story, story.run(3, "/usr/bin/innocent", ["innocent"]))
    yield
    story.time += 7200
    sender = story.run(4, "/usr/bin/curl", ["curl"])
    story.on_file("file.read", sender, "/tmp/copy")
    send(story, sender)
    yield


def test_restart_repeats_no_alert_and_forgets_no_secret(tmp_path):
    story, seen = Story(tmp_path / "journal"), []
    for _ in steal_in_stages(story):
        story.save()
        for _ in range(2):
            seen.append(names(detect(story.folder, *SECRET, "--cursor", tmp_path / "cursor")))
    assert seen == [[], [], [], [], ["secret_left"], []]


@contextmanager
def following(journal, *options):
    with subprocess.Popen(["timeout", "100", PROVCAP, "detect", journal, "--follow", "-f", "json",
                           *options], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield lambda: json.loads(process.stdout.readline())
        finally:
            process.terminate()


def test_follower_sees_each_stage_and_the_next_journal(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    story, live = Story(tmp_path / "made"), tmp_path / "live"
    rules = save(tmp_path, rule("{CommandLine: 'mark*'}", "mark"))
    live.mkdir()

    def publish(mark):
        story.run(100 + story.segments, "/usr/bin/true", [mark])
        path, = story.save().iterdir()
        path.rename(live / path.name)

    with following(live, *SECRET, "--shipped", "--rules", rules) as next_alert:
        for stage, _ in enumerate(steal_in_stages(story)):
            publish(f"mark{stage}")
            alerts = [next_alert() for _ in range(1 + (stage == 2))]
            assert alerts[-1]["record"]["argv"] == [f"mark{stage}"]
        assert alerts[0]["summary"]["story"][0].endswith(
            "/srv/customers.csv → cp → /tmp/copy → curl → 192.0.2.9:443")
        shutil.rmtree(live)
        live.mkdir()
        story = Story(tmp_path / "made")
        story.boot = b"next"
        publish("mark-anew")
        assert next_alert()["record"]["argv"] == ["mark-anew"]


@pytest.mark.heavy
def test_silence_is_an_alert(tmp_path):
    with following(JOURNALS / "bashrc", "--level", "high", "--cursor", tmp_path / "c") as alert:
        assert "is the recorder running?" in alert()["summary"]["what"]


def test_grown_count_is_given_out_again(tmp_path):
    story = Story(tmp_path / "journal")
    for pid in 2, 3, 4:
        story.run(pid, "/usr/bin/same", ["x"])
    first, again = detect(story.save(), "--rules", save(tmp_path, rule("[x]")),
                          "--cursor", tmp_path / "cursor")
    assert (first["id"], first["count"], again["count"]) == (again["id"], 1, 3)


def test_only_alerts_are_shipped_and_only_once(server):
    journal, options = JOURNALS / "php", ("--alerts", "--level", "high", *SECRET)
    server.answer = lambda body: (400, {}, b"")
    ship(journal, server.url, *options, status=1)
    server.answer = lambda body: (200, {}, b'{"code":0}')
    for _ in range(2):
        ship(journal, server.url, *options, "--protocol", "splunk")
    events = [json.loads(line) for line in server.received.splitlines()]
    assert {event["sourcetype"] for event in events} == {"provcap:alert"}
    assert [event["event"] for event in events] == detect(journal, *options[1:])
    assert "only with --alerts" in ship(journal, server.url, *SECRET, status=2)
