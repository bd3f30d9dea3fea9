# SPDX-License-Identifier: GPL-2.0
"""Each parser under libFuzzer, from seeds that reach its depths."""

import json
import os
import re
import shutil
import struct
import subprocess
import tempfile

import pytest

from machine import BUILD, TOP

FUZZERS = BUILD / "fuzz"
RUNS = {"record": 5000, "graph": 1000, "journal": 5000, "policy": 100000, "container": 20000,
        "rules": 20000, "ssa": 100000}
ID = "0123456789abcdef" * 4


def seed_records(folder):
    made = folder.with_name("made")
    subprocess.run([BUILD / "synthesize", made, "0"], check=True)
    for journal in made, TOP / "tests/host/journal-odd":
        subprocess.run([FUZZERS / "seeds", journal, folder / journal.name], check=True)


def seed_journal(folder):
    made = folder.with_name("made")
    subprocess.run([BUILD / "provcap", "keygen", made, "--key", folder.with_name("key")],
                   check=True, capture_output=True)
    subprocess.run([BUILD / "synthesize", made, "8", "1024", "3"], check=True)
    for segment in made.glob("*.seg"):
        segment.rename(folder / segment.name)


def seed_policy(folder):
    for kind in range(16):
        for name, text in enumerate([b"", b"/etc/ssh", b"cc1"]):
            (folder / f"{kind}-{name}").write_bytes(
                struct.pack("<HHIII", kind, 0, 0, len(text), 0) + text + bytes(-len(text) % 8))


def seed_rules(folder):
    for path in [*TOP.glob("userspace/detect/shipped/*"), *TOP.glob("tests/host/rules/*")]:
        for number, document in enumerate(path.read_text().split("\n---\n")):
            (folder / f"{path.stem}-{number}").write_text(document)
    shutil.copy(TOP / "tests/host/rules/correlations.yml", folder)


def seed_container(folder):
    labels = {"io.kubernetes.pod.name": "a", "io.kubernetes.cri.image-name": "b"}
    documents = [{"annotations": labels},
                 {"Name": "/a", "Config": {"Labels": labels, "Image": "b"}},
                 {"Name": "/k8s_a_b_c_d_0"},
                 [{"id": ID, "names": ["a"], "metadata": json.dumps({"image-name": "b"})}]]
    paths = [f"/system.slice/docker-{ID}.scope", f"/kubepods/pod{ID[:32]}/name", "/lxc.payload.a",
             "/machine.slice/machine-a\\x2db.scope/payload", f"/docker/{ID}/garden/a"]
    for n in range(len(paths) * len(documents)):
        (folder / str(n)).write_text(f"{paths[n % 5]}\n{json.dumps(documents[n % 4])}")


def seed_ssa(folder):
    (folder / "stopped").write_bytes(struct.pack("<IIQ QQQII", 16, 1, 0, 0, 0, 4096, 1, 2))


SEEDS = {"record": seed_records, "graph": seed_records, "journal": seed_journal,
         "policy": seed_policy, "rules": seed_rules, "container": seed_container, "ssa": seed_ssa}


@pytest.mark.parametrize("times", [1, pytest.param(20, marks=pytest.mark.full)])
@pytest.mark.parametrize("name", RUNS)
def test_fuzz(tmp_path, report, name, times):
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    SEEDS[name](corpus)
    for found in TOP.glob(f"tests/fuzz/found/{name}-*"):
        shutil.copy(found, corpus)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        result = subprocess.run(
            [FUZZERS / name, corpus, f"-runs={times * RUNS[name]}", f"-seed={times}",
             "-max_len=8192", "-timeout=60", "-malloc_limit_mb=64", f"-artifact_prefix={FUZZERS}/"],
            env={**os.environ, "TMPDIR": scratch, "G_SLICE": "always-malloc",
                 "G_DEBUG": "fatal-warnings"},
            capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stderr[-6000:]
    report("{} inputs, {} edges".format(*re.search(r"#(\d+)\s+DONE +cov: (\d+)",
                                                   result.stderr).groups()))
