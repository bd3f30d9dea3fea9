# SPDX-License-Identifier: GPL-2.0
"""Tests that a hot flow takes few records, and that traces still follow what it carries."""

import pytest

from journal import ADDED, python, record

pytestmark = pytest.mark.portable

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
    import itertools, os, select, socket, time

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

    def listen(kind="tcp"):
        if kind == "tcp6":
            return socket.create_server(("fd00::201", 0), family=socket.AF_INET6)
        return socket.create_server(("192.0.2.201", 0))

    def dial(address):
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

# The relay and the keeper make no record but those of their channels, until the keeper saves.
CHAIN = """
    def relay(near, far):
        while (word := os.read(near[0], 1)) != b"q":
            os.write(near[1], ask(far, word))
        os.write(far[1], word)

    def keeper(end):
        kept = b""
        while (word := os.read(end[0], 1)) != b"q":
            kept = max(kept, word)
            os.write(end[1], b".")
        save("out", kept)

    def sender(end):
        ask(end, times=150)
        ask(end, word_of("secret"))
        ask(end, times=150)
        os.write(end[1], b"q")
        time.sleep(2)
        word_of("late")
        os.write(end[1], b".")

    (first, second), (third, fourth) = connect(kind), connect(kind)
    wait_for(spawn(sender, first), spawn(relay, second, third), spawn(keeper, fourth))
"""


def chain(kind):
    return python(TOOLS, f"{kind=}\n", CHAIN) + '[ "$(cat out)" = s ]'


def flows_of(journal):
    return [each for each in journal.find(process_comm="python3")
            if each["type"] in ("pipe.read", "pipe.write", "socket.send", "socket.receive")]


@pytest.mark.parametrize("kind", ["pipe", "unix", pytest.param("tcp", marks=pytest.mark.smoke),
                                  "tcp6"])
def test_secret_is_followed_through_bursts_that_have_no_record_of_it(guest, kind, report):
    journal = record(guest, chain(kind), before=SETUP, parameters=EAGER)
    flows = flows_of(journal)
    report(f"{len(flows)} records for 2,408 reads and writes")
    assert journal.lost() == 0 and len(flows) < 400
    last_begun = max(each["seq"] for each in flows if each.get("burst"))
    assert any(each["seq"] > last_begun for each in journal.find("sensor.burst_end"))

    backward = journal.backward("out")
    assert backward.complete and journal.path("late") not in backward
    assert journal.path("secret") in backward.likely
    assert journal.path("out") in journal.forward("secret").likely
    assert journal.path("out") not in journal.forward("late")


@pytest.mark.parametrize("parameters, before", [
    ("burst_after=0", ":"), (EAGER, "policy 'flow_cache: false'")], ids=["parameter", "policy"])
def test_bursts_can_be_turned_off(guest, parameters, before):
    flows = flows_of(record(guest, f"{before}\n{chain('tcp')}", before=SETUP,
                            parameters=parameters))
    assert len(flows) > 1000 and not any("burst" in each for each in flows)


def test_flow_that_has_stopped_carries_nothing_after_its_burst(guest):
    journal = record(guest, python(TOOLS, """
        def sender(end):
            word_of("early")
            ask(end, times=100)
            os.write(end[1], b"q")
            time.sleep(3)
            word_of("late")
            save("read", b"")
            time.sleep(1)

        def keeper(end):
            while os.read(end[0], 1) != b"q":
                os.write(end[1], b".")
            while not os.path.exists("read"):
                time.sleep(0.1)
            save("out", b"")

        first, second = connect("pipe")
        wait_for(spawn(sender, first), spawn(keeper, second))
    """), before=SETUP, parameters=EAGER)
    trace = journal.backward("out")
    assert journal.find(burst=True)
    assert journal.path("early") in trace and journal.path("late") not in trace


def test_story_does_not_send_what_was_read_after_the_last_message(guest):
    journal = record(guest, python(TOOLS, """
        def sender(end):
            ask(end, times=100)
            os.write(end[1], b"q")
            word_of("secret")

        def keeper(end):
            while os.read(end[0], 1) != b"q":
                os.write(end[1], b".")
            time.sleep(0.3)
            save("out", b"")

        first, second = connect("pipe")
        wait_for(spawn(sender, first), spawn(keeper, second))
    """), before=SETUP, parameters=EAGER)
    assert journal.find(burst=True)
    assert journal.path("out") not in journal.forward("secret").likely
    assert journal.path("secret") not in journal.backward("out").likely


