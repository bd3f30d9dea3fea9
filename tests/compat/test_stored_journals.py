# SPDX-License-Identifier: GPL-2.0
"""Tests that the sealed journal kept from each release opens whole, with no need of history."""

import json
import lzma
import shutil

import pytest

from journal import Trace, provcap
from promises import (EACH_RELEASE, assert_read_whole, assert_same_records, released,
                      require_build)

pytestmark = EACH_RELEASE


def stored_export(release):
    return lzma.decompress((release.fixture / "export.json.xz").read_bytes()).decode()


def test_sealed_journal_verifies_and_has_every_record(release):
    assert_read_whole(release.fixture / "journal", release.fixture / "key", stored_export(release))


def test_its_seals_are_really_checked(release, tmp_path):
    provcap("keygen", tmp_path / "other", "--key", tmp_path / "other-key")
    provcap("verify", release.fixture / "journal", "--key", tmp_path / "other-key", status=1)
    journal = shutil.copytree(release.fixture / "journal", tmp_path / "journal")
    segment = min(journal.glob("*.seg"))
    data = bytearray(segment.read_bytes())
    data[len(data) // 2] ^= 1
    segment.write_bytes(data)
    provcap("verify", journal, "--key", release.fixture / "key", status=1)


def test_it_is_traced_across_its_segments(release):
    assert len(list(release.fixture.glob("journal/*.seg"))) > 1
    trace = Trace(json.loads(provcap("trace", release.fixture / "journal", "--format", "json",
                                     "--backward", "/scratch/job1/final").stdout))
    assert "/scratch/job1/secret" in trace


@pytest.mark.heavy
def test_stored_export_is_what_the_release_prints(release):
    require_build(release)
    assert released(release, "export", release.fixture / "journal",
                    "--format", "json") == stored_export(release)


@pytest.mark.parametrize("new", [
    '{"a": {"b": 2}}', '{"a": {}}', '{"a": 1}', "", '{"a": {"b": 1}}\n{"a": {"b": 1}}'])
def test_comparison_allows_a_new_key_and_nothing_else(release, new):
    old = '{"a": {"b": 1}}'
    assert_same_records(old, '{"a": {"b": 1, "c": 2}, "d": 3}')
    with pytest.raises(AssertionError):
        assert_same_records(old, new)
