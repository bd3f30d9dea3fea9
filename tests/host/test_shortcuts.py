# SPDX-License-Identifier: GPL-2.0
"""An export that passes over segments must print what one that reads them all does."""
import os
import subprocess

import pytest

from journal import PROVCAP, provcap
from segments import rewrite, segments_of
from story import Process, Story, address, node

HOUR = 3600
HASH = "ab" * 32


@pytest.fixture(scope="module")
def journals(tmp_path_factory):
    """Eight segments of an hour each, in format 1 and in format 2, and an index of the first."""
    top = tmp_path_factory.mktemp("shortcuts")
    story, who = Story(top / "old"), Process(1)
    for hour in range(8):
        story.time = hour * HOUR
        story.add("sensor.heartbeat", who, repeat_seconds=30, self_test=1)
        for minute in range(6):
            story.time = hour * HOUR + minute * 600 + 590
            story.on_file("file.write", who, f"/data/{hour}/{minute}")
        # In the second segment, the clock is briefly five hours ahead.
        story.time += 5 * HOUR * (hour == 1)
        story.on_file("access.denied", who, f"/denied/{hour}")
        story.time = hour * HOUR + 3595
        story.on_file("file.symlink" if hour == 2 else "file.open", who, "/link",
                      link_target="/data/5")
        story.add("socket.connect", who, socket=node(5, hour), sha256=HASH * (hour == 4),
                  remote=address(f"192.0.2.{hour}", 443))
        story.save()
    provcap("index", story.folder, "--index", top / "index")
    return story.folder, rewrite(story.folder, top / "new", 10), top / "index"


def export(journal, *options):
    """Returns the result, and how many segments were read beyond their headers."""
    log = journal.parent / f"calls-{os.getpid()}"
    result = subprocess.run(
        ["strace", "-o", log, "-y", "-e", "trace=pread64", PROVCAP, "export", journal, "-f", "json",
         *options], capture_output=True, text=True, env={**os.environ, "ASAN_OPTIONS":
                                                         "detect_leaks=0"})
    calls = [line for line in log.read_text().splitlines() if "PCB" in line]
    return result, sum(any(path.name in line for line in calls) for path in segments_of(journal))


@pytest.mark.parametrize("options, most_read", [
    ("--path /data/3", 2), ("--path /data/*/2", 8), ("--path /denied/4", 2),
    ("--path /link/1", 3), ("--path /nowhere", 1), ("--address 192.0.2.3:443", 2),
    ("--address 192.0.2.0/31", 3), ("--address 192.0.2.3:80", 2), (f"--sha256 {HASH}", 2),
    ("--type file.symlink", 2), ("--until 2026-01-31T13:30Z", 3),
    ("--since 2026-01-31T18:30Z", 6), ("--since 2026-01-31T19:00Z --type file.write", 4),
    ("--path /data/3 --until 2026-01-31T12:30Z", 8), ("--path /data/3 --type file.symlink", 8),
])
def test_index_gives_the_same_answer_from_fewer_segments(journals, options, most_read):
    journal, _, index = journals
    whole, all_read = export(journal, *options.split())
    short, read = export(journal, *options.split(), "--index", index)
    assert (short.stdout, short.returncode) == (whole.stdout, whole.returncode)
    assert short.stderr == whole.stderr or (
        "nothing is selected" in whole.stderr and "nothing is selected" in short.stderr)
    assert all_read == 8 and read <= most_read


@pytest.mark.parametrize("options", ["--until 2026-01-31T13:30Z", "--since 2026-01-31T18:30Z"])
def test_format_2_is_skipped_by_time_without_an_index(journals, options):
    old, new, _ = journals
    short, read = export(new, *options.split())
    assert short.stdout == export(old, *options.split())[0].stdout and short.stdout and read <= 6
