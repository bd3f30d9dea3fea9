# SPDX-License-Identifier: GPL-2.0
"""Measures the time and memory of the commands on large journals, beside release 1.

Usage: scale.py SOURCE MILLIONS...

The journals are made by playing the recording in SOURCE again and again: see multiply.c.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from machine import BUILD
from releases import RELEASES
from rig import PROVCAP, print_head, print_row
from story import PROCESS, Story, node

OLD = RELEASES[0].prefix / "bin/provcap"
COMPARED_RECORDS = 2_000_000
TARGETS = 5


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.mebibytes:.0f} MiB"


def measure(program: Path, *arguments: object) -> Cost:
    """GNU time starts the command, so that this script's own memory is not counted."""
    start = time.monotonic()
    result = subprocess.run(["time", "-f", "%M", program, *map(str, arguments)], check=True,
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return Cost(time.monotonic() - start, int(result.stderr.split()[-1]) / 1024)


def run(tool: str, *arguments: object) -> None:
    subprocess.run([BUILD / tool, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL,
                   stderr=subprocess.DEVNULL)


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def downgrade(journal: Path) -> None:
    """Both programs are then given the same journal, which release 1 can read."""
    run("downgrade", *sorted(journal.glob("*.seg")))


def read_records(source: Path, *options: str) -> list[str]:
    return subprocess.run([PROVCAP, "export", source, "-f", "json", *options], check=True,
                          capture_output=True, text=True).stdout.splitlines()


def choose_targets(source: Path) -> list[str]:
    """Files that the recording writes, at even distances through it."""
    files = [json.loads(line)["file"] for line in read_records(source, "--type", "file.write")]
    paths = list(dict.fromkeys(
        file["path"] for file in files if not file.get("other_root") and not file.get("deleted")
        and file.get("path", "").startswith("/")
        and not file["path"].startswith(("/dev", "/proc"))))
    return [paths[(2 * part + 1) * len(paths) // (2 * TARGETS)] for part in range(TARGETS)]


def compare(name: str, journal: Path, target: str) -> None:
    downgrade(journal)
    indexes = [journal.with_name(f"{journal.name}-{which}") for which in ("old", "new")]
    first = [measure(program, "trace", journal, "--index", index, "--forward", target,
                     "--depth", 1) for program, index in zip((OLD, PROVCAP), indexes)]
    exports = [measure(program, "export", journal, "-f", "json") for program in (OLD, PROVCAP)]
    for what, (old, new) in ("first trace, which indexes", first), ("JSON export", exports):
        print_row(f"{name}: {what}", str(old), str(new), f"{old.seconds / new.seconds:.1f}")
    sizes = [megabytes(index) for index in indexes]
    print_row(f"{name}: index", *(f"{size:.0f} MB" for size in sizes),
              f"{sizes[0] / sizes[1]:.1f}")


def compare_growth(folder: Path) -> None:
    story = Story(folder / "crowd")
    parent = story.run(1, "/usr/sbin/daemon", ["daemon"])
    for library in range(100):
        story.on_file("file.map", parent, f"/usr/lib/{library}.so", sharing="private")
    for pid in range(2, 2002):
        story.add("process.fork", parent, child=node(PROCESS, pid, 1))
    story.on_file("file.read", parent, "/etc/setting")
    costs = []
    for _ in range(2):
        costs = [measure(program, "trace", story.save() if program == OLD else story.folder,
                         "--index", folder / f"crowd-{program == OLD}", "--backward",
                         "/etc/setting") for program in (OLD, PROVCAP)]
        story.on_file("file.read", parent, "/etc/setting")
    print_row("One new record, with 2,000 processes running", *map(str, costs),
              f"{costs[0].seconds / costs[1].seconds:.1f}")


def compare_hub(folder: Path) -> None:
    journal = folder / "hub"
    run("synthesize", journal, 100_000)
    downgrade(journal)
    costs = [[measure(program, "trace", journal, "--index", folder / f"hub-{program == OLD}",
                      "--forward", "pid:1", "-f", "json") for _ in range(2)][-1]
             for program in (OLD, PROVCAP)]
    print_row("JSON trace of a hub with 100,000 children", *map(str, costs),
              f"{costs[0].seconds / costs[1].seconds:.1f}")


def compare_size(source: Path, folder: Path) -> None:
    run("provcap", "keygen", folder / "sealed", "--key", folder / "key")
    run("rewrite", source, folder / "sealed")
    records = len(read_records(source))
    sizes = [1e6 * megabytes(journal) / records for journal in (source, folder / "sealed")]
    print_row("The recording itself, sealed", *(f"{size:.0f} B a record" for size in sizes),
              f"{sizes[0] / sizes[1]:.1f}")


def summarise(costs: list[Cost]) -> str:
    return (f"{statistics.median(cost.seconds for cost in costs):.2f} s, at most "
            f"{max(costs).seconds:.2f} s and {max(cost.mebibytes for cost in costs):.0f} MiB")


def scale(source: Path, millions: int, targets: list[str], folder: Path) -> None:
    journal, index = folder / "journal", ("--index", folder / "index")
    run("multiply", source, journal, millions * 10 ** 6)
    indexing = measure(PROVCAP, "index", journal, *index)

    def stories() -> list[Cost]:
        return [measure(PROVCAP, "trace", journal, *index, "--backward", each) for each in targets]

    stories()
    warm = stories()
    sizes = f"{megabytes(journal):.0f} MB", f"{megabytes(folder / 'index'):.0f} MB"
    min(journal.glob("*.seg")).unlink()
    expired = stories()
    run("multiply", source, journal, 1)
    extending = measure(PROVCAP, "index", journal, *index)
    print_row(f"{millions} million", *sizes, str(indexing), summarise(warm), summarise(expired),
              str(extending))


def main() -> None:
    source = Path(sys.argv[1])
    targets = choose_targets(source)
    print_head("Task", "Release 1", "Now", "Ratio")
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        folder = Path(name)
        run("multiply", source, folder / "server", COMPARED_RECORDS)
        compare("Server", folder / "server", targets[0])
        run("synthesize", folder / "build", COMPARED_RECORDS // 10)
        compare("Build", folder / "build", "/out/1.o")
        compare_growth(folder)
        compare_hub(folder)
        compare_size(source, folder)
    print_head("Records", "Journal", "Index", "Indexing", "A story", "After a segment has expired",
               "Indexing one more round")
    for millions in sys.argv[2:]:
        with tempfile.TemporaryDirectory(dir=BUILD) as name:
            scale(source, int(millions), targets, Path(name))


if __name__ == "__main__":
    main()
