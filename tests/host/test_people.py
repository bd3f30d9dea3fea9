# SPDX-License-Identifier: GPL-2.0
"""Tests sessions, the tree of processes and the filters for people, on made-up journals."""

import json
import os
import pty
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from journal import PROVCAP, provcap
from story import PROCESS, Process, Story, address, node

SENSOR = Process(0, "provcap")


def run(story, parent, pid, *argv, **ids):
    child = story.fork(parent, pid)
    who = replace(child, comm=argv[0], execs=child.execs + 1, **ids)
    story.time += 1
    story.on_file("process.exec", who, f"/usr/bin/{argv[0]}", argv=list(argv),
                  parent_pid=parent.pid, previous=node(PROCESS, pid, child.execs))
    return who


def log_in(story, session, uid, source):
    """Returns the user's shell. As with sshd, root runs a script in the session first."""
    pid = 100 * session
    leader = replace(run(story, Process(1), pid, "sshd"), session=session, login=uid)
    story.add("session.start", leader, remote=address(source, 50000))
    run(story, leader, pid + 1, "motd")
    return run(story, leader, pid + 2, "sh", uid=uid)


@pytest.fixture
def story(tmp_path):
    story = Story(tmp_path / "journal")
    for uid, name in (0, "root"), (1000, "alice"), (1001, "bob"):
        story.add("user.name", SENSOR, user_id=uid, user_name=name)
    alice, bob = log_in(story, 1, 1000, "192.0.2.7"), log_in(story, 2, 1001, "2001:db8::7")
    run(story, run(story, alice, 110, "sudo", "id", euid=0), 111, "id", uid=0)
    run(story, bob, 210, "passwd", "\x1b[2J", euid=0)
    story.save()
    return story


def ask(story, command, *question):
    output = provcap(command, story.folder, *question, "-f", "json").stdout
    return [json.loads(line) for line in output.splitlines()]


def ran(story, *filters):
    return [each["argv"][0] for each in ask(story, "export", "--type", "process.exec", *filters)]


def test_root_scripts_of_the_login_and_setuid_programs_are_not_becoming_root(story):
    assert [(each["user"], each["address"], each["commands"], each["became_root"])
            for each in ask(story, "sessions")] == [
        ("alice", "192.0.2.7", 3, True), ("bob", "2001:db8::7", 2, False)]


@pytest.mark.parametrize("filters, programs", [
    (["--login", "alice"], ["motd", "sh", "sudo", "id"]),
    (["--login", "1001", "--user", "root"], ["motd", "passwd"]),
    (["--user", "bob"], ["sh", "passwd"]),
    (["--session", "2", "--user", " 1001"], ["sh", "passwd"])])
def test_filters_for_people(story, filters, programs):
    assert ran(story, *filters) == programs


@pytest.mark.parametrize("network, users", [
    ("192.0.2.0/29", ["alice"]), ("192.0.2.0/30", []), ("192.0.2.7:50000", ["alice"]),
    ("0.0.0.0/0", ["alice"]), ("2001:db8::/32", ["bob"]), ("::ffff:192.0.2.7", ["alice"])])
def test_filter_by_network(story, network, users):
    assert [each["user"] for each in ask(story, "sessions", "--address", network)] == users


@pytest.mark.parametrize("option, value, status, words", [
    ("--address", "192.0.2.0/33", 2, "not an address"), ("--session", "one", 2, "not the number"),
    ("--sha256", "abc", 2, "64 hex digits"), ("--login", "carol", 1, "provcap sessions"),
    ("--domain", "example.org", 1, "encrypted DNS")])
def test_bad_filters(story, option, value, status, words):
    assert words in provcap("export", story.folder, option, value, status=status).stderr


def test_a_new_boot_has_new_sessions_and_names(story):
    story.boot, story.load, story.seq = b"another", 2, 0
    story.add("user.name", SENSOR, user_id=1000, user_name="carol")
    log_in(story, 1, 1000, "192.0.2.9")
    story.save()
    assert [each["user"] for each in ask(story, "sessions", "--session", "1")] == ["alice", "carol"]
    assert "2 boots have a session 1" in provcap("export", story.folder, "--session", "1").stderr
    assert "/usr/bin/sudo" not in provcap("trace", story.folder, "--forward", "session:1").stdout


def test_many_jobs_are_left_out_of_the_table_but_not_out_of_json(story):
    for session in range(10, 30):
        story.add("session.start", Process(session, "cron", session=session))
    story.save()
    result = provcap("sessions", story.folder)
    assert len(result.stdout.splitlines()) == 3 and "20 sessions" in result.stderr
    assert len(provcap("sessions", story.folder, "--all").stdout.splitlines()) == 23
    assert len(ask(story, "sessions")) == 22


def test_session_that_root_did_not_begin_is_marked(story):
    story.add("session.start", Process(900, "php", uid=33, session=9, login=1000))
    story.save()
    assert ["unprivileged" in each for each in ask(story, "sessions")] == [False, False, True]
    assert "php (not as root)" in provcap("sessions", story.folder).stdout


@pytest.mark.parametrize("asked", [True, False])
def test_answer_gives_a_name_only_if_it_was_asked_for(story, asked):
    who, resolver = Process(900), {"socket": node(5, 1), "remote": address("192.0.2.53", 53)}
    if asked:
        story.add("socket.send", who, **resolver)
    story.add("dns.answer", who, **resolver, dns_message=bytes.fromhex(
        "0001 8180 0001 0001 0000 0000 0161 00 0001 0001 c00c 0001 0001 00000001 0004 c0000201"))
    story.add("socket.connect", who, socket=node(5, 2), protocol="tcp",
              remote=address("192.0.2.1", 443))
    story.save()
    assert ask(story, "export", "--type", "socket.connect")[0]["socket"].get("domain") == (
        "a" if asked else None)


def test_tree_has_ancestors_and_descendants_and_no_one_else(story):
    assert [(each["pid"], each["depth"], each["target"]) for each in ask(story, "ps", "110")] == [
        (1, 0, False), (100, 1, False), (102, 2, False), (110, 3, True), (111, 4, False)]
    assert "999" in provcap("ps", story.folder, "pid:999", status=1).stderr


def test_long_chain_of_forks_and_a_forged_loop(tmp_path):
    story, who = Story(tmp_path / "journal"), Process(1)
    for pid in range(2, 30000):
        who = story.fork(who, pid)
    story.fork(who, 1)
    story.save()
    assert provcap("ps", story.folder, "29999").stdout.count("\n") == 30000


def test_export_to_a_terminal_is_an_aligned_and_escaped_table(story):
    master, terminal = pty.openpty()
    subprocess.run([PROVCAP, "export", story.folder, "--login", "bob"], stdout=terminal, check=True)
    os.close(terminal)
    head, *rows = os.read(master, 4096).decode().splitlines()
    assert rows and all(row[head.index("EVENT"):].startswith(("process.", "session."))
                        for row in rows)
    assert "bob(root)" in rows[-1] and "\x1b" not in rows[-1]


@pytest.mark.skipif(Path("/var/lib/provcap").exists(), reason="this host has a journal of its own")
@pytest.mark.parametrize("command", ["export", "sessions", "ps", "verify"])
def test_no_journal_is_given_and_the_host_has_none(command):
    assert "/var/lib/provcap" in provcap(command, status=2).stderr
