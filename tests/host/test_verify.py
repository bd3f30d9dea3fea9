# SPDX-License-Identifier: GPL-2.0
"""Sealing, and what verify makes of journals that were edited."""
import random
import shutil
import time
from collections import Counter

import pytest

from journal import provcap
from segments import (KeyState, Segment, digest_of, key_for, remake, segments_of, serial_of,
                      synthesize)


class Sealed:
    def __init__(self, top, *numbers):
        self.folder, self.key = top / "journal", top / "key"
        provcap("keygen", self.folder, "--key", self.key)
        synthesize(self.folder, *numbers)
        self.state = self.folder / "key.state"

    def verify(self, status=0):
        result = provcap("verify", self.folder, "--key", self.key, status=status)
        return result.stdout + result.stderr


@pytest.fixture
def sealed(tmp_path):
    return Sealed(tmp_path, 60, 4000, 6)


def test_seals_are_as_documented_across_a_carry(tmp_path):
    sealed = Sealed(tmp_path, 60, 1, 100)
    root = bytes.fromhex(sealed.key.read_text().split(":")[1])
    batches = [batch for path in segments_of(sealed.folder) for batch in Segment.read(path).batches]
    assert len(batches) == 600
    previous = bytes(32)
    for serial, batch in enumerate(batches, 1):
        assert batch == remake(batch, previous, serial, key_for(root, serial))
        previous = digest_of(batch)
    state = sealed.state.read_bytes()
    assert KeyState(state).take() == (601, key_for(root, 601))
    assert not any(key_for(root, serial) in state for serial in range(601))
    assert "600 are sealed" in sealed.verify()


class Forger:
    """Root on the host, who has the journal and its key state, and another journal."""

    def __init__(self, sealed, other, seed):
        self.random = random.Random(seed)
        self.paths = segments_of(sealed.folder)
        self.segments = [Segment.read(path) for path in self.paths]
        self.state = KeyState(sealed.state.read_bytes())
        self.other = [Segment.read(path) for path in segments_of(other.folder)]

    def place(self, segments=None):
        batches = self.random.choice(segments or self.segments).batches
        return batches, self.random.randrange(len(batches))

    def edit_bytes(self, edit):
        segment = self.random.choice(self.segments)
        data = bytearray(bytes(segment))
        edit(data, self.random.randrange(len(data)))
        segment.header, segment.batches = bytes(data), []

    def flip(self):
        def edit(data, at):
            data[at] ^= 1 << self.random.randrange(8)
        self.edit_bytes(edit)

    def cut(self):
        def edit(data, at):
            del data[at:self.random.choice([None, at + self.random.randint(1, 900)])]
        self.edit_bytes(edit)

    def drop(self):
        batches, at = self.place()
        del batches[at:self.random.choice([None, at + 1])]

    def drop_segments(self):
        at = self.random.randrange(len(self.segments))
        for each in self.random.choice([[at], range(at + 1), range(at, len(self.segments))]):
            self.segments[each] = None

    def swap(self):
        (first, a), (second, b) = self.place(), self.place()
        if first[a] == second[b]:
            first.insert(a, first[a])
        else:
            first[a], second[b] = second[b], first[a]

    def swap_segments(self):
        a, b = self.random.sample(range(len(self.segments)), 2)
        self.segments[a], self.segments[b] = self.segments[b], self.segments[a]

    def splice(self):
        (ours, a), (theirs, b) = self.place(), self.place(self.other)
        if self.random.random() < 0.3:
            at = self.random.randrange(len(self.segments))
            self.segments[at] = self.other[at]
        else:
            ours[a:a + self.random.randint(0, 1)] = [theirs[b]]

    def reseal(self):
        """Drop a batch, mend the chain, and seal what changed as well as root can."""
        batches, at = self.place()
        gone = serial_of(batches.pop(at))
        way = self.random.choice(["own serials", "old serials", "no seals"])
        if self.random.random() < 0.3:
            self.state.serial = gone
        previous = bytes(32)
        for segment in self.segments:
            for index, batch in enumerate(segment.batches):
                if serial_of(batch) > gone:
                    serial, key = self.state.take()
                    batch = segment.batches[index] = remake(batch, previous, *{
                        "own serials": (serial, key), "old serials": (serial_of(batch) - 1, key),
                        "no seals": (0, None)}[way])
                previous = digest_of(batch)

    def write(self, folder):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        (folder / "key.state").write_bytes(bytes(self.state))
        for path, segment in zip(self.paths, self.segments):
            if segment:
                (folder / path.name).write_bytes(bytes(segment))


def test_every_edit_is_caught(sealed, tmp_path, report):
    (tmp_path / "other").mkdir()
    other, forged = Sealed(tmp_path / "other", 60, 4000, 6), tmp_path / "forged"
    Forger(sealed, other, 0).write(forged)
    provcap("verify", forged, "--key", sealed.key)
    kinds = Counter()
    for seed in range(1000):
        forger = Forger(sealed, other, seed)
        kind = forger.random.choice(["flip", "flip", "cut", "drop", "drop_segments", "swap",
                                     "swap_segments", "splice", "reseal", "reseal"])
        getattr(forger, kind)()
        forger.write(forged)
        print(seed, kind)
        assert str(forged) in provcap("verify", forged, "--key", sealed.key, status=1).stderr
        kinds[kind] += 1
    report(f"caught {dict(kinds)}")


