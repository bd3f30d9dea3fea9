# SPDX-License-Identifier: GPL-2.0
"""Narrowing and folding, on the journals that tests/tools/fixtures.py records."""
import json
import re
from pathlib import Path

from journal import provcap, trace_of

DEMO, ODD, BUILD = (Path(__file__).parent / f"journal-{name}" for name in ("v1", "odd", "build"))


def text(journal, *options):
    return provcap("trace", journal, *options).stdout


def test_demo_fits_one_screen():
    lines = text(DEMO, "--backward", "/home/demo/tool/setup.sh", "--possible").splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 100


def test_build_folds_tenfold_and_still_leads_to_the_download(report):
    folded, whole = (text(BUILD, "--backward", "/home/dev/app", how) for how in ("-p", "--all"))
    nodes, lines = len(trace_of(BUILD, "--backward", "/home/dev/app").nodes), folded.count("\n")
    assert nodes >= 10 * lines and " x60" not in whole and "Folded" not in whole
    assert re.search(r"cc1 x\d\d\b", folded) and re.search(r"Folded: \d+ like nodes", folded)
    assert re.search(r"read /home/dev/include/limits.h\n.*written by /usr/bin/curl.*\n"
                     r"(.*\n)?.*received from tcp 127.0.0.1:\d+ -> 127.0.0.1:8000", folded)
    report(f"{nodes} nodes in {lines} lines")


def test_folding_spares_a_change_of_credentials():
    tree = text(ODD, "--backward", "whole", "--possible")
    assert re.search(r"read /\S+/\*\.txt x8\n", tree) and "/usr/bin/cp x8" in tree
    assert all(f"setpriv --reuid {n}" in tree and f"part{n}.txt" in tree for n in (9, 10))


def test_depth():
    script = "--backward", "/home/demo/tool/setup.sh"
    assert "/usr/bin/tar" in trace_of(DEMO, *script, "--depth", "1")
    assert "/home/demo/tool.tar" not in trace_of(DEMO, *script, "--depth", "1")
    assert "/home/demo/tool.tar" in trace_of(DEMO, *script, "--depth", "2")
    assert "more beyond --depth 2" in text(DEMO, *script, "--depth", "2")
    assert trace_of(DEMO, *script, "--depth", "99").names == trace_of(DEMO, *script).names


def test_since_and_until():
    script = "--backward", "/home/demo/tool/setup.sh"
    started = json.loads(provcap("export", DEMO, "-f", "json", "--type", "process.exec",
                                 "--process", "tar").stdout)["time"]
    late = trace_of(DEMO, *script, "--since", started)
    assert "/home/demo/tool.tar" in late and "/usr/bin/curl" not in late
    early = trace_of(DEMO, "--forward", "/srv/www/tool.tar", "--until", started)
    assert "/home/demo/tool.tar" in early and script[1] not in early


def test_to_keeps_only_the_paths_between():
    ends = "/home/demo/secret.txt", "/srv/www/loot.txt"
    forward = trace_of(DEMO, "--forward", ends[0], "--to", ends[1])
    assert {name.split()[0] for name in forward.names} == {
        *ends, "/usr/bin/dash", "/usr/bin/curl", "tcp", "/usr/bin/python3.11"}
    assert trace_of(DEMO, "--backward", ends[1], "--to", ends[0]).names == forward.names
    assert "Nothing in the journal" in text(
        DEMO, "--forward", ends[0], "--to", "/home/demo/tool.tar")


def test_name_of_several_things_says_which_was_taken():
    result = provcap("trace", ODD, "--backward", "former")
    taken, deleted, renamed = result.stderr.splitlines()[1:]
    assert "taken" in taken and "/former (deleted)" in deleted and "/latter" in renamed
    assert "renamed by /usr/bin/mv" in text(ODD, "--backward", renamed.split()[1])
    assert "deleted by /usr/bin/rm" in text(ODD, "--backward", deleted.split()[1])
    assert "by /usr/bin/" not in result.stdout.replace("by /usr/bin/dash", "")
