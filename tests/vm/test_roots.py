# SPDX-License-Identifier: GPL-2.0
"""Tests that a path has a root, and that a file is called by a name that it still has."""

import json

import pytest

from journal import provcap, python, record

SOURCE = ". /usr/local/bin/filesystems\n"
CONTAINER = "9" * 64


def node_called(journal, target):
    """Returns the id of the node that a target names."""
    return journal.backward(target).nodes[0]["id"]


def written(journal, path, **wanted):
    return journal.one("file.write", file=path, **wanted)["file"]


@pytest.mark.smoke
def test_files_in_other_roots_are_found_by_their_host_paths(guest):
    journal = record(guest, f"""
        copy source /etc/roots.conf; copy source /tmp/roots.txt; echo host >volume/old
        chroot jail /bin/sh -c 'echo >/etc/roots.conf; echo >/etc/only; /bin/script
                                mkdir /a; echo >/a/file; mv /a /b'
        unshare -m sh -c 'mount --bind private /tmp; mount -t tmpfs own own; umount -l covered
                          echo >/tmp/roots.txt; echo >own/file; echo >covered/file; echo >same
                          exec sleep 60' &
        service=$!; await test -e same
        copy source /proc/$service/root/tmp/pushed; kill $service
        in_cgroup /system.slice/docker-{CONTAINER}.scope unshare -m sh -c '
            mount --bind volume jail/data
            chroot jail /bin/sh -c "echo >/data/old; echo >/data/new; mv /data/new /data/newer"'
        umount covered
    """, before=SOURCE + """
        mkdir -p jail/bin jail/etc jail/data private own covered volume; echo word >source
        cp /bin/busybox jail/bin/sh; mount -t tmpfs cover covered
        for name in mkdir mv; do ln jail/bin/sh jail/bin/$name; done
        echo '#!/bin/sh' >jail/bin/script; chmod +x jail/bin/script
    """)
    for path, host_path in [("/etc/roots.conf", "jail/etc/roots.conf"),
                            ("/tmp/roots.txt", "private/roots.txt")]:
        ours, theirs = (r["file"] for r in journal.find("file.write", file=path))
        assert ours == {"id": node_called(journal, path), "path": path}
        assert theirs == {"id": node_called(journal, host_path), "path": path, "other_root": True,
                          "host_path": journal.path(host_path)}
    for path, host_path in [("/tmp/pushed", "private/pushed"), ("/a/file", "jail/b/file"),
                            ("/data/old", "volume/old"), ("/data/new", "volume/newer")]:
        assert node_called(journal, host_path) == written(journal, path)["id"]
    assert journal.one("process.exec", script_path="/bin/script")["script"][
        "host_path"] == journal.path("jail/bin/script")
    inside = f"container:{CONTAINER}:/data/newer"
    assert node_called(journal, inside) == node_called(journal, "volume/newer")

    # A mount namespace makes no difference to a file that it shares with the host.
    assert set(written(journal, "same")) == {"id", "path"}
    # The host has no path to a mount that it lacks, or to what one of its mounts covers.
    for path in "own/file", "covered/file":
        assert set(written(journal, path)) == {"id", "path", "other_root"}

    for path, hint in [("/etc/only", journal.path("jail/etc/only")),
                       ("/data/newer", inside),
                       (journal.path("own/file"), "id:" + written(journal, "own/file")["id"])]:
        assert hint in provcap("trace", journal.folder, "--backward", path, status=1).stderr
    text = provcap("trace", journal.folder, "--forward", journal.path("source")).stdout
    assert f"/tmp/pushed (on the host {journal.path('private/pushed')})\n" in text
    assert "/tmp/roots.txt\n" in text

    lines = provcap("export", journal.folder, "--format", "json", "--type", "file.write",
                    "--path", journal.path("volume")).stdout.splitlines()
    assert [json.loads(line)["file"]["path"] for line in lines] == [
        journal.path("volume/old"), "/data/old", "/data/new"]


def test_names_follow_links_exchanges_and_folders(guest):
    journal = record(guest, """
        copy secret orig; ln orig link; exec 4<link; rm link; cat <&4
        copy secret kept; ln kept lost; copy public other; mv other lost
        mkdir a b empty; copy secret a/x; copy public b/x; copy secret a/only; ls unused
    """ + python("""
        import ctypes
        assert ctypes.CDLL(None).renameat2(-100, b"a", -100, b"b", 2) == 0
    """), before=SOURCE + "echo s >secret; echo p >public; mkdir unused")
    names = {name.removeprefix(journal.path("")) for name in journal.forward("secret").names}
    assert names & {"orig", "link", "kept", "lost", "a/x", "b/x", "a/only", "b/only"} == {
        "orig", "kept", "b/x", "b/only"}
    assert journal.path("public") in journal.backward("a/x")
    assert journal.path("secret") not in journal.backward("a/x")
    assert journal.path("secret") in journal.backward("b/x")

    assert {journal.path("secret"), journal.path("b/only")} <= journal.backward("b/").names
    assert journal.path("orig") in journal.forward(journal.job.cwd)
    assert "/usr/bin/mkdir" in journal.backward("empty")
    assert "is a folder" in provcap("trace", journal.folder, "--backward", journal.path("unused"),
                                    status=1).stderr
    assert journal.forward("/bin/cat").nodes[0]["name"] == "/usr/bin/cat"


def test_json_marks_new_channels_and_keeps_large_numbers_exact(guest):
    journal = record(guest, """
        cp /bin/true program; ./program; stat -c %.9Z program
        truncate -s 9007199254740993 /dev/shm/huge; rm /dev/shm/huge
    """ + python("""
        import socket
        for _ in range(20):
            ends = socket.socketpair()
            ends[0].send(b"x")
            ends[1].recv(1)
            for end in ends:
                end.close()
    """))
    assert journal.one("process.exec", file="program")["file"][
        "changed_string"] == journal.job.read("stdout").strip().replace(".", "")
    assert journal.one("file.truncate", file="/dev/shm/huge")["file"][
        "size_string"] == "9007199254740993"

    # Each use of an id begins with a marked record, and has one send.
    sends = {}
    for each in journal.find(process_comm="python3", socket_protocol="unix"):
        node = each["socket"].get("id")
        if each.get("new_channel"):
            sends[node] = 0
        if each["type"] == "socket.send":
            sends[node] += 1
            assert sends[node] == 1
    assert len(journal.find("socket.send", process_comm="python3")) == 20 > len(sends)
