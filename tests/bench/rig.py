# SPDX-License-Identifier: GPL-2.0
"""Prepares a guest for the benchmarks, and reads what a recorder logged in it."""

import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any, Iterable, Iterator

from machine import BUILD, KERNELS, PACKAGES, Job, Machine

HERE = Path(__file__).resolve().parent
PROVCAP = BUILD / "provcap"
WORKLOADS = ["network", "files", "processes"]
PEERS = {"lttng": "lttng-tracer.ko", "sysdig": "scap.ko"}


class Bench(Machine):
    """`settings` are variables of tests/bench/workloads."""

    def __init__(self, series: str, *, counted: bool = True, settings: str = "",
                 files: Iterable[Path] = ()) -> None:
        super().__init__(series, counted=counted,
                         files=[HERE / "workloads", HERE / "recorders", *files])
        self.settings = settings
        self.peers = KERNELS / self.series / "peers/modules"
        self.job("prepare")

    def __enter__(self) -> "Bench":
        return self

    def job(self, script: str) -> Job:
        # The other recorders' modules log what they do, and audit logs events that no daemon takes.
        return self.run(f"{self.settings}\n. /usr/local/bin/workloads\n"
                        f". /usr/local/bin/recorders\n{script}",
                        seconds=7200, expected_log="(?i)lttng|scap|audit")

    def numbers(self, script: str) -> list[int]:
        return [int(word) for word in self.job(script).read("stdout").split()]

    def add_peers(self) -> None:
        self.job(f"add_peers {PACKAGES} {self.peers}")

    def can_run(self, recorder: str) -> bool:
        return recorder not in PEERS or (self.peers / PEERS[recorder]).exists()


def lines_of(*command: Any) -> Iterator[bytes]:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        yield from process.stdout
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)


def tally(lines: Iterable[bytes], patterns: dict[str, bytes]) -> Counter[str]:
    compiled = {name: re.compile(pattern) for name, pattern in patterns.items()}
    return Counter(name for line in lines for name, pattern in compiled.items()
                   if pattern.search(line))


def count_operations(recorder: str, log: Path) -> Counter[str]:
    """Counts the workloads' accepts, unlinks and execs in a recorder's log."""
    if recorder == "lttng":
        return tally(lines_of("babeltrace2", log), {
            "network": rb"syscall_exit_accept4.* ret = \d",
            "files": rb'syscall_entry_unlink:.*pathname = "\d+"',
            "processes": rb'sched_process_exec.*"/usr/bin/echo"'})
    if recorder == "sysdig":
        return tally(lines_of(PACKAGES / "usr/bin/sysdig", "-r", log / "capture"), {
            "network": rb" < accept fd=\d", "files": rb" < unlink res=0 path=\d+",
            "processes": rb" < execve .*exe=/usr/bin/echo"})
    if recorder == "auditd":
        return tally(lines_of("cat", log / "audit.log"), {
            "network": rb"syscall=288 success=yes",
            "files": rb'syscall=87 success=yes.*comm="postmark"',
            "processes": rb'^type=EXECVE.*a0="/usr/bin/echo"'})
    return tally(lines_of(PROVCAP, "export", log), {
        "network": rb" socket\.accept ", "files": rb" file\.unlink .*comm=postmark ",
        "processes": rb" process\.exec .*/usr/bin/echo", "lost": rb" sensor\.lost "})


def verify_log(job: Job) -> None:
    """Fails unless the journal that a job has handed over is sealed with its key."""
    subprocess.run([PROVCAP, "verify", job.folder / "log", "--key", job.folder / "key"], check=True,
                   stdout=subprocess.DEVNULL)


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")
