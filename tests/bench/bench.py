# SPDX-License-Identifier: GPL-2.0
"""Usage: bench.py SERIES... Count what recording adds, in whole-guest instructions."""

import json
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

from machine import BUILD, Job, Machine

WORKLOADS = Path(__file__).resolve().parent / "workloads"
# Each with a type of record, and how many of those a true journal has at least.
EXPECTED = {"network": ("socket.accept", 1500), "files": ("file.unlink", 1000),
            "processes": ("process.exec", 1000)}
REPEATS = 3
ROW = "{:<7}{:<11}{:>10}{:>8}{:>17}{:>9}{:>6}{:>10}"


class Run(NamedTuple):
    instructions: int
    records: int
    lost: int
    size: int


def run(machine: Machine, script: str) -> Job:
    return machine.run(f". /usr/local/bin/workloads\n{script}", seconds=900)


def count_records(journal: Path) -> Counter[str]:
    """By type, except that sensor.lost counts the records that it stands for."""
    counts: Counter[str] = Counter()
    for line in subprocess.check_output(
            [BUILD / "provcap", "export", journal, "--format", "json"]).splitlines():
        record = json.loads(line)
        counts[record["type"]] += record.get("count", 1)
    return counts


def run_recorded(machine: Machine, name: str) -> Run:
    # The journal is on ext4, like the work. The sleep is for hashing what already runs.
    job = run(machine, f"""
        load
        mkdir journal; ln -s "$PWD/journal" /run/journal
        start_recorder; sleep 2; measure {name}; stop_recorder link
        cp -r journal "$OUT"
    """)
    journal = job.folder / "journal"
    counts = count_records(journal)
    kind, least = EXPECTED[name]
    if counts[kind] < least:
        sys.exit(f"{name}: the journal has {counts[kind]} {kind}, not {least}")
    lost = counts.pop("sensor.lost", 0)
    return Run(int(job.read("stdout")), counts.total(), lost,
               sum(path.stat().st_size for path in journal.iterdir()))


def measure(series: str) -> list[str]:
    rows = []
    with Machine(series, counted=True, files=[WORKLOADS]) as machine:
        run(machine, "prepare")
        for name in EXPECTED:
            # The first run warms the caches, and the median leaves it out.
            untraced = median(int(run(machine, f"unload; measure {name}").read("stdout"))
                              for _ in range(REPEATS))
            runs = sorted(run_recorded(machine, name) for _ in range(REPEATS))
            added = [f"{each.instructions / untraced - 1:.1%}" for each in runs]
            middle = REPEATS // 2
            rows.append(ROW.format(
                series, name, f"{untraced / 1e6:,.0f} M", added[middle],
                f"{added[0]} to {added[-1]}", runs[middle].records,
                sum(each.lost for each in runs), f"{runs[middle].size / 1e3:,.0f} KB"))
    return rows


def main() -> None:
    print(f"Running three workloads {REPEATS} times, untraced and recorded (several minutes)")
    print(ROW.format("Linux", "Workload", "Untraced", "Added", "Range", "Records", "Lost",
                     "Journal"), flush=True)
    with ThreadPoolExecutor(2) as pool:
        for rows in pool.map(measure, sys.argv[1:]):
            print("\n".join(rows))


if __name__ == "__main__":
    main()
