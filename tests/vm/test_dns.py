# SPDX-License-Identifier: GPL-2.0
"""Tests that DNS answers are recorded, and that a connection gets the name that was looked up."""

import pytest

from journal import python, record
from machine import PACKAGES

# One name server knows the names, and a second one caches its answers.
SERVERS = """
    serve() { daemon dnsmasq -k -C /dev/null -x "$PWD/$1.pid" -R -h -z -a "$@" -u root; }
    serve 127.0.0.54 --local-ttl 600 --local /test/ --cname alias.test,one.test \\
        --host-record one.test,127.0.0.80,::1 --host-record two.test,127.0.0.80 \\
        --host-record three.test,127.0.0.81
    serve 127.0.0.53 --server 127.0.0.54
    daemon python3 -IS -c 'if True:
        import socket
        server = socket.create_server(("", 7300))
        while True: server.accept()[0].send(b"x")'
    echo nameserver 127.0.0.53 >resolv.conf; echo hosts: dns >nsswitch.conf
    with_resolver() {
        unshare -m sh -c 'mount --bind resolv.conf /etc/resolv.conf
            mount --bind nsswitch.conf /etc/nsswitch.conf; exec "$@"' sh "$@"
    }
    answering() { [ "$(grep -c '3[56]00007F:0035 ' /proc/net/udp)" = 2 ]; }
    await listening 7300; await answering
"""
CLIENTS = """
    import ctypes, os, socket, struct, time
    def client(name, work):
        if not os.fork():
            ctypes.CDLL(None).prctl(15, name.encode())
            work()
            os._exit(0)
        assert os.wait()[1] == 0
    def visit(host):
        link = socket.socket()
        link.connect((host, 7300))
        link.recv(1)
        return link
"""


def domains(journal, comm, type="socket.connect"):
    return [r["socket"].get("domain") for r in journal.find(type, process_comm=comm)
            if r["socket"].get("remote", "").endswith(":7300")]


@pytest.mark.smoke
def test_connection_has_the_name_that_its_own_process_looked_up(guest):
    journal = record(guest, "with_resolver " + python(CLIENTS, """
        def two_names():
            first = visit("one.test")
            visit("two.test")
            time.sleep(1.1)
            first.send(b"x")
        def over_tcp():
            os.environ["RES_OPTIONS"] = "use-vc"
            visit("three.test")
        def inherited():
            address = socket.gethostbyname("two.test")
            client("child", lambda: visit(address))
        client("first", lambda: visit("One.Test"))
        client("second", lambda: visit("two.test"))
        client("cached", lambda: visit("one.test"))
        client("aliased", lambda: visit("alias.test"))
        client("literal", lambda: visit("127.0.0.80"))
        client("both", two_names)
        client("tcp", over_tcp)
        client("parent", inherited)
        client("six", lambda: socket.getaddrinfo("one.test", 0, socket.AF_INET6))
        client("unknown", lambda: ctypes.CDLL(None).gethostbyname(b"unknown.test."))
    """), before=SERVERS)
    for comm, names in {"first": ["one.test"], "second": ["two.test"], "cached": ["one.test"],
                        "aliased": ["alias.test"], "literal": [None], "tcp": ["three.test"],
                        "both": ["one.test", "two.test"], "child": ["two.test"]}.items():
        assert domains(journal, comm) == names, comm
    assert domains(journal, "both", "socket.send") == ["one.test"]
    assert not [r for r in journal.find("socket.accept") if "domain" in r["socket"]]
    for comm, protocol, name, addresses in [
            ("first", "udp", "one.test", ["127.0.0.80"]), ("six", "udp", "one.test", ["::1"]),
            ("tcp", "tcp", "three.test", ["127.0.0.81"]), ("unknown", "udp", "unknown.test", [])]:
        answer = journal.one("dns.answer", process_comm=comm, socket_protocol=protocol)
        assert answer["dns"] == {"name": name, "addresses": addresses}
    sockets = {node["name"] for node in journal.backward("dns:three.test").nodes[:1]}
    assert sockets == {"tcp {local} -> {remote}".format(**journal.one(
        "socket.connect", socket_domain="three.test")["socket"])}


def test_name_comes_through_a_cache_on_a_unix_socket(guest):
    journal = record(guest, python(CLIENTS, """
        for name in "asks", "again":
            client(name, lambda: visit("three.test"))
        client("literal", lambda: visit("127.0.0.81"))
        for name in "one", "two":
            client(name, lambda: visit(f"{name}.test"))
    """) + "rm -r /run/nscd", before=SERVERS + f"""
        printf '%s hosts %s\\n' enable-cache yes shared no persistent no >nscd.conf; mkdir /run/nscd
        daemon unshare -m sh -c 'mount --bind resolv.conf /etc/resolv.conf
            mount --bind nsswitch.conf /etc/nsswitch.conf
            exec {PACKAGES}/usr/sbin/nscd -F -f "$PWD/nscd.conf"'
        await test -S /run/nscd/socket
    """)
    assert not journal.find("dns.answer", process_comm="asks")
    # Once two names share an address, there is no telling which of them a client asked for.
    assert [domains(journal, comm) for comm in ("asks", "again", "literal", "one", "two")] == [
        ["three.test"], ["three.test"], [None], ["one.test"], [None]]


def test_odd_streams_and_messages(guest):
    journal = record(guest, python("""
        import socket, struct
        def answer(name, count=1):
            return (struct.pack(">6H", 1, 0x8180, 1, count, 0, 0) + bytes([len(name)]) + name
                    + b"\\0\\0\\1\\0\\1"
                    + count * b"\\xc0\\x0c\\0\\1\\0\\1\\0\\0\\0\\1\\0\\4\\xc0\\0\\2\\1")
        def framed(*messages):
            return b"".join(struct.pack(">H", len(each)) + each for each in messages)
        listener = socket.create_server(("127.0.0.55", 53))
        client = socket.create_connection(("127.0.0.55", 53))
        server = listener.accept()[0]
        for byte in framed(answer(b"bytewise")):
            server.send(bytes([byte]))
            client.recv(1, socket.MSG_PEEK) if byte == 0x81 else None
            client.recv(1)
        looped = answer(b"x")[:12] + b"\\xc0\\x0c\\0\\1\\0\\1"
        rest = framed(answer(b"long", 400), b"", looped, answer(b"\\x1b[2J"), answer(b"last"))
        server.sendall(rest)
        client.recv(len(rest), socket.MSG_WAITALL)
    """))
    assert [(r.get("dns"), "truncated" in r) for r in journal.find("dns.answer")] == [
        ({"name": "bytewise", "addresses": ["192.0.2.1"]}, False),
        ({"name": "long", "addresses": []}, True), (None, False),
        ({"name": "\\027[2j", "addresses": ["192.0.2.1"]}, False),
        ({"name": "last", "addresses": ["192.0.2.1"]}, False)]
