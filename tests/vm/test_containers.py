# SPDX-License-Identifier: GPL-2.0
"""Tests containers under real podman and containerd, and as other runtimes lay them out."""

import json
import shlex

from journal import record

IMAGE = """
    mkdir -p image/bin image/etc shared storage /var/lib/containers
    cp /bin/busybox image/bin; ln -s busybox image/bin/sh; echo root:x:0:0::/: >image/etc/passwd
"""
# Go and the runtimes are slow in an emulator, and the kernel says so.
SLOW = {"seconds": 900, "expected_log": "overlayfs: |kmem.limit_in_bytes|memfd_create"}


# Runtimes turn on cgroup controllers, which patches the kernel. So their guests have one
# CPU: see the QEMU bug that guest/init describes.
def test_podman(own_guest):
    journal = record(own_guest(cpus=1), """
        run --name one --cidfile "$OUT/one" -v "$PWD/shared:/data" localhost/tiny:1 \\
            sh -c 'echo one >>/etc/passwd; cat /etc/passwd /data/in >/data/out'
        run --rm --name brief -v "$PWD/shared:/data" localhost/tiny:1 \\
            sh -c 'echo two >>/etc/passwd'
        cp shared/out result
        pod kill early
    """, before=IMAGE + """
        unload; echo word >shared/in; mount --bind storage /var/lib/containers
        pod() { podman --cgroup-manager=cgroupfs --events-backend=none --runtime=crun "$@"; }
        run() { pod run --network=none --ulimit nofile=1024 --ulimit nproc=1024 "$@"; }
        tar -C image -cf image.tar .; pod import -q image.tar localhost/tiny:1
        run -d --name early localhost/tiny:1 busybox sleep 1000
    """, **SLOW)
    one = {"id": journal.job.read("one"), "name": "one", "image": "localhost/tiny:1"}
    first, second = journal.find("file.write", file="/etc/passwd")
    assert first["container"] == one
    assert second["container"].items() >= {"name": "brief", "image": one["image"]}.items()
    assert first["file"]["id"] != second["file"]["id"]
    assert first["process"]["namespaces"]["mnt"] != journal.one(
        "file.create", file="result")["process"]["namespaces"]["mnt"]

    outside = journal.one("file.read", file="shared/out")["file"]["id"]
    # cat writes once for each file that it has read.
    assert [r["file"]["id"] for r in journal.find("file.write", file="/data/out")] == [outside] * 2
    assert first["file"]["id"] in {node["id"] for node in journal.backward("result").nodes}
    assert journal.path("result") in journal.forward("container:one")
    assert journal.path("result") not in journal.forward("container:brief")
    assert journal.path("result") in journal.forward("container:one:/etc/passwd")
    assert journal.path("result") not in journal.forward("container:brief:/etc/passwd")

    for name in ("one", "brief"):
        story = [r["type"] for r in journal.find(container_name=name)]
        assert story[0] == "container.start" and story.count("container.start") == 1
        assert story.count("container.stop") == 1
        assert story.index("container.stop") > story.index("process.exit")
    assert not [r for r in journal.find(process_comm="conmon") if "container" in r]

    early = journal.one("process.present", argv=["busybox", "sleep", "1000"])
    assert (early["container"]["name"], early["process"]["exe"]) == ("early", "/bin/busybox")
    assert journal.one("process.present", process_id=early["parent"]["id"])