# Clients a, b and c take turns on kept-alive connections. Only b asks for a file to be saved.
SERVERS = """
    def serve(listener, handle):
        clients, quits = [], 0
        while quits < 3:
            for ready in select.select([listener, *clients], [], [])[0]:
                if ready is listener:
                    clients.append(listener.accept()[0])
                elif word := ready.recv(1):
                    quits += word == b"q"
                    ready.send(handle(word))
                else:
                    clients.remove(ready)

    def store(word):
        if word == b"!":
            save("out", word)
        return b"."

    def proxy(listener, address):
        pool = itertools.cycle([dial(address).detach() for _ in range(2)])
        serve(listener, lambda word: ask((next(pool),) * 2, word))

    def client(name, address, saves_at):
        word_of(name)
        connection = dial(address)
        end = (connection.fileno(),) * 2
        ask(end)
        os.mkdir(f"heard-{name}")
        while not all(os.path.exists(f"heard-{each}") for each in "abc"):
            time.sleep(0.05)
        for turn in range(200):
            if name == "b" and turn == 150 and saves_at == "new connection":
                with dial(address) as other:
                    ask((other.fileno(),) * 2, b"!")
            elif name == "b" and turn == 150:
                ask(end, b"!")
            ask(end)
        ask(end, b"q")

    front = back = listen()
    children = [spawn(serve, back, store)]
    if through_proxy:
        front = listen()
        children.append(spawn(proxy, front, back.getsockname()))
    wait_for(*children, *(spawn(client, name, front.getsockname(), saves_at) for name in "abc"))
"""


def clients_blamed(guest, through_proxy, saves_at):
    """Returns the clients in the story of the file. All three must be in its closure."""
    journal = record(guest, python(TOOLS, f"{through_proxy=}; {saves_at=}\n", SERVERS),
                     before=SETUP, parameters=EAGER)
    trace = journal.backward("out")
    assert journal.find(burst=True) and len(flows_of(journal)) < 1200
    assert all(journal.path(name) in trace for name in "abc")
    return {name for name in "abc" if journal.path(name) in trace.likely}


def test_story_names_the_hot_client_that_a_server_acted_for(guest):
    assert clients_blamed(guest, False, "old connection") == {"b"}


def test_story_follows_a_new_client_through_a_hot_proxy(guest):
    assert clients_blamed(guest, True, "new connection") == {"b"}


def test_story_blames_no_other_hot_client_of_a_proxy(guest):
    assert clients_blamed(guest, True, "old connection") <= {"b"}


def test_last_receive_of_a_burst_is_recorded_before_an_exec(guest):
    journal = record(guest, python(TOOLS, """
        def keeper(end):
            while os.read(end[0], 1) != b"q":
                os.write(end[1], b".")
            os.execv("/bin/true", ["true"])

        first, second = connect("pipe")
        child = spawn(keeper, second)
        ask(first, times=200)
        os.write(first[1], b"q")
        wait_for(child)
    """), parameters=EAGER)
    run = journal.one("process.exec", argv=["true"])
    before = [each for each in journal.find(process_pid=run["process"]["pid"])
              if each["type"] not in ADDED and each["seq"] < run["seq"]]
    assert any(each.get("burst") for each in before) and before[-1]["type"] == "pipe.read"


def test_story_of_a_long_pipeline_has_every_file(guest):
    journal = record(guest, """
        cat part-* | dd bs=512 status=none | tr a b | dd bs=512 status=none | wc -c >out
    """, before="for n in $(seq 8); do head -c 300000 /dev/urandom >part-$n; done",
                     parameters="burst_after=1")
    parts = {journal.path(f"part-{n}") for n in range(1, 9)}
    assert journal.find(burst=True) and parts <= journal.backward("out").likely
    assert journal.path("out") in journal.forward("part-5").likely
