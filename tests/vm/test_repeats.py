# SPDX-License-Identifier: GPL-2.0
"""Tests what the module remembers of a repeated flow or a path, and that it forgets in time."""

import pytest

from journal import python, record

WORDS = "for name in early secret shared; do echo $name >$name; done"
# The module remembers for each CPU.
ON_ONE_CPU = """
    import mmap, os, socket
    os.sched_setaffinity(0, {0})
"""


def test_flows_into_shared_memory_leave_other_processes_cached(guest, report):
    journal = record(guest, python(ON_ONE_CPU, """
        import signal
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
        writer = os.getpid()
        if sharer := os.fork():
            log = os.open("log", os.O_WRONLY | os.O_CREAT)
            for _ in range(200):
                signal.sigwait({signal.SIGUSR1})
                os.write(log, b".")
                os.kill(sharer, signal.SIGUSR1)
            os.wait()
        else:
            memory = mmap.mmap(-1, 4096)
            for turn in range(200):
                os.read(os.open(f"input-{turn}", os.O_RDONLY | os.O_CREAT), 1)
                os.kill(writer, signal.SIGUSR1)
                signal.sigwait({signal.SIGUSR1})
    """), before="unload")
    writes = journal.find("file.write", file="log")
    report(f"{len(writes)} records for 200 writes")
    assert 1 <= len(writes) < 20


@pytest.mark.parametrize("sharing", ["MAP_PRIVATE", "MAP_SHARED"])
@pytest.mark.parametrize("first", ["reader", "writer"])
def test_cached_write_is_news_after_another_writes_through_a_mapping(guest, first, sharing):
    """Signals set the order, because they carry no data."""
    journal = record(guest, python(ON_ONE_CPU, f"{first=}; sharing = mmap.{sharing}\n", """
        import signal
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1, signal.SIGUSR2})
        parent = os.getpid()
        child = os.fork()
        role = "reader" if child else "writer"

        def wait():
            signal.sigwait({signal.SIGUSR1})

        def wake():
            os.kill(child or parent, signal.SIGUSR1)

        if role != first:
            wait()
        if role == "reader":
            view = mmap.mmap(os.open("shared", os.O_RDONLY), 6, sharing, mmap.PROT_READ)
        else:
            view = mmap.mmap(os.open("shared", os.O_RDWR), 6)
        wake()
        if role == first:
            wait()

        if role == "reader":
            out = os.open("out", os.O_WRONLY | os.O_CREAT)
            for _ in range(5):
                os.pwrite(out, view[:], 0)
            os.kill(child, signal.SIGUSR2)
            wait()
            os.pwrite(out, view[:], 0)
            os.wait()
        else:
            signal.sigwait({signal.SIGUSR2})
            view[:] = os.read(os.open("secret", os.O_RDONLY), 6)
            wake()
    """) + "grep -q secret out", before=f"unload; {WORDS}")
    assert len(journal.find("file.write", file="out")) < 6
    assert journal.path("secret") in journal.backward("out")


def test_program_that_runs_from_shared_memory_sees_what_is_written_to_it(guest):
    journal = record(guest, python(ON_ONE_CPU, """
        import signal
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
        program = os.memfd_create("program")
        os.write(program, open("/usr/bin/python3", "rb").read())
        view = mmap.mmap(program, 0)
        if not (child := os.fork()):
            os.execve(program, ["/usr/bin/python3", "-ISc", '''if True:
                import os, signal
                out = os.open("out", os.O_WRONLY | os.O_CREAT)
                for _ in range(5):
                    os.write(out, b".")
                os.kill(os.getppid(), signal.SIGUSR1)
                signal.sigwait({signal.SIGUSR1})
                os.write(out, b".")'''], os.environ)
        signal.sigwait({signal.SIGUSR1})
        view[-6:] = os.read(os.open("secret", os.O_RDONLY), 6)
        os.kill(child, signal.SIGUSR1)
        assert os.wait()[1] == 0
    """), before=f"unload; {WORDS}")
    assert journal.path("secret") in journal.backward("out")


@pytest.mark.drivers
def test_fifos_of_a_subvolume_and_its_snapshot_are_two_flows(guest):
    journal = record(guest, python(ON_ONE_CPU, """
        for fifo in [os.open(f"btrfs/{name}/fifo", os.O_RDWR) for name in ("first", "second")]:
            for _ in range(5):
                os.write(fifo, b".")
    """) + "umount btrfs", before="""
        modprobe -a loop btrfs; truncate -s 128M image; mkfs.btrfs -q image; mkdir btrfs
        mount -o loop image btrfs; btrfs subvolume create btrfs/first; mkfifo btrfs/first/fifo
        btrfs subvolume snapshot btrfs/first btrfs/second""")
    for name in "first", "second":
        assert journal.find("pipe.write", file=f"btrfs/{name}/fifo")


def test_socket_that_is_connected_anew_is_another_flow(guest):
    journal = record(guest, python(ON_ONE_CPU, """
        import ctypes
        client = socket.socket()
        for port in 7001, 7002:
            server = socket.create_server(("127.0.0.1", port))
            client.connect(("127.0.0.1", port))
            for _ in range(5):
                client.send(b".")
            assert ctypes.CDLL(None).connect(client.fileno(), bytes(16), 16) == 0
    """))
    assert [each["socket"]["remote"] for each in journal.find("socket.send")] == [
        "127.0.0.1:7001", "127.0.0.1:7002"]


def test_repeated_read_on_an_overlay_follows_a_copy_up(guest):
    journal = record(guest, python(ON_ONE_CPU, """
        file = os.open("merged/early", os.O_RDONLY)
        for _ in range(5):
            os.pread(file, 6, 0)
        os.system("cat secret >merged/early")
        open("out", "wb").write(os.pread(file, 6, 0))
    """) + "umount merged; grep -q secret out", before=f"""
        {WORDS}; mkdir lower upper work merged; mv early lower
        mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work overlay merged""")
    assert len(journal.find("file.read", file="merged/early")) == 2
    assert journal.path("secret") in journal.backward("out")


def test_read_just_after_an_open_has_the_name_of_that_moment(guest):
    journal = record(guest, python(ON_ONE_CPU, """
        for turn in range(20):
            for change in (lambda: os.rename(f"old/{turn}", f"old/renamed-{turn}"),
                           lambda: os.unlink(f"old/{turn}"), lambda: os.rename("old", "new")):
                os.makedirs("old", exist_ok=True)
                file = os.open(f"old/{turn}", os.O_RDWR | os.O_CREAT)
                change()
                os.read(file, 1)
            os.rename("new", f"done-{turn}")
    """))
    reads = [each["file"] for each in journal.find("file.read", process_comm="python3")
             if each["file"]["path"].startswith(journal.job.cwd)]
    assert [(file["path"], file.get("deleted", False)) for file in reads] == [
        each for turn in range(20) for each in (
            (journal.path(f"old/renamed-{turn}"), False), (journal.path(f"old/{turn}"), True),
            (journal.path(f"new/{turn}"), False))]
