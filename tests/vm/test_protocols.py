# SPDX-License-Identifier: GPL-2.0
"""Tests the connections of MPTCP, SCTP and vsock, and that the kernel's own are left out."""

import json

import pytest

from journal import record
from peers import check_stream, check_transfer, program

pytestmark = pytest.mark.drivers

HOSTS = {4: "127.0.0.1", 6: "[::1]"}
MODULES = "unload; modprobe -a sctp vsock_loopback"


def test_mptcp_and_tcp_in_each_mix(guest):
    journal = record(guest, program("""
        for version, (family, host) in LOOPBACK.items():
            for port, client, server in (7200, 262, 262), (7201, 6, 262), (7202, 262, 6):
                stream(f"{version}-{port}", family, (host, port), client, server)
    """))
    for version, host in HOSTS.items():
        for port in 7200, 7201, 7202:
            check_stream(journal, f"{version}-{port}", f"{host}:{port}", "tcp")
    assert len(journal.find("socket.connect", socket_protocol="tcp")) == 6


def test_sctp(guest):
    journal = record(guest, program("""
        for version, (family, host) in LOOPBACK.items():
            stream(f"one{version}", family, (host, 7210), 132, 132)
            server = socket(family, SOCK_SEQPACKET, 132)
            server.bind(("", 7211))
            server.listen()
            for name, flags in ("first", 0), ("second", 0), ("peeked", MSG_PEEK):
                transfer(f"{name}{version}", lambda data: socket(
                    family, SOCK_SEQPACKET, 132).sendto(data, (host, 7211)),
                    lambda: server.recv(99, flags))
            server.close()
            assert socket(family, SOCK_STREAM, 132).connect_ex((host, 7212))
    """), before=MODULES)
    for version, host in HOSTS.items():
        check_stream(journal, f"one{version}", f"{host}:7210", "sctp")
        for name in "first", "second", "peeked":
            check_transfer(journal, f"{name}{version}", f"{host}:7211")
        assert not journal.find("socket.connect", socket_remote=f"{host}:7212")
    assert len(journal.find("socket.listen", socket_protocol="sctp")) == 4


def test_vsock(guest):
    journal = record(guest, program("""
        stream("stream", AF_VSOCK, (1, 70000))
        stream("packets", AF_VSOCK, (1, 70001), type=SOCK_SEQPACKET)
        for name in "earlier", "later":
            stream(name, AF_VSOCK, (1, 70003), source=(VMADDR_CID_ANY, 70004))
            time.sleep(0.5)
        assert socket(AF_VSOCK).connect_ex((1, 70002))
    """), before=MODULES)
    check_stream(journal, "stream", "1:70000", "vsock")
    check_stream(journal, "packets", "1:70001", "vsock")
    check_stream(journal, "later", "1:70003", "vsock")
    assert not journal.find("socket.connect", socket_remote="1:70002")


def test_protocols_may_be_loaded_and_unloaded_while_recording(own_guest):
    # The control socket of SCTP holds its module for ever, so only vsock can be unloaded.
    rounds = "".join("""
        modprobe -a sctp vsock_loopback
        """ + program(f"""
            stream("sctp{round}", AF_INET, ("127.0.0.1", 723{round}), 132, 132)
            stream("vsock{round}", AF_VSOCK, (1, 723{round}))
        """) + "await unload_protocols\n" for round in (1, 2))
    journal = record(own_guest(), rounds + 'provcap status --json >"$OUT/status"', before="""
        unload_protocols() { modprobe -r vsock_loopback vsock 2>/dev/null; }
        [ ! -e /sys/module/sctp ]
    """)
    for round in 1, 2:
        check_stream(journal, f"sctp{round}", f"127.0.0.1:723{round}", "sctp")
        check_stream(journal, f"vsock{round}", f"1:723{round}", "vsock")
    assert json.loads(journal.job.read("status"))["missing_sites"] == []


def test_kernel_sockets_are_not_those_of_a_process(guest):
    journal = record(guest, program("""
        def refuse(listener):
            client = listener.accept()[0]
            open("heard", "ab", 0).write(b"x" * bool(client.recv(999)))
            listener.close()
        def mount(type, source, options):
            libc.prctl(15, b"mounter")
            assert libc.mount(source, b".", type, 0, options) < 0
        for port, arguments in [
                (7220, (b"nfs", b"127.0.0.1:/", b"vers=4,addr=127.0.0.1,clientaddr=127.0.0.1,"
                        b"port=7220,soft,timeo=5,retrans=1")),
                (7221, (b"cifs", b"//127.0.0.1/share", b"ip=127.0.0.1,port=7221,guest"))]:
            with create_server(("127.0.0.1", port)) as listener:
                server = spawn(refuse, listener)
            mounter = spawn(mount, *arguments)
            join(server)
            os.kill(mounter, 9)
            os.waitpid(mounter, 0)
    """) + '[ "$(cat heard)" = xx ]', before="modprobe -a nfsv4 cifs",
                     expected_log="CIFS|NFS|dialect")
    assert journal.find(process_comm="mounter")
    assert not [r for r in journal.find(process_comm="mounter") if "socket" in r]
