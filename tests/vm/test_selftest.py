# SPDX-License-Identifier: GPL-2.0
"""Tests 'provcap selftest', and that a site whose prototype differs is left out."""

import json

import pytest

from journal import NOBODY, python

pytestmark = pytest.mark.portable

SELFTEST = 'provcap selftest >"$OUT/lines" 2>"$OUT/advice" && echo 0 || echo $?'


def lines_with(job, grade):
    return [" ".join(line.split()[1:]) for line in job.read("lines").splitlines()
            if line.startswith(grade)]


@pytest.mark.smoke
def test_every_act_is_recorded_beside_other_work_and_leaves_nothing(guest):
    job = guest.run(f"""
        load; daemon sh -c 'while :; do churn files 20; sleep 0.1; done'
        state() {{ ls -A /tmp /dev/mqueue; cat /proc/mounts /proc/sysvipc/*; }}
        state >before; {SELFTEST}; state | cmp - before
    """)
    assert job.read("stdout") == "0\n"
    # A tmpfs has no file flags before Linux 6.0.
    skipped = ["file flags"] if guest.series == "5.10" else []
    assert lines_with(job, "FAIL") == []
    assert [line.split(" cannot")[0] for line in lines_with(job, "skip")] == skipped
    assert len(lines_with(job, "ok")) == 41 - len(skipped)
    untried, = lines_with(job, "Not tried:")
    assert "module.load" in untried.split() and "file.read" not in untried.split()


@pytest.mark.smoke
def test_site_whose_prototype_differs_is_left_out_and_its_event_named(guest):
    """The module is shown BTF in which two functions have swapped names, and a type is renamed."""
    if guest.run("ls /sys/kernel/btf || true").read("stdout") == "":
        pytest.skip("this kernel has no BTF")
    job = guest.run(python(r"""
        import re
        swaps = {b"chmod_common": b"chown_common", b"chown_common": b"chmod_common",
                 b"kimage": b"kimagf"}
        btf = open("/sys/kernel/btf/vmlinux", "rb").read()
        open("btf", "wb").write(re.sub(rb"\0(chmod_common|chown_common|kimage)(?=\0)",
                                       lambda name: b"\0" + swaps[name[1]], btf))
    """) + f"""
        unload
        unshare -m sh -c 'mount --bind btf /sys/kernel/btf/vmlinux
                          insmod /usr/local/bin/provcap.ko'
        provcap status --json >"$OUT/status" || true
        dmesg | grep -q "chown_common() has another prototype"; {SELFTEST}; unload
    """)
    status = json.loads(job.read("status"))
    assert sorted(status["missing_sites"]) == ["chmod_common", "chown_common", "kimage_terminate"]
    assert status["degraded"] and job.read("stdout") == "1\n"
    assert lines_with(job, "FAIL") == ["file status not recorded: file.chmod file.chown"]
    assert "lacks some sites" in job.read("advice")


def test_event_that_the_policy_hides_is_named(guest):
    job = guest.run(f"load; policy 'disable: [file.symlink]'; {SELFTEST}; unload")
    assert job.read("stdout") == "1\n"
    assert lines_with(job, "FAIL") == ["names not recorded: file.symlink"]
    assert "the policy may hide" in job.read("advice")


def test_it_needs_root(guest):
    job = guest.run(f"load; {NOBODY} {SELFTEST}")
    assert job.read("stdout") != "0\n" and job.read("lines") == ""
    assert "root" in job.read("advice")
