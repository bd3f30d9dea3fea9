# SPDX-License-Identifier: GPL-2.0
"""What "policy check" makes of files, with no module."""

import pytest

from journal import provcap
from machine import TOP

EVERY_KEY = """\
always_include_path_prefixes: [/etc, /root/.ssh]
exclude_path_prefixes: [/builds, /nix/störe]
exclude_comms: [cc1, "null", "~", "a: b", "#"]
exclude_uids: [998]
include_only: {file.open: [/etc, /home]}
disable: [capability.use]
cgroups: {include: [/system.slice/web.service], exclude: [/user.slice]}
sample: {file: 0.000001, network: 0.5}
argv_max_bytes: 100
capture_env: true
flow_cache: false
exclude_paths_in_all_mounts: true
"""


@pytest.fixture
def check(tmp_path):
    def run(text, status=0):
        path = tmp_path / "p.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        result = provcap("policy", "check", path, status=status)
        return result.stderr.replace(f"{tmp_path}/", "") if status else result.stdout
    return run


def test_what_is_printed_means_the_same(check):
    printed = check(EVERY_KEY)
    assert check(printed) == printed
    for line in EVERY_KEY.splitlines():
        assert check(EVERY_KEY.replace(line, "")) != printed


@pytest.mark.parametrize("text", [
    EVERY_KEY.replace("\n", "\r\n"), "\ufeff" + EVERY_KEY, EVERY_KEY.encode("utf-16"),
    EVERY_KEY.replace("\n", "  # why\n\n"), EVERY_KEY.rstrip(), f"---\n{EVERY_KEY}...\n",
    f"{EVERY_KEY}---\n", EVERY_KEY.replace("/builds", "/builds/, //builds"),
    EVERY_KEY.replace("true", "Yes"), "\n".join(reversed(EVERY_KEY.splitlines())),
], ids=["crlf", "bom", "utf-16", "comments", "no-newline", "markers", "empty-document", "slashes",
        "yes", "order"])
def test_file_as_people_save_it(check, text):
    assert check(text) == check(EVERY_KEY)


@pytest.mark.parametrize("text", [
    "\n", "\ufeff", "# nothing\n", "---\n", "{}", "disable: []\nsample: {}\ncgroups:\n",
    "exclude_comms:\n# - cc1\n", "argv_max_bytes: 4096\nsample: {file: 1}",
    (TOP / "userspace/packaging/policies/default.yaml").read_text(),
], ids=range(9))
def test_ways_to_say_the_default(check, text):
    assert check(text) == check("") == (
        "argv_max_bytes: 4096\ncapture_env: false\nflow_cache: true\n")


@pytest.mark.parametrize("text, cause", [
    ("exclude_path_prefix: [/a]", "unknown key 'exclude_path_prefix'"),
    ("cgroups: {includes: [/a]}", "unknown key 'includes'"),
    ("capture_env: false", "given twice"),
    ("flow_cache: ture", "expected true or false"),
    ("exclude_path_prefixes: /a", "expected a list"),
    ("exclude_path_prefixes: [builds]", "must start with /"),
    ("exclude_path_prefixes: [/a/../b]", "the real one"),
    ("exclude_path_prefixes: [/a/*]", "no wildcards"),
    ("exclude_comms: [a-name-that-is-too-long]", "1 to 15 bytes"),
    ("exclude_uids: [-1]", "whole number"),
    ("exclude_uids: [4294967296]", "whole number"),
    ("disable: [file.opne]", "no such event"),
    ("disable: [sensor.lost]", "cannot be disabled"),
    ("include_only: {process.exec: [/a]}", "only events of the file class"),
    ("cgroups: {include: [/sys/fs/cgroup/a]}", "leave out /sys/fs/cgroup"),
    ("sample: {file: 10%}", "from 0 to 1"),
    ("argv_max_bytes: 32769", "at most 32768"),
    ("\tdisable: []", "not tabs"),
    ('exclude_comms: ["\\e[2J is far too long"]', "\\x1b[2J"),
    *((f"sample: {{{name}: 0.5}}", "every trace depends on the others")
      for name in ("process", "credential", "kernel", "module", "enclave", "sensor")),
])
def test_bad_file_gets_its_line_and_cause(check, text, cause):
    line, = check(f"# Mine\ncapture_env: true\n\n{text}\n", status=1).splitlines()
    assert line.startswith("provcap: p.yaml:4: ") and cause in line


def test_limits_are_refused(check):
    assert "at most 16384 rules" in check(f"exclude_uids: {list(range(16385))}", status=1)
    assert "nested more deeply" in check("[" * 100000, status=1)
    assert "8 MiB" in provcap("policy", "check", "/dev/zero", status=1).stderr
