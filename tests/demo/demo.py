# SPDX-License-Identifier: GPL-2.0
"""Records a small intrusion in a guest, and traces it.

Usage: demo.py KERNEL JOURNAL
"""

import shutil
import subprocess
import sys
from pathlib import Path

from machine import BUILD, Machine

HERE = Path(__file__).resolve().parent
SCRIPT = "/home/demo/tool/setup.sh"
SECRET = "/home/demo/secret.txt"


def say(text: str) -> None:
    print(text, flush=True)


def record(machine: Machine, journal: Path) -> str:
    """Returns what the recorder said."""
    say("Starting a web server on the guest's loopback")
    machine.run((HERE / "prepare").read_text())

    say("Recording: curl fetches an archive, tar unpacks it, and its script runs")
    job = machine.run("""
        cd /home/demo
        unload
        insmod /usr/local/bin/provcap.ko
        exec provcap record -o "$OUT/journal" -- sh install.sh
    """)
    shutil.rmtree(journal, ignore_errors=True)
    shutil.copytree(job.folder / "journal", journal)
    return job.read("stderr").replace(f"/share/{job.folder.name}/journal", str(journal))


def main() -> None:
    series, journal = sys.argv[1], Path(sys.argv[2])
    say("Booting a throwaway QEMU guest (emulated; no module is loaded on this machine)")
    with Machine(series, files=[HERE / "server.py"]) as machine:
        say(record(machine, journal).rstrip())

    for question, direction, target in [
            ("Where did the script come from?", "--backward", SCRIPT),
            ("Where did the secret go?", "--forward", SECRET)]:
        say(f"\n{question}\n$ provcap trace {journal} {direction} {target}")
        subprocess.run([BUILD / "provcap", "trace", journal, direction, target], check=True)

    say(f"\nExplore it: build/provcap export {journal} | less, or "
        f"build/provcap trace {journal} --backward /srv/www/loot.txt")


if __name__ == "__main__":
    main()
