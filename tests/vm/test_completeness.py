# SPDX-License-Identifier: GPL-2.0
"""Tests that a trace is incomplete when something missed could have changed it, and only then."""

import json
import re
import shutil
import subprocess
from collections import Counter
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path

import pytest

from journal import PROVCAP, Journal, Trace, provcap, python, record


def ask(journal, direction, target, *options):
    return json.loads(provcap("trace", journal.folder, direction, journal.path(target),
                              *options, "--format", "json").stdout)


def causes(journal, *question):
    answer = ask(journal, *question)
    assert answer["complete"] == (not answer["gaps"]) == (not answer["incomplete_because"])
    return {gap["cause"] for gap in answer["gaps"]}


def created(journal, name):
    return journal.one("file.create", file=name)["time"]


def later(time, seconds):
    return (datetime.fromisoformat(time[:26]) + timedelta(seconds=seconds)).isoformat() + "Z"


@pytest.mark.parametrize("rounds", [12, pytest.param(120, marks=pytest.mark.full)])
def test_no_trace_that_lacks_a_true_flow_says_complete(guest, tmp_path, report, rounds):
    job = guest.run(f"""
        load ring_kb=256; gapped-run.py {rounds} {rounds} /run/journal; save_journal journal
    """, seconds=900)
    truth, counts = json.loads(job.read("stdout")), Counter()
    for each in truth["rounds"]:
        folder, paths = job.folder / "journal", each["paths"]
        if each["fault"] == "expire":
            folder = tmp_path / str(each["segment"])
            shutil.copytree(job.folder / "journal", folder, ignore=lambda _, names: [
                name for name in names if int(name[:-4]) < each["segment"]])
        flows = [(paths[tag], path) for path in paths for tag in truth["tags"][Path(path).name]]
        questions = [("--forward", 0, path) for path in paths[:3]] + [
            ("--backward", 1, path) for path in paths[3:]]
        for (direction, near, target), window in product(questions, ([], each["window"])):
            result = subprocess.run([PROVCAP, "trace", folder, direction, target, *window, "-f",
                                     "json", "--index", tmp_path], capture_output=True, text=True)
            if each["fault"] == "expire" and "nothing in the journal" in result.stderr:
                continue
            trace = Trace(json.loads(result.stdout))
            lacks = {flow[1 - near] for flow in flows if flow[near] == target} - trace.names
            assert not (lacks and trace.complete), (each, direction, target, window, lacks)
            assert trace.complete or not (window and each["fault"] == "none"), result.stdout
            counts[bool(window), "lacks" if lacks else trace.complete] += 1
            counts[each["fault"]] += bool(lacks)
    assert counts["lose"] and counts["hide"] and counts["expire"] and not counts["none"], counts
    for window in False, True:
        report(f"{'with' if window else 'without'} a window, {counts[window, 'lacks']} traces "
               f"lack a true flow and say so; {counts[window, False]} lack none and say "
               f"incomplete; {counts[window, True]} say complete")


def test_loss_counts_only_for_what_it_could_have_touched(guest):
    # The reader's flows are the only ones that are lost: it floods the ring by itself.
    journal = record(guest, "cp secret before; export recorder\n" + python("""
        import os, signal
        pipes = [os.pipe() for _ in range(76)]
        for _, end in pipes:
            os.write(end, b"x")
        os.kill(int(os.environ["recorder"]), signal.SIGSTOP)
        for _ in range(2000):
            os.close(os.open("/", os.O_RDONLY))
        for end, _ in pipes:
            os.read(end, 1)
        os.kill(int(os.environ["recorder"]), signal.SIGCONT)
        while not any(b"pipe.read" in line for line in os.popen(
                "provcap export /run/journal --type sensor.missed 2>/dev/null").buffer):
            pass
        open("tainted", "w").write("x")
    """) + "cp before after", before="echo >secret", parameters="ring_kb=256")
    assert "pipe.read" in journal.find("sensor.missed", cause="dropped")[0]["missed"]["types"]

    answer = ask(journal, "--backward", "tainted")
    gap, = answer["gaps"]
    assert gap["cause"] == "loss" and gap["lost"] > 76 and "ipc" in gap["classes"]
    assert created(journal, "before") < gap["since"] <= gap["until"] < created(journal, "tainted")
    writer = journal.one("file.create", file="tainted")["process"]["id"]
    assert writer in gap["could_have_touched"]
    text = provcap("trace", journal.folder, "--backward", journal.path("tainted")).stdout
    assert re.search(r"INCOMPLETE: \d+ records were lost between \S+ and \S+ \(.*ipc.*\n"
                     r"  What is missing could have touched .*python", text)
    assert not causes(journal, "--backward", "tainted", "--since", created(journal, "after"))
    assert not causes(journal, "--forward", "after")
    assert not causes(journal, "--forward", "secret", "--until", created(journal, "before"))


