# SPDX-License-Identifier: GPL-2.0
"""Checks the ring's protocol under spin, and its source under ThreadSanitizer."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from machine import BUILD

MODEL = Path(__file__).with_name("ring.pml")


def explore(folder, *definitions):
    subprocess.run(["spin", "-a", *(f"-D{each}" for each in definitions), MODEL],
                   cwd=folder, check=True)
    # Partial order reduction is unsound for a model that uses "provided".
    subprocess.run("cc -O1 -w -DSAFETY -DNOREDUCE -DMEMLIM=8192 pan.c -o pan".split(),
                   cwd=folder, check=True)
    return subprocess.run(["./pan", "-m100000", "-n"], cwd=folder, check=True, text=True,
                          capture_output=True).stdout


@pytest.mark.parametrize("each", [1, pytest.param(2, marks=pytest.mark.full)])
@pytest.mark.parametrize("reader", ["OBSERVER", "RECORDER", "LIAR"])
def test_model_holds(tmp_path, report, reader, each):
    output = explore(tmp_path, f"READER={reader}", f"EACH={each}")
    assert "errors: 0" in output and not re.search("not completed|too small", output), output
    report(re.search(r"\S+ states, stored", output)[0])


@pytest.mark.parametrize("step, reader", [
    ("ATOMIC_HEAD", "RECORDER"), ("RELEASE", "RECORDER"), ("HOLD", "RECORDER"),
    ("POSITION_IN_COMMIT", "RECORDER"), ("SKIP", "RECORDER"), ("WAIT_FOR_COMMIT", "OBSERVER"),
    ("SECOND_LOOK_AT_TAIL", "OBSERVER"), ("ATOMIC_TAIL", "OBSERVER")])
def test_model_fails_without(tmp_path, step, reader):
    assert re.search("^pan:1: (assertion violated|invalid end state)",
                     explore(tmp_path, f"READER={reader}", f"WITHOUT={step}"), re.M)


def run_with_thread_sanitizer(case, options=""):
    return subprocess.run(
        ["setarch", "-R", BUILD / "threads/unit-tests"], text=True, capture_output=True,
        env={**os.environ, "CK_RUN_CASE": case, "CK_FORK": "no", "TSAN_OPTIONS": options})


def test_producers_and_recorder_do_not_race():
    result = run_with_thread_sanitizer("ring_recorder_gets_all_that_racing_producers_wrote")
    assert result.returncode == 0, result.stderr


def test_only_race_is_an_observers_copy_that_it_then_discards(tmp_path):
    case = "ring_overtaken_observer_sees_no_torn_record"
    assert "data race" in run_with_thread_sanitizer(case, "halt_on_error=1").stderr
    (tmp_path / "known").write_text("race:copy_record\n")
    result = run_with_thread_sanitizer(case, f"suppressions={tmp_path}/known history_size=7")
    assert result.returncode == 0, result.stderr
