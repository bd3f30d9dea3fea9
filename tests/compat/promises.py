# SPDX-License-Identifier: GPL-2.0
"""Helps the tests of this folder to run an earlier release, and to compare its answers."""

import json
import re
import subprocess

import pytest

from journal import provcap
from machine import TOP
from releases import RELEASES

EACH_RELEASE = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def require_build(release):
    if not release.in_history():
        pytest.skip(f"{release.name} is built from commit {release.commit[:7]}, "
                    "which is not in this checkout's git history")
    assert (release.folder / "ready").exists(), "run 'make releases'"


def run(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def released(release, *arguments):
    """Returns what the release's own provcap prints."""
    return run(release.prefix / "bin/provcap", *arguments)


def example_of(release, page):
    """Returns the C program in one of the release's manual pages."""
    text = (release.prefix / f"share/man/man{page[-1]}" / page).read_text()
    return re.search(r"^\.Bd[^\n]*\n(.*?)^\.Ed", text, re.S | re.M)[1].replace("\\e", "\\")


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def only_keys_of(old, new):
    """Returns `new` without the keys that were added since `old`, at any depth."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: only_keys_of(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(only_keys_of, old, new))
    return new


def keys_in(value, path=""):
    """Returns the path of every key in a JSON value, with the kind of what it holds."""
    if isinstance(value, dict):
        return set().union(*(keys_in(item, f"{path}.{key}") for key, item in value.items()))
    if isinstance(value, list):
        return set().union(*(keys_in(item, f"{path}[]") for item in value))
    return {(path, "number" if type(value) in (int, float) else type(value).__name__)}


def assert_same_records(old_text, new_text):
    old, new = json_lines(old_text), json_lines(new_text)
    assert len(new) == len(old) > 0
    for old_record, new_record in zip(old, new):
        assert only_keys_of(old_record, new_record) == old_record


def assert_read_whole(journal, key, old_export):
    """Checks that today's provcap verifies a journal, and exports what its release exported."""
    assert provcap("verify", journal, "--key", key).stdout.startswith("OK")
    export = provcap("export", journal, "--format", "json")
    assert export.stderr == ""
    assert_same_records(old_export, export.stdout)


def build_reader(folder, flags):
    run("cc", "-Wall", "-Werror", "-o", folder / "reader", TOP / "tests/compat/reader.c", *flags)
    return folder / "reader"
