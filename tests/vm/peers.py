# SPDX-License-Identifier: GPL-2.0
"""Sends files between pairs of processes in a guest, and checks that traces join the two ends."""

from journal import python

PRELUDE = """
    import ctypes, os, select, struct, sys, time, traceback
    from socket import *
    setdefaulttimeout(60)
    libc = ctypes.CDLL(None, use_errno=True)
    LOOPBACK = {4: (AF_INET, "127.0.0.1"), 6: (AF_INET6, "::1")}

    def spawn(action, *arguments):
        child = os.fork()
        if not child:
            try:
                action(*arguments)
                os._exit(0)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
        return child

    def join(*children):
        assert not any([os.waitpid(child, 0)[1] for child in children])

    def await_syscall(child, *numbers):
        while open(f"/proc/{child}/syscall").read().split()[0] not in map(str, numbers):
            time.sleep(0.01)

    def secret(name):
        # A child writes it, so that it is no origin of this process's other data.
        join(spawn(lambda: open("in-" + name, "w", 1).write(name + "\\n")))
        return open("in-" + name, "rb").read()

    def keep(name, data):
        assert data.endswith(name.encode() + b"\\n"), data
        open("out-" + name, "wb", 0).write(data)

    def transfer(name, send, receive):
        join(spawn(lambda: keep(name, receive())), spawn(lambda: send(secret(name))))

    def stream(name, family, address, client=0, server=0, type=SOCK_STREAM, source=None):
        listener = socket(family, type, server)
        listener.bind(address)
        listener.listen()
        def ask():
            end = socket(family, type, client)
            if source:
                end.bind(source)
            end.connect(address)
            end.send(secret(name))
            keep(name + "-reply", end.recv(99))
        def answer():
            end = listener.accept()[0]
            keep(name, end.recv(99))
            end.send(secret(name + "-reply"))
            end.recv(1)
        join(spawn(answer), spawn(ask))
        listener.close()
"""


def program(source):
    """Returns a shell command that runs `source`, with the functions above."""
    return python(PRELUDE, source)


def origins(journal, name):
    """Returns the names of the secrets that a backward trace from the copy of `name` reaches."""
    prefix = journal.path("in-")
    return {path.removeprefix(prefix) for path in journal.backward(f"out-{name}").names
            if path.startswith(prefix)}


def socket_of(journal, type, name):
    """Returns the socket in the first such record of the process that sent or received `name`."""
    copy = (journal.one("file.read", file=f"in-{name}") if type in ("socket.send", "socket.connect")
            else journal.one("file.create", file=f"out-{name}"))
    return journal.find(type, process_pid=copy["process"]["pid"])[0]["socket"]


def check_transfer(journal, name, to):
    """Checks that `name` went to the address `to` and nothing else did, and returns the send."""
    assert origins(journal, name) == {name}
    sent, got = socket_of(journal, "socket.send", name), socket_of(journal, "socket.receive", name)
    assert sent["remote"] == got["local"] == to, name
    assert sent["local"] == got["remote"] and sent["id"] == got["id"], name
    return sent


def check_stream(journal, name, to, protocol):
    sent = check_transfer(journal, name, to)
    assert origins(journal, name + "-reply") == {name, name + "-reply"}
    for type in "socket.bind", "socket.listen":
        assert journal.find(type, socket_local=to, socket_protocol=protocol), (name, type)
    connect = socket_of(journal, "socket.connect", name)
    accept = socket_of(journal, "socket.accept", name)
    assert connect["id"] == accept["id"] == sent["id"] and connect["protocol"] == protocol, name
    assert connect["remote"] == accept["local"] == to, name
    assert connect["local"] == accept["remote"] == sent["local"], name
