# SPDX-License-Identifier: GPL-2.0
"""Tests what only a filesystem served by a user can do, such as to block a read for ever."""

from journal import record

MOUNT = """
    modprobe fuse; mkdir kept mounted; cp /bin/true kept/program; echo word >kept/data
    daemon python3 /usr/local/bin/gatefs.py kept mounted; await test -e mounted/data
"""


def test_overlong_name_is_flagged_and_a_program_is_not_opened_for_hashing(guest):
    journal = record(guest, f"""
        mv mounted/data mounted/{"n" * 255}; mv mounted/{"n" * 255} mounted/{"m" * 300}
        mounted/program; kept/program; umount -l mounted
    """, before=MOUNT)
    whole, cut = journal.find("file.rename", process_comm="mv")
    assert whole["file"]["path"] == journal.path("mounted/" + "n" * 255)
    assert cut["file"]["path"] == journal.path("mounted/" + "m" * 255)
    assert "truncated" not in whole and cut["truncated"]
    assert [r["file"]["id"] for r in journal.find("file.hash", process_comm="program")] == [
        journal.one("process.exec", file="kept/program")["file"]["id"]]


def test_process_that_holds_its_memory_lock_for_ever_is_counted_and_passed(guest):
    # A read of /proc/self/mem keeps the lock through a fault, and mmap() then queues for it.
    journal = record(guest, "rm kept/shut; wait $stuck; umount -l mounted", before=MOUNT + """
        load; : >kept/shut
        python3 -c 'if True:
            import ctypes, os, threading, time
            libc = ctypes.CDLL(None)
            libc.mmap.restype = ctypes.c_long
            page = libc.mmap(None, 4096, 1, 2, os.open("mounted/data", 0), 0)
            threading.Thread(target=os.pread, args=(os.open("/proc/self/mem", 0), 1, page)).start()
            while not os.path.exists("kept/waiting"):
                time.sleep(0.1)
            libc.mmap(None, 4096, 1, 0x22, -1, 0)
        ' & stuck=$!
        await test -e kept/waiting
        await grep -q '^9 ' /proc/$stuck/syscall; echo $stuck; daemon sleep 600
    """)
    # The recorder describes the processes again after a loss, perhaps once the lock is free.
    freed = journal.one("file.unlink", file="kept/shut")["seq"]
    present = [r for r in journal.find("process.present", process_pid=int(
        journal.job.read("stdout"))) if r["seq"] < freed][-1]
    assert present["argv"] == [] and present["truncated"] and journal.lost() > 0
    assert journal.find("process.present", argv=["sleep", "600"])
