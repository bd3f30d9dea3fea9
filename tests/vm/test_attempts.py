# SPDX-License-Identifier: GPL-2.0
"""Tests refused operations and failed connections, and changes of times, flags and the clock."""

import json
from collections import Counter

import pytest

from journal import NOBODY, provcap, python, record
from machine import PACKAGES

AS_NOBODY = """
    import ctypes, errno, os, socket
    libc = ctypes.CDLL(None, use_errno=True)
    def refused(call, *arguments):
        try:
            call(*arguments)
        except PermissionError:
            return
        raise SystemExit(f"{call} {arguments} was not refused")
    def raw(number, *arguments):
        if libc.syscall(number, *arguments) < 0:
            raise OSError(ctypes.get_errno(), "")
    os.setgroups([]); os.setgid(65534); os.setuid(65534)
"""
FILES = """
    mkdir -m 700 shut; mkdir -m 1777 sticky; mkdir empty
    echo word >shut/inside; echo word >secret; chmod 600 secret; ln -s secret link
    echo word >plain; echo word >sticky/theirs; ln -s shut/inside into
    cp /bin/true mine; chmod 700 mine; echo word >open-to-all; chmod 666 open-to-all
"""


def denials(journal, **wanted):
    """Counts the attempts by operation, error and path, with the job's folder left out."""
    counts = Counter()
    for each in journal.find("access.denied", **wanted):
        path = each.get("file", {}).get("path", "").removeprefix(journal.job.cwd + "/")
        counts[each["operation"], each["error"], path] += each["count"]
    return counts


@pytest.mark.smoke
def test_each_refusal_by_mode_has_its_true_object(guest):
    journal = record(guest, python(AS_NOBODY, """
        refused(open, "link"); refused(open, "plain", "w"); refused(open, "new", "w")
        refused(open, "shut/inside"); refused(os.listdir, "shut"); refused(open, "into")
        refused(os.execv, "mine", ["mine"]); refused(os.execv, "plain", ["plain"])
        refused(os.unlink, "plain"); refused(os.unlink, "sticky/theirs")
        refused(os.unlink, "shut/inside"); refused(os.rename, "plain", "sticky/moved")
        refused(os.chmod, "plain", 0o777); refused(os.chown, "plain", 65534, -1)
        refused(os.mkdir, "folder"); refused(os.rmdir, "empty"); refused(os.symlink, "x", "soft")
        refused(os.truncate, "plain", 0); refused(os.utime, "plain", (1, 1))
        refused(raw, 165, b"none", b"empty", b"tmpfs", 0, 0); refused(raw, 430, b"tmpfs", 0)
        refused(os.kill, 1, 15); refused(raw, 101, 16, 1, 0, 0)
        refused(raw, 313, os.open("plain", 0), b"", 0); refused(raw, 175, b"x", 1, b"")
        refused(os.listdir, "/proc/1/fd"); refused(os.truncate, "shut/inside", 0)
        refused(__import__("time").clock_settime, 0, 1)
        # None of these is recorded.
        refused(os.stat, "shut/inside"); refused(os.kill, 1, 0); os.access("secret", os.R_OK)
        refused(os.open, "empty", os.O_TMPFILE | os.O_RDWR)
        os.listdir("/proc/self/fd"); open(f"/proc/self/fd/{os.open('plain', 0)}")
        open("open-to-all", "a"); os.path.exists("missing"); libc.open(b"missing", 0)
    """) + """
        cat shut/inside secret >/dev/null; chown 7 secret; cat secret >/dev/null
    """, before=FILES + "sync; echo 2 >/proc/sys/vm/drop_caches")
    assert denials(journal) == Counter([
        *(("open", "EACCES", path) for path in (
            "secret", "plain", "new", "shut/inside", "shut", "shut", "/proc/1/fd")),
        ("truncate", "EACCES", "shut/inside"),
        ("exec", "EACCES", "mine"), ("exec", "EACCES", "plain"),
        ("unlink", "EACCES", "plain"), ("unlink", "EPERM", "sticky/theirs"),
        ("unlink", "EACCES", "shut/inside"), ("rename", "EACCES", "sticky/moved"),
        ("chmod", "EPERM", "plain"), ("chown", "EPERM", "plain"), ("mkdir", "EACCES", "folder"),
        ("rmdir", "EACCES", "empty"), ("symlink", "EACCES", "soft"),
        ("truncate", "EACCES", "plain"), ("utime", "EPERM", "plain"),
        ("mount", "EPERM", "empty"), ("mount", "EPERM", ""), ("signal", "EPERM", ""),
        ("ptrace", "EPERM", ""), ("module", "EPERM", "plain"), ("module", "EPERM", ""),
        ("clock", "EPERM", "")])
    assert journal.one("access.denied", operation="rename")["file"]["old_path"] == journal.path(
        "plain")
    assert journal.one("access.denied", operation="open", file="shut/inside")["file"][
        "refused_at"] == journal.path("shut")
    assert journal.one("access.denied", file="secret")["file"]["id"] == journal.find(
        "file.read", file="secret")[0]["file"]["id"]
    for operation in "signal", "ptrace":
        assert journal.one("access.denied", operation=operation)["target"]["pid"] == 1
    assert not [name for name in journal.forward("secret").names if "python" in name]