def test_containerd_with_a_container_that_ends_at_once(own_guest):
    guest = own_guest(cpus=1)
    identifier = "c0ffee00" * 8
    journal = record(guest, f"""
        cri=io.kubernetes.cri
        ctr -n k8s.io run --rm --rootfs \\
            --cgroup /kubepods/besteffort/pod11111111-2222-3333-4444-555555555555/{identifier} \\
            --annotation $cri.container-name=app --annotation $cri.image-name=example/app:2 \\
            --annotation $cri.sandbox-name=web-0 --annotation $cri.sandbox-namespace=shop \\
            --env TOKEN=hunter2 "$PWD/image" {identifier} /bin/busybox touch /in-pod
        ctr run --rm --rootfs "$PWD/image" plain /bin/busybox touch /in-plain
    """, before=IMAGE + """
        daemon containerd --root "$PWD/storage" --log-level error 2>containerd.log
        await test -S /run/containerd/containerd.sock
    """, **SLOW)
    pod = {"id": identifier, "name": "app", "image": "example/app:2", "pod": "web-0",
           "namespace": "shop"}
    for name, container in [("/in-pod", pod), ("/in-plain", {"id": "plain"})]:
        assert journal.one("file.create", file=name)["container"] == container
        assert journal.one("container.start", container=container)
        assert journal.one("container.stop", container=container)
    assert "/in-pod" in journal.forward("container:app")
    assert "/in-pod" in journal.forward(f"container:{identifier[:12]}")
    assert not [r for r in journal.find("container.start") if "hunter2" in json.dumps(r)]


A, B, C, D, E, F, G = (digit * 64 for digit in "abcdef0")
POD = "11111111-2222-3333-4444-555555555555"
LAYOUTS = {
    f"system.slice/docker-{A}.scope": {"id": A, "name": "db", "image": "postgres:15"},
    f"docker/{B}/docker-{A}.scope": {"id": B},
    f"kubepods.slice/kubepods-burstable-pod{POD.replace('-', '_')}.slice/crio-{C}.scope": {
        "id": C, "name": "app", "image": "app:1", "pod": "web", "namespace": "shop"},
    f"kubepods/pod{POD}/{D}": {"id": D, "name": "side-car", "pod": "api", "namespace": "bank"},
    f"system.slice/kubepods-pod{POD}.slice:cri-containerd:{E}": {"id": E},
    f"machine.slice/libpod-{F}.scope/container": {"id": F},
    f"nerdctl-{G}.scope": {"id": G},
    "lxc.payload.box/init.scope": {"id": "box", "name": "box"},
    "machine.slice/systemd-nspawn@spawned.service/payload": {"id": "spawned", "name": "spawned"},
    "machine.slice/machine-my\\x2dbox.scope": {"id": "my-box", "name": "my-box"},
    f"machine.slice/libpod-conmon-{F}.scope": None,
    f"kubepods/pod{POD}/crio-conmon-{C}": None,
    f"system.slice/docker-{A[1:]}.scope": None,
    "system.slice/docker.service": None,
}
METADATA = {
    f"/var/lib/docker/containers/{A}/config.v2.json": {
        "Name": "/db", "Config": {"Image": "postgres:15", "Env": ["PASSWORD=x"]}},
    f"/run/containers/storage/overlay-containers/{C}/userdata/config.json": {
        "process": {"rlimits": [{"hard": 2 ** 64 - 1}]}, "annotations": {
            "io.kubernetes.pod.name": "web", "io.kubernetes.pod.namespace": "shop",
            "io.kubernetes.container.name": "app", "io.kubernetes.cri-o.ImageName": "app:1"}},
    f"/var/log/containers/api_bank_side-car-{D}.log": "",
}


def test_cgroups_made_by_hand(guest):
    files = "".join(f"echo {shlex.quote(json.dumps(content))} | install -D /dev/fd/0 {path}\n"
                    for path, content in METADATA.items())
    journal = record(guest, "".join(f"enter '{path}' {number}\n"
                                    for number, path in enumerate(LAYOUTS)), before=files + f"""
        mkdir -p /var/lib/docker/containers/{B}
        mkfifo /var/lib/docker/containers/{B}/config.v2.json
        enter() {{
            mkdir -p "/sys/fs/cgroup/$1"
            sh -c 'echo 0 >"/sys/fs/cgroup/$0/cgroup.procs"; : >in-$1' "$@"
        }}
    """)
    assert {path: journal.one("file.create", file=f"in-{number}").get("container")
            for number, path in enumerate(LAYOUTS)} == LAYOUTS
