# SPDX-License-Identifier: GPL-2.0
"""Tests that each datagram names its peer, and is received only by the process that takes it."""

import pytest

from journal import record
from peers import check_transfer, origins, program

HOSTS = {4: "127.0.0.1", 6: "[::1]"}


def test_raw_icmp_and_udp_sockets_are_joined_to_their_peers(guest):
    journal = record(guest, "unshare -n sh -eu <<'END'\n" + """
        ip link set lo up; echo 0 0 >/proc/sys/net/ipv4/ping_group_range
    """ + program("""
        for version, (family, host) in LOOPBACK.items():
            icmp, echo = (1, 8) if version == 4 else (58, 128)
            def via(name, sender, receiver, port=0, wrap=lambda data: data):
                if receiver.type == SOCK_DGRAM and port:
                    receiver.bind((host, port))
                to = host, port if sender.type == SOCK_DGRAM else 0
                transfer(f"{name}{version}", lambda data: sender.sendto(wrap(data), to),
                         lambda: receiver.recv(200))
            def with_ip_header(data):
                ends = inet_pton(family, host) * 2
                if version == 4:
                    return struct.pack("!B7xBBxx", 0x45, 64, 254) + ends + data
                return struct.pack("!IHBB", 6 << 28, len(data), 254, 64) + ends + data
            def raw(protocol):
                return socket(family, SOCK_RAW, protocol)
            via("raw", raw(253), raw(253))
            via("header", raw(IPPROTO_RAW), raw(254), wrap=with_ip_header)
            via("ping", socket(family, SOCK_DGRAM, icmp), raw(icmp),
                wrap=lambda data: struct.pack("B7x", echo) + data)
            via("udp", socket(family, SOCK_DGRAM), socket(family, SOCK_DGRAM), 7100)
            via("lite", socket(family, SOCK_DGRAM, 136), socket(family, SOCK_DGRAM, 136), 7100)
            forger = raw(IPPROTO_UDP)
            if version == 6:
                forger.setsockopt(IPPROTO_IPV6, IPV6_CHECKSUM, 6)
            via("forged", forger, socket(family, SOCK_DGRAM), 7101,
                lambda data: struct.pack("!4H", 7102, 7101, 8 + len(data), 0) + data)
            pinger = socket(family, SOCK_DGRAM, icmp)
            transfer(f"echo{version}", lambda data: pinger.sendto(
                struct.pack("B7x", echo) + data, (host, 0)), lambda: pinger.recv(200))
    """) + "END", expected_log="UDP-Lite is deprecated")
    for version, host in HOSTS.items():
        for name, protocol, port in [("raw", "raw", 0), ("header", "raw", 0), ("ping", "icmp", 0),
                                     ("echo", "icmp", 0), ("udp", "udp", 7100),
                                     ("lite", "udp", 7100), ("forged", "raw", 7101)]:
            sent = check_transfer(journal, f"{name}{version}", f"{host}:{port}")
            assert sent["protocol"] == protocol
    assert journal.path("in-header6") in journal.backward("ip:[::1]")


def test_header_names_the_peer_of_a_raw_packet(guest):
    journal = record(guest, "unshare -n sh -eu <<'END'\n" + """
        ip link add near type veth peer name far; ip link set near up; ip link set far up
        ip address add 192.0.2.1/24 dev near
    """ + program("""
        def send(name, to, version):
            sender = socket(AF_INET, SOCK_RAW, IPPROTO_RAW)
            sender.setsockopt(SOL_SOCKET, SO_BROADCAST, 1)
            sender.sendto(struct.pack("!B7xBB6x", version << 4 | 5, 64, 254) + inet_aton(to)
                          + secret(name), (to if name == "all" else "192.0.2.2", 0))
        for case in ("one", "192.0.2.4", 4), ("all", "192.0.2.255", 4), ("odd", "192.0.2.6", 6):
            join(spawn(send, *case))
    """) + "END", before="modprobe veth")
    for name, host in ("one", 4), ("all", 255), ("odd", 6):
        assert f"raw 192.0.2.1:0 -> 192.0.2.{host}:0" in journal.forward(f"in-{name}")


