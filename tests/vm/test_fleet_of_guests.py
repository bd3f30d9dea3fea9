# SPDX-License-Identifier: GPL-2.0
"""Follows a secret over three guests, from their journals and from ClickHouse."""
import json
import re
import shutil
import socket

import pytest

from fleet import Front, add_made_up_hosts, fleet, passing_to, ship_graph
from journal import provcap, python
from servers import ClickHouse
from test_hosts import join, leave

RECEIVE = """
    python3 -IS -c '
import socket
link = socket.create_server(("", 7000)).accept()[0]
open("/scratch/copy", "wb").write(link.recv(99))' & await listening 7000
"""


def send(path, number):
    return python(f"""
        import socket
        link = socket.create_connection(("192.0.2.{number}", 7000))
        link.send(open("{path}", "rb").read()); link.recv(1)
    """)


def record(own_guest):
    """The third guest takes the cable of the first, so that only two run at a time."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        cables = socket.create_connection(listener.getsockname()), listener.accept()[0]
    with cables[0], cables[1]:
        first, second = (own_guest(link=cable) for cable in cables)
        second.run(join(2, 0) + RECEIVE)
        first.run(join(1, 0) + "echo word >/scratch/secret\n" + send("/scratch/secret", 2))
        yield leave(first).folder
        first.close()
        third = own_guest(link=cables[0])
        third.run(join(3, 0) + RECEIVE)
        second.run(send("/scratch/copy", 3))
        yield leave(second).folder
        yield leave(third).folder


def flows(answer):
    """An id ends with the position of its host among all, which differs."""
    trace = json.loads(re.sub(r'@\d+"', '"', answer))
    return trace["nodes"], trace["edges"]


@pytest.mark.pair
@pytest.mark.stock
@pytest.mark.parametrize("others", [20, pytest.param(1000, marks=pytest.mark.full)])
def test_secret_crosses_three_guests(own_guest, tmp_path, others):
    journals = [shutil.copytree(folder, tmp_path / f"guest{number}")
                for number, folder in enumerate(record(own_guest))]
    server = ClickHouse(tmp_path / "clickhouse")
    try:
        fleet("create", "--store", server.url)
        for journal in journals:
            ship_graph(journal, server.url)
        counts = []
        for more in 0, others:
            add_made_up_hosts(tmp_path, server.url, more)
            with Front(passing_to(server.url)) as front:
                for question in (("--forward", "/scratch/secret"),
                                 ("--backward", "/scratch/copy", "--host", "host3")):
                    stored, own = ([provcap("trace", *where, *question, "-f", form).stdout
                                    for form in ("json", "text")]
                                   for where in (("--store", front.url), journals))
                    assert flows(stored[0]) == flows(own[0])
                    assert re.findall(".*─.*", stored[1]) == re.findall(".*─.*", own[1])
                    assert {("host1", "/scratch/secret"), ("host3", "/scratch/copy")} <= {
                        (node["host"], node["name"]) for node in flows(own[0])[0] if node["likely"]}
                counts.append(len(front.queries))
        assert counts[0] == counts[1]
    finally:
        server.kill()
