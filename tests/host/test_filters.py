# SPDX-License-Identifier: GPL-2.0
"""Filters and windows select what was meant, and an empty answer says why it is empty."""
import json
from pathlib import Path

import pytest

from journal import provcap
from story import Process, Story

ODD = Path(__file__).parent / "journal-odd"
INIT = Process(1)
COVERED = "2026-01-31T12:00:00Z to 2026-01-31T12:01:30Z"


@pytest.fixture
def story(tmp_path):
    return Story(tmp_path / "journal")


@pytest.fixture
def journal(story):
    """A journal from another machine, which covers 90 seconds."""
    cat = story.run(10, "/usr/bin/cat", ["cat"])
    for path in ("/home/ann/.ssh/id", "/home/bob/.ssh", "/home/bob/old/.ssh/id", "/srv/a[1]",
                 "/home/bob/.sshrc", "/usr/sbin/tool", "/run/tool.pid", "/usr/libx32/libc.so"):
        story.on_file("file.open", cat, path)
    story.on_file("file.symlink", INIT, "/srv/current", link_target="releases/7")
    story.time = 90
    story.on_file("file.create", INIT, "/srv/releases/7/app")
    return story.save()


def records(journal, *options):
    output = provcap("export", journal, "-f", "json", *options).stdout
    return [json.loads(line) for line in output.splitlines()]


def paths(journal, *options):
    return [record["file"]["path"] for record in records(journal, *options) if "file" in record]


def complaint(*arguments, status):
    result = provcap(*arguments, status=status)
    assert result.stdout == ""
    line, = result.stderr.splitlines()
    return line


@pytest.mark.parametrize("command", [["export", ODD], ["tail"], ["trace", ODD, "--forward", "/a"]],
                         ids=lambda command: command[0])
@pytest.mark.parametrize("options, cause", [
    ("--since 1h --until 2h", "--since 1h is later than --until 2h"),
    ("--since 2026-02-01 --until 2026-01-31", "is later than"),
    ("--since 1h --since=2h", "--since takes one value, and is given twice: as '1h' and as '2h'"),
    ("--until 1h --until 1h --until 2h", "--until takes one value"),
    ("-f json --format text", "--format takes one value"),
])
def test_contradiction_is_refused(command, options, cause):
    assert cause in complaint(*command, *options.split(), status=2)


@pytest.mark.parametrize("option", ["--forward", "--backward", "--to", "--depth", "--index"])
def test_trace_drops_no_option(option):
    assert f"{option} takes one" in complaint("trace", ODD, option, "1", option, "2", status=2)


def test_tail_refuses_a_window_that_has_passed():
    assert "--until 1h has passed" in complaint("tail", "--until", "1h", status=2)


def test_the_same_value_twice_is_no_contradiction(journal):
    assert records(journal, "-f", "json") == records(journal)


@pytest.mark.parametrize("option", ["--type", "--process", "--path", "--container"])
def test_empty_value_is_refused(option):
    assert f"{option} is empty" in complaint("export", ODD, option, "", status=2)


@pytest.mark.parametrize("time, inside", [
    ("2026-01-31", [-43200, 0, 0.5, 1, 59.9, 60, 43199.9]),
    ("2026-01-31T12:00", [0, 0.5, 1, 59.9]),
    ("2026-01-31T13:00+01:00", [0, 0.5, 1, 59.9]),
    ("2026-01-31T12:00:00", [0, 0.5]),
    ("2026-01-31T12:00:00.5", [0.5]),
])
def test_one_time_as_both_ends_means_all_of_it(story, time, inside):
    writer = story.run(10, "/writer", ["writer"])
    for story.time in -43200.1, -43200, 0, 0.5, 1, 59.9, 60, 43199.9, 43200:
        story.on_file("file.create", writer, f"/at/{story.time}")
    journal, window = story.save(), ["--since", time, "--until", time]
    expected = [f"/at/{each}" for each in inside]
    assert paths(journal, "--path", "/at", *window) == expected
    trace = provcap("trace", journal, "--forward", "pid:10", "--all", *window).stdout
    assert [word for word in trace.split() if word.startswith("/at/")] == expected


@pytest.mark.parametrize("format", ["text", "json", "dot", "prov-json"])
@pytest.mark.parametrize("option, value, advice", [
    ("--container", "nosuch", "it has no containers"),
    ("--process", "nosuch", "give a pid"),
    ("--path", "/home/*/.gnupg", ""),
    ("--path", "nosuch", "a relative path starts here"),
    ("--type", "module.load", ""),
])
def test_filter_that_matches_nothing_is_an_error(journal, format, option, value, advice):
    line = complaint("export", journal, "-f", format, option, value, status=1)
    assert f"{option} '{value}' matches nothing" in line and COVERED in line and advice in line