def test_sockmap_and_splice_receive_datagrams(guest):
    journal = record(guest, program("""
        def bpf(command, layout, *values):
            result = libc.syscall(321, command, struct.pack(layout, *values).ljust(72, b"\\0"), 72)
            assert result >= 0, os.strerror(ctypes.get_errno())
            return result
        def in_sockmap(end):
            held = [ctypes.create_string_buffer(data) for data in (
                struct.pack("<HHiHHi", 0xb7, 0, 1, 0x95, 0, 0),  # return SK_PASS
                b"GPL", bytes(4), struct.pack("I", end.fileno()))]
            code, license, key, value = map(ctypes.addressof, held)
            map_ = bpf(0, "4I", 15, 4, 4, 1)
            bpf(8, "3I", map_, bpf(5, "IIQQ", 14, 2, code, license), 38)
            bpf(2, "IQQ", map_, key, value)
        def spliced(name, sender, receiver):
            source, sink = os.pipe()
            receiver.setblocking(True)
            waiting = [spawn(os.splice, receiver.fileno(), sink, 99),
                       spawn(lambda: keep(name, os.read(source, 99)))]
            for child in waiting:
                await_syscall(child, 0, 275)
            join(spawn(lambda: sender.send(secret(name))), *waiting)
        def pair(name, port):
            family, address = ((AF_UNIX, f"\\0{port}") if name == "unix" else
                               (LOOPBACK[int(name[-1])][0], (LOOPBACK[int(name[-1])][1], port)))
            sender, receiver = socket(family, SOCK_DGRAM), socket(family, SOCK_DGRAM)
            receiver.bind(address)
            sender.connect(address)
            return sender, receiver
        for name in "udp4", "udp6", "unix":
            sender, receiver = pair(name, 7110)
            in_sockmap(receiver)
            transfer(f"map-{name}", sender.send, lambda: receiver.recv(99))
            # Linux 6.1 cannot splice from an IPv6 datagram socket.
            if name != "udp6":
                spliced(f"splice-{name}", *pair(name, 7111))
    """))
    for version, host in HOSTS.items():
        check_transfer(journal, f"map-udp{version}", f"{host}:7110")
    for name in "map-unix", "splice-udp4", "splice-unix":
        assert origins(journal, name) == {name}


WORKERS, REQUESTS = 200, 100


@pytest.mark.parametrize("kind", ["unix", pytest.param("udp", marks=pytest.mark.full)])
def test_waiting_workers_cost_no_records(guest, kind, report):
    journal = record(guest, program(f"""
        family, address = {dict(unix='AF_UNIX, "server"', udp='AF_INET, ("127.0.0.1", 7120)')[kind]}
        server, (answers, answer) = socket(family, SOCK_DGRAM), os.pipe()
        server.setblocking(True)
        server.bind(address)
        def work():
            while True:
                data = server.recv(99)
                keep(data.decode().strip(), data)
                os.write(answer, b"x")
        def ask():
            for request in range({REQUESTS}):
                socket(family, SOCK_DGRAM).sendto(secret(str(request)), address)
                os.read(answers, 1)
        workers = [spawn(work) for _ in range({WORKERS})]
        for worker in workers:
            await_syscall(worker, 45)
        join(spawn(ask))
        for worker in workers:
            os.kill(worker, 9)
            os.waitpid(worker, 0)
    """))
    receives = journal.find("socket.receive")
    report(f"{len(receives)} receives for {REQUESTS} requests and {WORKERS} workers")
    assert journal.lost() == 0 and len(receives) == REQUESTS
    reached = journal.forward("in-0")
    assert all(journal.path(f"out-{request}") in reached for request in range(REQUESTS))
    for request in 0, REQUESTS // 2, REQUESTS - 1:
        assert origins(journal, str(request)) == set(map(str, range(request + 1)))
