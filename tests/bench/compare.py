# SPDX-License-Identifier: GPL-2.0
"""Measures what each recorder adds to the instructions that a whole guest runs.

Usage: compare.py SERIES [RECORDER...]
"""

import json
import re
import subprocess
import sys
from typing import NamedTuple

from machine import BUILD, Job
from rig import (PROVCAP, WORKLOADS, Bench, count_operations, print_head, print_row, size_of,
                 verify_log)

# auditd goes last, because a kernel stays a little slower once auditing has been turned on.
RECORDERS = ["lsm", "probe", "lttng", "sysdig", "auditd"]
# Each workload's graph is checked with a trace, whose answer must contain a certain name.
GRAPHS = {"network": ("--forward", "/scratch/www/page.html", "/usr/bin/httperf"),
          "files": ("--backward", "{cwd}/500", "/usr/bin/postmark"),
          "processes": ("--forward", "/usr/bin/echo", "/usr/bin/echo")}


class Result(NamedTuple):
    instructions: int
    loss: float
    log_bytes: int
    memory_kib: int


def check_graph(job: Job, workload: str) -> None:
    log = job.folder / "log"
    direction, target, name = GRAPHS[workload]
    trace = json.loads(subprocess.check_output(
        [PROVCAP, "trace", log, direction, target.format(cwd=job.cwd), "--format", "json",
         "--index", job.folder], stderr=subprocess.DEVNULL))
    if not trace["complete"] or not any(
            node["kind"] == "process" and node["name"] == name for node in trace["nodes"]):
        sys.exit(f"{workload}: the trace of {target} is incomplete, or lacks {name}")
    verify_log(job)


def own_count(job: Job, workload: str) -> int:
    pattern = {"network": r"Reply status:.* 2xx=(\d+)", "files": r"(\d+) deleted",
               "processes": r"(\d+) runs"}[workload]
    return sum(map(int, re.findall(pattern, job.read("report"))))


def run(bench: Bench, recorder: str, workload: str) -> Result:
    job = bench.job(f"""
        idle=$(memory); start_{recorder}; memory=$(($(memory) - idle))
        warm_up {workload}; measure {workload}; echo $memory
        stop_{recorder}; cp -r log report "$OUT"; rm -r log
    """)
    instructions, memory = map(int, job.read("stdout").split())
    if recorder == "untraced":
        return Result(instructions, 0, 0, 0)
    if recorder in ("lsm", "probe"):
        check_graph(job, workload)
    seen = count_operations(recorder, job.folder / "log")[workload]
    return Result(instructions, 1 - seen / own_count(job, workload),
                  size_of(job.folder / "log"), memory)


def main() -> None:
    series, *chosen = sys.argv[1:]
    print_head("Linux", "Recorder", "Workload", "Added", "Loss", "Log", "Memory")
    with Bench(series) as bench, open(BUILD / f"compare-{series}.txt", "w") as figures:
        if not chosen or set(chosen) - {"lsm", "probe"}:
            bench.add_peers()
        untraced = {}
        for workload in WORKLOADS:
            run(bench, "untraced", workload)
            untraced[workload] = run(bench, "untraced", workload).instructions
            print_row(series, "untraced", workload, f"{untraced[workload] / 1e6:,.0f} M",
                      "", "", "")
        for recorder in chosen or RECORDERS:
            if not bench.can_run(recorder):
                print_row(series, recorder, "skipped: its module does not build", "", "", "", "")
                continue
            shares = []
            for workload in WORKLOADS:
                result = run(bench, recorder, workload)
                shares.append(100 * (result.instructions / untraced[workload] - 1))
                print_row(series, recorder, workload, f"{shares[-1]:.1f}%", f"{result.loss:.1%}",
                          f"{result.log_bytes / 1e3:,.0f} KB",
                          f"{result.memory_kib / 1024:.0f} MiB")
            print(recorder, *shares, file=figures)


if __name__ == "__main__":
    main()
