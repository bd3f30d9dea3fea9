# SPDX-License-Identifier: GPL-2.0
"""Tests the records of fork, exec and exit."""

from datetime import datetime, timezone

import pytest

from journal import python, record


@pytest.mark.smoke
def test_fork_exec_and_exit_carry_every_field(guest):
    journal = record(guest, """
        echo $$ >"$OUT/shell"
        setpriv --ruid 1234 --euid 4321 /bin/sh -p -c 'exit 7' 'two words' '' || true
    """)
    run = journal.one("process.exec", argv=["/bin/sh", "-p", "-c", "exit 7", "two words", ""])
    process = run["process"]
    assert run["file"]["path"] == process["exe"] == "/usr/bin/dash"
    assert (process["uid"], process["euid"], process["comm"]) == (1234, 4321, "sh")
    assert "truncated" not in run and "script" not in run

    first = journal.one("process.exec", process_id=run["previous"]["id"])
    fork = journal.one("process.fork", child_id=first["previous"]["id"])
    assert first["process"]["exe"] == "/usr/bin/setpriv"
    assert fork["process"]["pid"] == int(journal.job.read("shell"))
    assert fork["process"]["exe"] == "/usr/bin/dash"
    assert fork["child"]["pid"] == process["pid"] == process["tid"]
    assert journal.one("process.exit", process_id=process["id"])["status"] == 7

    time = datetime.fromisoformat(run["time"])
    assert time.tzinfo == timezone.utc and time.year == datetime.now(timezone.utc).year


def test_death_by_signal(guest):
    journal = record(guest, "sh -c 'kill -KILL $$' victim || true")
    run = journal.one("process.exec", argv=["sh", "-c", "kill -KILL $$", "victim"])
    end = journal.one("process.exit", process_id=run["process"]["id"])
    assert end["signal"] == 9 and "status" not in end


def test_exec_of_script_names_script_and_interpreter(guest):
    # This interpreter never reads the script, so only the exec can link them.
    journal = record(guest, "./link one >out; /bin/true after", before="""
        printf '#!/bin/echo\\n' >script; chmod +x script; ln -s script link
    """)
    run = journal.one("process.exec", argv=["/bin/echo", "./link", "one"])
    assert run["file"]["path"] == "/usr/bin/echo"
    assert run["script"]["path"] == journal.path("script")
    assert {journal.path("script"), "/usr/bin/echo"} <= journal.backward("out").names


def test_failed_exec_leaves_nothing_behind(guest):
    journal = record(guest, python("""
        import os
        try:
            os.execv("./broken", ["broken"])
        except FileNotFoundError:
            os.execv("/bin/true", ["true", "instead"])
    """), before="printf '#!/missing\\n' >broken; chmod +x broken")
    assert "script" not in journal.one("process.exec", argv=["true", "instead"])
    assert not journal.find(file="broken")


def test_long_argv_is_an_exact_flagged_prefix(guest):
    journal = record(guest, "/bin/true $(seq 10000 26999); /bin/true few")
    long, short = journal.find("process.exec", file="/usr/bin/true")[-2:]
    whole = "\0".join(["/bin/true", *map(str, range(10000, 27000))])
    assert long["truncated"] and "\0".join(long["argv"]) == whole[:4096].rstrip("\0")
    assert short["argv"] == ["/bin/true", "few"] and "truncated" not in short


def test_process_from_before_the_module_is_described(guest):
    journal = record(guest, "", before="""
        unload
        daemon sleep 1234
        await grep -q sleep /proc/$!/comm
        echo $$ >"$OUT/shell"
    """)
    present = journal.one("process.present", argv=["sleep", "1234"])
    assert present["process"]["exe"] == "/usr/bin/sleep"
    assert present["parent"]["pid"] == int(journal.job.read("shell"))