def test_refusals_on_other_filesystems(guest):
    journal = record(guest, f"""
        for place in merged memory; do fails {NOBODY} cat $place/secret; done
        {NOBODY} fixed/true 2>/dev/null || [ $? = 126 ]; umount merged memory fixed
    """, before="""
        mkdir lower upper work merged memory fixed; mount -t tmpfs none memory
        mount -t tmpfs -o noexec none fixed; cp /bin/true fixed
        (umask 77; echo word >lower/secret; echo word >memory/secret)
        mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work none merged
    """)
    assert set(denials(journal)) == {("open", "EACCES", "merged/secret"),
                                     ("open", "EACCES", "memory/secret"),
                                     ("exec", "EACCES", "fixed/true")}


@pytest.mark.smoke
def test_refusals_by_landlock(guest):
    if guest.series == "5.10":
        pytest.skip("Landlock came in Linux 5.13")
    journal = record(guest, "landlocked file", before="echo word >file")
    assert denials(journal) == {("open", "EACCES", "file"): 2, ("rename", "EACCES", "moved"): 1,
                                ("unlink", "EACCES", "file"): 1}


def test_refusals_by_apparmor(guest):
    if "apparmor" not in guest.run("cat /sys/kernel/security/lsm").read("stdout"):
        pytest.skip("this kernel does not run AppArmor")
    journal = record(guest, "./confined sh -c '" + "; ".join([
        "cat secret", "echo >new", "rm secret", "chmod 0 secret", "./tool", "kill $1"
    ]) + "' sh $$ 2>/dev/null || true; parser -R profile", before=f"""
        parser() {{ {PACKAGES}/sbin/apparmor_parser -q --config-file /dev/null "$@" 2>/dev/null; }}
        echo word >secret; cp /bin/true tool; cp /usr/bin/env confined
        echo "profile confined $PWD/confined {{ file, deny $PWD/{{secret,new}} rw,
            deny $PWD/tool x, }}" >profile
        parser -a profile
    """, expected_log="audit")
    assert set(denials(journal)) == {
        ("open", "EACCES", "secret"), ("open", "EACCES", "new"), ("unlink", "EACCES", "secret"),
        ("chmod", "EACCES", "secret"), ("exec", "EACCES", "tool"), ("signal", "EACCES", "")}


@pytest.mark.full
@pytest.mark.drivers
def test_refusals_by_selinux(own_guest):
    # The policy knows of one permission, and allows it to no one. All others are allowed.
    journal = record(own_guest(boot_options="lsm=capability,selinux,bpf"), python("""
        import os
        switch = os.open("/sys/fs/selinux/enforce", os.O_WRONLY)
        open("permitted", "a")
        os.pwrite(switch, b"1", 0)
        try:
            open("secret", "a")
        except PermissionError:
            print("refused")
        os.pwrite(switch, b"0", 0)
    """), before=f"""
        : >secret; : >permitted; mount -t selinuxfs none /sys/fs/selinux
        echo 'class process class file sid kernel sid security sid unlabeled
            class process {{ transition dyntransition }} class file {{ append }}
            type t; role r; role r types t; allow t t:process *; user u roles r;
            sid kernel u:r:t sid security u:r:t sid unlabeled u:r:t' >policy.conf
        {PACKAGES}/usr/bin/checkpolicy -U allow -o policy policy.conf >&2
        dd if=policy of=/sys/fs/selinux/load bs=1M 2>/dev/null
    """, expected_log="SELinux|audit")
    assert journal.job.read("stdout") == "refused\n"
    assert denials(journal) == {("open", "EACCES", "secret"): 1}


def test_repeats_are_counted_in_few_records(guest):
    journal = record(guest, python(AS_NOBODY, """
        for _ in range(3000):
            refused(open, "secret")
            refused(open, "new", "w")
        for _ in range(200):
            socket.socket().connect_ex(("127.0.0.1", 9))
    """), before=FILES)
    assert denials(journal) == {("open", "EACCES", "secret"): 3000, ("open", "EACCES", "new"): 3000}
    assert sum(each["count"] for each in journal.find("socket.fail")) == 200
    attempts = journal.find("access.denied") + journal.find("socket.fail")
    assert len(attempts) < 30 and all("python" in each["process"]["exe"] for each in attempts)


