# SPDX-License-Identifier: GPL-2.0
"""Records the journals that the host's tests read.

Usage: fixtures.py [RELEASE]

With no argument, it records tests/host/journal-odd and journal-build again. With the name of
a release, it has that release record its sealed journal in tests/compat, which is done once.
"""
import lzma
import shlex
import shutil
import subprocess
import sys

from machine import TOP, Machine
from releases import RELEASES, Release

HOSTILE = "'); DROP TABLE event_table; --\n\\.\n\t\"><img src=x onerror=alert(1)>&lt;\\N\x1b[2J"

# This job uses hostile names, shared memory and a container, and then overflows the ring.
ODD = f"""
    load ring_kb=256; start_recorder; echo word >secret; head -c 99 /dev/zero >shared
    cp secret {shlex.quote(HOSTILE)}; cp secret "$(printf 'not\\377utf8')"
    sh -c 'cat "$0" not* >from-hostile' {shlex.quote(HOSTILE)} '</script><script>alert(2)</script>'
    echo one >former; mv former latter; echo two >former; rm former; echo three >former
    in_cgroup /lxc.payload.box cp secret boxed
    for n in $(seq 8); do cp secret "part$n.txt"; done
    for n in 9 10; do setpriv --reuid "$n" cat secret >"part$n.txt"; done
    cat part*.txt >whole
    python3 -IS -c '
import mmap, os
mapping = mmap.mmap(os.open("shared", os.O_RDWR), 0)
if not os.fork():
    mapping[:4] = open("boxed", "rb").read(4)
    os._exit(0)
os.wait()
open("through-memory", "wb").write(mapping[:4])'
    kill -STOP $recorder; churn files 600; kill -CONT $recorder; sleep 1
    cp whole after-loss; stop_recorder
"""


def record_release(release: Release) -> None:
    program, series = release.prefix / "bin/provcap", release.kernels[-1]
    journal = release.fixture / "journal"
    with Machine(series, files=[program, release.module(series)]) as machine:
        job = machine.run("load\n" + (TOP / "tests/compat/session").read_text())
        shutil.copytree(job.folder / "journal", journal)
        shutil.copy(job.folder / "key", release.fixture)
    export = subprocess.check_output([program, "export", journal, "--format", "json"])
    (release.fixture / "export.json.xz").write_bytes(lzma.compress(export))


def record_samples() -> None:
    with Machine("6.12") as machine:
        for name, script in ("odd", ODD), ("build", ". /usr/local/bin/record-build"):
            folder = TOP / "tests/host" / f"journal-{name}"
            shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(machine.run(script, seconds=1800).folder / "journal", folder)


if __name__ == "__main__":
    if sys.argv[1:]:
        record_release({release.name: release for release in RELEASES}[sys.argv[1]])
    else:
        record_samples()
