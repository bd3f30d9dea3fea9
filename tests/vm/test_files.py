# SPDX-License-Identifier: GPL-2.0
"""Tests that a file is followed through its creation, renaming and deletion."""

import pytest

from journal import provcap, python, record

pytestmark = pytest.mark.portable


@pytest.mark.smoke
def test_life_of_a_file(guest):
    journal = record(guest, "echo text >first; cat first; mv first second; rm second")
    node = journal.one("file.create", file="first")["file"]["id"]
    assert [(r["type"], r["process"]["comm"], r["file"]["path"], r.get("access"))
            for r in journal.find(file_id=node)] == [
        ("file.create", "sh", journal.path("first"), "w"),
        ("file.write", "sh", journal.path("first"), None),
        ("file.open", "cat", journal.path("first"), "r"),
        ("file.read", "cat", journal.path("first"), None),
        ("file.rename", "mv", journal.path("second"), None),
        ("file.unlink", "rm", journal.path("second"), None),
    ]
    assert journal.one("file.rename")["file"]["old_path"] == journal.path("first")


def test_rename_over_a_file_and_exchange(guest):
    journal = record(guest, "echo >a; echo >b; echo >c; mv a b\n" + python("""
        import ctypes
        assert ctypes.CDLL(None).renameat2(-100, b"b", -100, b"c", 2) == 0
    """))
    a, b, c = (journal.one("file.create", file=name)["file"]["id"] for name in "abc")
    assert [(r["file"]["id"], r["file"]["old_path"][-1], r["file"]["path"][-1], r.get("replaced"))
            for r in journal.find("file.rename")] == [
        (a, "a", "b", {"id": b}), (a, "b", "c", None), (c, "c", "b", None)]


@pytest.mark.smoke
def test_refused_operations_leave_no_edge(guest):
    journal = record(guest, """
        refused() { if "$@" 2>/dev/null; then echo "allowed: $*"; exit 1; fi; }
        nobody="setpriv --reuid 65534 --regid 65534 --clear-groups"
        refused $nobody cat by-mode
        refused $nobody sh -c 'echo >by-mode'
        refused $nobody unlink by-mode
        refused $nobody mv by-mode moved
        landlocked by-landlock
        refused unlink immutable
        refused mv immutable moved
        refused mv -T folder full
        refused unlink folder
        cat allowed
    """, before="""
        echo secret | tee by-mode by-landlock immutable allowed
        chmod 600 by-mode; chattr +i immutable
        mkdir folder full; touch full/file
    """)
    touched = {r["file"]["path"] for r in journal.records
               if r.get("file", {}).get("path", "").startswith(journal.job.cwd)
               and r["type"] != "access.denied"}
    assert touched == {journal.path("allowed")}
    assert "nothing in the journal is called" in provcap(
        "trace", journal.folder, "--forward", journal.path("by-mode"), status=1).stderr
    assert not journal.find("file.rename") and not journal.find("file.unlink")


def test_renamed_folder_takes_its_files_along(guest):
    journal = record(guest, "mkdir -p old/deep; cp source old/deep/file; mv old new",
                     before="echo >source")
    assert journal.path("source") in journal.backward("new/deep/file")


def test_reused_inode_number_is_a_new_node(guest):
    journal = record(guest, """
        cp secret old; number=$(stat -c %i old); rm old
        cp plain new; [ "$(stat -c %i new)" = "$number" ]
    """, before="echo >secret; echo >plain")
    trace = journal.backward("new")
    assert journal.path("plain") in trace and journal.path("secret") not in trace


def test_name_of_a_deleted_file_stays_with_its_successor(guest):
    journal = record(guest, """
        cp secret name; exec 4<name; rm name; cp plain name; cat <&4
    """, before="echo >secret; echo >plain")
    assert journal.one("file.read", file="name")["file"]["deleted"]
    trace = journal.backward("name")
    assert journal.path("plain") in trace and journal.path("secret") not in trace
