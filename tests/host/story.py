# SPDX-License-Identifier: GPL-2.0
"""Writes a journal of chosen records at chosen times, from docs/journal.md alone."""
import re
import socket
import struct
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path

from machine import TOP

TABLES = (TOP / "include/provcap/events.h").read_text()
TYPES = {name: int(number) for number, name in re.findall(r'X\((\d+), \w+, "(.*?)"', TABLES)}
FIELDS = {name.lower(): int(number)
          for number, name in re.findall(r"X\((\d+), (\w+), [A-Z]+, ", TABLES)}
NOON = 1769860800  # 2026-01-31T12:00:00Z
PROCESS, FILE = 1, 2
BATCH_RECORDS = 300


def node(kind: int, number: int, generation: int = 0) -> bytes:
    return struct.pack("<HHIQQQ", kind, 0, 0, 0, number, generation)


def address(host: str, port: int) -> bytes:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return struct.pack("<HH16s", family, port, socket.inet_pton(family, host))


@dataclass(frozen=True)
class Process:
    pid: int
    comm: str = "init"
    execs: int = 0
    uid: int = 0
    euid: int | None = None
    session: int = 0
    login: int = 0
    thread: int = 0


def encode_field(name: str, value: int | str | bytes | list[str]) -> bytes:
    if isinstance(value, int):
        value = struct.pack("<q", value)
    elif isinstance(value, list):
        value = "".join(f"{item}\0" for item in value)
    data = value.encode() if isinstance(value, str) else value
    return struct.pack("<HHI", FIELDS[name], 0, len(data)) + data + bytes(-len(data) % 8)


def as_changes(words: bytes) -> bytes:
    """Returns a list of changes that replaces every word, so the prediction does not matter."""
    return b"".join(b"\0" + words[at:at + 8] for at in range(0, len(words), 8)) + b"\xf9"


def as_zstd(data: bytes) -> bytes:
    """Returns a frame with one block, which is not compressed."""
    return (struct.pack("<IBI", 0xfd2fb528, 0xa0, len(data))
            + (len(data) << 3 | 1).to_bytes(3, "little") + data)


class Story:
    """Collects records, at `self.time` seconds after noon. Each save() adds a segment."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.time, self.load, self.seq = folder, 0.0, 1, 0
        self.records: list[bytes] = []
        self.files: dict[str, int] = {}
        self.digest, self.segments, self.boot = bytes(32), 0, b"boot"
        self.host = "story"

    def add(self, kind: str, who: Process, **fields: int | str | bytes | list[str]) -> None:
        if who.session:
            fields["login_uid"] = who.login
        body = b"".join(encode_field(*field) for field in fields.items())
        self.seq += 1
        self.records.append(struct.pack(
            "<IHHIIQQ QQQ IIII16x16s", 104 + len(body), 104, TYPES[kind], 0, who.session, self.seq,
            NOON * 10 ** 9 + round(self.time * 1e9), 0, who.execs, 0, who.pid,
            who.thread or who.pid, who.uid, who.uid if who.euid is None else who.euid,
            who.comm[:15].encode()) + body)

    def on_file(self, kind: str, who: Process, path: str,
                **fields: int | str | bytes | list[str]) -> None:
        number = self.files.setdefault(path, len(self.files) + 1)
        self.add(kind, who, file=node(FILE, number), path=path, **fields)

    def run(self, pid: int, program: str, argv: list[str], executed: str = "",
            kind: str = "process.exec", **fields: str) -> Process:
        """The kernel names the process after `executed`, the path that was given to exec."""
        who = Process(pid, Path(executed or argv[0]).name, 1)
        self.on_file(kind, who, program, argv=argv, **fields)
        return who

    def fork(self, parent: Process, pid: int) -> Process:
        self.add("process.fork", parent, child=node(PROCESS, pid, parent.execs))
        return replace(parent, pid=pid)

    def save(self) -> Path:
        self.segments += 1
        rest = struct.pack("<QQ16sQQ72s", NOON * 10 ** 9, self.segments, self.boot, self.load,
                           100, self.host.encode())
        identity = blake2b(rest, digest_size=16).digest()
        parts = [b"PROVCAP\n" + struct.pack("<II", 1, 152) + identity + rest]
        for at in range(0, len(self.records), BATCH_RECORDS):
            records = self.records[at:at + BATCH_RECORDS]
            frame = as_zstd(b"".join(
                each[6:8] + struct.pack("<H", len(each) // 4) + as_changes(each[:104])
                + as_changes(each[104:]) for each in records))
            flags = (at == 0) | (at + BATCH_RECORDS >= len(self.records)) << 1
            body = struct.pack("<HHIIIQQ", 136, 1, flags, len(frame), sum(map(len, records)),
                               struct.unpack_from("<Q", records[-1], 16)[0] + 1, 0)
            body += identity + self.digest + frame
            self.digest = blake2b(body, digest_size=32).digest()
            parts.append(b"\x89PCB" + bytes(20) + self.digest + body)
        self.folder.mkdir(exist_ok=True)
        (self.folder / f"{self.segments:010}.seg").write_bytes(b"".join(parts))
        self.records = []
        return self.folder
