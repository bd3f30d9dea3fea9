# SPDX-License-Identifier: GPL-2.0
"""Measures what provcap adds to the instructions of workloads that resemble a real server.

Usage: services.py SERIES [WORKLOAD...]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from machine import PACKAGES, Job
from rig import HERE, PROVCAP, Bench, lines_of, print_head, print_row, size_of, tally, verify_log

# How many rounds, requests or transactions each workload runs, for its warm-up and then measured.
SIZES = {"tools": (1, 3), "nginx": (100, 2000), "redis": (400, 10000), "postgres": (100, 400),
         "container": (100, 400)}
FILES_REMOVED_IN_A_ROUND = 401


class Result(NamedTuple):
    instructions: int
    records: int
    log_bytes: int


def make_database(folder: Path) -> Path:
    """Fills pgbench's tables on this machine, which is far quicker than in a guest."""
    programs = PACKAGES / "usr/lib/postgresql/15/bin"
    # PostgreSQL refuses to run as root, so root becomes another user in a user namespace.
    user = ["unshare", "--map-user=1"] if os.getuid() == 0 else []
    subprocess.run([*user, "sh", "-ec", f"""
        PATH={programs}:$PATH; initdb -D data -U bench -A trust --locale=C --no-sync
        pg_ctl start -D data -o "-h '' -k $PWD"; trap 'pg_ctl stop -D data' EXIT
        pgbench -q -i -h "$PWD" -U bench postgres 2>&1
    """], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["tar", "-C", "data", "-cf", "database.tar", "."], cwd=folder, check=True)
    return folder / "database.tar"


def boot(series: str) -> Bench:
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(series, settings=". /usr/local/bin/services",
                      files=[HERE / "services", make_database(Path(folder))])
    bench.job(f"prepare_services {PACKAGES}")
    return bench


def count_records(job: Job, accepted: int, removed: int) -> int:
    """Ends the benchmark unless the journal is sealed, and has each accept and unlink."""
    verify_log(job)
    seen = tally(lines_of(PROVCAP, "export", job.folder / "log"), {
        "all": rb"", "lost": rb" sensor\.lost ", "accepted": rb" socket\.accept ",
        "removed": rb" file\.unlink .*comm=rm .*(\.txt|tree\.tar)"})
    if (seen["lost"], seen["accepted"], seen["removed"]) != (0, accepted, removed):
        sys.exit(f"{accepted} accepts and {removed} unlinks were made, but the journal has {seen}")
    return seen["all"]


def run(bench: Bench, recorder: str, workload: str, warm_up: int, size: int) -> Result:
    job = bench.job(f"""
        start_{recorder}; before_all=$(accepted); serve_{workload}
        {f"{workload} {warm_up}" if warm_up else ":"}; sleep 2
        measure {workload} {size}; echo $(($(accepted) - before_all))
        stop_serving; stop_{recorder}; cp -r log "$OUT"
    """)
    instructions, accepted = map(int, job.read("stdout").split())
    if recorder == "untraced":
        return Result(instructions, 0, 0)
    removed = FILES_REMOVED_IN_A_ROUND * (warm_up + size) if workload == "tools" else 0
    return Result(instructions, count_records(job, accepted, removed), size_of(job.folder / "log"))


def main() -> None:
    series, *chosen = sys.argv[1:]
    print_head("Linux", "Workload", "Untraced", "Added", "Records", "Journal")
    with boot(series) as bench:
        for workload in chosen or SIZES:
            warm_up, size = SIZES[workload]
            untraced = run(bench, "untraced", workload, warm_up, size).instructions
            # Without a warm-up, the recorder has yet to hash the programs.
            cases = {workload: warm_up} | ({"tools, first run": 0} if workload == "tools" else {})
            for name, warm_up in cases.items():
                result = run(bench, "lsm", workload, warm_up, size)
                print_row(series, name, f"{untraced / 1e6:,.0f} M",
                          f"{result.instructions / untraced - 1:.1%}", f"{result.records:,}",
                          f"{result.log_bytes / 1e3:,.0f} KB")


if __name__ == "__main__":
    main()
