# SPDX-License-Identifier: GPL-2.0
"""Prints docs/events.md, from the tables in <provcap/events.h>."""

import re
from pathlib import Path

HEADER = Path(__file__).resolve().parents[2] / "include" / "provcap" / "events.h"

EDGES = {"NONE": "", "IN": "object → process", "OUT": "process → object",
         "MARK": "process → object, no data", "COPY": "source → object",
         "LASTING": "object → process, lasting; back too if it can write",
         "ENDS": "ends a lasting one"}

INTRODUCTION = """\
# Events and fields

`make reference` generates this page from `include/provcap/events.h`.
[records.md](records.md) describes the forms that a record takes.
"""


def rows(table: str) -> list[list[str]]:
    text = HEADER.read_text().split(f"#define {table}(X)")[1].split("\n\n")[0]
    return [[quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\w+)', row)]
            for row in re.split(r"^\tX\(", text, flags=re.M)[1:]]


def page() -> str:
    lines = [INTRODUCTION, "## Events\n", "| Number | Type | Class | Edge | Meaning |",
             "|---|---|---|---|---|"]
    for number, _, name, kind, edge, meaning in rows("PROVCAP_EVENTS"):
        lines.append(f"| {number} | `{name}` | {kind.lower()} | {EDGES[edge]} | {meaning} |")

    lines += ["\n## Fields\n", "| Number | Key | Value | Meaning |", "|---|---|---|---|"]
    for number, _, value, group, key, meaning in rows("PROVCAP_FIELDS"):
        name = f"{group}.{key}" if group else key
        lines.append(f"| {number} | `{name}` | {value.lower()} | {meaning} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(page(), end="")
