# SPDX-License-Identifier: GPL-2.0
"""Measures single operations, the effect of policies on a build, and the recorder's own share.

Usage: costs.py SERIES
"""

import re
import sys

from rig import WORKLOADS, Bench, print_head, print_row

OPERATIONS = {"open": 2000, "read": 20000, "write": 20000, "fork": 200, "exec": 200}
ELSEWHERE = "policy 'cgroups: {include: [/lxc.payload.web]}'"
# Each case has a command to run before the build, and one to run after it whose cost counts too.
FILTERS = {
    "No filter": (":", ":"),
    "Only the project's files, after capture": (":", "provcap export log --path /scratch/build"),
    "Only the project's files, in the kernel": (
        "policy 'exclude_path_prefixes: [/usr, /etc, /tmp, /proc]'", ":"),
    "Only another cgroup, after capture": (":", "provcap export log --container web"),
    "Only another cgroup, in the kernel": (ELSEWHERE, ":"),
}


def single_operations(bench: Bench) -> None:
    each = "".join(f"operate {name} {count}\n" for name, count in OPERATIONS.items())
    # The first run warms the caches, and gets the program hashed.
    each = f"operate exec 20 >/dev/null; sleep 3\n{each}"
    untraced = bench.numbers(each)
    added = [[cost - base for cost, base in zip(bench.numbers(script), untraced)] for script in (
        f"start_lsm; {each} stop_lsm", f"start_probe; {each} stop_probe",
        f"start_lsm; {ELSEWHERE}; {each} stop_lsm")]
    print_head("Operation", "Untraced", "Added, `lsm`", "`probe`", "`lsm`, excluded cgroup")
    for name, *costs in zip(OPERATIONS, untraced, *added):
        print_row(name, *(f"{cost:,}" for cost in costs))


def filters(bench: Bench) -> None:
    untraced, = bench.numbers("prepare_build; measure build")
    print_head(f"A build of {untraced / 1e6:,.0f} M instructions", "Added")
    for name, (before, after) in FILTERS.items():
        build, select, nothing = bench.numbers(f"""
            start_lsm; {before}; build_one
            measure build; stop_lsm
            select() {{ {after} >/dev/null 2>&1 || :; }}
            select; measure select; measure :
        """)
        print_row(name, f"{(build + select - nothing) / untraced - 1:.2%}")


def recorder(bench: Bench) -> None:
    print_head("The recorder, with its system calls", "Records", "Instructions a record")
    for workload in WORKLOADS:
        spent, records, spent_after, records_after = bench.numbers(f"""
            start_lsm; warm_up {workload}; recorder_totals; measure {workload} >/dev/null
            recorder_totals; stop_lsm
        """)
        print_row(workload, records_after - records,
                  f"{(spent_after - spent) // (records_after - records):,}")

    print_head("Files made and deleted", "Calls of malloc", "Module and recorder")
    for count in 3000, 30000:
        job = bench.job(f"""
            idle=$(memory); export LD_PRELOAD=libmemusage.so; start_lsm 2>/dev/null
            unset LD_PRELOAD; churn files {count}; sleep 1; echo $(($(memory) - idle))
            stop_lsm; cp recorder.log "$OUT"
        """)
        calls = re.findall(r"[mce]alloc\|\S* *(\d+)", job.read("recorder.log"))
        print_row(f"{count:,}", sum(map(int, calls)), f"{int(job.read('stdout')) / 1024:.1f} MiB")

    before, after = bench.numbers("""
        start_lsm; sh -c 'sleep 10; grep ^vol /proc/$0/status; sleep 600; grep ^vol /proc/$0/status
            ' $recorder | cut -f 2; stop_lsm
    """)
    print(f"\nIdle for 600 s, the recorder woke {after - before} times.")


def main() -> None:
    with Bench(sys.argv[1]) as bench:
        for part in single_operations, recorder, filters:
            part(bench)


if __name__ == "__main__":
    main()
