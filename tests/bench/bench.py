# SPDX-License-Identifier: GPL-2.0
"""Usage: bench.py SERIES... Count what recording adds, in whole-guest instructions."""

import json
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from machine import BUILD, Job, Machine

WORKLOADS = Path(__file__).resolve().parent / "workloads"
# Each with a type of record, and how many of those a true journal has at least.
EXPECTED = {"network": ("socket.accept", 1500), "files": ("file.unlink", 1000),
            "processes": ("process.exec", 1000)}
ROW = "{:<7}{:<11}{:>12}{:>12}{:>8}{:>9}{:>6}{:>12}"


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


def measure(series: str) -> list[str]:
    rows = []
    with Machine(series, counted=True, files=[WORKLOADS]) as machine:
        run(machine, "prepare")
        for name, (kind, least) in EXPECTED.items():
            untraced = int(run(machine, f"unload; {name}; measure {name}").read("stdout"))
            # The journal is on ext4, like the work.
            job = run(machine, f"""
                load
                mkdir journal; ln -s "$PWD/journal" /run/journal
                start_recorder; measure {name}; stop_recorder link
                cp -r journal "$OUT"
            """)
            recorded = int(job.read("stdout"))

            counts = count_records(job.folder / "journal")
            if counts[kind] < least:
                sys.exit(f"{name}: the journal has {counts[kind]} {kind}, not {least}")
            lost = counts.pop("sensor.lost", 0)
            size = sum(path.stat().st_size for path in (job.folder / "journal").iterdir())
            rows.append(ROW.format(
                series, name, f"{untraced / 1e6:,.0f} M", f"{recorded / 1e6:,.0f} M",
                f"{recorded / untraced - 1:.1%}", counts.total(), lost, f"{size / 1e3:,.0f} KB"))
    return rows


def main() -> None:
    print("Running three workloads, untraced and recorded; this takes a few minutes", flush=True)
    print(ROW.format("Linux", "Workload", "Untraced", "Recorded", "Added", "Records", "Lost",
                     "Journal"), flush=True)
    with ThreadPoolExecutor(2) as pool:
        for rows in pool.map(measure, sys.argv[1:]):
            print("\n".join(rows))


if __name__ == "__main__":
    main()
