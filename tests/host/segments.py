# SPDX-License-Identifier: GPL-2.0
"""Parses and forges journals from docs/journal.md alone, using none of provcap's code."""
import struct
import subprocess
from dataclasses import dataclass
from hashlib import blake2b

from machine import BUILD

SEGMENT_HEADER, BATCH_HEADER = 168, 136
SHORT_HEADERS = {0x8a: 32, 0x8b: 12}


def synthesize(folder, *numbers):
    subprocess.run([BUILD / "synthesize", folder, *map(str, numbers)], check=True)
    return folder


def rewrite(source, folder, *records_a_segment):
    subprocess.run([BUILD / "rewrite", source, folder, *map(str, records_a_segment)], check=True)
    return folder


def segments_of(folder):
    return sorted(folder.glob("*.seg"))


@dataclass
class Segment:
    header: bytes
    batches: list

    @classmethod
    def read(cls, path):
        data = path.read_bytes()
        offset, = struct.unpack_from("<I", data, 12)
        segment = cls(data[:offset], [])
        while offset < len(data):
            if data[offset] in SHORT_HEADERS:
                end = offset + SHORT_HEADERS[data[offset]]
                end += struct.unpack_from("<H", data, offset + 6)[0]
            else:
                end = offset + BATCH_HEADER + struct.unpack_from("<I", data, offset + 64)[0]
            segment.batches.append(data[offset:end])
            offset = end
        return segment

    def whole_batches(self):
        """Yields each batch with the whole header that it has, or that its short one stands for."""
        whole, next_seq = b"", 0
        for batch in self.batches:
            if size := SHORT_HEADERS.get(batch[0]):
                stored, records, count = struct.unpack_from("<HHH", batch, 6)
                body = struct.pack("<HHIIIQQ", 136, whole[58], 0, stored, records,
                                   count and next_seq + count,
                                   serial_of(whole) and serial_of(whole) + 1)
                body += whole[88:104] + digest_of(whole) + batch[size:]
                digest = blake2b(body, digest_size=32).digest()
                assert digest.startswith(batch[1:6])
                whole = b"\x89PCB" + batch[12:size].ljust(20, b"\0") + digest + body
                next_seq += count
            else:
                whole = batch
                next_seq, = struct.unpack_from("<Q", batch, 72)
            yield whole

    def __bytes__(self):
        return self.header + b"".join(self.batches)


def derive(key, purpose):
    return blake2b(digest_size=32, key=key, salt=struct.pack("<Q", purpose),
                   person=b"provcap1").digest()


def key_for(root, serial):
    link = root
    for digit in serial.to_bytes(6, "big"):
        link = derive(link, 2)
        for _ in range(digit):
            link = derive(link, 1)
    return link


class KeyState:
    """The content of key.state, which is all that an intruder with root can learn of the key."""

    def __init__(self, data):
        self.start = data[:24]
        self.serial, = struct.unpack_from("<Q", data, 24)
        self.links = [data[32 * n:32 * n + 32] for n in range(1, 7)]

    def take(self):
        """Returns the next serial and its key, and advances as the recorder would."""
        serial, key = self.serial, self.links[5]
        self.serial += 1
        level = 5
        while self.serial >> 8 * (5 - level) & 255 == 0:
            level -= 1
        if level == 5:
            self.links[5] = derive(key, 1)
        for each in range(level, 5):
            self.links[each:each + 2] = derive(self.links[each], 1), derive(self.links[each], 2)
        return serial, key

    def __bytes__(self):
        return self.start + struct.pack("<Q", self.serial) + b"".join(self.links)


def serial_of(batch):
    return struct.unpack_from("<Q", batch, 80)[0]


def digest_of(batch):
    return batch[24:56]


def remake(batch, previous, serial, key):
    """Returns the batch chained to `previous`, with a correct digest, sealed by `key` if given."""
    body = batch[56:80] + struct.pack("<Q", serial) + batch[88:104] + previous + batch[136:]
    digest = blake2b(body, digest_size=32).digest()
    seal = blake2b(digest, digest_size=20, key=key).digest() if key else bytes(20)
    return batch[:4] + seal + digest + body
