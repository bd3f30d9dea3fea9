# SPDX-License-Identifier: GPL-2.0
"""The index is only a cache: whatever has happened to it, the answer is the journal's."""
import contextlib
import os
import random
import select
import shutil
import signal
import subprocess
import time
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


def files_of(journal):
    return sorted((journal.parent / "index").glob("*/*.stretch"))


def versions_of(journal):
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in files_of(journal)}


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
    assert len(files_of(journal)) <= 6


def test_it_is_extended_and_not_rebuilt(journal):
    ask(journal)
    before = versions_of(journal)
    assert len(before) == len(segments_of(journal)) > 2
    synthesize(journal, 100, 50000, 20, 2000)
    assert ask(journal) == ask(journal, "fresh") and "/out/2043.o" in ask(journal)[0]
    assert before.items() < versions_of(journal).items()


def test_it_expires_with_the_journal_and_the_rest_is_kept(journal):
    ask(journal)
    rest = dict(list(versions_of(journal).items())[1:])
    segments_of(journal)[0].unlink()
    assert ask(journal) == ask(journal, "fresh") and versions_of(journal) == rest
    provcap("trace", journal, "--index", journal.parent / "index", "--backward", "/out/1.o",
            status=1)


@pytest.mark.parametrize("which", [0, 1, -1])
@pytest.mark.parametrize("harm", ["emptied", "cut", "rotten", "removed", "swapped"])
def test_damaged_index_is_mended(journal, harm, which):
    answer, path = ask(journal), files_of(journal)[which]
    data, before = path.read_bytes(), path.stat()
    path.write_bytes({"emptied": b"junk", "cut": data[:len(data) // 2], "removed": b"",
                      "swapped": files_of(journal)[2].read_bytes(),
                      "rotten": data[:1000] + bytes(len(data) - 5000) + data[-4000:]}[harm])
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    if harm == "removed":
        path.unlink()
    assert ask(journal) == answer
    assert len(files_of(journal)) == len(segments_of(journal))


def test_no_flipped_bit_changes_an_answer(journal):
    chance = random.Random(1)
    export = "export", journal, "-f", "dot", "--index", journal.parent / "index"
    answer, graph = ask(journal), provcap(*export).stdout
    for round_number in range(8):
        path = chance.choice(files_of(journal))
        data = bytearray(path.read_bytes())
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        path.write_bytes(data)
        assert provcap(*export).stdout == graph if round_number % 2 else ask(journal) == answer


def test_killed_indexing_goes_on_from_its_last_stretch(tmp_path):
    journal = synthesize(tmp_path / "journal", 20000, 50000, 20)
    kept = {}
    for count in 2, 5, 9:
        with subprocess.Popen([PROVCAP, "index", journal, "--index", tmp_path / "index"]) as index:
            while len(files_of(journal)) < count and index.poll() is None:
                time.sleep(0.001)
            index.kill()
        assert kept.items() <= versions_of(journal).items()
        kept = versions_of(journal)
    assert ask(journal) == ask(journal, "fresh")


def test_index_that_comes_with_a_copy_is_not_used(journal, tmp_path):
    provcap("index", journal, "--index", journal / "index")
    copy = shutil.copytree(journal, tmp_path / "copy")
    planted, = (copy / "index").iterdir()
    provcap("index", copy, "--index", tmp_path / "named")
    planted.rename(planted.with_name(next((tmp_path / "named").iterdir()).name))
    before = {path.read_bytes() for path in copy.glob("index/*/*.stretch")}
    assert ask(copy, copy / "index") == ask(journal)
    assert before and not before & {path.read_bytes() for path in copy.glob("index/*/*.stretch")}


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
    journal = synthesize(tmp_path / "journal", 100000)
    with subprocess.Popen([PROVCAP, "trace", journal, "--forward", "/src/19999.c", "--index",
                           tmp_path / "index"], stderr=subprocess.PIPE, text=True) as trace:
        assert "indexing, " in trace.stderr.readline()
        trace.send_signal(signal.SIGINT)
        assert "interrupted" in trace.stderr.read()
    assert trace.returncode == 1 and files_of(journal)[0].stat().st_size > 100000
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
    assert answer == ask(journal, "fresh")[0] == ask(journal)[0] and files_of(journal)
    assert pager.poll() is None and finish(pager) == whole


def test_command_that_is_indexing_holds_up_nobody(start, tmp_path):
    slow = synthesize(tmp_path / "slow", 100000)
    target = "--forward", "/src/99999.c"
    first = start("trace", slow, *target)
    assert "indexing, " in first.stderr.readline()
    first.send_signal(signal.SIGSTOP)
    assert "/out/99999.o" in finish(start("trace", slow, *target))
    first.send_signal(signal.SIGCONT)
    assert "/out/99999.o" in finish(first)


def test_kept_index_follows_the_journal_and_serves_others(journal, start):
    def wait_for_last_segment():
        deadline = time.monotonic() + 120
        while [path.name[:10] for path in files_of(journal)] != [
                path.stem for path in segments_of(journal)]:
            assert keeper.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)

    keeper = start("index", journal, "--follow")
    wait_for_last_segment()
    assert "another command is keeping" in provcap(
        "index", journal, "--index", journal.parent / "index", status=1).stderr
    synthesize(journal, 100, 50000, 20, 2000)
    segments_of(journal)[0].unlink()
    assert ask(journal) == ask(journal, "fresh") and "/out/2043.o" in ask(journal)[0]
    wait_for_last_segment()
    assert ask(journal) == ask(journal, "fresh")