def test_containers_that_exist_are_listed():
    assert "containers are box" in provcap("export", ODD, "--container", "bux", status=1).stderr


def test_one_idle_value_of_several_is_a_warning(journal):
    result = provcap("export", journal, "--process", "cat", "--process", "dog")
    assert "comm=cat" in result.stdout and "warning: --process 'dog' matches" in result.stderr


@pytest.mark.parametrize("options, reason", [
    ("--process cat --type file.create", "no record matches them all"),
    ("--since 2026-02-01", "no record is in the window"),
    ("--until 2026-01-30", "no record is in the window"),
    ("--since 2026-01-31T12:00:10 --until 2026-01-31T12:00:20", "no record is in the window"),
    ("--process cat --since 2026-01-31T12:01", "12:00:00Z, but none in the window"),
])
def test_empty_answer_says_why(journal, options, reason):
    line = complaint("export", journal, *options.split(), status=0)
    assert reason in line and line.endswith(f"the journal covers {COVERED}")
    assert provcap("export", journal, "-f", "dot", *options.split()).stderr == f"{line}\n"


def test_trace_with_an_empty_window_says_why(journal):
    trace = ["trace", journal, "--possible", "--backward", "/srv/releases/7/app"]
    assert "Nothing" not in provcap(*trace, "--until", "2026-01-31").stdout
    _, reason, period = provcap(*trace, "--until", "2026-01-30").stdout.splitlines()
    assert "within the window. Nothing was recorded in that time." in reason
    assert " covers 2026-01-31T" in period


@pytest.mark.parametrize("pattern, expected", [
    ("/home/*/.ssh", ["/home/ann/.ssh/id", "/home/bob/.ssh"]),
    ("/home/**/.ssh/", ["/home/ann/.ssh/id", "/home/bob/.ssh", "/home/bob/old/.ssh/id"]),
    ("/home/b[aeiou]?/.ssh*", ["/home/bob/.ssh", "/home/bob/.sshrc"]),
    ("/srv/a[1]", ["/srv/a[1]"]),
    ("//run", ["/run/tool.pid"]),
    ("/sbin", ["/usr/sbin/tool"]),
    ("/libx32", ["/usr/libx32/libc.so"]),
    ("/var/run/*.pid", ["/run/tool.pid"]),
    ("/srv/current/app", ["/srv/releases/7/app"]),
])
def test_path_as_people_spell_it(journal, pattern, expected):
    assert paths(journal, "--path", pattern) == expected


def test_link_on_this_machine_is_followed_and_reported(journal, tmp_path):
    (tmp_path / "keys").symlink_to("ann/.ssh")
    (tmp_path / "ann").symlink_to("/home/ann")
    result = provcap("export", journal, "--path", tmp_path / "keys/id")
    assert "/home/ann/.ssh/id" in result.stdout
    assert "taken as /home/ann/.ssh/id, to which it leads on this machine" in result.stderr
    (tmp_path / "loop").symlink_to("loop")
    assert "matches nothing" in complaint("export", journal, "--path", tmp_path / "loop", status=1)


@pytest.mark.parametrize("name, pids", [
    ("/w/a-long-named-backup-job.sh", {10, 11}), ("a-long-named-backup-job.sh", {10, 11}),
    ("a-long-named-ba", {10, 11, 12}), ("*-job.sh", {10, 11}), ("pid:11", {11}),
    ("/w/outer", {20}), ("/w/middle", {20}), ("/bin/cat", {20, 21}),
    ("/w/foreign", {30}), ("/w/emulator", {30}), ("/w/direct", {40}), ("direct", {40}),
    ("/opt/a-long-running-daemon.py", {50}), ("a-long-running-daemon.py", {50}),
    ("/usr/bin/vi", {60}), ("a-process-that-was-never-seen-to-start", {70}),
])
def test_process_by_what_it_was_asked_to_run(story, name, pids):
    def script(pid, path, program, *arguments):
        return story.run(pid, program, list(arguments), arguments[-1],
                         script_path=path)

    job = script(10, "/w/a-long-named-backup-job.sh", "/usr/bin/dash", "/bin/sh",
                 "./a-long-named-backup-job.sh")
    processes = [
        job, story.fork(job, 11),
        script(12, "/w/a-long-named-backup-too.sh", "/usr/bin/dash", "/bin/sh",
               "./a-long-named-backup-too.sh"),
        script(20, "/w/outer", "/usr/bin/cat", "/bin/cat", "/w/middle", "./outer"),
        story.run(21, "/usr/bin/cat", ["cat", "/w/outer", "/w/direct"]),
        # Release 1 recorded no path for a program that binfmt_misc gives to an emulator.
        script(30, "", "/w/emulator", "/w/emulator", "./foreign"),
        story.run(40, "/usr/lib/ld-linux-x86-64.so.2",
                  ["/lib64/ld-linux-x86-64.so.2", "--library-path", "/w", "./direct"]),
        story.run(50, "/usr/bin/python3.11", ["python3", "-u", "/opt/a-long-running-daemon.py"],
                  "a-long-running-daemon.py", kind="process.present"),
        story.run(60, "/usr/bin/vim.basic", ["/usr/bin/vi"]),
        Process(70, "a-process-that-was-never-seen-to-start")]
    story.on_file("file.map", processes[6], "/w/direct", access="rx", sharing="private")
    story.on_file("process.present", job, "/usr/bin/dash", argv=["a new title"])
    for process in processes:
        story.on_file("file.write", process, "/w/out")
        story.add("process.exit", process)
    journal = story.save()
    assert records(journal, "--process", name) == [
        record for record in records(journal) if record["process"]["pid"] in pids]


