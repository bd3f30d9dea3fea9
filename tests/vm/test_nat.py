# SPDX-License-Identifier: GPL-2.0
"""Tests that a trace follows a connection across address translation."""

import json
import socket

import pytest

from journal import Trace, provcap, python, record
from test_hosts import join, leave

# A server in a network namespace. Port 80 of the host leads to it, from the gateway's address.
PUBLISHED = """
    ip netns add inner; ip link add outer type veth peer name inner netns inner
    ip address add 10.7.0.1/24 dev outer; ip address add 10.8.0.1/32 dev outer
    ip link set outer up
    ip -n inner address add 10.7.0.2/24 dev inner; ip -n inner link set inner up
    for protocol in tcp udp; do
        iptables -t nat -A OUTPUT -p $protocol --dport 80 -j DNAT --to 10.7.0.2:8080
    done
    iptables -t nat -A POSTROUTING -o outer -j MASQUERADE --random
    echo 1 >/proc/sys/net/ipv4/conf/outer/route_localnet
"""
SERVER = """
import os, socket, sys
stream = socket.create_server(("", 8080))
datagrams = socket.socket(type=socket.SOCK_DGRAM)
datagrams.bind(("", 8080))
open("ready", "w")
for n, kind in enumerate(sys.argv[1:]):
    if not os.fork():
        source = stream.accept()[0] if kind == "tcp" else datagrams
        data, sender = source.recvfrom(99)
        open(f"got{n}", "wb", 0).write(data)
        source.sendto(b"x", sender or source.getpeername())
        os._exit(0)
    os.wait()
"""


def send(plan):
    return f"for n in $(seq 0 {len(plan)}); do echo $n >file$n; done\n" + python(f"""
        import os, socket, time
        for n, (kind, host) in enumerate({plan}):
            if not os.fork():
                link = socket.socket(type=socket.SOCK_STREAM if kind == "tcp" else
                                     socket.SOCK_DGRAM)
                link.connect((host, 80))
                # The server is in its read by the time that the file is.
                time.sleep(0.5)
                link.send(open(f"file{{n}}", "rb").read())
                link.recv(1)
                os._exit(0)
            assert os.wait()[1] == 0
    """)


def named(trace, word):
    return {name.rpartition("/")[2] for name in trace.names
            if name.startswith("/scratch") and f"/{word}" in name}


@pytest.mark.drivers
def test_local_connections_are_joined_across_dnat_and_masquerading(own_guest):
    plan = [("tcp", "10.8.0.1"), ("tcp", "10.8.0.1"), ("tcp", "127.0.0.1"),
            ("udp", "10.8.0.1"), ("udp", "10.8.0.1"), ("udp", "127.0.0.1")]
    journal = record(own_guest(cpus=1), "[ ! -e /sys/module/nf_conntrack ]" + PUBLISHED + f"""
        echo '{SERVER}' >server.py
        daemon ip netns exec inner python3 -IS server.py {" ".join(kind for kind, _ in plan)}
        await test -e ready
    """ + send(plan), seconds=400)
    for n in range(len(plan)):
        forward = journal.forward(f"file{n}")
        assert named(forward, "got") == {f"got{n}"} and forward.complete
        assert named(journal.backward(f"got{n}"), "file") == {f"file{n}"}
    assert [r["translated"]["remote"] for r in journal.find("socket.translate")] == [
        "10.7.0.2:8080"] * 3


@pytest.mark.full
@pytest.mark.pair
@pytest.mark.drivers
def test_hosts_are_joined_across_nat(own_guest):
    """The sender's host changes the source, and the receiver's changes the destination."""
    plan = [("tcp", "192.0.2.2")] * 3 + [("udp", "192.0.2.2")] * 2
    with socket.create_server(("127.0.0.1", 0)) as listener:
        cables = socket.create_connection(listener.getsockname()), listener.accept()[0]
    with cables[0], cables[1]:
        sender, receiver = (own_guest(link=cable, cpus=1) for cable in cables)
        there = receiver.run(join(2, -420) + f"""
            for protocol in tcp udp; do
                iptables -t nat -A PREROUTING -p $protocol --dport 80 -j REDIRECT --to-ports 8080
            done
            echo '{SERVER}' >server.py
            python3 -IS server.py {" ".join(kind for kind, _ in plan)} & await test -e ready
        """, seconds=400).cwd
        here = sender.run(join(1, 0) + """
            ip address add 192.0.2.9/24 dev eth0
            iptables -t nat -A POSTROUTING -j SNAT --to 192.0.2.9 --random
        """ + send(plan), seconds=400).cwd
        folders = leave(sender).folder, leave(receiver).folder

        def trace(*question):
            return Trace(json.loads(provcap("trace", *folders, *question, "-f", "json").stdout))

        for n in range(len(plan)):
            assert named(trace("--forward", f"{here}/file{n}"), "got") == {f"got{n}"}
            assert named(trace("--backward", f"{there}/got{n}"), "file") == {f"file{n}"}
