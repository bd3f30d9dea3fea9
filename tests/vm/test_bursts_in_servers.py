# SPDX-License-Identifier: GPL-2.0
"""Tests that a story names the right client of a server whose connections are in bursts."""

import pytest

from dialogues import EAGER, SETUP, TOOLS, flows_of
from journal import python, record
from machine import PACKAGES

ONLY_B = ({"b"},) * 3

# Clients a, b and c keep their connections busy. In one request, b has the server save a file
# and answer with a secret. Each client saves the answer that it gets at that point.
SERVERS = r"""
    def get(connection, word=b".", times=1):
        for _ in range(times):
            connection.send(b"GET /x%s HTTP/1.1\r\nHost: test\r\n\r\n" % word)
            answer = connection.recv(999)[-1:]
        return answer

    def serve(listener, handle):
        clients, quits = [], 0
        while quits < 3:
            for ready in select.select([listener, *clients], [], [])[0]:
                if ready is listener:
                    clients.append(listener.accept()[0])
                elif word := ready.recv(999)[6:7]:
                    quits += word == b"q"
                    ready.send(b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n"
                               + handle(word, ready))
                else:
                    clients.remove(ready)

    def store(word, client):
        if word != b"!":
            return b"."
        save("out", word)
        return word_of("secret")

    def pool(listener, address):
        connections = itertools.cycle([dial(address), dial(address)])
        serve(listener, lambda word, client: get(next(connections), word))

    def one_each(listener, address):
        connections = collections.defaultdict(lambda: dial(address))
        serve(listener, lambda word, client: get(connections[client], word))

    def nginx(listener, address):
        folders = "".join(f"{each}_temp_path {os.getcwd()};"
                          for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        save("nginx.conf", b'''daemon off; pid /run/nginx.pid; events {} http {
            %s access_log off; upstream app { server %s; keepalive 4; }
            server { listen %s; location / {
                proxy_pass http://app; proxy_http_version 1.1; proxy_set_header Connection ""; } } }
        ''' % (folders.encode(), *(("%s:%d" % each).encode()
                                   for each in (address, listener.getsockname()))))
        listener.set_inheritable(True)
        os.execve(NGINX, ["nginx", "-e", "stderr", "-c", os.path.abspath("nginx.conf")],
                  {"NGINX": f"{listener.fileno()};"})

    def await_files(*names):
        while not all(map(os.path.exists, names)):
            time.sleep(0.05)

    def client(name, address):
        word_of(name)
        connection = dial(address)
        get(connection)
        os.mkdir(f"heard-{name}")
        await_files("heard-a", "heard-b", "heard-c")
        if manner == "one by one" and name != "a":
            await_files(f"kept-{chr(ord(name) - 1)}")
        os.mkdir(f"busy-{name}")
        get(connection, times=150)
        if name == "b" and manner == "new connection":
            with dial(address) as other:
                answer = get(other, b"!")
        else:
            answer = get(connection, b"!" if name == "b" else b".")
        save(f"kept-{name}", answer)
        # The flow cache skips all that a lone client does, so it must overlap with the next.
        while name != "c" and not os.path.exists(f"busy-{chr(ord(name) + 1)}"):
            get(connection)
        get(connection, times=50)
        get(connection, b"q")

    first = back = listen(kind)
    children = [spawn(serve, back, store)]
    if proxy:
        first = listen(kind)
        front = spawn(globals()[proxy], first, back.getsockname())
    wait_for(*children, *(spawn(client, name, first.getsockname()) for name in "abc"))
    if proxy:
        os.kill(front, 15)
        os.waitpid(front, 0)
"""


def run_servers(guest, proxy, manner, kind):
    settings = f"{proxy=}; {manner=}; {kind=}; NGINX = '{PACKAGES}/usr/sbin/nginx'\n"
    journal = record(guest, python(TOOLS, settings, SERVERS) + '[ "$(cat kept-?)" = .s. ]',
                     before=SETUP, parameters=EAGER)
    assert all(journal.path(name) in journal.backward("out") for name in "abc")
    return journal


def clients_named(journal):
    """Returns who is in the story of the file, of the secret, and has the secret in their own."""
    file, secret = journal.backward("out").likely, journal.forward("secret").likely
    return ({name for name in "abc" if journal.path(name) in file},
            {name for name in "abc" if journal.path(f"kept-{name}") in secret},
            {name for name in "abc"
             if journal.path("secret") in journal.backward(f"kept-{name}").likely})


@pytest.mark.portable
@pytest.mark.parametrize("manner", ["together", "one by one", "new connection"])
@pytest.mark.parametrize("kind", ["tcp", "unix"])
def test_story_names_the_hot_client_that_a_server_acted_for(guest, manner, kind):
    journal = run_servers(guest, None, manner, kind)
    assert journal.find(burst=True) and len(flows_of(journal)) < 1200
    assert clients_named(journal) == ONLY_B


@pytest.mark.parametrize("proxy, manner, kind", [
    ("pool", "together", "tcp"), ("pool", "one by one", "tcp"), ("pool", "new connection", "tcp"),
    ("pool", "together", "unix"), ("one_each", "together", "tcp")])
def test_story_follows_a_hot_client_through_a_proxy(guest, proxy, manner, kind):
    journal = run_servers(guest, proxy, manner, kind)
    assert journal.find(burst=True)
    assert clients_named(journal) == ONLY_B


def test_story_follows_a_secret_through_nginx_to_one_hot_client(guest):
    """With or without bursts, the file's story may also name whom a pooled connection served."""
    journal = run_servers(guest, "nginx", "together", "tcp")
    file, *secret = clients_named(journal)
    assert journal.find(burst=True) and "b" in file and secret == [{"b"}, {"b"}]


def test_story_blames_no_other_client_of_a_proxy_that_the_module_does_not_recognise(guest):
    journal = run_servers(guest, "pool", "together", "no backlog")
    assert clients_named(journal)[0] <= {"b"}
