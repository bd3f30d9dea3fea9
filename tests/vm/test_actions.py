# SPDX-License-Identifier: GPL-2.0
"""Tests that actions of interest to detection rules are recorded in full, and only on success."""

import pytest

from journal import NOBODY, NUMBERS, python, record

pytestmark = pytest.mark.portable

REFUSED = 'refused() { if "$@" 2>/dev/null; then echo "allowed: $*"; exit 1; fi; }\n'
CALLS = """
    import ctypes, os, struct
    libc = ctypes.CDLL(None, use_errno=True)
    libc.syscall.restype = ctypes.c_long
    def call(number, *arguments):
        return libc.syscall(number, *(
            ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
"""


def calls(source):
    return python(NUMBERS, CALLS, source)


@pytest.mark.smoke
def test_names_and_attributes(guest):
    journal = record(guest, REFUSED + f"""
        umask 022
        mkdir folder; mknod device c 1 3; mkfifo fifo; ln file second; ln -s file link
        chmod 4711 file; chown 12:34 file; truncate -s 5 file
        setfattr -n user.note -v text file; getfattr -n user.note file; rmdir folder
        for command in "mkdir no" "rmdir full" "mkfifo no" "ln file no" "ln -s file no" \\
                "chmod 777 file" "chown 65534 file" "truncate -s 0 file" \\
                "setfattr -n user.no file"; do
            refused {NOBODY} $command
        done
        refused mkdir full; refused rmdir full; refused ln full no; refused chmod 777 immutable
    """, before="touch file immutable; chattr +i immutable; mkdir -p full/inner")
    for kind, name, details in [
            ("mkdir", "folder", {"mode": "0755"}), ("rmdir", "folder", {}),
            ("link", "second", {}), ("symlink", "link", {"target": "file"}),
            ("chmod", "file", {"mode": "4711"}), ("chown", "file", {"uid": 12, "gid": 34}),
            ("truncate", "file", {"size": 5})]:
        file, = (r["file"] for r in journal.find(f"file.{kind}")
                 if r["file"]["path"].startswith(journal.job.cwd))
        assert file.items() >= {"path": journal.path(name), **details}.items()
    device, fifo = (r["file"] for r in journal.find("file.mknod"))
    assert device.items() >= {"mode": "20644", "major": 1, "minor": 3}.items()
    assert (fifo["path"], fifo["mode"]) == (journal.path("fifo"), "10644")

    node = journal.one("file.link")["file"]["id"]
    for kind in ("file.setxattr", "file.getxattr"):
        assert {(r["file"]["id"], r["attribute"]) for r in journal.find(kind)} == {
            (node, "user.note")}
    assert len(journal.find("file.setxattr")) == 1


@pytest.mark.smoke
def test_socket_bind_and_listen(guest):
    journal = record(guest, python("""
        import contextlib, socket
        server = socket.socket(socket.AF_INET6)
        server.bind(("::1", 0))
        server.listen()
        print(server.getsockname()[1])
        local = socket.socket(socket.AF_UNIX)
        local.bind("name")
        local.listen()
        for fails in [lambda: socket.socket(socket.AF_INET6).bind(server.getsockname()),
                      lambda: socket.socket(type=socket.SOCK_DGRAM).listen(),
                      lambda: socket.socket(proto=250)]:
            with contextlib.suppress(OSError):
                fails()
                raise SystemExit("allowed")
    """))
    address = f"[::1]:{journal.job.read('stdout').strip()}"
    for kind in ("socket.bind", "socket.listen"):
        assert [(r["socket"]["protocol"], r["socket"]["local"])
                for r in journal.find(kind, process_comm="python3")] == [
            ("tcp", address), ("unix", "name")]
    assert [(r["socket"]["family"], r["socket"]["type"])
            for r in journal.find("socket.create", process_comm="python3")] == [
        (10, 1), (1, 1), (10, 1), (2, 2)]


