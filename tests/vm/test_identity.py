# SPDX-License-Identifier: GPL-2.0
"""Tests the hashes of programs, and what is known of processes that were already running."""

from journal import Journal, python, record


def hashes_of(journal, run):
    version = {f"file_{key}": run["file"][key] for key in ("id", "size", "changed")}
    return [r["file"].get("sha256") for r in journal.find("file.hash", **version)]


def test_each_version_of_a_program_is_hashed_once(guest):
    journal = record(guest, """
        hashed() { [ "$(provcap export /run/journal | cut -d' ' -f3,6 |
                        grep -c "hash comm=program")" = $1 ]; }
        cp /bin/true program; sha256sum program; ./program; ./program; await hashed 1
        cat /bin/echo >program; sha256sum program; ./program
    """)
    first, second = (line.split()[0] for line in journal.job.read("stdout").strip().split("\n"))
    runs = journal.find("process.exec", file="program")
    assert [hashes_of(journal, run) for run in runs] == [[first], [first], [second]]
    assert [journal.backward(f"id:{run['process']['id']}").nodes[0]["sha256"]
            for run in runs] == [first, first, second]


def test_hash_is_remembered_across_a_restart_until_the_file_changes(guest):
    """The remembered hashes are zeroed between two runs, which shows where each came from."""
    job = guest.run("""
        cp /bin/true same; cp /bin/true changed; cp /bin/true /dev/shm/in-memory; sleep 2.1
        load; mkdir runtime; export RUNTIME_DIRECTORY=$PWD/runtime
        run_all() { start_recorder; ./same; ./changed; /dev/shm/in-memory; stop_recorder "$1"; }
        run_all first; file=$(echo runtime/*)
        for entry in $(seq 0 $(($(stat -c %s $file) / 80 - 1))); do
            dd if=/dev/zero of=$file bs=16 seek=$((5 * entry + 3)) count=2 conv=notrunc
        done
        cat /bin/true >changed; run_all second
        echo torn >>$file; run_all third
        rm /dev/shm/in-memory; sha256sum /bin/true
    """)
    true = job.read("stdout").split()[0]
    found = [[hashes_of(journal, journal.one("process.exec", file=name))
              for name in ("same", "changed", "/dev/shm/in-memory")]
             for journal in (Journal(job, name) for name in ("first", "second", "third"))]
    assert found == [[[true]] * 3, [["0" * 64], [true], [true]], [[true]] * 3]


def test_hash_is_of_the_file_that_ran_or_is_absent(guest):
    journal = record(guest, """
        cp /bin/true replaced; cp /bin/true rewritten; sha256sum /bin/true
        kill -STOP $recorder
        ./replaced; sleep 0.1; chmod u+x replaced; rm replaced; cp /bin/false replaced
        ./rewritten; cat /bin/false >rewritten
        kill -CONT $recorder
    """)
    assert hashes_of(journal, journal.one("process.exec", file="replaced")) == [
        journal.job.read("stdout").split()[0]]
    assert [r["process"]["comm"] for r in journal.find("file.hash", file_touched=1)] == ["replaced"]
    assert hashes_of(journal, journal.one("process.exec", file="rewritten")) == [None]


def test_program_that_waited_too_long_is_hashed_when_next_run(guest):
    journal = record(guest, """
        cp /bin/true program; sha256sum program
        kill -STOP $recorder; ./program; sleep 12; kill -CONT $recorder; ./program
    """)
    hashed = journal.one("file.hash", process_comm="program")
    assert hashed["process"]["pid"] == journal.find("process.exec", file="program")[1][
        "process"]["pid"]
    assert hashed["file"]["sha256"] == journal.job.read("stdout").split()[0]


