# SPDX-License-Identifier: GPL-2.0
"""Measures elapsed time on two CPUs or, with "full", the loss at the published size.

Usage: wall.py SERIES [full [SIZE]]
"""

import sys
from statistics import median

from compare import own_count
from rig import WORKLOADS, Bench, count_operations, print_head, print_row, size_of

REPEATS = 3


def elapsed(series: str) -> None:
    print_head("Linux", "Workload", "Untraced", "Recorded")
    with Bench(series, counted=False) as bench:
        for workload in WORKLOADS:
            times: dict[str, list[float]] = {"untraced": [], "lsm": []}
            for recorder in list(times) * REPEATS:
                start, end = bench.numbers(f"""
                    start_{recorder}; warm_up {workload}
                    date +%s%N; {workload}; date +%s%N; stop_{recorder}
                """)
                times[recorder].append((end - start) / 1e9)
            print_row(series, workload, *(
                f"{median(runs):.1f} s ({min(runs):.1f} to {max(runs):.1f})"
                for runs in times.values()))


def full_size(series: str, size: str = "50000") -> None:
    print_head("Linux", "Workload", "Operations", "In the journal")
    # 50,000 files of 512 KiB would not fit the guest's disk, and make no more records.
    with Bench(series, counted=False, settings=f"FULL={size} FILE_SIZE=4096") as bench:
        job = bench.job("""
            start_lsm; warm_up network
            network & a=$!; files & b=$!; processes; wait $a; wait $b
            stop_lsm; cp -r log report "$OUT"
        """)
        seen = count_operations("lsm", job.folder / "log")
        for workload in WORKLOADS:
            print_row(series, workload, own_count(job, workload), seen[workload])
        print(f"\n{seen['lost']} losses, in a journal of {size_of(job.folder / 'log'):,} bytes.")
        sys.exit(seen["lost"] or any(seen[name] != own_count(job, name) for name in WORKLOADS))


if __name__ == "__main__":
    if sys.argv[2:]:
        full_size(sys.argv[1], *sys.argv[3:])
    else:
        elapsed(sys.argv[1])