def test_lost_mapping_counts_until_it_is_restated(guest):
    # The secret is made after the loss, and passes through the mapping before it is restated.
    journal = record(guest, "export recorder\n" + python("""
        import mmap, os, signal, subprocess
        recorder, shared = int(os.environ["recorder"]), os.open("shared", os.O_RDWR)
        os.kill(recorder, signal.SIGSTOP)
        for _ in range(2000):
            os.close(os.open("/", os.O_RDONLY))
        view = mmap.mmap(shared, 1)
        open("/sys/fs/cgroup/calm/cgroup.procs", "w").write("0")
        subprocess.run("echo s >early; dd if=early of=shared conv=notrunc status=none", shell=True)
        open("leak", "wb").write(view[:])
        os.kill(recorder, signal.SIGCONT)
        while os.popen("provcap export /run/journal 2>/dev/null").read().count("restated_f") < 2:
            pass
        subprocess.run("echo t >late; dd if=late of=shared conv=notrunc status=none", shell=True)
        open("second-leak", "wb").write(view[:])
    """), before="echo >shared; mkdir -p /sys/fs/cgroup/calm", parameters="ring_kb=256")
    answer = ask(journal, "--forward", "early")
    assert journal.path("leak") not in Trace(answer) and answer["gaps"][0]["lasting_until"]
    late = journal.forward("late")
    assert journal.path("second-leak") in late and late.complete


def test_policy_that_is_applied_while_the_ring_is_full(guest):
    journal = record(guest, "export recorder\n" + python("""
        import os, signal
        open("policy.yaml", "w").write(f"exclude_path_prefixes: [{os.getcwd()}/hidden]")
        os.kill(int(os.environ["recorder"]), signal.SIGSTOP)
        for slice in range(40):
            os.makedirs(f"/sys/fs/cgroup/flood{slice}", exist_ok=True)
            if not os.fork():
                open(f"/sys/fs/cgroup/flood{slice}/cgroup.procs", "w").write("0")
                for _ in range(100):
                    os.kill(os.getpid(), signal.SIGCONT)
                    os.close(os.open("/", os.O_RDONLY))
                os._exit(0)
            os.wait()
            os.rmdir(f"/sys/fs/cgroup/flood{slice}")
    """) + """
        cp policy.yaml /run; provcap policy apply policy.yaml
        kill -CONT $recorder; await sh -c "provcap status | grep -q ' [0-9]% unread'"
        echo s >secret; cp secret hidden; cp hidden out
    """, parameters="ring_kb=64")
    assert not journal.find("sensor.policy", policy_action="apply")
    trace = journal.forward("secret")
    assert journal.path("out") not in trace and not trace.complete


def test_policy_counts_only_for_what_it_hid(guest):
    journal = record(guest, """
        policy "exclude_path_prefixes: [$PWD/utmp]"
        cp secret before; cp utmp from-utmp; cp source utmp
        provcap policy apply /dev/null
        cp before after
    """, before="echo >secret; echo >source; echo >utmp")
    assert causes(journal, "--backward", "from-utmp") == {"policy"}
    assert causes(journal, "--forward", "source") == {"policy"}
    assert not causes(journal, "--backward", "after") and not causes(journal, "--forward", "secret")
    assert not causes(journal, "--forward", "source", "--since", created(journal, "after"))


