# SPDX-License-Identifier: GPL-2.0
"""Tests the story on recordings of the scenarios, and that it lies within the closure."""
import json
import random
import re
from pathlib import Path

import pytest

from journal import provcap
from measure import questions, score
from stage import SCENARIOS

JOURNALS = SCENARIOS.with_name("journals")
QUESTIONS = [(path.name, arguments) for path in sorted(SCENARIOS.iterdir())
             for arguments in questions(path.name)]
THEFT = JOURNALS / "threads", "--backward", "ip:203.0.113.77"


def text(*question, **options):
    return provcap("trace", *question, **options).stdout


@pytest.mark.parametrize("name, arguments", QUESTIONS)
def test_story_is_short_and_true_and_blames_nobody_else(name, arguments):
    story = text(JOURNALS / name, *arguments.split())
    assert score(story, questions(name)[arguments]).is_good, story


def test_measure_fails_the_closure():
    truth = questions("threads")[" ".join(THEFT[1:])]
    closure = score(text(*THEFT, "--possible"), truth)
    assert closure.recall == 1 and closure.innocents > 5 and closure.precision < 0.5
    assert score(text(*THEFT, "--depth", "2"), truth).recall < 1


def test_story_says_who_and_what_it_left_out():
    story, closure = text(*THEFT), json.loads(text(*THEFT, "-f", "json"))
    assert re.match(r"The last to send on .* was /usr/bin/curl .*as www-data, at .*\n"
                    r"It came from 203.0.113.5 through .*\nIt came from 203.0.113.6 ", story)
    unlikely = [node["name"] for node in closure["nodes"] if not node["likely"]]
    peers = set(re.findall(r"198\.51\.100\.\d+", " ".join(unlikely)))
    assert f"Left out: {len(unlikely)} other possible nodes, with {len(peers)} other peers" in story


def test_explain_gives_the_reason_of_each_rule_that_it_names():
    tree, _, reasons = text(*THEFT, "--explain").partition("\n[")
    assert re.search(r"out: .*198\.51\.100\..*\[other-request\]", tree)
    assert all(line.endswith("]") for line in tree.splitlines() if "─ " in line)
    assert set(re.findall(r" \[([a-z-]+)\]$", tree, re.M)) == set(
        re.findall(r"^\[?([a-z-]+)\] (?:In|Out): ", reasons, re.M))
    text(*THEFT, "--explain", "--possible", status=2)


def test_exclude_bars_a_node_from_story_and_closure():
    for options in [], ["--possible"]:
        tree = text(*THEFT, "--exclude", "/srv/out/.z", *options)
        assert "bin/curl" in tree and "customers.csv" not in tree


@pytest.mark.parametrize("journal", [*(JOURNALS / name for name in ("logins", "keep-alive")),
                                     Path(__file__).with_name("journal-odd")],
                         ids=lambda path: path.name)
def test_story_of_any_node_is_within_its_closure(journal):
    """The pids in the text are compared with the closure of the same question."""
    records = [json.loads(line)
               for line in provcap("export", journal, "-f", "json").stdout.splitlines()]
    flows = [each for each in records if each["type"] in ("file.write", "file.read", "pipe.read")]
    generator, steps = random.Random(1), 0
    for flow in generator.sample(flows, 8):
        question = [journal, generator.choice(["--backward", "--forward"]),
                    "id:" + flow[generator.choice(["file", "process"])]["id"],
                    *generator.choice([[], ["--since", flow["time"]], ["--depth", "3"]])]
        closure = json.loads(text(*question, "-f", "json"))
        told = set(map(int, re.findall(r"\(pid (\d+)\)", text(*question))))
        assert told <= {node.get("pid") for node in closure["nodes"] if node["likely"]}
        steps += len(told)
    assert steps > 8
