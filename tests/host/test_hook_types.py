# SPDX-License-Identifier: GPL-2.0
"""Tests that the module does not build if a hook's prototype differs from its site's."""

import os
import re
import shutil
import subprocess

import pytest

from machine import KERNELS, SERIES, TOP

# These need a kernel's headers, which the quick tests do not install.
pytestmark = pytest.mark.heavy

# Each change swaps one type for another that the hook's body accepts just as well, so only
# the check of the prototype can object. The last column is what the compiler must say.
CHANGES = {
    "lsm": ("compat/alternative_sites.c", "(const struct inode *, context)",
            "(struct inode *, context)",
            "parameters are not those of security_inode_init_security_anon"),
    "function": ("hooks/kernel.c", "(u16, flags)", "(u32, flags)",
                 "parameters are not those of perf_event_bpf_event"),
    "private function": ("hooks/kernel.c", "(struct kimage *, image)", "(void *, image)",
                         "parameters are not those of kimage_terminate"),
    "module notifier": ("hooks/kernel.c", "on_module(unsigned long state", "on_module(int state",
                        "incompatible.pointer.type"),
    "tracepoint": ("hooks/cgroup.c", "(int, populated)", "(long, populated)",
                   "check_trace_callback_type_cgroup_notify_populated"),
    "entry": ("hooks/attribute.c", "(uid_t, user)", "(int, user)",
              "parameters are not those of chown_common"),
    "result": ("hooks/attribute.c", "(result_of_vfs_truncate, result)", "(int, result)",
               "result is not that of vfs_truncate"),
}


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    """A copy of the module's source, which the tests share so that it is probed only once."""
    top = tmp_path_factory.mktemp("hook-types")
    shutil.copytree(TOP / "module", top / "module")
    shutil.copytree(TOP / "include", top / "include")
    shutil.copy(TOP / "dkms.conf", top)
    return top / "module"


def compile_as(module, name, text):
    source = module / name
    source.write_text(text)
    source.with_suffix(".o").unlink(missing_ok=True)
    return subprocess.run(
        ["make", "-s", "-C", KERNELS / SERIES[0] / "headers", f"M={module}",
         name.replace(".c", ".o")],
        capture_output=True, text=True, env={**os.environ, "LC_ALL": "C"})


@pytest.mark.parametrize("name", sorted({change[0] for change in CHANGES.values()}))
def test_unchanged_hooks_compile(module, name):
    result = compile_as(module, name, (TOP / "module" / name).read_text())
    assert result.returncode == 0, result.stderr
    assert (module / name).with_suffix(".o").exists()


@pytest.mark.parametrize("kind", CHANGES)
def test_hook_with_a_wrong_type_does_not_compile(module, kind):
    name, right, wrong, complaint = CHANGES[kind]
    text = (TOP / "module" / name).read_text()
    assert text.count(right) == 1
    result = compile_as(module, name, text.replace(right, wrong))
    assert result.returncode != 0
    assert re.search(f"error: .*{complaint}", result.stderr), result.stderr