def test_reused_pid_is_two_identities_with_their_own_children(guest):
    journal = record(guest, """
        for name in first second; do
            echo 20000 >/proc/sys/kernel/ns_last_pid
            sh -c "read -r line <$name; sh -c ': >out-$name'; true"
        done
    """, before="echo >first; echo >second")
    one, other = (r["process"] for r in journal.find("process.exec", process_pid=20001))
    assert one["id"] != other["id"]
    for name, stranger in [("first", "second"), ("second", "first")]:
        trace = journal.backward(f"out-{name}")
        assert journal.path(name) in trace and journal.path(stranger) not in trace


def life_of(journal, record):
    return [r["type"] for r in journal.find(process_pid=record["process"]["pid"])
            if r["seq"] >= record["seq"] and r["type"].startswith("process.")]


def test_exec_from_a_thread_that_is_not_the_leader(guest):
    journal = record(guest, python("""
        import os, threading, time
        threading.Thread(target=os.execv, args=["/bin/true", ["from-thread"]]).start()
        time.sleep(100)
    """))
    first = journal.one("process.exec", process_comm="python3")
    assert life_of(journal, first) == ["process.exec", "process.exec", "process.exit"]
    run = journal.one("process.exec", argv=["from-thread"])
    assert run["previous"]["id"] == first["process"]["id"]
    assert journal.one("process.exit", process_id=run["process"]["id"])


def test_worker_outlives_the_main_thread(guest):
    journal = record(guest, python("""
        import ctypes, os, threading
        def work():
            while ") Z " not in open(f"/proc/{os.getpid()}/stat").read():
                pass
            with open("out", "w") as out:
                out.write("text")
        threading.Thread(target=work).start()
        ctypes.CDLL(None).syscall(60, 0)
    """))
    process = journal.one("process.exec", process_comm="python3")["process"]
    write = journal.one("file.write", file="out", process_id=process["id"])
    assert write["process"]["tid"] != process["pid"]
    assert journal.one("process.exit", process_pid=process["pid"])["seq"] > write["seq"]


def test_double_fork_leads_back_to_the_launcher(guest):
    journal = record(guest, """
        ./launcher -c '( (sleep 0.3; exec cp /etc/passwd out) & )'; await test -s out
    """, before="cp /bin/dash launcher")
    assert journal.path("launcher") in journal.backward("out")


def test_32_bit_program_makes_the_same_records(guest):
    journal = record(guest, "legacy-32; mv copy copy-32; legacy-64", before="echo word >source")
    narrow, wide = ([(r["type"], r.get("file", {}).get("path", "").partition(":")[0],
                      r.get("file", {}).get("mode"), r.get("flags"))
                     for r in journal.find(process_comm=name) if r["type"] != "file.hash"][1:]
                    for name in ("legacy-32", "legacy-64"))
    assert narrow == wide
    assert {"pipe.write", "pipe.read", "file.chmod", "process.unshare"} <= {r[0] for r in narrow}


@pytest.mark.parametrize("mode", ["plain", "sqpoll"])
@pytest.mark.smoke
def test_io_uring_acts_for_its_submitter(guest, mode):
    journal = record(guest, f"submit 7100 {mode}", before="""
        echo word >source; daemon busybox nc -l -p 7100 -e cat; await listening 7100
    """)
    submitter = journal.one("process.exec", process_comm="submit")["process"]["id"]
    for kind, name in [("open", "source"), ("create", "copy"), ("read", "source"),
                       ("write", "copy")]:
        assert journal.one(f"file.{kind}", file=name, process_id=submitter)
    for kind in ("connect", "send"):
        assert journal.one(f"socket.{kind}", socket_remote="127.0.0.1:7100", process_id=submitter)
    assert journal.path("source") in journal.backward("copy")


def test_io_uring_work_that_exec_finishes_is_recorded(guest):
    journal = record(guest, "submit 0 exec | cat >copy; cat copy", before="echo word >source")
    if guest.series.split("-")[0] != "6.1":
        assert journal.job.read("stdout") == "word"
        assert journal.path("source") in journal.backward("copy")
    else:
        assert journal.job.read("stdout") == "", "6.1 cancels the work"
