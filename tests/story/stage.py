# SPDX-License-Identifier: GPL-2.0
"""Plays scenarios on two guests: a recorded server, and a machine for all that is outside it.

A scenario is a shell file in scenarios/, which defines these functions:

  prepare   runs on the server before recording begins; what it starts keeps running
  act       runs outside, while the server is recorded, and finds the server's $OUT in $GIVEN
  finish    runs on the server, and returns when the incident is over
  truth     prints what happened, as measure.py describes
"""

import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Iterator

from machine import PACKAGES, Machine

HERE = Path(__file__).resolve().parent
SCENARIOS = HERE / "scenarios"
GUEST_FILES = [HERE / name for name in ("app.py", "outside.py", "props")]
CONTAINER_LOG = "overlayfs: |kmem.limit_in_bytes|memfd_create|bridge"


class Stage:
    def __init__(self, server: Machine, outside: Machine) -> None:
        self.server, self.outside = server, outside

    def play(self, name: str, journal: Path) -> None:
        """Records the scenario `name`, and leaves its journal in the folder `journal`."""
        script = (f"PACKAGES={PACKAGES}; GIVEN=/share/given; . /usr/local/bin/props\n"
                  f"{(SCENARIOS / name).read_text()}\n")
        prepared = self.server.run(f"{script}enter_scene; prepare; begin_recording",
                                   expected_log=CONTAINER_LOG)
        shutil.copytree(prepared.folder, self.outside.share / "given", dirs_exist_ok=True)
        self.outside.run(f"{script}act")
        job = self.server.run(f"{script}finish; end_recording", expected_log=CONTAINER_LOG)
        shutil.rmtree(journal, ignore_errors=True)
        shutil.copytree(job.folder / "journal", journal)


@contextmanager
def set_up(series: str) -> Iterator[Stage]:
    with ExitStack() as stack:
        def boot(cable: socket.socket, role: str) -> Machine:
            machine = stack.enter_context(Machine(series, cpus=1, files=GUEST_FILES, link=cable))
            machine.run(f". /usr/local/bin/props; plug_in_{role}")
            return machine

        with socket.create_server(("127.0.0.1", 0)) as listener:
            cables = [stack.enter_context(socket.create_connection(listener.getsockname())),
                      stack.enter_context(listener.accept()[0])]
        # A guest ends with the thread that started it, so the threads must outlive both.
        threads = stack.enter_context(ThreadPoolExecutor(2))
        yield Stage(*threads.map(boot, cables, ["server", "outside"]))