SINCE = ["--since", "2026-01-31T12:01:40"]  # 100 seconds after noon


def earlier(journal, *options):
    """Returns the path and time of each record that is shown although it is before SINCE."""
    return [(record["file"]["path"], record["time"][14:19])
            for record in records(journal, *SINCE, *options) if record["time"] < SINCE[1]]


def test_window_shows_the_flows_that_may_go_on_in_it(story):
    story.add("sensor.heartbeat", INIT)
    reader, leaver, changer = (story.run(pid, f"/bin/{pid}", [f"{pid}"]) for pid in (10, 11, 12))
    story.on_file("file.read", reader, "/restated")
    story.time = 9.999
    story.on_file("file.read", reader, "/while-restating")
    story.time = 10
    story.add("sensor.heartbeat", INIT)
    story.on_file("process.present", reader, "/bin/10")
    for story.time in 20, 30:
        story.on_file("file.write", reader, "/copy")
        story.on_file("file.open", reader, "/opened")
        story.on_file("file.read", leaver, "/exited")
        story.on_file("file.read", changer, "/execed")
    story.on_file("file.read", reader, "/copy")
    story.add("process.exit", leaver)
    story.on_file("process.exec", Process(12, "12", 2), "/bin/other")
    story.time = 200
    story.add("process.exit", reader)
    journal = story.save()

    expected = [("/while-restating", "00:09"), ("/copy", "00:30"), ("/copy", "00:30")]
    assert earlier(journal) == earlier(journal, "--until", "2026-01-31T12:02") == expected
    assert earlier(journal, "--type", "file.write", "--process", "/bin/10") == expected[1:2]
    for format in "text", "dot", "prov-json":
        result = provcap("export", journal, "-f", format, *SINCE)
        assert "/copy" in result.stdout and "/exited" not in result.stdout
        assert result.stderr.count("records from before --since are shown") == 1
    assert records(journal, "--since", "2026-01-31T12:04") == []


def test_heartbeats_bound_the_repeats_and_a_new_load_ends_them(story):
    story.on_file("file.read", INIT, "/before-the-heartbeat")
    story.add("sensor.heartbeat", INIT, repeat_seconds=60)
    for story.time in 39, 41:
        story.on_file("file.read", INIT, f"/{story.time}")
    story.time = 50
    story.add("sensor.heartbeat", INIT, repeat_seconds=60)
    story.on_file("process.present", INIT, "/sbin/init")
    story.time = 101
    story.on_file("file.read", INIT, "/last")
    assert earlier(story.save()) == [("/41", "00:41")]
    story.load, story.seq, story.time = 2, 0, 120
    story.add("sensor.heartbeat", INIT)
    assert paths(story.save(), "--since", "2026-01-31T12:01:50") == []


def test_clock_that_jumps_ahead_hides_no_flow(story):
    for story.time in 4000000, 50, 101:
        story.on_file("file.read", INIT, f"/{story.time}")
    assert earlier(story.save()) == [("/50", "00:50")]


@pytest.mark.heavy
def test_flows_beyond_the_limit_are_still_shown(story):
    count = 2 ** 18 + 500
    for number in range(count):
        story.on_file("file.read", INIT, f"/{number}")
    story.time = 101
    story.add("process.exit", INIT)
    assert provcap("export", story.save(), *SINCE).stdout.count("file.read") == count
