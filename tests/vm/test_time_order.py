# SPDX-License-Identifier: GPL-2.0
"""Tests that traces follow edges only in time order, with the flow cache on and off."""

from collections import Counter

from journal import python, record

FILES = "for name in early late secret; do echo $name >$name; done"

# A reader that has used the pipe before is asleep in read() when the secret comes.
SLEEPING_READER = """
    mkfifo fifo
    cat fifo >piped & reader=$!
    (
        echo first
        await test -s piped
        await grep -q pipe_read /proc/$reader/wchan
        read -r line <secret; echo "$line"
        read -r line <late
    ) >fifo
    wait $reader
"""

# The same two files are read and written again and again, with new data arriving in between.
REPEATS = """
    (
        exec 4>>log
        echo >&4; echo >&4
        read -r line <early
        echo >&4; cat log >copy-1
        read -r line <secret
        echo >&4; cat log | sort | tr a b >copy-2
    )
"""

# One process writes to two pipes and another reads both, so only the pipes themselves differ.
TWO_PIPES = python("""
    import os
    pipes = os.pipe(), os.pipe()
    if not os.fork():
        data = open("secret", "rb").read()
        for _, write_end in pipes:
            os.write(write_end, data)
        os._exit(0)
    os.wait()
    with open("joined", "wb") as joined:
        joined.write(b"".join(os.read(read_end, 99) for read_end, _ in pipes))
""")


def comparable_nodes(journal, trace):
    """Counts the nodes of a trace under labels that are the same in every run of a script.

    An unnamed pipe is labelled by the programs that wrote to it and read from it, since its
    inode number differs between runs. A wait loop runs any number of times, so its processes
    are left out, from their fork on. Processes with the same program and command line count once.
    """
    def users(event, pipe):
        return sorted({r["process"]["comm"] for r in journal.find(event, file_id=pipe["id"])})

    def label(node):
        if node["name"].startswith("pipe:"):
            return f"pipe from {users('pipe.write', node)} to {users('pipe.read', node)}"
        return f"{node['name']} {node.get('command', '')}".replace(journal.job.folder.name, "job")

    waiting = "/usr/bin/sleep", "/usr/bin/grep"
    pids = {r["process"]["pid"] for path in waiting
            for r in journal.find("process.exec", file=path)}
    nodes = [node for node in trace.nodes
             if not node["name"].startswith(("/proc/", *waiting)) and node.get("pid") not in pids]
    return (Counter(label(node) for node in nodes if node["kind"] != "process")
            + Counter({label(node) for node in nodes if node["kind"] == "process"}))


def test_what_is_read_after_a_write_is_no_origin(guest):
    journal = record(guest, """
        (read -r line <early; echo "$line" >out; read -r line <late; echo "$line" >next)
    """, before=FILES)
    assert journal.path("early") in journal.backward("out")
    assert journal.path("late") not in journal.backward("out")
    assert journal.path("next") in journal.forward("late")
    assert journal.path("out") not in journal.forward("late")


def test_what_is_written_after_a_read_is_no_origin(guest):
    # The reader makes no other call that is recorded until after the write.
    journal = record(guest, python("""
        import os, signal
        writer, out = os.fork(), os.open("out", os.O_WRONLY | os.O_CREAT)
        if not writer:
            os.kill(os.getpid(), signal.SIGSTOP)
            os.execlp("cp", "cp", "secret", "early")
        os.waitpid(writer, os.WUNTRACED)
        data = os.read(os.open("early", os.O_RDONLY), 9)
        os.kill(writer, signal.SIGCONT)
        os.wait()
        os.write(out, data)
    """), before=FILES)
    assert journal.path("secret") in journal.backward("early")
    trace = journal.backward("out")
    assert journal.path("early") in trace and journal.path("secret") not in trace


def test_reader_asleep_in_read_gets_the_later_write(guest):
    journal = record(guest, SLEEPING_READER, before=FILES)
    assert journal.find("pipe.read", file="fifo") and journal.find("pipe.write", file="fifo")
    trace = journal.backward("piped")
    assert journal.path("secret") in trace and journal.path("late") not in trace


def test_null_device_joins_nobody(guest):
    journal = record(guest, "cat secret >/dev/null; cat /dev/null early >out", before=FILES)
    trace = journal.backward("out")
    assert journal.path("early") in trace and journal.path("secret") not in trace


def test_traces_are_the_same_with_the_cache_off(guest):
    script = "dd if=big of=small-writes bs=512 status=none" + SLEEPING_READER + REPEATS
    script += TWO_PIPES
    before = FILES + "; head -c 524288 /dev/urandom >big"
    off = record(guest, script, before=before, parameters="flow_cache=0")
    on = record(guest, script, before=before)

    assert len(off.find("file.write", file="small-writes")) == 1024
    assert [r["type"] for r in on.find(file="small-writes")] == ["file.create", "file.write"]
    assert [r["type"] for r in on.find(file="big")] == ["file.open", "file.read"]

    for direction, targets in (
            ("--backward", ["small-writes", "piped", "log", "copy-1", "copy-2", "joined"]),
            ("--forward", ["big", "early", "secret", "late"])):
        for target in targets:
            assert (comparable_nodes(on, on.trace(direction, target))
                    == comparable_nodes(off, off.trace(direction, target))), target
    reached = comparable_nodes(on, on.forward("secret"))
    assert reached["pipe from ['cat'] to ['sort']"] == reached["pipe from ['sort'] to ['tr']"] == 1
    assert reached["pipe from ['python3'] to ['python3']"] == 2
    assert on.path("secret") in on.backward("copy-2")
    assert on.path("secret") not in on.backward("copy-1")


def test_alternating_on_one_file_does_not_defeat_the_cache(guest):
    journal = record(guest, python("""
        import os
        database = os.open("early", os.O_RDWR)
        for _ in range(500):
            os.pwrite(database, os.pread(database, 4, 0), 0)
    """), before=FILES)
    assert [r["type"] for r in journal.find(file="early")] == [
        "file.open", "file.read", "file.write"]
