# SPDX-License-Identifier: GPL-2.0
"""What the tests of bursts use to make processes in a guest talk to each other."""

# An emulated guest that shares its host may not make 32 flows in a second.
EAGER = "burst_after=3"
# Over loopback, the flow cache alone skips a dialogue in which nothing else happens. So the two
# ends of a connection get addresses of their own, as if they were on two hosts.
SETUP = """
    for name in early secret late a b c; do echo $name >$name; done
    for address in 192.0.2.201/32 192.0.2.202/32 fd00::201/128 fd00::202/128; do
        ip address add $address dev lo 2>/dev/null || true
    done
"""
TOOLS = """
    import collections, itertools, os, select, socket, time

    def spawn(function, *arguments):
        child = os.fork()
        if not child:
            function(*arguments)
            os._exit(0)
        return child

    def wait_for(*children):
        assert all(os.waitpid(child, 0)[1] == 0 for child in children)

    def word_of(name):
        with open(name, "rb") as file:
            return file.read(1)

    def save(name, word):
        with open(name, "wb") as file:
            file.write(word)

    def listen(kind):
        if kind == "unix":
            return socket.create_server(f"\\0{time.time_ns()}", family=socket.AF_UNIX)
        if kind == "tcp6":
            return socket.create_server(("fd00::201", 0), family=socket.AF_INET6)
        return socket.create_server(("192.0.2.201", 0), backlog=0 if kind == "no backlog" else 8)

    def dial(address):
        if not isinstance(address, tuple):
            connection = socket.socket(socket.AF_UNIX)
            connection.connect(address)
            return connection
        return socket.create_connection(address[:2], source_address=(address[0][:-1] + "2", 0))

    def connect(kind):
        '''Returns two ends, each of which is a descriptor to read and one to write.'''
        if kind == "pipe":
            (back, reply), (request, forth) = os.pipe(), os.pipe()
            return (back, forth), (request, reply)
        if kind == "unix":
            ends = socket.socketpair()
        else:
            server = listen(kind)
            ends = dial(server.getsockname()), server.accept()[0]
        return [(end.detach(),) * 2 for end in ends]

    def ask(end, word=b".", times=1):
        for _ in range(times):
            os.write(end[1], word)
            reply = os.read(end[0], 1)
        return reply
"""


def flows_of(journal):
    return [each for each in journal.find(process_comm="python3")
            if each["type"] in ("pipe.read", "pipe.write", "socket.send", "socket.receive")]
