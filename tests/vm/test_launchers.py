# SPDX-License-Identifier: GPL-2.0
"""Tests programs that run through another, that rewrite their titles, or that use the x32 ABI."""

import pytest

from journal import record
from peers import origins, program

MISC = "/proc/sys/fs/binfmt_misc"


@pytest.mark.drivers
def test_exec_names_the_file_that_was_asked_for(guest):
    journal = record(guest, f"""
        for name in foreign native.app outer; do ./$name >out-$name; done
        /lib64/ld-linux-x86-64.so.2 ./direct word >out-direct
        echo -1 >{MISC}/status; umount {MISC}
    """, before=f"""
        cp /bin/echo direct; cp /bin/echo native.app; cp /bin/echo foreign
        printf '\\363' | dd of=foreign bs=1 seek=18 conv=notrunc status=none
        echo '#!/bin/echo' >middle; echo "#!$PWD/middle" >outer; chmod +x middle outer
        modprobe binfmt_misc; mount -t binfmt_misc none {MISC}
        printf %s ':riscv:M:18:\\xf3\\x00::/bin/echo:F' >{MISC}/register
        printf %s ":app:E::app::$PWD/middle:" >{MISC}/register
    """)
    for name in "foreign", "native.app", "outer":
        assert journal.one("process.exec", script_path=journal.path(name))["file"][
            "path"].endswith("/echo")
    loader = [r for r in journal.find("process.exec") if "./direct" in r["argv"]]
    assert loader[0]["file"]["path"].endswith("/ld-linux-x86-64.so.2")
    for name in "foreign", "native.app", "outer", "direct":
        assert journal.path(name) in journal.backward(f"out-{name}")


def test_rewritten_title_is_whole_or_flagged(guest):
    journal = record(guest, ":", before="""
        for length in 300 9000; do
            daemon env ROOM="$(printf %09999d 0)" perl -e \\
                '$0 = "t" x $ARGV[0]; open F, ">ready"; sleep' $length
            await rm ready 2>/dev/null
            echo $! >>"$OUT/pids"
        done
    """)
    whole, cut = (journal.find("process.present", process_pid=int(pid))[-1]
                  for pid in journal.job.read("pids").split())
    assert [word.rstrip() for word in whole["argv"]] == ["t" * 300] and "truncated" not in whole
    assert set(cut["argv"][0]) == {"t"} and len(cut["argv"][0]) > 300 and cut["truncated"]


@pytest.mark.drivers
def test_x32_calls_and_a_kernel_without_tcp_diag(own_guest):
    """The two share a guest because each needs one that no other test has used."""
    journal = record(own_guest(boot_options="syscall.x32=y"), program("""
        import mmap
        memory = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE | 0x40)  # MAP_32BIT
        base = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        memory[:8] = struct.pack("II", base + 8, 5)
        def x32(number, *arguments):
            assert libc.syscall(*map(ctypes.c_long, (1 << 30 | number, *arguments))) == 5
        def load(name):
            memory[8:13] = secret(name)
        def stop():
            os.kill(os.getpid(), 19)
        def stopped(action):
            child = spawn(action)
            os.waitpid(child, os.WUNTRACED)
            return child
        holder = stopped(lambda: (load("peek"), stop()))
        join(spawn(lambda: (x32(539, holder, base, 1, base, 1, 0), keep("peek", memory[8:13]))))
        target = stopped(lambda: (stop(), keep("poke", memory[8:13])))
        join(spawn(lambda: (load("poke"), x32(540, target, base, 1, base, 1, 0))))
        source, sink = os.pipe()
        join(spawn(lambda: (load("pipe"), x32(532, sink, base, 1, 0))))
        join(spawn(lambda: (x32(532, source, base, 1, 0), keep("pipe", memory[8:13]))))
        for child in holder, target:
            os.kill(child, 18)
        join(holder, target)
    """) + 'cp /run/recorder.log "$OUT"', before="""
        echo /bin/false >/proc/sys/kernel/modprobe; modprobe -a inet_diag udp_diag unix_diag
        daemon busybox nc -l -p 7300; await listening 7300
    """)
    assert {name: origins(journal, name) for name in ("peek", "poke", "pipe")} == {
        name: {name} for name in ("peek", "poke", "pipe")}
    assert "load tcp_diag" in journal.job.read("recorder.log")