def test_forger_can_seal_what_comes_next(sealed):
    """So the edits above fail for what they change, and not for being clumsy."""
    path = segments_of(sealed.folder)[-1]
    segment, state = Segment.read(path), KeyState(sealed.state.read_bytes())
    segment.batches.append(remake(segment.batches[1], digest_of(segment.batches[-1]),
                                  *state.take()))
    path.write_bytes(bytes(segment))
    assert "can still forge the last 1 " in sealed.verify()


def test_fault_says_where(sealed):
    path = segments_of(sealed.folder)[1]
    segment = Segment.read(path)
    del segment.batches[1]
    path.write_bytes(bytes(segment))
    offset = len(segment.header) + len(segment.batches[0])
    assert f"{path}: the batch at byte {offset} " in sealed.verify(1)


def test_cut_tail_shows_in_the_key_state(sealed):
    segments_of(sealed.folder)[-1].unlink()
    assert "its end was cut off" in sealed.verify(1)
    synthesize(sealed.folder, 1, 4000, 6, 60)
    assert "is due" in sealed.verify(1)
    sealed.state.unlink()
    assert "key state is missing" in sealed.verify(1)


def test_oldest_segments_need_a_note(sealed):
    segments_of(sealed.folder)[0].unlink()
    assert "no retention note" in sealed.verify(1)


@pytest.mark.parametrize("harm", ["none", "torn", "zeros", "lost", "hole"])
def test_honest_crash_verifies_before_and_after_the_next_recorder(sealed, harm):
    synced = sealed.state.read_bytes()
    synthesize(sealed.folder, 20, 4000, -100, 60)
    sealed.state.write_bytes(synced)
    path = segments_of(sealed.folder)[-1]
    segment = Segment.read(path)
    if harm == "hole":
        segment.batches[2] = bytes(len(segment.batches[2]))
    data = bytes(segment)
    path.write_bytes({"torn": data[:-50], "zeros": data[:-700] + bytes(700), "lost": b""}
                     .get(harm, data))
    assert "OK" in sealed.verify()
    synthesize(sealed.folder, 5, 4000, 6, 80)
    assert "ended uncleanly" in sealed.verify()


def test_only_the_recorders_own_file_shows_a_kill(tmp_path):
    journal = synthesize(tmp_path / "journal", 20, 4000, -100)
    time.sleep(0.05)  # A file's birth time is coarser than the time in its header.
    copy = shutil.copytree(journal, tmp_path / "copy")
    for command in "verify", "export":
        own, copied = (provcap(command, folder) for folder in (journal, copy))
        assert "ended uncleanly" in own.stdout + own.stderr
        assert "a copy that was made during recording" in copied.stdout + copied.stderr
        assert "kill" not in copied.stdout + copied.stderr
    synthesize(copy, 5, 4000, 6, 20)
    assert "as by a kill" in provcap("verify", copy).stdout


def test_journal_from_before_the_key_is_held_by_the_first_seal(tmp_path):
    synthesize(tmp_path / "journal", 10, 4000)
    sealed = Sealed(tmp_path, 10, 4000, 6, 10)
    assert "came before the key" in sealed.verify()
    path = segments_of(sealed.folder)[0]
    segment = Segment.read(path)
    segment.batches[-2:] = [remake(segment.batches[-1], digest_of(segment.batches[-3]), 0, None)]
    path.write_bytes(bytes(segment))
    assert "does not follow" in sealed.verify(1)


def test_without_a_key_it_says_how_little_that_proves(sealed):
    assert "not tampering" in provcap("verify", sealed.folder).stdout
    segments_of(sealed.folder)[1].unlink()
    assert "does not follow" in provcap("verify", sealed.folder, status=1).stdout


def test_key_file_as_people_save_it(sealed, tmp_path):
    line = sealed.key.read_text().strip()
    assert sealed.key.stat().st_mode & 0o777 == sealed.state.stat().st_mode & 0o777 == 0o600
    sealed.key.write_text(f"\ufeff  {line}\r\n\r\n")
    assert "OK" in sealed.verify()
    sealed.key.write_text(line[:-2])
    assert "is not a key" in sealed.verify(1)
    sealed.key.write_text(line[:-4] + "0000")
    assert "does not belong to this key" in sealed.verify(1)
    sealed.key = "/dev/zero"
    assert "must hold one word" in sealed.verify(1)


def test_keygen_overwrites_nothing(sealed, tmp_path):
    before = sealed.key.read_bytes(), sealed.state.read_bytes()
    assert "already has a key" in provcap(
        "keygen", sealed.folder, "--key", tmp_path / "new", status=1).stderr
    assert "exists" in provcap("keygen", tmp_path / "more", "--key", sealed.key, status=1).stderr
    assert before == (sealed.key.read_bytes(), sealed.state.read_bytes())
