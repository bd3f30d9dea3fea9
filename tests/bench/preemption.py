# SPDX-License-Identifier: GPL-2.0
"""Measures how long the hooks can keep a real-time task waiting, in instructions.

Usage: preemption.py SERIES
"""

import sys

from rig import Bench, print_head, print_row

# Each program prepares, calls start(), and then does what drives one hook to its limit.
PRELUDE = """
import mmap, os, subprocess, time
def start():
    global watcher
    time.sleep(0.5)
    watcher = subprocess.Popen("lateness")
    time.sleep(0.05)
def descend():
    for _ in range(2000):
        os.mkdir("d"); os.chdir("d")
def block(count):
    os.mkfifo("fifo")
    fifo = os.open("fifo", os.O_RDWR)
    for _ in range(count):
        if not os.fork():
            os.read(fifo, 1); time.sleep(30); os._exit(0)
    return fifo
"""
LOADS = {
    "Files, connections and execs":
        "start(); os.system('churn files 100; churn connections 20; churn execs 20')",
    "An exec with 64 KiB of arguments": "start(); subprocess.run(['true', 'x' * 65536])",
    "An exec, 2,000 folders deep":
        "descend(); os.system('cp /bin/true .'); start(); subprocess.run('./true')",
    "An unmap among 900 mappings":
        "maps = [mmap.mmap(-1, 4096) for _ in range(900)]; start(); maps[0].close()",
    "A write to a pipe with 1,000 blocked readers":
        "sink = block(1000); start(); os.write(sink, b'x')",
    "The same, 2,000 folders deep":
        "descend(); sink = block(1000); start(); os.write(sink, b'x')",
}


def main() -> None:
    print_head("Load", "Untraced", "Recorded")
    with Bench(sys.argv[1]) as bench:
        for name, load in LOADS.items():
            program = f"{PRELUDE}{load}\nwatcher.terminate(); watcher.wait(); os.killpg(0, 9)"
            untraced, recorded = (bench.numbers(f"""
                start_{recorder}; setsid -w python3 -IS - <<'END' || true\n{program}\nEND
                stop_{recorder}""")[0] for recorder in ("untraced", "lsm"))
            print_row(name, f"{untraced:,}", f"{recorded:,}")


if __name__ == "__main__":
    main()
