# SPDX-License-Identifier: GPL-2.0
"""Checks the barriers of the ring and of the tables against the kernel's memory model."""

import re
import subprocess
from pathlib import Path

import pytest

from machine import CACHE

pytestmark = pytest.mark.full

HERD = CACHE / "provcap/herd"
LITMUS = Path(__file__).with_name("litmus")
# Each test's bad outcome must become possible when one barrier is replaced like this.
WEAKENED = {
    "commit": ("smp_store_release(commit, 1)", "WRITE_ONCE(*commit, 1)"),
    "overwrite": ("smp_rmb();", ""),
    "hold": ("smp_store_release(hold, 1)", "WRITE_ONCE(*hold, 1)"),
    "wakeup": ("smp_store_mb(", "WRITE_ONCE("),
    "inflight": ("cmpxchg(", "cmpxchg_relaxed("),
}


def bad_outcome(folder, text):
    """Returns "Never" or "Sometimes"."""
    (folder / "test.litmus").write_text(text)
    libraries = HERD / "usr/lib/x86_64-linux-gnu"
    output = subprocess.check_output(
        [libraries / "ld-linux-x86-64.so.2", "--library-path", libraries, HERD / "usr/bin/herd7",
         "-set-libdir", HERD / "usr/share/herdtools7/herd", "-conf", "linux-kernel.cfg",
         folder / "test.litmus"], cwd=HERD / "linux/tools/memory-model", text=True)
    return re.search(r"^Observation \S+ (\w+)", output, re.M)[1]


@pytest.mark.parametrize("name", sorted(path.stem for path in LITMUS.glob("*.litmus")))
def test_barrier_is_sufficient_and_needed(tmp_path, name):
    text = (LITMUS / f"{name}.litmus").read_text()
    assert bad_outcome(tmp_path, text) == "Never"
    assert bad_outcome(tmp_path, text.replace(*WEAKENED[name])) == "Sometimes"
