# SPDX-License-Identifier: GPL-2.0
"""Fork, exec and exit."""

from datetime import datetime, timezone

from journal import python, record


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
