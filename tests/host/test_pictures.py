# SPDX-License-Identifier: GPL-2.0
"""Tests the DOT and SVG forms of a trace."""
import re
import subprocess
import xml.etree.ElementTree as ElementTree
from pathlib import Path

from journal import provcap
from segments import synthesize

ODD, REAL_BUILD = (Path(__file__).parent / f"journal-{name}" for name in ("odd", "build"))
MARKUP = '"><img src=x onerror=alert(1)>&lt;'


def picture(journal, target, *options):
    return provcap("trace", journal, "--backward", target, "--format", "svg", *options).stdout


def test_hostile_names_stay_text_in_dot_and_svg():
    drawn = subprocess.run(["dot", "-Tsvg"],
                           input=provcap("export", ODD, "-f", "dot").stdout.encode(),
                           capture_output=True, check=True).stdout
    for document in picture(ODD, "from-hostile"), picture(ODD, "from-hostile", "-p"), drawn:
        root = ElementTree.fromstring(document)
        assert {element.tag.split("}")[1] for element in root.iter()} <= {
            "svg", "g", "title", "text", "path", "polygon", "polyline", "ellipse"}
        words = "".join(element.text for element in root.findall(".//{*}text"))
        assert MARKUP + "\\\\N\\x1b[2J" in words and "not\\xffutf8" in words
    assert "INCOMPLETE" in picture(ODD, "after-loss")


def test_large_trace_is_drawn_in_part_and_says_so(tmp_path):
    journal = synthesize(tmp_path, 11000)
    assert " x11000" in provcap("trace", journal, "--forward", "pid:1", "-f", "svg", "-p").stdout
    for target in "pid:1", "/include/1.h":
        drawn = provcap("trace", journal, "--forward", target, "-f", "svg", "--all").stdout
        assert drawn.count('class="node"') == 400
        assert re.search(r"only the 400 of \d+ boxes .* narrow it with", drawn)
    drawn = provcap("trace", journal, "--forward", "/include/1.h", "-f", "svg", "-p").stdout
    assert " x330" in drawn and "only the" not in drawn


def test_arrow_of_a_folded_box_says_how_many_it_is_true_of():
    for options in [], ["--possible"]:
        assert re.search(r"read by \(\d\d of the \d\d\)",
                         picture(REAL_BUILD, "/home/dev/app", *options))
