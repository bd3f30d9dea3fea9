# SPDX-License-Identifier: GPL-2.0
"""The index is only a cache: whatever has happened to it, the answer is the journal's."""
import os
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
