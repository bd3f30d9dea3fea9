# SPDX-License-Identifier: GPL-2.0
"""Shows where the instructions that provcap adds to a workload are spent.

Usage: hotspots.py SERIES [WORKLOAD...]

perf samples a guest whose clock counts instructions. The kernel does some work for provcap in
functions that the workload uses too, such as memcpy(), so the samples of an untraced run are
subtracted. Each figure is a share of that run's instructions.
"""

import bisect
import re
import subprocess
import sys
from collections import Counter

from machine import Job
from rig import WORKLOADS, Bench, print_head, print_row
from services import SIZES, boot

PERIOD = 20011
FUNCTIONS_SHOWN = 25
MODULE, ATTACHING, KERNEL, RECORDER = "The module", "ftrace and kprobes", "Other kernel", "Recorder"
ATTACHING_NAMES = re.compile(r"ftrace|kprobe|kretprobe|rethook|objpool|__traceiter")

Samples = Counter[tuple[str, str]]


def read_samples(job: Job) -> Samples:
    """Counts the samples by their part and their function."""
    symbols = sorted((int(address, 16), " ".join(name))
                     for address, _, *name in map(str.split, job.read("kallsyms").splitlines()))
    script = subprocess.run(
        ["perf", "script", "-f", "-i", job.folder / "perf.data", "-F", "comm,ip,dso"],
        check=True, capture_output=True, text=True).stdout
    samples: Samples = Counter()
    for comm, address, library in re.findall(r"^ *(.*?) +([0-9a-f]+) \((.*)\)$", script, re.M):
        in_kernel = address.startswith("ffff")
        name = symbols[bisect.bisect(symbols, (int(address, 16) + 1,)) - 1][1]
        if comm == "provcap":
            samples[RECORDER, "system calls" if in_kernel else library.rpartition("/")[2]] += 1
        elif in_kernel and comm not in ("swapper", "perf"):
            part = (MODULE if name.endswith("[provcap]") else
                    ATTACHING if ATTACHING_NAMES.search(name) else KERNEL)
            samples[part, name.split()[0]] += 1
        elif not in_kernel and comm != "perf":
            samples["", "the workload"] += 1
    return samples


def sample(bench: Bench, recorder: str, workload: str) -> Samples:
    warm_up, work = f"warm_up {workload}", workload
    if workload in SIZES:
        warm_up = f"serve_{workload}; {workload} {SIZES[workload][0]}; sleep 2"
        work = f"{workload} {SIZES[workload][1]}"
    return read_samples(bench.job(f"""
        start_{recorder}; {warm_up}; mkfifo control done; exec 4<>control 5<>done
        perf record -q -aBN -e cpu-clock:I -c {PERIOD} -m 2048 -D -1 --control fd:4,5 \\
            --no-bpf-event -o /tmp/perf.data &
        sampler=$!; echo enable >&4; read -r _ <&5; sleep 0.2
        {work}; sleep 0.3
        echo stop >&4; wait $sampler; cp /tmp/perf.data /proc/kallsyms "$OUT"
        stop_serving; stop_{recorder}
    """))


def main() -> None:
    series, *chosen = sys.argv[1:]
    with boot(series) as bench:
        for workload in chosen or [*WORKLOADS, *SIZES]:
            untraced, added = (sample(bench, each, workload) for each in ("untraced", "lsm"))
            added.subtract(untraced)
            print_head(workload, "Function", "Added")
            for part in MODULE, ATTACHING, KERNEL, RECORDER:
                count = sum(count for key, count in added.items() if key[0] == part)
                print_row(part, "all", f"{count / untraced.total():.2%}")
            for (part, name), count in added.most_common(FUNCTIONS_SHOWN):
                if part:
                    print_row(part, name, f"{count / untraced.total():.2%}")


if __name__ == "__main__":
    main()
