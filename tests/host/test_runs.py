# SPDX-License-Identifier: GPL-2.0
"""Format 2 of the journal, in which small batches continue one another."""
import json
import lzma
import random
import shutil
import struct
from pathlib import Path

import pytest

from journal import provcap
from machine import TOP
from segments import (SHORT_HEADERS, Segment, digest_of, key_for, remake, rewrite, segments_of)

QUIET = TOP / "tests/story/journals/cron"


def records_of(journal):
    return list(map(json.loads, provcap("export", journal, "-f", "json").stdout.splitlines()))


@pytest.fixture
def sealed(tmp_path):
    provcap("keygen", tmp_path / "journal", "--key", tmp_path / "key")
    return rewrite(QUIET, tmp_path / "journal")


@pytest.mark.parametrize("name", ["journal-v2", "journal-encoding-4"])
def test_stored_journal_verifies_and_has_every_record(name):
    fixture = Path(__file__).with_name(name)
    stored = lzma.decompress((TOP / "tests/compat/release-1/export.json.xz").read_bytes())
    provcap("verify", fixture, "--key", fixture / "key")
    assert any(batch[0] in SHORT_HEADERS for batch in Segment.read(segments_of(fixture)[0]).batches)
    assert [(each["seq"], each["time"], each["type"], each.get("argv")) for each in records_of(
        fixture)] == [(each["seq"], each["time"], each["type"], each.get("argv"))
                      for each in map(json.loads, stored.splitlines())]


def test_quiet_host_takes_under_35_bytes_a_record_with_every_batch_sealed(sealed):
    records = records_of(sealed)
    assert records == records_of(QUIET)
    assert sum(path.stat().st_size for path in segments_of(sealed)) < 35 * len(records)
    root = bytes.fromhex((sealed.parent / "key").read_text().split(":")[1])
    batches = list(Segment.read(segments_of(sealed)[0]).whole_batches())
    assert len(batches) >= len(Segment.read(segments_of(QUIET)[0]).batches) > 100
    previous = bytes(32)
    for serial, batch in enumerate(batches, 1):
        assert batch == remake(batch, previous, serial, key_for(root, serial))
        previous = digest_of(batch)


def test_unsealed_journal_is_read_whole(tmp_path):
    journal = rewrite(QUIET, tmp_path / "journal", 700)
    assert records_of(journal) == records_of(QUIET)
    provcap("verify", journal)


def test_header_has_the_times_of_the_segment_before(tmp_path):
    journal = rewrite(QUIET, tmp_path / "journal", 1000)
    times = [each["time"] for each in records_of(QUIET)[:1000]]
    for stored, wanted in zip(struct.unpack_from("<QQ", segments_of(journal)[1].read_bytes(), 152),
                              (min(times), max(times))):
        assert wanted.endswith(f"{stored // 10 ** 9 % 60:02}.{stored % 10 ** 9:09}Z")


def test_any_changed_byte_of_a_short_batch_is_found(sealed, tmp_path):
    path, = segments_of(sealed)
    segment = Segment.read(path)
    whole = bytes(segment)
    start = len(segment.header) + sum(map(len, segment.batches[:20]))
    assert whole[start] in SHORT_HEADERS
    for offset in [*range(13), 31, 32, len(segment.batches[20]) - 1]:
        path.write_bytes(whole[:start + offset] + bytes([whole[start + offset] ^ 4])
                         + whole[start + offset + 1:])
        provcap("verify", sealed, "--key", tmp_path / "key", status=1)


@pytest.mark.parametrize("edit", ["removed", "swapped", "repeated", "cut"])
def test_moved_short_batches_are_found(sealed, tmp_path, edit):
    path, = segments_of(sealed)
    segment = Segment.read(path)
    before, (first, second), after = (
        segment.batches[:20], segment.batches[20:22], segment.batches[22:])
    segment.batches = before + {"removed": [second] + after, "swapped": [second, first] + after,
                                "repeated": [first, first, second] + after, "cut": []}[edit]
    path.write_bytes(bytes(segment))
    provcap("verify", sealed, "--key", tmp_path / "key", status=1)


def test_damage_loses_the_rest_of_its_run_and_says_so(sealed):
    path, = segments_of(sealed)
    data = bytearray(path.read_bytes())
    data[sum(map(len, Segment.read(path).batches[:20]))] ^= 1
    path.write_bytes(data)
    assert "is damaged at byte" in provcap("export", sealed, "-f", "json").stderr
    records, whole = records_of(sealed), records_of(QUIET)
    loss, = [each for each in records if each.get("cause") == "damaged"]
    assert 0 < loss["count"] < len(whole) / 2
    assert [each["seq"] for each in records[-900:]] == [each["seq"] for each in whole[-900:]]


def test_write_that_is_cut_off_anywhere_is_no_damage(sealed, tmp_path):
    path, = segments_of(sealed)
    data, whole = path.read_bytes(), records_of(sealed)
    for size in random.Random(1).sample(range(2000, len(data)), 10):
        copy = shutil.copytree(sealed, tmp_path / str(size))
        (copy / path.name).write_bytes(data[:size])
        assert "damaged" not in provcap("export", copy, "-f", "text").stderr
        records = records_of(copy)
        assert records and records == whole[:len(records)]
