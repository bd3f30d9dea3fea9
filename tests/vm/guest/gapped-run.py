#!/usr/bin/python3 -IS
# SPDX-License-Identifier: GPL-2.0
"""Moves tags between files by seeded random plans, while parts of the recording are missed.

Usage: gapped-run.py SEED ROUNDS JOURNAL

Each round has its own processes and files. A file has a byte for each source, which is set
only by really copying it. During a random stretch of the round, records are lost, a policy
hides events, or a new segment begins. The truth is printed as JSON.
"""

import fcntl
import json
import mmap
import os
import random
import signal
import struct
import subprocess
import sys
import time
from datetime import datetime, timezone
from pathlib import Path

WORKERS, SOURCES, FILES, STEPS = 4, 3, 7, 18
STATUS, UNREAD_OFFSET = 0xbe02, 88
FLOOD_FIRST = 2
FAULTS = ["lose", "hide", "expire", "lose", "hide", "none"]
Step = tuple[int, str, int]


class Recorder:
    def __init__(self, journal: str) -> None:
        self.journal = Path(journal)
        self.device = os.open("/dev/provcap", os.O_RDONLY)
        self.start()

    def start(self) -> None:
        self.segment = len(list(self.journal.glob("*.seg"))) + 1
        with open("recorder.log", "w") as log:
            self.process = subprocess.Popen(["provcap", "record", "-o", self.journal], stderr=log)
        while not os.path.getsize("recorder.log"):
            time.sleep(0.02)

    def stop(self) -> None:
        self.process.terminate()
        assert self.process.wait() == 0

    def unread(self) -> int:
        status = bytearray(struct.pack("I4092x", 4096))
        fcntl.ioctl(self.device, STATUS, status)
        return int(struct.unpack_from("Q", status, UNREAD_OFFSET)[0])

    def catch_up(self) -> None:
        while self.unread() > 4096:
            time.sleep(0.02)

    def flood(self) -> None:
        """While the recorder is stopped, fills the ring until the caller's records are shed."""
        before = -1
        while before != (before := self.unread()):
            for _ in range(50):
                os.close(os.open("/", os.O_RDONLY))


def apply_policy(text: str) -> None:
    Path("policy.yaml").write_text(text)
    subprocess.run(["provcap", "policy", "apply", "policy.yaml"], check=True,
                   stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL)


def work(me: int, plan: list[Step], files: list[int], pipe: tuple[int, int],
         turn: int, done: int, recorder: Recorder) -> None:
    """Takes its steps when it is told to, by eventfds, which make no edges."""
    Path("/proc/self/comm").write_text(f"worker{me}")
    tags: set[int] = set()
    maps: dict[int, mmap.mmap] = {}
    os.eventfd_write(done, 1)
    for _, action, file in (step for step in plan if step[0] == me):
        if os.eventfd_read(turn) == FLOOD_FIRST:
            recorder.flood()
        for mapped in maps.values():
            tags |= {tag for tag in range(SOURCES) if mapped[tag]}
        if action == "read":
            tags |= {tag for tag, byte in enumerate(os.pread(files[file], SOURCES, 0)) if byte}
        elif action == "write":
            for tag in tags:
                os.pwrite(files[file], b"\1", tag)
        elif action == "map":
            maps.setdefault(file, mmap.mmap(files[file], SOURCES))
        elif action == "send":
            os.write(pipe[1], bytes(tags))
        elif action == "receive":
            try:
                tags |= set(os.read(pipe[0], 999))
            except BlockingIOError:
                pass
        for mapped in maps.values():
            for tag in tags:
                mapped[tag] = 1
        os.eventfd_write(done, 1)


def make_plan(dice: random.Random) -> list[Step]:
    actions = ["read"] * 5 + ["write"] * 5 + ["send", "receive", "map"]
    plan = [(worker, "read", worker) for worker in range(SOURCES)]
    while len(plan) < STEPS:
        action = dice.choice(actions)
        plan.append((dice.randrange(WORKERS), action,
                     dice.randrange(0 if action == "read" else SOURCES, FILES)))
    return plan


def run_round(number: int, dice: random.Random, recorder: Recorder) -> dict[str, object]:
    plan, fault = make_plan(dice), FAULTS[number % len(FAULTS)]
    first = dice.randrange(STEPS - 2)
    last = dice.randrange(first, min(first + 8, STEPS))
    paths = [os.path.abspath(f"{number}-{file}") for file in range(FILES)]
    policy = dice.choice([
        f"exclude_path_prefixes: [{', '.join(dice.sample(paths, 3))}]",
        f"exclude_comms: [worker{dice.randrange(WORKERS)}]", "sample: {file: 0.3}",
        f"disable: [{dice.choice(['file.read', 'file.write', 'file.map', 'pipe.write'])}]"])
    began = datetime.now(timezone.utc).isoformat()
    files = [os.open(path, os.O_RDWR | os.O_CREAT) for path in paths]
    for file, descriptor in enumerate(files):
        os.write(descriptor, bytes(tag == file for tag in range(SOURCES)))
    pipe, done = os.pipe2(os.O_NONBLOCK), os.eventfd(0)
    turns, workers = [os.eventfd(0) for _ in range(WORKERS)], []
    for me in range(WORKERS):
        workers.append(os.fork())
        if not workers[-1]:
            work(me, plan, files, pipe, turns[me], done, recorder)
            os.eventfd_read(turns[me])
            os._exit(0)
        os.eventfd_read(done)

    recorder.catch_up()
    for index, (worker, _, _) in enumerate(plan):
        if index == first and fault == "lose":
            recorder.process.send_signal(signal.SIGSTOP)
        elif index == first and fault == "hide":
            apply_policy(policy)
        elif index == first and fault == "expire":
            recorder.stop()
            recorder.start()
        losing = fault == "lose" and first <= index <= last
        os.eventfd_write(turns[worker], FLOOD_FIRST if losing else 1)
        os.eventfd_read(done)
        if index == last and fault == "lose":
            recorder.process.send_signal(signal.SIGCONT)
            recorder.catch_up()
        elif index == last and fault == "hide":
            apply_policy("")

    for turn, pid in zip(turns, workers):
        os.eventfd_write(turn, 1)
        assert os.waitpid(pid, 0)[1] == 0
    for descriptor in *files, *pipe, done, *turns:
        os.close(descriptor)
    return {"fault": fault, "policy": policy, "segment": recorder.segment, "paths": paths,
            "window": ["--since", began, "--until", datetime.now(timezone.utc).isoformat()]}


def main() -> None:
    dice, recorder = random.Random(sys.argv[1]), Recorder(sys.argv[3])
    rounds = [run_round(number, dice, recorder) for number in range(int(sys.argv[2]))]
    recorder.stop()
    # The files are read only now, so that this process is no origin of anything in them.
    truth = {path.name: [tag for tag, byte in enumerate(path.read_bytes()) if byte]
             for path in Path().glob("[0-9]*-[0-9]")}
    print(json.dumps({"rounds": rounds, "tags": truth}))


if __name__ == "__main__":
    main()
