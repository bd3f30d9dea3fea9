# SPDX-License-Identifier: GPL-2.0
"""Keeps the guests of one pytest worker, so that two workers never run more than two guests."""

import fcntl
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Optional

from machine import Machine

# A module whose policy is locked refuses to be unloaded.
UNLOAD = """unload 2>/dev/null || provcap status --json | grep -q '"locked":true'"""

# kmemleak reports only what is five seconds old, and was unreferenced in two scans.
CHECK_FOR_LEAKS = f"""
    mount_debugfs; {UNLOAD}
    for scan in 1 2; do sleep 6; echo scan >/sys/kernel/debug/kmemleak; done
    if grep . /sys/kernel/debug/kmemleak; then exit 1; fi
    grep -q 'debug_locks: *1' /proc/lockdep_stats
"""


class Guests:
    """The workers agree through two file locks.

    A worker holds `running` for as long as it has a guest: shared for one guest, and exclusive
    for two. It holds `queue` while it waits for `running`, which tells the other worker to
    give up its guest after the current test.
    """

    def __init__(self, folder: Path) -> None:
        self.running = open(folder / "guests-running.lock", "w")
        self.queue = open(folder / "guests-queue.lock", "w")
        self.cleanup = ExitStack()
        self.kept: Optional[tuple[str, Machine]] = None

    def wait_for_turn(self, alone: bool = False) -> None:
        try:
            fcntl.flock(self.queue, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.close()
            fcntl.flock(self.queue, fcntl.LOCK_EX)
        fcntl.flock(self.running, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        fcntl.flock(self.queue, fcntl.LOCK_UN)

    def boot(self, series: str, **options: Any) -> Machine:
        """Boots a guest that lasts until close(). The caller must have waited for its turn."""
        machine = self.cleanup.enter_context(Machine(series, **options))
        if "-debug" in series:
            self._run_before_closing(machine, CHECK_FOR_LEAKS)
        return machine

    def shared(self, series: str) -> Machine:
        """Returns the guest of the last test, unless that has died or has another kernel."""
        if self.kept and (self.kept[0] != series or not self.kept[1].alive):
            self.close()
        self.wait_for_turn()
        if not self.kept:
            self.kept = series, self.boot(series)
            # Whatever the tests have done to the module, it must unload with a clean log.
            self._run_before_closing(self.kept[1], UNLOAD)
        return self.kept[1]

    def _run_before_closing(self, machine: Machine, script: str) -> None:
        self.cleanup.callback(lambda: machine.alive and machine.run(script, seconds=600))

    def close(self) -> None:
        self.kept = None
        try:
            self.cleanup.close()
        finally:
            fcntl.flock(self.running, fcntl.LOCK_UN)
