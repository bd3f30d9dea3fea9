# SPDX-License-Identifier: GPL-2.0
"""Measures the stories of the scenarios, and their closures, against the truth.

Usage: measure.py KERNEL FOLDER [SCENARIO...]

Each scenario is recorded into FOLDER, unless its journal is there already. Its function "truth"
prints paragraphs, each of which is the arguments of a trace and then lines of two kinds:

  step PATTERN   a step of the true chain; recall is the share of these that some line shows
  also PATTERN   something else that the chain passed through, such as a shell

Precision is the share of the tree's lines that are on the chain. Those are the lines that match
a pattern, and the local channels between two of them. No line below an innocent party counts.
"""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from machine import BUILD
from stage import SCENARIOS, set_up

INNOCENT = re.compile(r"198\.51\.100\.\d+|\b(?:alice|carol)\b|\d+ clients of")
CHANNEL = re.compile(r"pipe:| unix |/dev/pt|tty|tcp 127\.0\.0\.1:\d+ -> 127")
BRANCH = re.compile("[├└]─ ")
LINES_MAX, PRECISION_MIN = 40, 0.8


@dataclass
class Score:
    missing: list[str]
    recall: float
    precision: float
    innocents: int
    lines: int

    def __str__(self) -> str:
        return f"{self.recall:6.0%} {self.precision:9.0%} {self.innocents:9} {self.lines:5}"

    @property
    def is_good(self) -> bool:
        return (not self.missing and not self.innocents and self.precision >= PRECISION_MIN
                and self.lines <= LINES_MAX)


def count_on_chain(tree: list[str], patterns: list[str]) -> int:
    matches = [any(re.search(each, line) for each in patterns) for line in tree]
    depths = [len(BRANCH.split(line)[0]) for line in tree]
    count, barred_below = 0, sys.maxsize
    for number, (line, depth) in enumerate(zip(tree, depths)):
        if depth <= barred_below:
            barred_below = depth if INNOCENT.search(line) else sys.maxsize
        leads_on = number + 1 < len(tree) and depths[number + 1] > depth and matches[number + 1]
        count += barred_below == sys.maxsize and (
            matches[number] or leads_on and bool(CHANNEL.search(line)))
    return count


def score(output: str, truth: list[str]) -> Score:
    tree = [line for line in output.splitlines() if BRANCH.search(line)]
    steps = [line.removeprefix("step ") for line in truth if line.startswith("step ")]
    missing = [each for each in steps if not any(re.search(each, line) for line in tree)]
    on_chain = count_on_chain(tree, [line.split(" ", 1)[1] for line in truth])
    return Score(missing, 1 - len(missing) / len(steps), on_chain / max(len(tree), 1),
                 len(set(INNOCENT.findall(output))), len(output.splitlines()))


def questions(name: str) -> dict[str, list[str]]:
    """Returns the truth of each trace of a scenario, by its arguments."""
    text = subprocess.check_output(["sh", "-c", '. "$0"; truth', SCENARIOS / name], text=True)
    return {part.splitlines()[0]: part.splitlines()[1:] for part in text.split("\n\n")}


def trace(journal: Path, arguments: str) -> str:
    return subprocess.check_output([BUILD / "provcap", "trace", journal, *arguments.split()],
                                   text=True)


def main() -> None:
    series, folder = sys.argv[1], Path(sys.argv[2])
    names = sys.argv[3:] or sorted(path.name for path in SCENARIOS.iterdir())
    if unplayed := [name for name in names if not (folder / name).exists()]:
        with set_up(series) as stage:
            for name in unplayed:
                print(f"Recording {name}", flush=True)
                stage.play(name, folder / name)

    columns = "recall precision innocents lines"
    print(f"{'':54}{'The story':36}The closure\n{'':54}{columns:36}{columns}")
    for name in names:
        for arguments, truth in questions(name).items():
            story, closure = (score(trace(folder / name, arguments + more), truth)
                              for more in ("", " --possible"))
            print(f"{name:16}{arguments:38}{story}    {closure}"
                  + ("" if story.is_good else "  falls short")
                  + "".join(f"\n  The story lacks: {step}" for step in story.missing))


if __name__ == "__main__":
    main()
