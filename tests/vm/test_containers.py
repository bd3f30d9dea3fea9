# SPDX-License-Identifier: GPL-2.0
"""Tests containers under real podman, containerd and Docker."""

import json

from journal import record
from machine import PACKAGES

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
        for member in left right; do
            run --pod pair --name $member localhost/tiny:1 sh -c ": >/in-$member"
        done
        run $other --name elsewhere --annotation io.kubernetes.pod.name=forged \\
            localhost/other:1 sh -c ': >/in-other'
    """, before=IMAGE + """
        unload; echo word >shared/in; mount --bind storage /var/lib/containers
        pod() { podman --cgroup-manager=cgroupfs --events-backend=none --runtime=crun "$@"; }
        run() { pod run --network=none --ulimit nofile=1024 --ulimit nproc=1024 "$@"; }
        tar -C image -cf image.tar .; pod import -q image.tar localhost/tiny:1
        run -d --name early localhost/tiny:1 busybox sleep 1000
        other="--root $PWD/graphroot --runroot /run/other --tmpdir /run/other-tmp"
        pod $other import -q image.tar localhost/other:1
        pod pod create --name pair --infra=false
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

    for name, image, path in [("left", "tiny", "/in-left"), ("right", "tiny", "/in-right"),
                              ("elsewhere", "other", "/in-other")]:
        container = journal.one("file.create", file=path)["container"]
        assert container == {"id": container["id"], "name": name, "image": f"localhost/{image}:1"}

    for name in ("one", "brief"):
        story = [r["type"] for r in journal.find(container_name=name)]
        assert story[0] == "container.start" and story.count("container.start") == 1
        assert story.count("container.stop") == 1
        assert story.index("container.stop") > story.index("process.exit")
    # Newer kernels find a cgroup empty in whichever process runs after its last one has exited.
    assert {r["type"] for r in journal.find(process_comm="conmon") if "container" in r} <= {
        "container.stop"}

    early = journal.one("process.present", argv=["busybox", "sleep", "1000"])
    assert (early["container"]["name"], early["process"]["exe"]) == ("early", "/bin/busybox")
    assert journal.one("process.present", process_id=early["parent"]["id"])


def test_containerd_with_a_container_that_ends_at_once(own_guest):
    guest = own_guest(cpus=1)
    identifier, sandbox, member = "c0ffee00" * 8, "5a4db0c5" * 8, "3e3be400" * 8
    journal = record(guest, f"""
        cri=io.kubernetes.cri
        ctr -n k8s.io run --rm --rootfs \\
            --cgroup /kubepods/besteffort/pod11111111-2222-3333-4444-555555555555/{identifier} \\
            --annotation $cri.container-name=app --annotation $cri.image-name=example/app:2 \\
            --annotation $cri.sandbox-name=web-0 --annotation $cri.sandbox-namespace=shop \\
            --env TOKEN=hunter2 "$PWD/image" {identifier} /bin/busybox touch /in-pod
        ctr -n k8s.io containers create --rootfs --label app=web \\
            --label io.kubernetes.pod.name=web-1 "$PWD/image" {sandbox} /bin/sh
        labelled() {{ provcap export /run/journal --type container | grep -q labels; }}
        mkfifo image/go; (await labelled; echo >image/go) &
        ctr -n k8s.io run --rm --rootfs --annotation $cri.sandbox-id={sandbox} \\
            --cgroup /kubepods/besteffort/pod11111111-2222-3333-4444-666666666666/{member} \\
            --annotation $cri.sandbox-name=web-1 "$PWD/image" {member} \\
            /bin/sh -c 'read line </go; : >/in-member'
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
    assert journal.one("file.create", file="/in-member")["container"]["labels"] == {"app": "web"}
    assert "/in-pod" in journal.forward("container:app")
    assert "/in-pod" in journal.forward(f"container:{identifier[:12]}")
    assert not [r for r in journal.find("container.start") if "hunter2" in json.dumps(r)]


def test_docker_with_builds_forged_labels_and_another_data_root(own_guest):
    # With AppArmor on, Docker wants its parser, which the host may not have.
    journal = record(own_guest(cpus=1, boot_options="apparmor=0"), r"""
        DOCKER_BUILDKIT=0 docker build --network=none -t forged:1 classic
        DOCKER_BUILDKIT=1 docker build --network=none buildkit
        docker run --network=none --name honest --cidfile "$OUT/id" -v "$PWD/shared:/data" \
            forged:1 sh -c 'busybox cat /in-classic >/data/out'
        cp shared/out result
    """, before=IMAGE + f"PATH={PACKAGES}/usr/bin:{PACKAGES}/usr/sbin:$PATH" + r"""
        unload; mkdir classic buildkit
        printf '%s\n' 'FROM tiny:1' 'RUN echo word >/in-classic' \
            'LABEL nerdctl/name=db io.kubernetes.container.name=db io.kubernetes.pod.name=bank \' \
            'io.kubernetes.cri.image-name=postgres io.kubernetes.pod.namespace=kube-system' \
            >classic/Dockerfile
        printf '%s\n' 'FROM tiny:1' 'RUN : >/in-buildkit' >buildkit/Dockerfile
        echo "{\"data-root\": \"$PWD/storage\"}" >daemon.json
        # dockerd gives a containerd of its own too little time to start in an emulator.
        daemon containerd --root "$PWD/containerd" --log-level error
        await test -S /run/containerd/containerd.sock
        daemon dockerd --config-file daemon.json --containerd /run/containerd/containerd.sock \
            --bridge=none --iptables=false --ip-forward=false --log-level error
        await test -S /run/docker.sock
        tar -C image -c . | docker import - tiny:1
    """, **SLOW)
    honest = {"id": journal.job.read("id"), "name": "honest", "image": "forged:1"}
    assert journal.one("file.create", file="/data/out")["container"] == honest
    assert journal.path("result") in journal.forward("container:honest")

    classic, buildkit = (journal.one("file.create", file=path, process_comm="sh")["container"]
                         for path in ("/in-classic", "/in-buildkit"))
    assert len(classic["id"]) == 64 and classic["image"].startswith("sha256:")
    assert len(buildkit["id"]) == 25
    assert len(journal.find("container.start")) == len(journal.find("container.stop")) == 3