@pytest.mark.smoke
def test_credentials_and_capabilities(guest):
    journal = record(guest, calls("""
        os.chown("file", 1, 1)
        header, data = struct.pack("II", 0x20080522, 0), struct.pack("6I", 128, 128, 0, 0, 0, 0)
        assert libc.capset(header, data) == 0
        assert libc.chroot(b"/") == -1
        os.setresuid(7, 8, 9)
        assert libc.setuid(0) == -1
    """) + f"{NOBODY} ./setuid-true", before="""
        touch file; cp /bin/true setuid-true; chown 55 setuid-true; chmod 4755 setuid-true
    """)
    dropped, changed = (r["new"] for r in journal.find("credential.change", process_comm="python3"))
    assert (dropped["uid"], dropped["cap_effective"]) == (0, "0x80")
    assert (changed["uid"], changed["euid"], changed["suid"]) == (7, 8, 9)
    assert changed["cap_effective"] == "0x0"
    assert journal.one("credential.change", new_euid=55)["new"]["uid"] == 65534
    used = {r["capability"] for r in journal.find("capability.use", process_comm="python3")}
    assert {"CAP_CHOWN", "CAP_SETUID"} <= used and "CAP_SYS_CHROOT" not in used


@pytest.mark.smoke
def test_signals(guest):
    journal = record(guest, REFUSED + f"""
        sleep 100 & echo $!
        refused {NOBODY} sh -c "kill -TERM $!"
        kill -0 $!; kill -USR1 $!; wait $! || true
    """)
    assert journal.one("process.signal", target_pid=int(journal.job.read("stdout")))["signal"] == 10


@pytest.mark.smoke
def test_namespaces_and_roots(guest):
    journal = record(guest, REFUSED + f"""
        unshare --net --uts stat -Lc %i /proc/self/ns/net
        nsenter --net=/proc/$holder/ns/net stat -Lc %i /proc/self/ns/net
        chroot root /busybox true
        unshare --mount sh -c 'mount --bind root root; pivot_root root root/old'
        refused {NOBODY} unshare --net true
        refused {NOBODY} nsenter --net=/proc/self/ns/net true
        refused {NOBODY} chroot root /busybox true
        refused unshare --mount pivot_root root root/old
    """, before="""
        mkdir -p root/old; cp /bin/busybox root
        daemon unshare --net sleep 100; holder=$!
        await grep -q sleep /proc/$holder/comm
    """)
    made, entered = map(int, journal.job.read("stdout").split())
    assert journal.one("process.unshare", flags="0x44000000")["new"]["net_ns"] == made
    assert not journal.find("process.unshare", process_uid=65534)
    assert journal.one("process.setns", process_comm="nsenter")["new"]["net_ns"] == entered
    assert [r["process"]["namespaces"]["net"]
            for r in journal.find("process.exec", file="/usr/bin/stat")] == [made, entered]
    assert journal.one("process.chroot")["file"]["path"] == journal.path("root")
    assert journal.one("filesystem.pivot_root")["file"]["path"] == journal.path("root")


@pytest.mark.smoke
def test_mounts_by_both_interfaces(guest):
    journal = record(guest, calls("""
        assert libc.mount(b"label", b"old", b"tmpfs", 2, None) == 0
        assert libc.mount(b"label", b"no", b"no such type", 0, None) == -1
        context = call(430, b"tmpfs", 0)
        assert call(431, context, 6, None, None, 0) == 0
        mount = call(432, context, 0, 0)
        assert call(429, mount, b"", -100, b"file", 4) == -1
        assert call(429, mount, b"", -100, b"new", 4) == 0
        assert libc.umount(b"new") == -1
        os.close(mount)
        assert libc.umount(b"new") == libc.umount2(b"old", 2) == 0
    """), before="mkdir old new no; touch file")
    assert [(r["file"]["path"], r["mount"], r["flags"])
            for r in journal.find("filesystem.mount")] == [
        (journal.path("old"), {"source": "label", "type": "tmpfs"}, "0x2"),
        (journal.path("new"), {"source": "tmpfs", "type": "tmpfs"}, "0x2000")]
    assert [(r["file"]["path"], r["flags"]) for r in journal.find("filesystem.umount")] == [
        (journal.path("new"), "0x0"), (journal.path("old"), "0x2")]


@pytest.mark.smoke
def test_cgroup_move(guest):
    journal = record(guest, REFUSED + f"""
        group=/sys/fs/cgroup/moved; mkdir $group; stat -c %i $group
        refused {NOBODY} sh -c "echo 0 >$group/cgroup.procs"
        sh -c "echo 0 >$group/cgroup.procs; exec /bin/true inside"
        rmdir $group
    """)
    cgroup = {"id": int(journal.job.read("stdout")), "path": "/moved"}
    inside = journal.one("process.exec", argv=["/bin/true", "inside"])
    assert inside["process"]["cgroup"] == cgroup["id"] and "container" not in inside
    assert journal.one("cgroup.move", cgroup=cgroup)["target"]["id"] == inside["previous"]["id"]
    assert [r["type"] for r in journal.find(cgroup=cgroup)] == [
        "cgroup.create", "cgroup.fill", "cgroup.move", "cgroup.empty"]


