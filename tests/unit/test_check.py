# SPDX-License-Identifier: GPL-2.0
"""Runs each Check test in this folder as a test of its own."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from machine import BUILD

NAMES = [name for source in sorted(Path(__file__).parent.glob("*.c"))
         for name in re.findall(r"^TEST\((\w+)\)", source.read_text(), re.M)]


@pytest.mark.parametrize("name", NAMES)
def test_check(name):
    subprocess.run([BUILD / "sanitized" / "unit-tests"], check=True,
                   env={**os.environ, "CK_RUN_CASE": name})
