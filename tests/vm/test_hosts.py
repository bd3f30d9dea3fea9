# SPDX-License-Identifier: GPL-2.0
"""Tests traces between two guests on one cable, and the trace of a real build."""
import json
import socket

import pytest

from journal import Journal, Trace, provcap, python
from machine import TOP

SERVER = """
import os, socket
stream = socket.create_server(("", 7000))
datagrams = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
datagrams.bind(("", 7001))
for n in range(5):
    if not os.fork():
        source = stream.accept()[0] if n < 4 else datagrams
        open(f"got{n}", "wb").write(source.recv(99))
        os._exit(0)
    os.wait()
"""


def join(number, shift):
    return f"""
        modprobe virtio_net; ip address add 192.0.2.{number}/24 dev eth0; ip link set eth0 up
        hostname host{number}; date -s "@$(($(date +%s) + {shift}))" >/dev/null; load
        provcap record -q -o /scratch/journal & echo $! >/run/recorder
        await test -e /scratch/journal/0000000001.seg
    """


def leave(machine):
    return Journal(machine.run("""
        kill "$(cat /run/recorder)"
        ended() { provcap status | grep -q 'recorder *none'; }
        await ended; cp -r /scratch/journal "$OUT"
    """))


@pytest.mark.pair
def test_secret_is_followed_to_the_other_host(own_guest):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        cables = socket.create_connection(listener.getsockname()), listener.accept()[0]
    with cables[0], cables[1]:
        sender, receiver = (own_guest(link=cable) for cable in cables)
        there = receiver.run(join(2, -420) + f"""
            echo '{SERVER}' >server.py; python3 -IS server.py & await listening 7000
        """).cwd
        # Every connection has the same ports, and only the third carries the secret.
        here = sender.run(join(1, 0) + "for n in 0 1 2 3 4; do echo $n >file$n; done\n" +
                          python("""
            import os, socket, struct, time
            for n in range(5):
                if not os.fork():
                    kind = socket.SOCK_STREAM if n < 4 else socket.SOCK_DGRAM
                    link = socket.socket(type=kind)
                    link.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                    link.bind(("", 5555)); link.connect(("192.0.2.2", 7000 + n // 4))
                    link.send(open(f"file{n}", "rb").read())
                    n == 4 or link.recv(1)
                    os._exit(0)
                os.wait(); time.sleep(1)
        """)).cwd
        receiver.run(f"await test -s {there}/got4")
        folders = leave(sender).folder, leave(receiver).folder

        def trace(*question):
            answer = provcap("trace", *folders, *question, "--format", "json").stdout
            return Trace(json.loads(answer))

        for n in range(5):
            forward = trace("--forward", f"{here}/file{n}")
            assert {(node["host"], node["name"]) for node in forward.nodes
                    if "/got" in node["name"]} == {("host2", f"{there}/got{n}")}
            backward = trace("--backward", f"{there}/got{n}")
            assert {name for name in backward.names if "/file" in name and here in name} == {
                f"{here}/file{n}"}
        tree = provcap("trace", *folders, "--forward", f"{here}/file2").stdout
        assert "went over tcp 192.0.2.1:5555 -> 192.0.2.2:7000 on host2" in tree


@pytest.mark.full
def test_real_build_folds_tenfold(guest):
    journal = Journal(guest.run((TOP / "tests/vm/guest/record-build").read_text(), seconds=1800))
    tree = provcap("trace", journal.folder, "--backward", "/home/dev/app", "--possible").stdout
    assert len(journal.backward("/home/dev/app").nodes) >= 10 * tree.count("\n")
    assert "/home/dev/include/limits.h" in tree and "-> 127.0.0.1:8000" in tree
