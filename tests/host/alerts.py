# SPDX-License-Identifier: GPL-2.0
"""Runs provcap detect, and writes small rules."""
import json

import yaml

from journal import provcap
from machine import TOP

JOURNALS = TOP / "tests/story/journals"
SHIPPED = [rule for path in TOP.glob("userspace/detect/shipped/*")
           for rule in yaml.safe_load_all(path.read_text()) if "title" in rule]


def detect(journal, *options):
    return [json.loads(line)
            for line in provcap("detect", journal, "-f", "json", *options).stdout.splitlines()]


def names(alerts):
    return [alert["rule"].get("name", alert["rule"]["title"]) for alert in alerts]


def rule(search, title="test", source="category: process_creation", condition="search"):
    return (f"---\ntitle: {title}\nname: {title}\nlogsource: {{product: linux, {source}}}\n"
            f"detection:\n  search: {search}\n  condition: {condition}\n")


def save(folder, *texts):
    path = folder / "rules.yml"
    path.write_text("".join(texts))
    return path
