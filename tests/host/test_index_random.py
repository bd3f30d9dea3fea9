# SPDX-License-Identifier: GPL-2.0
"""An index that is built in pieces must answer as one that is built at once, in memory."""
import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from journal import provcap
from machine import BUILD, TOP
from segments import Segment, rewrite, segments_of
from story import FILE, PROCESS, Process, Story, node

DIRECTORY, SOCKET = 3, 5
RECORDED = sorted((TOP / "tests/story/journals").iterdir())


@pytest.fixture(autouse=True)
def no_cache(monkeypatch):
    """Without --index, the graph is then built in memory."""
    monkeypatch.setenv("XDG_CACHE_HOME", "/proc/nowhere")


def copy_in_steps(source, journal, index, chance):
    """Lets the journal grow by a few batches at a time, and indexes it after some of those."""
    journal.mkdir()
    for path in segments_of(source):
        segment = Segment.read(path)
        with open(journal / path.name, "wb", buffering=0) as copy:
            copy.write(segment.header)
            for batch in segment.batches:
                copy.write(batch)
                if chance.random() < 1.5 / len(segment.batches):
                    provcap("index", journal, "--index", index)
    return journal


def assert_same_answers(source, tmp_path, chance, records):
    pieces = rewrite(source, tmp_path / "pieces", chance.randrange(records // 9, records // 3))
    index = "--index", tmp_path / "index"
    journal = copy_in_steps(pieces, tmp_path / "journal", index[1], chance)
    assert provcap("export", journal, "-f", "dot", *index).stdout == provcap(
        "export", source, "-f", "dot").stdout
    document = provcap("export", source, "-f", "prov-json").stdout
    assert provcap("export", journal, "-f", "prov-json", *index).stdout == document
    nodes = sorted({each["provcap:id"] for kind in ("entity", "activity")
                    for each in json.loads(document)[kind].values()})
    assert len(list(index[1].glob("*/*.stretch"))) > 2
    for target in chance.sample(nodes, 5):
        question = (chance.choice(["--backward", "--forward"]), f"id:{target}",
                    "-f", chance.choice(["text", "json"]))
        assert provcap("trace", journal, *question, *index).stdout == provcap(
            "trace", source, *question).stdout, question


def random_story(folder, chance, count):
    story, running, last_pid = Story(folder), [Process(1)], 1
    paths = [f"/{folder}/{name}" for folder in "ab" for name in "uvwx"]
    for _ in range(count):
        story.time += chance.random()
        who, path = chance.choice(running), chance.choice(paths)
        file = node(FILE, chance.randrange(1, 9))
        kind = chance.choice("""
            file.read file.read file.write file.write file.create file.unlink file.rename file.link
            file.map file.unmap process.fork process.fork process.exec process.exit socket.connect
            socket.accept socket.send socket.receive folder burst burst""".split())
        if kind == "process.fork":
            last_pid += 1
            running.append(story.fork(who, last_pid))
        elif kind == "process.exec":
            running[running.index(who)] = after = Process(who.pid, "new", who.execs + 1)
            story.add(kind, after, file=file, path=path, argv=[path, "a b"],
                      previous=node(PROCESS, who.pid, who.execs))
        elif kind == "process.exit" and len(running) > 2:
            story.add(kind, running.pop(running.index(who)))
        elif kind == "burst" and chance.random() < 0.1:
            story.add("sensor.burst_end", Process(0))
        elif kind == "burst":
            story.add(chance.choice(["socket.send", "socket.receive"]), who, protocol="tcp",
                      socket=node(SOCKET, chance.randrange(3)), burst=chance.randrange(2))
        elif kind.startswith("socket"):
            story.add(kind, who, socket=node(SOCKET, chance.randrange(3)), protocol="tcp",
                      socket_inode=chance.randrange(1, 40))
        elif kind == "folder":
            old, new = chance.sample(["/a", "/b"], 2)
            story.add("file.rename", who, file=node(DIRECTORY, 99), path=new, old_path=old)
        elif kind.startswith("file"):
            story.add(kind, who, file=file, path=path, old_path=chance.choice(paths),
                      sharing=chance.choice(["private", "shared"]))
    return story.save()


@pytest.mark.parametrize("seed", range(12))
def test_random_journal_in_random_pieces(tmp_path, seed):
    chance = random.Random(seed)
    assert_same_answers(random_story(tmp_path / "source", chance, 2000), tmp_path, chance, 2000)


@pytest.mark.parametrize("source", RECORDED[::3], ids=lambda path: path.name)
def test_recorded_journal_in_random_pieces(tmp_path, source):
    records = provcap("export", source, "-f", "text").stdout.count("\n")
    assert_same_answers(source, tmp_path, random.Random(source.name), records)


def story_of(journal, target, *options):
    return provcap("trace", journal, "--backward", target, *options).stdout


def test_after_expiry_a_daemon_is_known_as_from_the_remaining_segments(tmp_path):
    journal, index = tmp_path / "journal", ("--index", tmp_path / "index")
    for _ in range(3):
        subprocess.run([BUILD / "multiply", TOP / "tests/story/journals/php", journal, "1"],
                       check=True)
    written = [json.loads(line) for line in provcap(
        "export", journal, "-f", "json", "--type", "file.write").stdout.splitlines()]
    question = "trace", journal, "--backward", written[-1]["file"]["path"], "-f", "json"
    assert json.loads(provcap(*question, *index).stdout)["complete"]
    segments_of(journal)[0].unlink()
    kept, fresh = (json.loads(provcap(*question, *more).stdout) for more in (index, ()))

    def flows(trace):
        names = {each["id"]: (each["name"], each.get("pid")) for each in trace["nodes"]}
        return {(names[edge["from"]], names[edge["to"]]) for edge in trace["edges"]
                if edge["type"] == "process.present"}

    assert flows(kept) and {sink for _, sink in flows(kept)} >= {sink for _, sink in flows(fresh)}
    assert kept["covers"] == fresh["covers"]
    assert [gap["cause"] for gap in kept["gaps"]] == ["retention"]


class Tree:
    """Makes and renames files and folders, and knows which file has and has had each path."""

    def __init__(self, folder):
        self.story, self.holders, self.ever = Story(folder), {}, {}
        self.count = 0

    def create(self, path):
        self.count += 1
        self.story.add("file.create", Process(1), file=node(FILE, self.count), path=path)
        self.holders[path] = self.count
        self.ever.setdefault(path, set()).add(self.count)

    def unlink(self, path):
        file = node(FILE, self.holders.pop(path))
        self.story.add("file.unlink", Process(1), file=file, path=path)

    def rename(self, old, new):
        self.count += 1
        self.story.add("file.rename", Process(1), file=node(DIRECTORY, self.count), path=new,
                       old_path=old, replaced=node(DIRECTORY, 0))
        for path in [path for path in self.holders if path.startswith(old + "/")]:
            moved = new + path.removeprefix(old)
            self.holders[moved] = self.holders.pop(path)
            self.ever.setdefault(moved, set()).add(self.holders[moved])


def files_in(trace):
    return {int(each["id"].split("-")[1], 16): each["name"]
            for each in json.loads(trace)["nodes"] if each["kind"] == "file"}


@pytest.mark.parametrize("seed", range(4))
def test_files_in_renamed_folders_are_named_and_found(tmp_path, seed):
    chance, tree = random.Random(seed), Tree(tmp_path / "journal")
    for number in range(1500):
        tree.create(f"/top/d{number % 3}/e{number % 7}/f{number}")
    for step in range(60):
        parts = Path(chance.choice(sorted(tree.holders))).parts
        old = str(Path(*parts[:chance.randrange(3, len(parts))]))
        new = chance.choice([f"/top/n{step}", f"/top/d{step % 3}", f"/top/d{step % 3}/n{step}"])
        if not any(f"{path}/".startswith(new + "/") for path in tree.holders) and not (
                new + "/").startswith(old + "/"):
            tree.rename(old, new)
        tree.unlink(chance.choice(sorted(tree.holders)))
        tree.create(f"{old}/g{step}")
        if step % 20 == 19:
            tree.story.save()

    def found(target):
        return files_in(provcap("trace", tree.story.folder, "--forward", target, "-f", "json",
                                "--index", tmp_path / "index").stdout)

    assert found("/top").items() >= {number: path for path, number in tree.holders.items()}.items()
    for path in chance.sample(sorted(tree.ever), 8):
        assert found(path).keys() <= tree.ever[path]
        folder = str(Path(path).parent)
        assert found(folder).keys() == {number for other, numbers in tree.ever.items()
                                        if other.startswith(folder + "/") for number in numbers}
    for path in chance.sample(sorted(tree.holders), 8):
        assert found(path) == {tree.holders[path]: path}


def test_renaming_a_large_folder_adds_little_to_the_index(tmp_path):
    def size():
        provcap("index", tree.story.save(), "--index", tmp_path / "index")
        return sum(path.stat().st_size for path in tmp_path.glob("index/*/*"))

    tree = Tree(tmp_path / "journal")
    for number in range(5000):
        tree.create(f"/r0/f{number}")
    before = size()
    for number in range(100):
        tree.rename(f"/r{number}", f"/r{number + 1}")
    assert size() < 1.2 * before
    shutil.rmtree(tmp_path / "index")
    assert "/r100/f7" in story_of(tree.story.folder, "/r50/f7")
