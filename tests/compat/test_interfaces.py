# SPDX-License-Identifier: GPL-2.0
"""Tests on the host that each release's flags, keys, headers and library still work today."""

import json
import re

import pytest

from journal import provcap
from machine import BUILD, TOP
from promises import (EACH_RELEASE, assert_same_records, build_reader, example_of, keys_in,
                      released, require_build, run)

pytestmark = [pytest.mark.heavy, EACH_RELEASE]

TODAYS_HEADERS = [f"-I{TOP}/include", f"-I{TOP}/userspace/api"]
# These count the entries of a table, so they grow with it.
COUNTS = {"PROVCAP_EVENT_LIMIT", "PROVCAP_FIELD_LIMIT"}


@pytest.fixture(autouse=True)
def built(release):
    require_build(release)


def journals_of(release):
    return [release.fixture / "journal", *sorted(release.source.glob("tests/host/journal-*"))]


def accepted_words(help_text):
    """Returns the flags in a command's help, and the formats that it offers."""
    flags = re.findall(r"^  (?:(-\w), )?(--[\w-]+=?)", help_text, re.M)
    formats = [each.split("|") for each in re.findall(r"\w+(?:\|[\w-]+)+", help_text)]
    return {word for group in flags + formats for word in group if word}


def test_every_command_flag_and_format_remains(release):
    commands = re.findall(r"^  (\w+) ", released(release, "--help"), re.M)
    assert len(commands) > 10
    for program, *command in [("provcap-ship",), *(("provcap", each) for each in commands)]:
        old = accepted_words(run(release.prefix / "bin" / program, *command, "--help"))
        new = accepted_words(run(BUILD / program, *command, "--help"))
        assert "--help" in old and old <= new, command


def without_corrected(line):
    """Takes out of an OCSF event the values that release 1 got wrong, and no others."""
    event = json.loads(line)
    code = event["metadata"]["event_code"]
    if code == "process.exec":
        for key in "uid", "name", "file":
            event["actor"]["process"].pop(key, None)
    if code == "credential.change":
        for key in "activity_id", "activity_name", "type_uid":
            del event[key]
    if code == "file.hash":
        del event["file"]["name"]
    if event.get("file", {}).get("path", "").startswith("/dev/"):
        del event["file"]["type_id"]
    if "connection_info" in event:
        del event["connection_info"]["direction_id"]
        # The two ends may have changed places, but must both still be there.
        event |= {key: {} for key in ("src_endpoint", "dst_endpoint") if key in event}
    return json.dumps(event)


@pytest.mark.parametrize("format", ["json", "ocsf"])
def test_exports_keep_every_record_and_key(release, format):
    for journal in journals_of(release):
        old = released(release, "export", journal, "--format", format)
        new = provcap("export", journal, "--format", format).stdout
        # An OCSF event names the version of the program that exported it.
        version = released(release, "--version").split()[1], provcap("--version").stdout.split()[1]
        old = old.replace(*(f'"version":"{each}"' for each in version))
        if format == "ocsf":
            old = "\n".join(map(without_corrected, old.splitlines()))
        assert_same_records(old, new)


@pytest.mark.parametrize("direction, name", [("--backward", "final"), ("--forward", "secret")])
def test_traces_keep_every_key(release, tmp_path, direction, name):
    question = ["trace", release.fixture / "journal", direction, f"/scratch/job1/{name}",
                "--format", "json"]
    old = keys_in(json.loads(released(release, *question, "--index", tmp_path / "old")))
    assert len(old) > 5 and old <= keys_in(json.loads(provcap(*question).stdout))


def test_policies_mean_what_they_meant(release, tmp_path):
    """The release prints what it makes of today's reading of each file, and of the file itself."""
    known = set(re.findall(r"^\.It Cm (\w+)", (
        release.prefix / "share/man/man5/provcap-policy.5").read_text(), re.M))
    every_key = release.fixture / "every-key.yaml"
    assert known and known <= set(re.findall(r"(\w+):", every_key.read_text()))
    for policy in every_key, *release.prefix.glob("share/provcap/policies/*"):
        (tmp_path / "read.yaml").write_text(provcap("policy", "check", policy).stdout)
        assert released(release, "policy", "check", tmp_path / "read.yaml") == released(
            release, "policy", "check", policy)


def every_header_of(release):
    folder = release.prefix / "include"
    return "".join(f"#include <{path.relative_to(folder)}>\n" for path in folder.rglob("*.h"))


def test_constants_keep_their_names_and_values(release, tmp_path):
    includes, old_headers = every_header_of(release), [f"-I{release.prefix}/include"]
    expanded = run("cc", "-E", "-P", "-dD", *old_headers, "-", input=includes)
    names = set(re.findall(r"^#define (PROVCAP_\w+) ", expanded, re.M))
    names |= set(re.findall(r"\bPROVCAP_\w+", re.sub(r"(?m)^#.*", "", expanded)))
    assert len(names) > 200
    shown = "".join(f'printf(_Generic({name}, char *: "{name} %s\\n", default: "{name} %lld\\n"), '
                    f"_Generic({name}, char *: {name}, default: (long long){name}));\n"
                    for name in sorted(names))

    def values(headers):
        run("cc", *headers, "-o", tmp_path / "values", "-x", "c", "-",
            input=f"#include <stdio.h>\n{includes}int main(void) {{ {shown} }}")
        return dict(line.split() for line in run(tmp_path / "values").splitlines())

    old, new = values(old_headers), values(TODAYS_HEADERS)
    for name, value in old.items():
        assert new[name] == value or (name in COUNTS and int(new[name]) > int(value)), name


def test_structures_keep_each_member_in_its_place(release, tmp_path):
    includes = every_header_of(release)
    names = [name for header in release.prefix.glob("include/provcap/*.h")
             for name in re.findall(r"^struct (\w+) {", header.read_text(), re.M)]

    def members(headers):
        run("cc", "-g", "-fno-eliminate-unused-debug-types", *headers, "-c", "-o",
            tmp_path / "types.o", "-x", "c", "-", input=includes)
        layouts = run("gdb", "-nx", "-batch", *(f"-ex=ptype /o struct {name}" for name in names),
                      tmp_path / "types.o").split("type = struct ")[1:]
        # A member that is reserved may be given a use later.
        return {(layout.split()[0], *member) for layout in layouts
                for member in re.findall(r"/\* +(\d+) +\| +(\d+) \*/ +(.*;)", layout)
                if "reserved" not in member[2]}

    old = members([f"-I{release.prefix}/include"])
    assert len(old) > 100 and old <= members(TODAYS_HEADERS)


@pytest.mark.parametrize("headers", ["released", "today's"])
def test_programs_of_the_library_work_with_todays(release, todays_library, tmp_path, headers):
    flags = [f"-I{release.prefix}/include"] * (headers == "released") + todays_library
    journal = release.fixture / "journal"
    run("cc", "-Wall", "-Werror", "-o", tmp_path / "example", "-x", "c", "-", *flags,
        input=example_of(release, "libprovcap.3"))
    assert_same_records(
        released(release, "export", journal, "--format", "json", "--type", "process.exec"),
        run(tmp_path / "example", journal))

    lines = [line.split(" ", 3)
             for line in run(build_reader(tmp_path, flags), journal).splitlines()]
    assert_same_records(released(release, "export", journal, "--format", "json"),
                        "\n".join(line[3] for line in lines))
    for seq, kind, size, text in lines:
        record = json.loads(text)
        assert (int(seq), kind) == (record["seq"], record["type"])
        if kind == "process.exec":
            assert int(size) == len(record["file"]["path"])
