# SPDX-License-Identifier: GPL-2.0
"""Records a journal in a guest, and reads it on the host with a provcap built with sanitizers."""

import json
import subprocess
import textwrap
from functools import cached_property

from machine import BUILD

PROVCAP = BUILD / "sanitized" / "provcap"
NOBODY = "setpriv --reuid 65534 --regid 65534 --clear-groups"
# These are the annotations, which the recorder adds and numbers by itself.
ADDED = {"file.hash", "socket.present", "container.start", "container.stop", "sensor.retention",
         "user.name"}


def provcap(*arguments, status=0):
    result = subprocess.run([PROVCAP, *arguments], capture_output=True, text=True, timeout=120)
    assert result.returncode == status, result.stderr
    return result


def lookup(record, key):
    """Returns a value of a record. The key `file_path` stands for record["file"]["path"]."""
    if key in record:
        return record[key]
    group, _, member = key.partition("_")
    return record.get(group, {}).get(member)


class Trace:
    def __init__(self, answer):
        self.complete = answer["complete"]
        self.nodes = answer["nodes"]
        self.edges = answer["edges"]
        self.names = {node["name"] for node in self.nodes}
        self.likely = {node["name"] for node in self.nodes if node.get("likely")}

    def __contains__(self, name):
        return name in self.names

    def __repr__(self):
        return repr(sorted(name for name in self.names if not name.startswith("/usr/lib")))


def trace_of(journal, *options):
    return Trace(json.loads(provcap("trace", journal, *options, "--format", "json").stdout))


class Journal:
    def __init__(self, job, name="journal"):
        self.job = job
        self.folder = job.folder / name

    def path(self, name):
        """Returns the guest's path of a file in the job's working folder."""
        whole = name.startswith(("/", "pid:", "ip:", "id:", "container:", "dns:", "session:",
                                 "user:", "sha256:"))
        return name if whole else f"{self.job.cwd}/{name}"

    @cached_property
    def records(self):
        output = provcap("export", self.folder, "--format", "json").stdout
        return [json.loads(line) for line in output.splitlines()]

    def find(self, type=None, **wanted):
        if "file" in wanted:
            wanted["file_path"] = self.path(wanted.pop("file"))
        return [record for record in self.records
                if type in (None, record["type"])
                and all(lookup(record, key) == value for key, value in wanted.items())]

    def one(self, type, **wanted):
        found = self.find(type, **wanted)
        assert len(found) == 1, f"{type} {wanted}: {found or self.find(type)}"
        return found[0]

    def trace(self, direction, target):
        return trace_of(self.folder, direction, self.path(target))

    def backward(self, target):
        return self.trace("--backward", target)

    def forward(self, target):
        return self.trace("--forward", target)

    def lost(self):
        """Returns the number of lost records.

        It checks that each sequence number is delivered or counted as lost, once and in order.
        """
        records = [record for record in self.records if record["type"] not in ADDED]
        total, expected = 0, records[0]["seq"]
        for record in records:
            assert record["seq"] == expected
            if record["type"] == "sensor.lost":
                expected += record["count"]
                total += record["count"] if record is not records[0] else 0
            else:
                expected += 1
        return total


def record(guest, script, *, before="", parameters="", **options):
    """Run `before`, and then `script` while recording."""
    return Journal(guest.run(
        f"{before}\nload {parameters}\n"
        f"start_recorder\n{script}\nstop_recorder", **options))


# A source for python(), which defines the system calls whose numbers depend on the processor.
NUMBERS = """
    import os, types
    NR = types.SimpleNamespace(**{
        name: numbers[os.uname().machine == "aarch64"] for name, numbers in dict(
            bpf=(321, 280), finit_module=(313, 273), init_module=(175, 105), kexec_load=(246, 104),
            mmap=(9, 222), mprotect=(10, 226), read=(0, 63), splice=(275, 76),
            userfaultfd=(323, 282)).items()})
"""


def python(*sources):
    """Returns a shell command that runs `sources`, for system calls that no tool makes."""
    program = "".join(map(textwrap.dedent, sources))
    return f"python3 -IS - <<'END_OF_PYTHON'\n{program}\nEND_OF_PYTHON\n"
