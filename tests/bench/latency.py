# SPDX-License-Identifier: GPL-2.0
"""Measures the time from an exec to its seal, and to a collector's acknowledgement.

Usage: latency.py SERIES
"""

import json
import sys
from datetime import datetime
from statistics import median, quantiles

from rig import Bench, print_head, print_row

LOADS = {"idle": ":", "under load": "daemon sh -c 'while :; do churn files 1000; done'"}
EXECS = 300


def show(name: str, load: str, milliseconds: list[float]) -> None:
    print_row(name, load, len(milliseconds), f"{median(milliseconds):.1f} ms",
              f"{quantiles(milliseconds, n=100, method='inclusive')[-1]:.1f} ms")


def main() -> None:
    print_head("From an exec until it is", "Host", "Execs", "Median", "99th percentile")
    with Bench(sys.argv[1]) as bench:
        for name, load in LOADS.items():
            show("sealed and written", name, [time / 1e6 for time in bench.numbers(f"""
                start_lsm; {load}; window log {EXECS} >times & watcher=$!
                while kill -0 $watcher 2>/dev/null; do sleep 0.013; done
                wait $watcher; cat times; stop_lsm
            """)])
        for name, load in LOADS.items():
            job = bench.job(f"""
                start_lsm; daemon collector.py 8080 posts; await listening 8080
                daemon provcap-ship log --url http://127.0.0.1:8080/ --cursor cursor
                sleep 5; for n in $(seq 40); do
                    [ '{name}' = idle ] || churn files 100
                    /usr/bin/echo timed; sleep 0.37
                done
                sleep 2; cp posts "$OUT"; stop_lsm
            """)
            show("acknowledged", name, [
                1000 * (post["acknowledged"] - datetime.fromisoformat(record["time"]).timestamp())
                for post in map(json.loads, job.read("posts").splitlines())
                for record in post["records"] if record.get("argv") == ["/usr/bin/echo", "timed"]])


if __name__ == "__main__":
    main()
