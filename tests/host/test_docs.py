# SPDX-License-Identifier: GPL-2.0
"""Pages that must keep up with the source."""

import subprocess
import sys

from machine import TOP


def test_event_reference_is_current():
    page = subprocess.check_output([sys.executable, TOP / "tests/tools/reference.py"], text=True)
    assert (TOP / "docs/events.md").read_text() == page, "run 'make reference'"
