# SPDX-License-Identifier: GPL-2.0
"""Tests every way that data moves against the ground truth of programs/channels/main.c."""

import subprocess
from functools import cache

import pytest

from journal import NUMBERS, python, record
from machine import BUILD

pytestmark = pytest.mark.portable

CHANNELS = subprocess.check_output([BUILD / "guest" / "channels", "list"], text=True).split()
SEEDS = range(1, 11)


def tags_held(journal, output):
    word = int(journal.job.read(output))
    return {bit for bit in range(64) if word >> bit & 1}


def tags_among(journal, names):
    prefix = journal.path("xfs/tag-")
    return {int(name.removeprefix(prefix)) for name in names if name.startswith(prefix)}


def tags_traced(journal, output):
    """Returns the tags in the closure, and those in the story."""
    trace = journal.backward(f"xfs/{output}")
    return tags_among(journal, trace.names), tags_among(journal, trace.likely)


def run_plans(guest, mode, names, **options):
    journal = record(guest, f"""
        for name in {" ".join(map(str, names))}; do
            mkdir $name "$OUT/$name"
            (cd $name; timeout 100 channels {mode} $name) 2>"$OUT/$name/errors" || true
        done
        stop_recorder
        find . -name 'out-*' | cpio --quiet -p "$OUT"
        cd ..; umount xfs; rm xfs.image; exit
    """, before="enter_xfs; channels tags", seconds=600, **options)
    assert journal.lost() == 0
    return journal


@cache
def pairs(guest):
    return run_plans(guest, "pair", CHANNELS)


@pytest.mark.parametrize("channel", CHANNELS)
def test_channel_carries_its_own_secret_and_nothing_later(guest, channel):
    journal = pairs(guest)
    assert journal.job.read(f"{channel}/errors") == ""
    for pair in (0, 1):
        output = f"{channel}/out-{pair}"
        possible, likely = tags_traced(journal, output)
        assert possible == likely == tags_held(journal, output) == {pair}


@pytest.mark.parametrize("parameters", [pytest.param("", marks=pytest.mark.smoke), "flow_cache=0",
                                        "burst_after=1"])
def test_random_plans_miss_no_flow(guest, parameters, report):
    journal = run_plans(guest, "random", SEEDS, parameters=parameters)
    real = extra = absent = told = told_extra = 0
    for seed in SEEDS:
        assert journal.job.read(f"{seed}/errors") == ""
        for path in (journal.job.folder / str(seed)).glob("out-*"):
            output = f"{seed}/{path.name}"
            held, (traced, likely) = tags_held(journal, output), tags_traced(journal, output)
            assert held <= traced, output
            real += len(held)
            told += len(held & likely)
            told_extra += len(likely - held)
            extra += len(traced - held)
            absent += 40 - len(traced)
    # Otherwise a graph that joins everything would pass.
    assert real > 500 and absent > real
    report(f"{real} real flows, none missing, {extra} extra; "
           f"the story has {told} of them, and {told_extra} extra")


PASS_ON = {
    "argv": """sh -c 'read -r s <secret-$0; /bin/echo "$s" >out-$0; read -r s <late-$0' $pair""",
    "environment": """
        sh -c 'read -r s <secret-$0; s=$s printenv s >out-$0; read -r s <late-$0' $pair""",
    "threads": python("""
        import os, queue, threading
        pair, words = os.environ["pair"], queue.Queue()
        def receive():
            with open(f"out-{pair}", "w") as out:
                out.write(words.get())
        receiver = threading.Thread(target=receive)
        receiver.start()
        words.put(open(f"secret-{pair}").read())
        receiver.join()
        open(f"late-{pair}").read()
    """),
    "core dump": """
        echo "$PWD/core" >/proc/sys/kernel/core_pattern
        sh -c 'ulimit -c unlimited; read -r s <secret-$0; sh -c "kill -SEGV \\$\\$" "$s"
               read -r s <late-$0' $pair
        grep -ao "secret of $pair" core | head -n 1 >out-$pair; rm core""",
}


@pytest.mark.parametrize("way", PASS_ON)
def test_what_a_process_holds_is_passed_on(guest, way):
    journal = record(guest, f"""
        export pair
        for pair in a b; do\n{PASS_ON[way]}
            [ "$(cat out-$pair)" = "secret of $pair" ] &
            wait $!
        done
    """, before="for p in a b; do echo secret of $p >secret-$p; echo >late-$p; done")
    for pair in "ab":
        sources = {name.rpartition("/")[2] for name in journal.backward(f"out-{pair}").names}
        assert sources & {"secret-a", "secret-b", "late-a", "late-b"} == {f"secret-{pair}"}


def test_child_that_shares_memory_passes_to_its_parent(guest):
    journal = record(guest, python("""
        import ctypes, os
        libc = ctypes.CDLL(None)
        held, stack = ctypes.create_string_buffer(8), ctypes.create_string_buffer(1 << 16)
        os.dup2(os.open("secret", os.O_RDONLY), 0)
        libc.clearerr(ctypes.c_void_p.in_dll(libc, "stdin"))
        libc.clone(libc.gets, ctypes.byref(stack, 1 << 15), 0x100 | 17, held)
        os.wait()
        open("out", "wb").write(held.value)
    """) + '[ "$(cat out)" = word ]', before="echo word >secret")
    assert journal.path("secret") in journal.backward("out")