def test_process_that_is_mostly_under_its_memory_lock_is_described(guest):
    journal = record(guest, """
        for restart in 1 2 3 4; do stop_recorder before-$restart; start_recorder; done
    """, before="""
        daemon python3 -c 'if True:
            import ctypes, time
            libc, size = ctypes.CDLL(None), 64 << 20
            libc.mmap.restype = ctypes.c_long
            memory = ctypes.c_void_p(libc.mmap(None, size, 3, 0x22, -1, 0))
            libc.madvise(memory, size, 15); ctypes.memset(memory, 1, size); open("busy", "w")
            while True:
                until = time.monotonic() + 0.2
                while time.monotonic() < until:
                    libc.mprotect(memory, size, 1); libc.mprotect(memory, size, 3)
                time.sleep(0.05)
        '
        await test -e busy
    """)
    for each in journal, *(Journal(journal.job, f"before-{n}") for n in range(1, 5)):
        assert each.lost() == 0
        assert each.find("process.present", process_comm="python3")[-1]["argv"][1] == "-c"


def test_earlier_process_has_its_sockets_and_shared_memory_described(guest):
    journal = record(guest, """
        dd if=secret of=shared conv=notrunc status=none; kill -USR1 $server; await test -s out
    """, before="""
        unload; echo word >secret; echo none >shared
        cat >server.py <<'END'
import mmap, os, signal, socket
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
memory = mmap.mmap(os.open("shared", os.O_RDWR), 0)
listener = socket.create_server(("127.0.0.1", 7200))
client = socket.create_connection(("127.0.0.1", 7200), source_address=("127.0.0.2", 7201))
datagrams = socket.socket(socket.AF_INET6, socket.SOCK_DGRAM)
datagrams.bind(("::1", 7202))
local = socket.create_server("\\0service", family=socket.AF_UNIX)
open("ready", "w")
signal.sigwait([signal.SIGUSR1])
open("out", "wb").write(memory)
END
        daemon unshare --net sh -c 'ip link set lo up; exec python3 -IS server.py'; server=$!
        await test -e ready
    """)
    assert {(s["protocol"], s["local"], s.get("remote"), s["listening"]) for s in (
        r["socket"] for r in journal.find("socket.present", process_comm="python3"))} == {
        ("tcp", "127.0.0.1:7200", None, 1), ("tcp", "127.0.0.2:7201", "127.0.0.1:7200", 0),
        ("udp", "[::1]:7202", None, 0), ("unix", "\0service", None, 1)}
    assert journal.path("secret") in journal.backward("out")
    assert hashes_of(journal, journal.one("process.present", process_comm="python3"))[0]


def test_mapped_addresses_keep_their_protocol_and_join_ipv4(guest):
    journal = record(guest, python("""
        import socket
        for kind in socket.SOCK_STREAM, socket.SOCK_DGRAM:
            server, client = socket.socket(type=kind), socket.socket(socket.AF_INET6, kind)
            server.bind(("127.0.0.1", 7300))
            if kind == socket.SOCK_STREAM:
                server.listen()
            client.connect(("::ffff:127.0.0.1", 7300))
            client.send(b"x")
            (server.accept()[0] if kind == socket.SOCK_STREAM else server).recv(1)
    """))
    for protocol in ("tcp", "udp"):
        sent = journal.one("socket.send", socket_protocol=protocol)["socket"]
        received = journal.one("socket.receive", socket_protocol=protocol)["socket"]
        assert sent["id"] == received["id"]
        assert sent["remote"] == received["local"] == "127.0.0.1:7300"


def test_abstract_name_with_a_nul_inside(guest):
    journal = record(guest, python("""
        import os, socket
        server = socket.create_server("\\0one\\0two", family=socket.AF_UNIX)
        if not os.fork():
            client = socket.socket(socket.AF_UNIX)
            client.connect("\\0one\\0two")
            client.send(open("secret", "rb").read())
            os._exit(0)
        open("out", "wb").write(server.accept()[0].recv(9))
    """), before="echo word >secret")
    assert journal.one("socket.connect", socket_remote="\0one\0two")
    assert journal.one("socket.accept", socket_local="\0one\0two")
    assert {journal.path("secret"), "unix @one@two"} <= journal.backward("out").names
