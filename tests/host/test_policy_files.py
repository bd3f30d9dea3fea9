# SPDX-License-Identifier: GPL-2.0
"""Tests how "provcap policy check" reads and prints policy files, which needs no module."""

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
    "~", "disable: null\ncgroups: {include: ~}\ncapture_env: ''\nsample: 'NULL'",
    "{}\n--- ''\n--- *nothing\n",
    (TOP / "userspace/packaging/policies/default.yaml").read_text(),
], ids=range(12))
def test_ways_to_say_the_default(check, text):
    assert check(text) == check("") == (
        "argv_max_bytes: 4096\ncapture_env: false\nflow_cache: true\n")


@pytest.mark.parametrize("text, cause", [
    ("exclude_path_prefix: [/a]", "unknown key 'exclude_path_prefix'"),
    ("cgroups: {includes: [/a]}", "unknown key 'includes'"),
    ("capture_env: false", "given twice"),
    ("cgroups: {include: [], include: []}", "the key 'include' is given twice"),
    ("cgroups: [/a]", "expected keys"),
    ("flow_cache: [true]", "expected a single value"),
    ("exclude_comms: [[cc1]]", "expected a single value"),
    ("[a]: b", "a key must be a single value"),
    ("exclude_comms: [*nothing]", "No anchor found"),
    ("exclude_comms: &loop [*loop]", "No anchor found"),
    ('exclude_comms: ["a\\0b"]', "cannot hold a NUL"),
    ("--- {}", "a second document"),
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


def test_printed_text(check):
    assert check(EVERY_KEY) == """\
always_include_path_prefixes:
- /etc
- /root/.ssh
exclude_path_prefixes:
- /builds
- "/nix/st\\xF6re"
exclude_comms:
- '#'
- 'a: b'
- cc1
- null
- ~
exclude_uids:
- 998
include_only:
  file.open:
  - /etc
  - /home
disable:
- capability.use
cgroups:
  include:
  - /system.slice/web.service
  exclude:
  - /user.slice
sample:
  file: 1e-06
  network: 0.5
argv_max_bytes: 100
capture_env: true
flow_cache: false
exclude_paths_in_all_mounts: true
"""


def test_alias_means_what_it_names(check):
    assert check("exclude_path_prefixes: &both [&one /a, /b]\n"
                 "include_only: {file.open: *both, file.read: [*one]}") == check(
                     "exclude_path_prefixes: [/a, /b]\n"
                     "include_only: {file.open: [/a, /b], file.read: [/a]}")


@pytest.mark.parametrize("text", [
    "exclude_comms:\n- builds\nexclude_path_prefixes:\n- builds\n",
    "exclude_comms:\n- &name builds\nexclude_path_prefixes:\n- *name\n",
    "include_only:\n  process.fork: []\n  file.open: [/a]\n  process.exec: [/a]\n",
], ids=["same-text", "alias", "same-section"])
def test_line_is_that_of_the_use_that_is_wrong(check, text):
    assert check(text, status=1).startswith("provcap: p.yaml:4: ")


@pytest.mark.parametrize("text, cause", [
    ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(64)),
     "p.yaml:3: this is nested more deeply"),
    (f"a: &a [{'x, ' * 2000}]\nb: [{'*a, ' * 2000}]",
     "p.yaml:2: with its aliases expanded, a policy can have at most 1048576 values"),
    (f"exclude_path_prefixes: [&a {'/' * 100000}, {'*a, ' * 100000}]",
     "p.yaml:1: with its aliases expanded, a policy can have at most 64 MiB"),
], ids=["deep", "wide", "long"])
def test_alias_bomb_is_refused(check, text, cause):
    assert cause in check(text, status=1)


def test_limits_are_refused(check):
    assert "at most 16384 rules" in check(f"exclude_uids: {list(range(16385))}", status=1)
    assert "nested more deeply" in check("[" * 100000, status=1)
    assert "8 MiB" in provcap("policy", "check", "/dev/zero", status=1).stderr


@pytest.mark.parametrize("text, cause", [
    ("exclude_path_prefixes: [HERE/link/not/yet/made]", "leads to HERE/real/not/yet/made"),
    ("include_only: {file.write: [HERE/dangling]}", "leads to HERE/gone"),
    ("always_include_path_prefixes: ['/home/user?/.ssh']", "no wildcards"),
    ("exclude_path_prefixes: ['/srv/{a,b}']", "no wildcards"),
    ("cgroups: {include: ['/system.slice/web[12].service']}", "no wildcards"),
    ("exclude_comms: ['cc1*']", "no wildcards"),
    ("exclude_comms: [/usr/bin/cc]", "only the last part"),
    ("exclude_path_prefixes: [/home/$USER]", "not expanded"),
    ("exclude_path_prefixes: ['/builds ']", "ends with a space"),
    ("exclude_path_prefixes: [/a /b]", "taken as one path"),
    ("exclude_path_prefixes: [/a/b]\nalways_include_path_prefixes: [/a]", "hides nothing"),
    ("exclude_path_prefixes: [/a]\ninclude_only: {file.open: [/a/b]}", "keeps nothing"),
    ("disable: [file.open]\ninclude_only: {file.open: [/a]}", "is disabled"),
    ("cgroups: {include: [/a], exclude: [/a]}", "also excluded"),
    ("exclude_path_prefixes: [HERE/real/new, 'HERE/a[1]']", None),
    ("exclude_path_prefixes: [/a]\nalways_include_path_prefixes: [/a/b, /ab]", None),
    *((path.read_text(), None) for path in sorted(TOP.glob("userspace/packaging/policies/*"))),
], ids=lambda value: str(value)[:30])
def test_rule_without_effect_gets_a_warning(tmp_path, text, cause):
    for name in "real", "a[1]":
        (tmp_path / name).mkdir()
    (tmp_path / "link").symlink_to("real")
    (tmp_path / "dangling").symlink_to("gone")
    (tmp_path / "p.yaml").write_text(text.replace("HERE", str(tmp_path)))
    said = provcap("policy", "check", tmp_path / "p.yaml").stderr.replace(str(tmp_path), "HERE")
    assert [line.startswith("provcap: warning: HERE/p.yaml: ") and cause in line
            for line in said.splitlines()] == [True] * bool(cause)
