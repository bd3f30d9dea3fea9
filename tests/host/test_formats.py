# SPDX-License-Identifier: GPL-2.0
"""Standard formats, each judged by a program that is not ours."""
import graphlib
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from prov.model import ProvDocument, ProvElement, ProvRelation

from fixtures import HOSTILE
from journal import provcap
from machine import TOP
from segments import synthesize
from servers import PostgreSQL

DEMO, ODD = (Path(__file__).parent / name for name in ("journal-v1", "journal-odd"))
OCSF_CHECK = TOP.parent / "shared/ocsf/check"


def export(journal, format, *options):
    return provcap("export", journal, "--format", format, *options).stdout


def events(journal, format="ocsf", *options):
    return [json.loads(line) for line in export(journal, format, *options).splitlines()]


@pytest.mark.skipif(not OCSF_CHECK.exists(), reason="the OCSF checker is not beside the checkout")
def test_ocsf_of_every_type_passes_the_schema(tmp_path):
    lines = "".join(export(journal, "ocsf") for journal in (synthesize(tmp_path, 0), DEMO, ODD))
    types = re.findall(r'X\(\d+, \w+, "(.*?)"', (TOP / "include/provcap/events.h").read_text())
    assert len(types) > 70 and set(types) <= set(re.findall(r'"event_code":"(.*?)"', lines))
    subprocess.run([sys.executable, OCSF_CHECK], input=lines, text=True, check=True)


def test_ocsf_has_each_value_where_a_rule_looks():
    def one(*options):
        event, = events(DEMO, "ocsf", *options)
        return event

    run = one("--type", "process.exec", "--process", "tar")
    assert (run["type_uid"], run["process"]["cmd_line"]) == (100701, "tar xf tool.tar")
    assert run["process"]["file"]["path"] == "/usr/bin/tar"
    read = one("--type", "file.read", "--path", "/home/demo/secret.txt")
    assert (read["type_uid"], read["file"]["name"]) == (100102, "secret.txt")
    assert read["actor"]["process"]["user"] == {"uid": "0"}
    for kind in "socket.connect", "socket.accept":
        event = [each for each in events(DEMO, "ocsf", "--type", kind)
                 if each["connection_info"]["protocol_name"] == "tcp"][0]
        assert (event["type_uid"], event["connection_info"]["direction_id"]) == (400101, 4)
        assert event["dst_endpoint"] == {"ip": "127.0.0.1", "port": 8000}
    rename, = events(ODD, "ocsf", "--type", "file.rename")
    assert (rename["file"]["name"], rename["file_result"]["name"]) == ("former", "latter")
    assert len({each["metadata"]["uid"] for each in events(DEMO)}) == len(events(DEMO))


def test_ocsf_says_who_launched_and_who_began_a_connection():
    all_events = [each for name in ("threads", "cron")
                  for each in events(TOP / "tests/story/journals" / name)]

    def of(kind):
        return [each for each in all_events if each["metadata"]["event_code"] == kind]

    runs = of("process.exec")
    assert {each["launch_type_id"] for each in runs} == {3}
    assert {each["launch_type_id"] for each in of("process.fork")} == {2}
    assert all(each["actor"]["process"]["uid"] != each["process"]["uid"] for each in runs)
    assert ("/usr/sbin/cron", "/usr/bin/dash") in {
        (each["actor"]["process"].get("file", {}).get("path"), each["process"]["file"]["path"])
        for each in runs if "parent_process" in each["process"]}
    hashes = {each["file"]["path"]: each["file"]["hashes"] for each in of("file.hash")}
    # A program is hashed after its first run, so only the later runs can have the hash.
    shell = [each["process"]["file"] for each in runs
             if each["process"]["file"]["path"] == "/usr/bin/dash"][-1]
    assert shell["hashes"] == hashes["/usr/bin/dash"]
    openings = {each["connection_info"]["uid"]: each
                for each in of("socket.connect") + of("socket.accept")
                if each["connection_info"]["direction_id"] in (1, 2)}
    later = [(each, openings[each["connection_info"]["uid"]])
             for each in of("socket.send") + of("socket.receive")
             if each["connection_info"]["uid"] in openings]
    assert {opening["connection_info"]["direction_id"] for _, opening in later} == {1, 2}
    assert all((each["src_endpoint"], each["connection_info"]) ==
               (opening["src_endpoint"], opening["connection_info"]) for each, opening in later)
    assert {each["file"]["type_id"] for each in of("file.open")
            if each["file"].get("path") == "/dev/null"} == {3}
    assert {each["activity_id"] == 5 for each in of("credential.change")
            if str(each["unmapped"]["new"]["uid"]) == each["actor"]["process"]["user"]["uid"]
            and each["unmapped"]["new"]["euid"] == each["unmapped"]["process"]["euid"]} == {False}