def test_child_inherits_a_private_mapping(guest):
    journal = record(guest, python("""
        import mmap, os
        memory = mmap.mmap(os.open("mapped", os.O_RDONLY), 0, mmap.MAP_PRIVATE, mmap.PROT_READ)
        if not os.fork():
            os.system("dd if=secret of=mapped conv=notrunc status=none")
            open("out", "wb", 0).write(memory)
            os._exit(0)
        os.wait()
    """) + "cmp secret out", before="echo word >secret; echo none >mapped")
    assert journal.path("secret") in journal.backward("out")


def test_shell_does_not_receive_what_its_commands_print(guest):
    journal = record(guest, """
        script -qc 'cat secret; read -r line; echo >out' /dev/null <typed >screen
    """, before="echo word >secret; echo >typed")
    assert journal.path("secret") in journal.backward("screen")
    assert journal.path("typed") in journal.backward("out")
    terminal = journal.one("terminal.create")
    written = journal.one("terminal.write", process_comm="cat")
    assert written["file"]["id"] == terminal["output"]["id"]
    assert {r["file"]["id"] for r in journal.find("terminal.read", process_comm="sh")} == {
        terminal["file"]["id"]}


def test_reader_asleep_since_before_the_module_gets_the_write(guest):
    journal = record(guest, "cat secret >&4; wait $reader", before="""
        unload; echo word >secret; mkfifo fifo; exec 4<>fifo
        head -n 1 <fifo >out & reader=$!
        await grep -q "^$([ $(uname -m) = aarch64 ] && echo 63 || echo 0) " /proc/$reader/syscall
    """)
    assert journal.path("secret") in journal.backward("out")


def test_terminal_opened_with_the_exec_flag_is_seen(guest):
    journal = record(guest, python("""
        import fcntl, os
        master, _ = os.openpty()
        if not os.fork():
            peer = fcntl.ioctl(master, 0x5441, os.O_RDWR | os.O_NOCTTY | 0x20)  # TIOCGPTPEER
            os.write(peer, open("secret", "rb").read())
            os._exit(0)
        open("out", "wb").write(os.read(master, 9))
    """), before="echo word >secret")
    assert journal.path("secret") in journal.backward("out")


def test_waiting_splice_into_a_terminal_reaches_its_input_and_its_echo(guest):
    journal = record(guest, python(NUMBERS, """
        import time
        (master, slave), (source, sink) = os.openpty(), os.pipe()
        def spawn(action):
            child = os.fork()
            if not child:
                action()
                os._exit(0)
            return child
        def copy(descriptor, name):
            open(name, "wb", 0).write(os.read(descriptor, 9))
        for child in [spawn(lambda: copy(slave, "typed")), spawn(lambda: copy(master, "echoed")),
                      spawn(lambda: os.splice(source, master, 5))]:
            while open(f"/proc/{child}/syscall").read().split()[0] not in (
                    str(NR.read), str(NR.splice)):
                time.sleep(0.01)
        spawn(lambda: os.write(sink, open("secret", "rb").read()))
        assert [os.wait()[1] for _ in range(4)] == [0] * 4
    """), before="echo word >secret")
    assert {journal.path("typed"), journal.path("echoed")} <= journal.forward("secret").names


def test_zero_copy_receive(guest):
    if guest.series == "5.10":
        pytest.skip("a zero-copy receive can take less than a page only since Linux 5.11")
    journal = record(guest, python("""
        import ctypes, os, select, socket, struct
        listener = socket.create_server(("127.0.0.1", 7400))
        go, ready = os.pipe()
        if not os.fork():
            client = socket.create_connection(("127.0.0.1", 7400))
            os.read(go, 1)
            client.send(open("secret", "rb").read())
            os._exit(0)
        server, held = listener.accept()[0], ctypes.create_string_buffer(5)
        os.write(ready, b"x")
        select.select([server], [], [])
        request = struct.pack("Q16xQi28x", 0, ctypes.addressof(held), 5)
        assert ctypes.CDLL(None).getsockopt(
            server.fileno(), 6, 35, request, ctypes.byref(ctypes.c_int(64))) == 0
        open("out", "wb").write(held)
    """) + "cmp secret out", before="echo word >secret")
    assert journal.path("secret") in journal.backward("out")


def test_splices_that_loop_cost_a_writer_little(guest):
    journal = record(guest, python(NUMBERS, """
        import time
        a, b = os.pipe(), os.pipe()
        children = []
        for source, sink in [(a, b), (b, a)] * 40:
            children.append(os.fork())
            if not children[-1]:
                os.splice(source[0], sink[1], 1)
                os._exit(0)
            while not open(f"/proc/{children[-1]}/syscall").read().startswith(f"{NR.splice} "):
                time.sleep(0.01)
        open("start", "w")
        os.write(a[1], b"x")
        for child in children:
            os.kill(child, 9)
    """), parameters="flow_cache=0")
    start = journal.one("file.create", file="start")["seq"]
    assert journal.lost() and journal.find("process.exit")[-1]["seq"] - start < 4000