def test_rewriting_a_path_during_a_refusal_gets_no_false_name(guest):
    journal = record(guest, f"{NOBODY} refused-rewriter", before="""
        mkdir -m 700 a-folder; mkdir a-fixed; mkdir -m 777 b-fixed
        : >a-file; : >b-file; chmod 600 a-file
    """)
    paths = "a-file", "a-folder/inside", "a-fixed/new"
    assert denials(journal) == {("open", "EACCES", path): int(count) for path, count in zip(
        paths, journal.job.read("stdout").split())}


@pytest.mark.smoke
def test_failed_connections(guest):
    journal = record(guest, "unshare -n " + python("""
        import errno, os, socket
        os.system("ip link set lo up; ip route add 198.51.100.0/24 dev lo;"
                  "ip link add quiet type dummy; ip address add 192.0.2.1/24 dev quiet;"
                  "ip link set quiet up")
        def fails(code, address, family=socket.AF_INET, timeout=None, tries=0):
            with socket.socket(family) as link:
                link.settimeout(timeout)
                tries and link.setsockopt(socket.IPPROTO_TCP, socket.TCP_SYNCNT, tries)
                assert link.connect_ex(address) == code, address
        fails(errno.ECONNREFUSED, ("127.0.0.1", 1))
        fails(errno.ECONNREFUSED, ("::1", 2), socket.AF_INET6, timeout=9)
        fails(errno.ENETUNREACH, ("203.0.113.1", 3))
        with socket.socket() as used:
            used.connect_ex(("127.0.0.1", 6)); used.connect_ex(("203.0.113.1", 7))
        fails(errno.ETIMEDOUT, ("192.0.2.2", 4), tries=1)
        fails(errno.EAGAIN, ("192.0.2.2", 5), timeout=2.5)
        with socket.socket(socket.AF_UNIX) as closed:
            closed.bind("closed")
        fails(errno.ECONNREFUSED, "closed", socket.AF_UNIX)
        fails(errno.ENOENT, "missing", socket.AF_UNIX)
    """), before="modprobe dummy numdummies=0")
    assert [(r["socket"]["remote"], r["error"], r["count"])
            for r in journal.find("socket.fail", process_comm="python3")] == [
        ("127.0.0.1:1", "ECONNREFUSED", 1), ("[::1]:2", "ECONNREFUSED", 1),
        ("203.0.113.1:3", "ENETUNREACH", 1), ("127.0.0.1:6", "ECONNREFUSED", 1),
        ("203.0.113.1:7", "ENETUNREACH", 1), ("192.0.2.2:4", "ETIMEDOUT", 1),
        ("192.0.2.2:5", "ETIMEDOUT", 1), ("closed", "ECONNREFUSED", 1)]
    assert not journal.find("socket.connect", socket_protocol="tcp")
    provcap("trace", journal.folder, "--forward", "ip:192.0.2.2", status=1)


def test_times_flags_and_the_clock(guest):
    journal = record(guest, f"""
        touch -d @1000000000 file; chattr +i file; fails rm -f file
        fails {NOBODY} chattr -i file; chattr -i +a file; chattr -a file
    """ + python("""
        import ctypes, struct, time
        time.clock_settime(0, time.time() - 3600)
        step = struct.pack("I68xqq", 0x100, 3600, 0).ljust(208, b"\\0")
        assert ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(step)) >= 0
    """), before=": >file")
    times = journal.one("file.utime", file="file")["file"]
    assert times["accessed"] == times["modified"] == 1000000000
    assert [(r["file"]["immutable"], r["file"]["append_only"])
            for r in journal.find("file.chattr", file="file")] == [
        (True, False), (False, True), (False, False)]
    # Before Linux 5.13, each filesystem refuses by itself a user who does not own the file.
    chattr = {} if guest.series == "5.10" else {("chattr", "EPERM", "file"): 1}
    assert denials(journal) == {("unlink", "EPERM", "file"): 1, **chattr}
    assert [round(r["clock"]["step_ms"], -4) for r in journal.find("clock.set")] == [
        -3600000, 3600000]
    changes = provcap("export", journal.folder, "--path", journal.path("file"),
                      "--type", "changes", "--format", "json").stdout.splitlines()
    assert {json.loads(line)["type"] for line in changes} == {"file.utime", "file.chattr"}