def test_full_path_pool_is_a_loss(guest):
    # A thread whose exec of a script fails keeps its place in the pool of paths.
    journal = record(guest, python("""
        import os, threading
        def fail():
            try:
                os.execv("./nonsense", ["nonsense"])
            except OSError:
                failed.release()
                threading.Event().wait()
        failed = threading.Semaphore(0)
        for _ in range(600):
            threading.Thread(target=fail, daemon=True).start()
            failed.acquire()
        os.system("./script")
        os._exit(0)
    """), before="""
        echo '#!/nowhere' >nonsense; printf '#!/bin/sh\\necho >out\\n' >script
        chmod +x nonsense script
    """)
    run, = [each for each in journal.find("process.exec") if each["argv"][1:] == ["./script"]]
    assert "id" not in run["script"] and journal.lost() >= 1
    gap = ask(journal, "--backward", "out")["gaps"][0]
    assert gap["cause"] == "loss" and gap["since"] <= run["time"]


def test_reboot_counts_only_for_what_spans_it(own_guest):
    guest = own_guest()
    guest.run("""
        load; mkdir /scratch/kept; cd /scratch/kept; echo >old; echo >edited
        cp --parents /bin/cp $(ldd /bin/cp | grep -o '/[^ ]*') .; sleep 0.1
        provcap record -q -o journal -- sh -c 'cp old first; cp /bin/dash daemon'
        sync
    """)
    guest.boot()
    journal = Journal(guest.run("""
        cd /scratch/kept; cat first >edited; mkfifo go
        ./daemon -c 'read line <go; echo >by-daemon' & service=$!
        await grep -qx daemon /proc/$service/comm; load
        cp -r journal /run; start_recorder
        echo >fresh; cp fresh copy; chroot . /bin/cp old from-old; cp edited from-edited
        echo >go; wait $service; stop_recorder
    """))
    journal.path = lambda name: f"/scratch/kept/{name}"
    assert not causes(journal, "--backward", "copy") and not causes(journal, "--forward", "fresh")
    assert not causes(journal, "--backward", "from-old")
    assert causes(journal, "--backward", "from-edited") == {"downtime"}
    assert causes(journal, "--forward", "old") == {"downtime"}
    before, after = ask(journal, "--forward", "old")["covers"]
    assert not causes(journal, "--forward", "old", "--since", created(journal, "fresh"))
    assert not causes(journal, "--forward", "old", "--until", created(journal, "first"))
    assert before["until"] < after["since"] <= created(journal, "fresh")
    assert "/usr/bin/cp" in journal.backward("by-daemon")


def test_retention_is_a_gap(guest):
    journal = Journal(guest.run("""
        load; echo >secret; start_recorder --max-size 256K
        cp secret copy
        until [ ! -e /run/journal/0000000001.seg ]; do churn files 500; done
        cat secret >/dev/null; stop_recorder
    """))
    answer = ask(journal, "--forward", "secret")
    assert journal.path("copy") not in Trace(answer)
    gap, = (gap for gap in answer["gaps"] if gap["cause"] == "retention")
    assert gap["since"] is None and gap["until"] == answer["covers"][0]["since"]
    assert f"history begins at {gap['until'][:19]}" in provcap(
        "trace", journal.folder, "--forward", journal.path("secret")).stdout


def test_window_shows_repeats_and_they_are_recorded_within_the_bound(guest):
    journal = record(guest, python("""
        import os, time
        once, secret = os.open("once", os.O_RDONLY), os.open("secret", os.O_RDONLY)
        os.read(once, 1)
        for second in range(36):
            os.pread(secret, 1, 0)
            time.sleep(1)
    """), before="echo >secret; echo >once")
    bound, = {beat["repeat_seconds"] for beat in journal.find("sensor.heartbeat")}
    first, second = (read["time"] for read in journal.find("file.read", file="secret")[:2])
    assert second < later(first, bound)
    for seconds in range(2, 36, 4):
        answer = ask(journal, "--forward", "secret", "--since", later(first, seconds),
                     "--until", later(first, seconds + 1))
        assert "/usr/bin/python3.11" in Trace(answer) and answer["complete"]
    assert ask(journal, "--forward", "once", "--since", later(first, 5))["edges"][0]["may_repeat"]
    stale = ask(journal, "--forward", "once", "--since", later(first, bound + 1))
    assert not stale["edges"] and "Edges before the window: 1" in stale["empty_because"]
