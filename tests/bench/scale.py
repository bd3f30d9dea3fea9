# SPDX-License-Identifier: GPL-2.0
"""Measures the time and memory of the commands, on synthesized journals of two sizes."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from machine import BUILD
from rig import PROVCAP, print_head, print_row


def measure(*arguments: object) -> str:
    start = time.monotonic()
    process = subprocess.Popen([PROVCAP, *map(str, arguments)], stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, process.args)
    return f"{time.monotonic() - start:.3f} s, {usage.ru_maxrss / 1024:.0f} MiB"


def main() -> None:
    print_head("Records", "First trace, which indexes", "A small trace", "`export --format json`")
    for records in 1_000_000, 10_000_000:
        with tempfile.TemporaryDirectory() as folder:
            journal = Path(folder) / "journal"
            subprocess.run([BUILD / "synthesize", journal, str(records // 10)], check=True)
            trace = "trace", journal, "--index", folder, "--backward"
            print_row(f"{records:,}", measure(*trace, "/out/1.o"),
                      measure(*trace, f"/out/{records // 20}.o"),
                      measure("export", journal, "--format", "json"))


if __name__ == "__main__":
    main()