def test_prov_keeps_its_temporary_files_in_tmpdir(monkeypatch):
    monkeypatch.setenv("TMPDIR", "/proc/nowhere")
    assert "/proc/nowhere" in provcap("export", DEMO, "-f", "prov-json", status=1).stderr


def test_metrics_are_not_repeated_in_one_output():
    assert "only once" in provcap("status", "--prometheus", "--watch", status=2).stderr


@pytest.mark.parametrize("options, keeps", [
    (["--type", "socket,file.unlink"], lambda r: re.match("socket|file.unlink", r["type"])),
    (["--process", "curl", "--process", "/usr/bin/rm"],
     lambda r: r["process"]["comm"] in ("curl", "rm")),
    (["--path", "/home/demo/tool/", "--type", "file"], lambda r: r["type"].startswith("file") and
     re.match("/home/demo/tool(/|$)", r["file"].get("path", ""))),
])
def test_filters(options, keeps):
    assert events(DEMO, "json", *options) == list(filter(keeps, events(DEMO, "json"))) != []


def test_filters_by_time_and_container():
    records = events(ODD, "json")
    since, until = records[-60]["time"], records[-20]["time"]
    window = events(ODD, "json", "--since", since, "--until", until)
    inside = [r for r in records if since <= r["time"] <= until]
    assert [r for r in window if r["time"] >= since] == inside
    assert all(r in inside or re.search("read|write|send|receive", r["type"]) for r in window)
    assert events(ODD, "json", "--container", "box") == [
        r for r in records if "container" in r] != []
    assert "curl" not in export(DEMO, "dot", "--process", "tar")


@pytest.mark.parametrize("journal, target", [(DEMO, "/srv/www/loot.txt"), (ODD, "through-memory")])
def test_prov_has_no_cycle_and_the_paths_of_a_trace(journal, target):
    document = ProvDocument.deserialize(content=export(journal, "prov-json"))
    elements = {each.identifier: each for each in document.get_records(ProvElement)}
    causes = {name: set() for name in elements}
    for relation in document.get_records(ProvRelation):
        effect, cause = relation.args[:2]
        causes[effect].add(elements[cause].identifier)
    origins = {}
    for name in graphlib.TopologicalSorter(causes).static_order():
        origins[name] = elements[name].get_attribute("provcap:id").union(
            *(origins[cause] for cause in causes[name]))
    traced = [node["id"] for node in json.loads(
        provcap("trace", journal, "--backward", target, "--format", "json").stdout)["nodes"]]
    assert set(traced) == set().union(*(
        origins[name] for name in elements
        if traced[0] in elements[name].get_attribute("provcap:id")))


def test_pidsmaker_script_fills_postgresql(tmp_path):
    server = PostgreSQL(tmp_path / "data")

    def ask(query):
        return json.loads(server.psql(f"SELECT json_agg(q) FROM ({query}) q".encode()).stdout)

    try:
        for journal in DEMO, ODD, DEMO:
            server.psql(export(journal, "pidsmaker").encode())
        nodes = ask("""SELECT hash_id, index_id, cmd AS name FROM subject_node_table
            UNION ALL SELECT hash_id, index_id, path FROM file_node_table
            UNION ALL SELECT hash_id, index_id, dst_addr || ':' || dst_port
            FROM netflow_node_table""")
        rows = ask("SELECT * FROM event_table")
    finally:
        server.stop()
    assert sorted(node["index_id"] for node in nodes) == list(range(len(nodes)))
    names = {(node["hash_id"], str(node["index_id"])): node["name"] for node in nodes}
    edges = [(names[row["src_node"], row["src_index_id"]], row["operation"].removeprefix("EVENT_"),
              names[row["dst_node"], row["dst_index_id"]]) for row in rows]
    curl, tar = "curl -sO http://127.0.0.1:8000/tool.tar", "tar xf tool.tar"
    for edge in [(curl, "CONNECT", "127.0.0.1:8000"), ("127.0.0.1:8000", "RECVFROM", curl),
                 (curl, "SENDTO", "127.0.0.1:8000"), (curl, "WRITE", "/home/demo/tool.tar"),
                 ("/home/demo/tool.tar", "OPEN", tar), ("/home/demo/tool.tar", "READ", tar),
                 ("/usr/bin/tar", "EXECUTE", tar), ("sh install.sh", "CLONE", "/usr/bin/dash")]:
        assert edge in edges
    assert len({row["event_uuid"] for row in rows}) == len(rows)
    assert any(name.endswith("/" + HOSTILE) for name in names.values())
