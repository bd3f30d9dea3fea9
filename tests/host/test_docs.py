# SPDX-License-Identifier: GPL-2.0
"""Checks that the manuals agree with the programs, the kernels' headers and each other."""

import os
import re
import subprocess
import sys

from alerts import SHIPPED
from machine import BUILD, KERNELS, SERIES, TOP


def test_event_reference_is_current():
    page = subprocess.check_output([sys.executable, TOP / "tests/tools/reference.py"], text=True)
    assert (TOP / "docs/events.md").read_text() == page, "run 'make reference'"


def help_of(*command):
    return subprocess.check_output([BUILD / command[0], *command[1:], "--help"], text=True)


def test_manuals_have_every_command_and_option():
    commands = re.findall(r"^  (\w+) ", help_of("provcap"), re.M)
    assert len(commands) > 10
    of_fleet = re.findall(r"^  (\w+) ", help_of("provcap-fleet"), re.M)
    for program, *command in [("provcap-ship",), *(("provcap", each) for each in commands),
                              *(("provcap-fleet", each) for each in of_fleet if each != "trace")]:
        page = (TOP / f"docs/man/{program}.1").read_text()
        options = set(re.findall(r"^  (?:-\w, )?-(-[\w-]+)", help_of(program, *command), re.M))
        assert all(f".It Cm {name}" in page for name in command)
        assert options and not {option for option in options - {"-help"}
                                if not re.search(rf" {option}(?![\w-])", page)}


def test_alerts_page_has_each_shipped_rule():
    rows = re.findall(r"^\| `(\w+)` \| (low|medium|high) \| (.*) \|$",
                      (TOP / "docs/alerts.md").read_text(), re.M)
    assert sorted(rows) == sorted((rule["name"], rule["level"], rule["title"]) for rule in SHIPPED
                                  if rule["level"] != "informational")


def coverage_rows():
    return re.findall(r"^\| (`.*?) \| (.*) \|$", (TOP / "docs/coverage.md").read_text(), re.M)


def test_coverage_page_has_each_system_call_once():
    listed = [call for calls, _ in coverage_rows() for call in re.findall(r"`(\w+)`", calls)]
    known = set()
    for series in SERIES:
        header = KERNELS / series / "headers/arch/x86/include/generated/uapi/asm/unistd_64.h"
        known |= set(re.findall(r"#define __NR_(\w+)", header.read_text())) - {"syscalls"}
    assert len(known) > 300 and sorted(listed) == sorted(known)


def test_coverage_page_names_real_events():
    named = {name for _, text in coverage_rows() for name in re.findall(r"`(\w+\.\w+)`", text)}
    events = re.findall(r"^\| \d+ \| `(\S+)`", (TOP / "docs/events.md").read_text(), re.M)
    assert named and named <= set(events)


def test_links_lead_somewhere():
    links = [(page, link) for page in [TOP / "README.md", *TOP.glob("docs/*.md")]
             for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())]
    assert links and not [link for page, link in links if not (page.parent / link).exists()]


def test_links_to_sections_name_real_headings():
    links = [(page.parent / path, anchor) for page in [TOP / "README.md", *TOP.glob("docs/*.md")]
             for target, anchor in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", page.read_text())
             for path in [target or page.name]]

    def anchors(page):
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
                for heading in re.findall(r"^#+ (.*)", page.read_text(), re.M)}

    assert links and not [(page, anchor) for page, anchor in links if anchor not in anchors(page)]


def test_examples_show_what_the_commands_print(tmp_path):
    examples = [example for page in ("investigating", "completeness", "health", "threat-model",
                                     "alerts")
                for example in re.findall(r"^```\n\$ (.*?)\n(.*?)^```",
                                          (TOP / f"docs/{page}.md").read_text(), re.M | re.S)]
    environment = dict(os.environ, PATH=f"{BUILD}:{os.environ['PATH']}",
                       XDG_CACHE_HOME=str(tmp_path), J="tests/host/journal-build")
    assert len(examples) >= 5
    for command, shown in examples:
        assert shown == subprocess.check_output(command, shell=True, cwd=TOP, env=environment,
                                                text=True), command
