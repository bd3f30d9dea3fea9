# SPDX-License-Identifier: GPL-2.0
"""Tests each release's programs against today's module, and today's against its module."""

import json
import shutil

import pytest

from journal import Journal, provcap
from machine import BUILD, TOP
from promises import (EACH_RELEASE, assert_read_whole, build_reader, example_of, json_lines,
                      keys_in, released, require_build, run)

pytestmark = EACH_RELEASE
EACH_MIX = pytest.mark.parametrize("programs, module", [("old", "new"), ("new", "old")],
                                   ids=["old_programs", "old_module"])
SESSION = (TOP / "tests/compat/session").read_text()


@pytest.fixture
def mixed(release, guest, tmp_path):
    """A function that runs a script with the "old" or "new" programs and module.

    The files in `tmp_path` are in the script's PATH.
    """
    require_build(release)
    choices = {"old": (release.prefix / "bin/provcap", release.module(guest.series)),
               "new": (BUILD / "provcap", BUILD / "kernels" / guest.series / "module/provcap.ko")}

    def run_script(programs, module, script):
        folder = guest.share / "mixed"
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(tmp_path, folder)
        shutil.copy(choices[programs][0], folder)
        shutil.copy(choices[module][1], folder)
        return guest.run(f"""
            rm -rf /tmp/mixed; cp -r /share/mixed /tmp; PATH=/tmp/mixed:$PATH
            unload; insmod /tmp/mixed/provcap.ko
            {script}""")

    yield run_script
    if guest.alive:
        guest.run("unload; rm -rf /tmp/mixed")


@EACH_MIX
def test_record_seals_a_journal_that_is_whole(mixed, release, programs, module):
    job = mixed(programs, module, SESSION)
    journal = Journal(job)
    assert journal.path("secret") in journal.backward("final")
    assert journal.find("socket.connect") and journal.find("file.hash")
    assert journal.one("file.unlink", file="secret")["process"]["comm"] == "rm"
    assert not journal.find("sensor.lost", cause="damaged") and journal.lost() == 0
    if programs == "old":
        assert_read_whole(journal.folder, job.folder / "key",
                          released(release, "export", journal.folder, "--format", "json"))
    else:
        provcap("verify", journal.folder, "--key", job.folder / "key")


@pytest.mark.parametrize("programs", ["old", "new"])
def test_only_a_recorder_that_knows_of_bursts_gets_them(mixed, programs):
    journal = Journal(mixed(programs, "new", """
        unload; insmod /tmp/mixed/provcap.ko burst_after=3
        provcap record -q -o "$OUT/journal" -- sh -c 'mkfifo forth back
            while read -r line; do echo; done <forth >back &
            for n in $(seq 200); do echo; read -r line; done >forth <back'
    """))
    writes = journal.find("pipe.write", file="forth")
    assert writes and any(each.get("burst") for each in writes) == (programs == "new")


@EACH_MIX
def test_tail_and_read_show_an_event(mixed, programs, module):
    job = mixed(programs, module, """
        daemon provcap tail --format json --type file.create >json
        daemon provcap tail >text
        # The pattern must not match the record of grep's own arguments.
        in_text() { grep -q "file[.]path=$PWD/marker" text; }
        seen() { rm -f marker; : >marker; grep -q /marker json && in_text; }
        await seen
        grep -m 1 /marker json; cp text "$OUT"; cat /dev/provcap >read; cp read "$OUT"
    """)
    event = json.loads(job.read("stdout"))
    assert (event["type"], event["file"]["path"]) == ("file.create", f"{job.cwd}/marker")
    line, = [each for each in job.read("read").splitlines() if each.startswith(f"{event['seq']} ")]
    assert line.split()[2] == "file.create" and f"file.path={job.cwd}/marker" in line
    assert f"file.path={job.cwd}/marker" in job.read("text")


def test_status_has_every_key_and_metric_in_each_mix(mixed, guest):
    def status(programs, module):
        job = mixed(programs, module, """
            start_recorder; provcap status --json; echo $recorder >"$OUT/pid"
            provcap status --prometheus >"$OUT/metrics"; provcap status >"$OUT/text"; stop_recorder
        """)
        answer = json.loads(job.read("stdout"))
        assert answer["events_emitted"] > 0 and guest.engine in job.read("text")
        assert answer.items() >= {"engine": guest.engine, "degraded": False, "missing_sites": [],
                                  "recorder_pid": int(job.read("pid"))}.items()
        return keys_in(answer) | {line.split()[0] for line in job.read("metrics").splitlines()
                                  if line.startswith("provcap_") and "version=" not in line}

    old = status("old", "old")
    for mix in ("old", "new"), ("new", "old"), ("new", "new"):
        assert old <= status(*mix), mix


@EACH_MIX
def test_policy_is_applied_shown_and_obeyed(mixed, release, tmp_path, programs, module):
    every_key = shutil.copy(release.fixture / "every-key.yaml", tmp_path)
    job = mixed(programs, module, """
        provcap policy apply /tmp/mixed/every-key.yaml; provcap policy show >"$OUT/shown"
        mkdir hidden; policy "exclude_path_prefixes: [$PWD/hidden]"
        provcap record -q -o "$OUT/journal" -- touch hidden/file kept
    """)
    assert released(release, "policy", "check", job.folder / "shown") == released(
        release, "policy", "check", every_key)
    journal = Journal(job)
    assert journal.find("file.create", file="kept") and not journal.find(file="hidden/file")


@EACH_MIX
def test_example_of_the_device_follows_the_ring(mixed, release, tmp_path, programs, module):
    """The release's example is built with the release's headers, or with today's."""
    headers = release.prefix / "include" if programs == "old" else TOP / "include"
    run("cc", "-Wall", "-Werror", f"-I{headers}", "-o", tmp_path / "example", "-x", "c", "-",
        input=example_of(release, "provcap.4"))
    job = mixed(programs, module, """
        daemon example >opened; : >wanted
        seen() { cat /proc/version wanted >/dev/null; grep -q "opened $PWD/wanted" opened; }
        await seen; provcap policy show
    """)
    assert "/proc" in job.read("stdout")


@pytest.mark.parametrize("module", ["old", "new"])
def test_program_of_the_library_reads_the_device(mixed, release, todays_library, tmp_path, module):
    build_reader(tmp_path, [f"-I{release.prefix}/include", *todays_library])
    job = mixed("new", module, """
        seen() { rm -f marker; : >marker; reader >lines; grep "file.create.*/marker" lines; }
        await seen
    """)
    seq, kind, size, text = job.read("stdout").splitlines()[0].split(" ", 3)
    event, = json_lines(text)
    assert event["file"]["path"] == f"{job.cwd}/marker"
    assert (int(seq), kind, int(size)) == (event["seq"], "file.create", len(event["file"]["path"]))
