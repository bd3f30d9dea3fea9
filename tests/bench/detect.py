# SPDX-License-Identifier: GPL-2.0
"""Measures the detector: its speed and memory on one core, and how soon an alert is raised.

Usage: detect.py SERIES SOURCE [RULES...]

The journals are made by playing the recording in SOURCE again and again: see multiply.c.
"""

import json
import os
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from statistics import median

from machine import BUILD
from rig import PROVCAP, Bench, print_head, print_row
from scale import measure, run

RECORDS = [2_000_000, 20_000_000]
LOADS = {"idle": ":", "under load": "daemon sh -c 'while :; do churn files 50; sleep 0.01; done'"}
THEFTS = 15


def measure_speed(source: Path, options: list[str]) -> None:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    print_head("Records", "Building the index too", "With the index there")
    for records in RECORDS:
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            run("multiply", source, f"{folder}/journal", records)
            costs = [measure(PROVCAP, "detect", f"{folder}/journal", "--index", f"{folder}/index",
                             "--format", "json", *options) for _ in range(2)]
        print_row(f"{records:,}", *(
            f"{round(records / cost.seconds, -3):,.0f} a second, {cost.mebibytes:.0f} MiB"
            for cost in costs))
    os.sched_setaffinity(0, cores)


def measure_latency(series: str, options: list[str]) -> None:
    print_head("From a send until its alert is acknowledged", "Alerts", "Median", "Longest")
    with Bench(series) as bench:
        for name, load in LOADS.items():
            job = bench.job(f"""
                start_lsm; daemon collector.py 8080 posts; await listening 8080
                daemon collector.py 8081 stolen; await listening 8081
                daemon provcap-ship log --url http://127.0.0.1:8080/ --cursor cursor --alerts \\
                    --secret "$PWD/secrets" {" ".join(options)}
                mkdir secrets; {load}; sleep 5
                for n in $(seq {THEFTS}); do
                    echo made-up >secrets/$n; cp secrets/$n copy$n; sleep 1
                    busybox nc 127.0.0.1 8081 <copy$n >/dev/null; sleep 1.37
                done
                sleep 2; cp posts "$OUT"; stop_lsm
            """)
            delays = [post["acknowledged"] - datetime.fromisoformat(alert["time"]).timestamp()
                      for post in map(json.loads, job.read("posts").splitlines())
                      for alert in post["records"] if alert["rule"].get("name") == "secret_left"]
            print_row(name, f"{len(delays)} of {THEFTS}", f"{median(delays):.2f} s",
                      f"{max(delays):.2f} s")


def main() -> None:
    options = ["--shipped", "--secret", "/srv/customers.csv", "--secret", "/srv/secret",
               *(f"--rules={Path(path).resolve()}" for path in sys.argv[3:])]
    measure_speed(Path(sys.argv[2]), options)
    measure_latency(sys.argv[1], options)


if __name__ == "__main__":
    main()
