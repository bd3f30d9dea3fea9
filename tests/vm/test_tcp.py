# SPDX-License-Identifier: GPL-2.0
"""Tests that each TCP connection is one node, which both ends share."""

import pytest

from journal import python, record

pytestmark = pytest.mark.portable

SECRETS = "echo 1 >secret; echo 2 >other"


@pytest.mark.smoke
def test_both_ends_of_a_connection_are_one_node(guest):
    journal = record(guest, """
        busybox nc -l -p 7001 -e dd of=received status=none & server=$!
        await listening 7001
        busybox nc 127.0.0.1 7001 <secret; wait $server
    """, before=SECRETS)
    connect, accept = journal.one("socket.connect"), journal.one("socket.accept")
    client, server = connect["socket"], accept["socket"]
    assert client["id"] == server["id"] and client["protocol"] == "tcp"
    assert client["remote"] == server["local"] == "127.0.0.1:7001"
    assert client["local"] == server["remote"]
    assert connect["process"]["pid"] != accept["process"]["pid"]

    assert journal.path("secret") in journal.backward("received")
    assert journal.path("received") in journal.forward("secret")
    assert journal.path("received") in journal.forward("ip:127.0.0.1:7001")
    assert journal.path("secret") in journal.backward("ip:127.0.0.1")


def test_sendfile_is_a_send(guest):
    journal = record(guest, python("""
        import os, socket
        listener = socket.create_server(("::1", 7002), family=socket.AF_INET6)
        if not os.fork():
            client = socket.create_connection(("::1", 7002))
            os.sendfile(client.fileno(), os.open("secret", os.O_RDONLY), 0, 2)
            os._exit(0)
        open("received", "wb").write(listener.accept()[0].recv(2))
    """), before=SECRETS)
    assert journal.find("socket.send", socket_remote="[::1]:7002")
    assert journal.path("secret") in journal.backward("received")
    assert journal.path("secret") in journal.backward("ip:[::1]:7002")


def test_only_a_connect_that_succeeds_is_a_connection(guest):
    journal = record(guest, python("""
        import errno, select, socket
        listener = socket.create_server(("127.0.0.1", 7003))
        for port, result in (7003, 0), (7004, errno.ECONNREFUSED):
            client = socket.socket()
            client.setblocking(False)
            assert client.connect_ex(("127.0.0.1", port)) == errno.EINPROGRESS
            select.select([], [client], [])
            assert client.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR) == result
    """))
    connect = journal.one("socket.connect")
    assert connect["socket"]["remote"] == "127.0.0.1:7003"
    assert connect["process"]["comm"] == "python3"


def test_reused_ports_are_a_new_connection(guest):
    journal = record(guest, python("""
        import os, socket, struct
        listener = socket.create_server(("127.0.0.1", 7005))
        for name in "secret", "other":
            if not os.fork():
                client = socket.create_connection(("127.0.0.1", 7005), None, ("127.0.0.1", 7006))
                client.send(open(name, "rb").read())
                client.recv(1)
                client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                os._exit(0)
            if not os.fork():
                server = listener.accept()[0]
                open(name + "-copy", "wb", 0).write(server.recv(2))
                server.send(b"x")
                try:
                    server.recv(1)
                except ConnectionResetError:
                    os._exit(0)
            os.wait(), os.wait()
    """), before=SECRETS)
    assert len({r["socket"]["local"] for r in journal.find("socket.connect")}) == 1
    trace = journal.backward("other-copy")
    assert journal.path("other") in trace and journal.path("secret") not in trace
