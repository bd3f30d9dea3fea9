# SPDX-License-Identifier: GPL-2.0
"""The index is only a cache: whatever has happened to it, the answer is the journal's."""
import contextlib
import os
import select
import shutil
import signal
import sqlite3
import subprocess
from pathlib import Path

import pytest

from journal import PROVCAP, provcap
from segments import Segment, segments_of, synthesize


@pytest.fixture
def journal(tmp_path):
    return synthesize(tmp_path / "journal", 2000, 50000, 20)


def ask(journal, index="index", target="/include/1.h"):
    result = provcap("trace", journal, "--forward", target, "-f", "json",
                     "--index", journal.parent / index)
    return result.stdout, [line for line in result.stderr.splitlines() if "indexing" not in line]


def file_of(journal):
    path, = (journal.parent / "index").iterdir()
    return path


@pytest.mark.parametrize("name", ["odd", "build"])
def test_extending_batch_by_batch_gives_the_same_graph(tmp_path, name):
    source, journal = Path(__file__).parent / f"journal-{name}", tmp_path / "journal"
    journal.mkdir()
    whole = Segment.read(source / "0000000001.seg")
    with open(journal / "0000000001.seg", "wb", buffering=0) as segment:
        segment.write(whole.header)
        step = len(whole.batches) // 25 + 1
        for at in range(0, len(whole.batches), step):
            segment.write(b"".join(whole.batches[at:at + step]))
            graph = provcap("export", journal, "-f", "dot", "--index", tmp_path / "index").stdout
    assert graph == provcap("export", source, "-f", "dot").stdout


def test_it_is_extended_and_not_rebuilt(journal):
    ask(journal)
    with sqlite3.connect(file_of(journal)) as index:
        index.execute("INSERT INTO warning VALUES('the same index')")
    os.utime(file_of(journal), ns=(0, 2 * 10 ** 18 + 1 + file_of(journal).stat().st_size))
    synthesize(journal, 100, 50000, 20, 2000)
    assert ask(journal) == (ask(journal, "fresh")[0], ["provcap: the same index"])
    assert "/out/2043.o" in ask(journal)[0]


@pytest.mark.parametrize("harm", ["emptied", "cut", "edited", "rotten"])
def test_damaged_index_is_rebuilt(journal, harm):
    answer, path = ask(journal), file_of(journal)
    data, before = path.read_bytes(), path.stat()
    path.write_bytes({"emptied": b"junk", "cut": data[:len(data) // 2],
                      "edited": data.replace(b"/out/", b"/bad/"),
                      "rotten": data[:100000] + bytes(len(data) - 100000)}[harm])
    if harm == "rotten":
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ask(journal) == answer


@pytest.mark.parametrize("change", ["removed", "flipped", "replaced"])
def test_stale_index_is_rebuilt(journal, change):
    before, first = ask(journal), segments_of(journal)[0]
    if change == "removed":
        first.unlink()
    elif change == "flipped":
        first.write_bytes(first.read_bytes()[:900] + b"x" + first.read_bytes()[901:])
    else:
        shutil.rmtree(journal)
        synthesize(journal, 3000, 50000, 20, 500)
    assert before != ask(journal) == ask(journal) == ask(journal, "fresh")


def test_building_shows_progress_and_can_be_interrupted(tmp_path):
    journal = synthesize(tmp_path / "journal", 20000)
    with subprocess.Popen([PROVCAP, "trace", journal, "--forward", "/src/19999.c", "--index",
                           tmp_path / "index"], stderr=subprocess.PIPE, text=True) as trace:
        assert "indexing, " in trace.stderr.readline()
        trace.send_signal(signal.SIGINT)
        assert "interrupted" in trace.stderr.read()
    assert trace.returncode == 1 and file_of(journal).stat().st_size > 100000
    assert ask(journal, target="/src/19999.c")[0].count("/out/") == 1


def test_journal_is_never_written_and_needs_no_cache(journal, monkeypatch):
    journal = synthesize(journal, 9000, 50000, 20, 2000)
    before = sorted(journal.iterdir())
    monkeypatch.setenv("XDG_CACHE_HOME", "/proc/nowhere")
    assert "/src/7.c" in provcap("trace", journal, "--backward", "/out/7.o").stdout
    assert sorted(journal.iterdir()) == before


@pytest.fixture
def start(tmp_path):
    """A function that starts a command on the shared index. Nothing reads its output."""
    with contextlib.ExitStack() as stack:
        def run(*arguments):
            process = stack.enter_context(subprocess.Popen(
                [PROVCAP, *arguments, "--index", tmp_path / "index"], text=True,
                stdout=subprocess.PIPE, stderr=subprocess.PIPE, pipesize=4096))
            stack.callback(process.kill)
            return process
        yield run


def finish(process):
    output, errors = process.communicate(timeout=60)
    assert process.returncode == 0 and "waiting" not in errors, errors
    return output


@pytest.mark.parametrize("change", ["none", "grown", "expired"])
@pytest.mark.parametrize("paged", [["export", "-f", "dot"],
                                   ["trace", "--forward", "/include/1.h", "-f", "json"]],
                         ids=["export", "trace"])
def test_open_pager_holds_up_nobody(journal, start, paged, change):
    whole = finish(start(*paged, journal))
    pager = start(*paged, journal)
    select.select([pager.stdout], [], [])
    if change == "grown":
        synthesize(journal, 100, 50000, 20, 2000)
    elif change == "expired":
        segments_of(journal)[0].unlink()
    answer = finish(start("trace", journal, "--forward", "/include/1.h", "-f", "json"))
    assert answer == ask(journal, "fresh")[0] == ask(journal)[0] and file_of(journal)
    assert pager.poll() is None and finish(pager) == whole


def test_waiting_for_indexing_is_said_and_never_deadlocks(journal, start, tmp_path):
    slow = synthesize(tmp_path / "slow", 20000)
    target = "--forward", "/src/7.c"
    first = start("trace", slow, journal, *target)
    assert "indexing, " in first.stderr.readline()
    first.send_signal(signal.SIGSTOP)
    second = start("trace", journal, slow, *target)
    said = subprocess.run(["timeout", "30", "grep", "-m1", "waiting"], stdin=second.stderr,
                          capture_output=True, text=True).stdout
    assert said == f"provcap: waiting for another command to finish indexing {slow}\n"
    first.send_signal(signal.SIGCONT)
    assert "/out/7.o" in finish(first) and "/out/7.o" in finish(second)