@pytest.mark.smoke
def test_modules(guest):
    # The emulated CPUs lack what these two modules need, so their init fails.
    journal = record(guest, REFUSED + """
        modprobe dummy; rmmod dummy; refused rmmod ext4
        refused modprobe crc32c-intel; refused modprobe sha3-ce
    """, before="modprobe -q sha3_generic || true")
    assert [(r["type"], r["name"], r["process"]["comm"])
            for r in journal.records if r["type"].startswith("module.")] == [
        ("module.load", "dummy", "modprobe"), ("module.unload", "dummy", "rmmod")]


@pytest.mark.smoke
def test_bpf_kexec_userfaultfd_and_handles(guest):
    journal = record(guest, calls("""
        def load(name, *code):
            program = ctypes.create_string_buffer(b"".join(struct.pack("Q", c) for c in code))
            license = ctypes.create_string_buffer(b"GPL")
            return call(NR.bpf, 5, struct.pack(
                "IIQQ24x16s", 1, len(code), ctypes.addressof(program),
                ctypes.addressof(license), name), 64)
        assert load(b"good", 0xb7, 0x95) >= 0 and load(b"bad", 0x95) == -1

        page = ctypes.create_string_buffer(4096)
        def kexec(address):
            return call(NR.kexec_load, address, 1, struct.pack(
                "4Q", ctypes.addressof(page), 4096, address, 4096), 0)
        assert kexec(0x41000001) == -1 and kexec(0x41000000) == 0
        assert call(NR.kexec_load, 0, 0, 0, 0) == 0

        assert call(NR.userfaultfd, 0) >= 0 and call(NR.userfaultfd, 0x100000) == -1

        handle = ctypes.create_string_buffer(struct.pack("I", 128), 136)
        assert libc.name_to_handle_at(-100, b"file", handle, ctypes.byref(ctypes.c_int()), 0) == 0
        assert libc.open_by_handle_at(-100, handle, 0) >= 0
        os.setuid(65534)
        assert libc.open_by_handle_at(-100, handle, 0) == -1
    """), before="touch file")
    program = journal.one("bpf.load")
    assert (program["name"], program["bpf"]["type"]) == ("good", 1) and program["bpf"]["id"]
    assert journal.one("kernel.kexec") and journal.one("memory.userfaultfd")
    assert journal.one("file.open_by_handle")["file"]["path"] == journal.path("file")


def test_socket_or_pipe_on_a_standard_descriptor(guest):
    journal = record(guest, python("""
        import os, socket
        server = socket.create_server(("127.0.0.1", 4444))
        shell = socket.create_connection(("127.0.0.1", 4444))
        os.dup2(shell.fileno(), 0)
        os.dup2(shell.fileno(), 9)
        pipe = os.pipe()
        os.close(1)
        assert os.dup(pipe[1]) == 1
        os.dup2(os.open("/dev/null", os.O_RDWR), 1)
        ends = socket.socketpair()
        socket.send_fds(ends[0], [b"x"], [shell.fileno()])
        socket.recv_fds(ends[1], 1, 1)
    """))
    first, second = journal.find("descriptor.dup", process_comm="python3")
    assert (first["descriptor"], first["socket"]["remote"]) == (0, "127.0.0.1:4444")
    assert second["descriptor"] == 1 and second["file"]["path"].startswith("pipe:")
    assert journal.one("descriptor.receive")["socket"] == first["socket"]


@pytest.mark.smoke
def test_memory_made_executable(guest):
    journal = record(guest, calls("""
        print(call(NR.mmap, 0, 8192, 7, 0x22, -1, 0))
        address = call(NR.mmap, 0, 4096, 3, 0x22, -1, 0)
        assert call(NR.mprotect, address, 4096, 5) == 0
        print(address)
        assert call(NR.mmap, 0, 1 << 60, 7, 0x22, -1, 0) == -1
    """))
    both, later = (hex(int(line)) for line in journal.job.read("stdout").split())
    assert [(r["address"], r["length"], r["access"]) for r in journal.find("memory.executable")
            ] == [(both, 8192, "rwx"), (later, 4096, "rx")]
