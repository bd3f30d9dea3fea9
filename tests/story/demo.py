# SPDX-License-Identifier: GPL-2.0
"""Records an incident on a small web server with innocent clients, detects it, and traces it.

Usage: demo.py KERNEL JOURNAL
"""

import subprocess
import sys
from pathlib import Path

from machine import BUILD
from stage import set_up

QUESTIONS = [
    ("Why did the server talk to 203.0.113.77?", "--backward", "ip:203.0.113.77"),
]


def say(text: str) -> None:
    print(text, flush=True)


def main() -> None:
    series, journal = sys.argv[1], Path(sys.argv[2])
    say("Booting two throwaway QEMU guests (emulated; no module is loaded on this machine)")
    with set_up(series) as stage:
        say("Recording a web server. Among its clients, one uploads a script and another runs it.")
        stage.play("threads", journal)

    alerts = ["detect", str(journal), "--secret", "/srv/customers.csv", "--level", "high"]
    say(f"\nHas anything happened?\n$ provcap {' '.join(alerts)}")
    subprocess.run([BUILD / "provcap", *alerts], check=True)

    for question, direction, target in QUESTIONS:
        say(f"\n{question}\n$ provcap trace {journal} {direction} {target}")
        subprocess.run([BUILD / "provcap", "trace", journal, direction, target], check=True)

    command = f"build/provcap trace {journal} --backward ip:203.0.113.77"
    say(f"\nExplore it:\n  {command} --explain\n  {command} --format html >story.html")


if __name__ == "__main__":
    main()
