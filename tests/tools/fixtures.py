# SPDX-License-Identifier: GPL-2.0
"""Usage: fixtures.py. Records anew the journals of tests/host that are not released formats."""
import shlex
import shutil

from machine import TOP, Machine

HOSTILE = "'); DROP TABLE event_table; --\n\\.\n\t\"><img src=x onerror=alert(1)>&lt;\\N\x1b[2J"

# Odd names and ways, a container, and then a loss.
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


def main() -> None:
    with Machine("6.12") as machine:
        for name, script in ("odd", ODD), ("build", (TOP / "tests/demo/build").read_text()):
            folder = TOP / "tests/host" / f"journal-{name}"
            shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(machine.run(script, seconds=1800).folder / "journal", folder)


if __name__ == "__main__":
    main()
