# SPDX-License-Identifier: GPL-2.0
"""Tests containers whose cgroups and files are made by hand, as their runtimes lay them out."""

import hashlib
import json
import shlex

from journal import NOBODY, provcap, python, record

POD = "pod11111111-2222-3333-4444-555555555555"
STEP = "k3j4h5g6f7d8s9a0q1w2e3r4t"
TASKS = "io.containerd.runtime.v2.task"
CRI = "io.kubernetes.cri"
USER = "user.slice/user-65534.slice/user@65534.service/user.slice"
# Every key that names a container under some runtime, as an image or a pod could set it.
FORGED = dict.fromkeys([
    "nerdctl/name", "io.kubernetes.container.name", "io.kubernetes.pod.name",
    "io.kubernetes.pod.namespace", "io.kubernetes.cri-o.ImageName", f"{CRI}.container-name",
    f"{CRI}.image-name", f"{CRI}.sandbox-name", f"{CRI}.sandbox-namespace"], "forged")
ENTER = """
    enter() {
        mkdir -p "/sys/fs/cgroup/$1"
        sh -c 'echo 0 >"/sys/fs/cgroup/$0/cgroup.procs"; : >in-$1' "$@"
    }
"""


def hex_id(word):
    return hashlib.sha256(word.encode()).hexdigest()


def write(files):
    """Returns a command that writes each file, as JSON unless its content is a string."""
    return python(f"""
        import os
        for path, text in { {path: text if isinstance(text, str) else json.dumps(text)
                             for path, text in files.items()}!r}.items():
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "w") as file: file.write(text)
    """)


def docker(root, name, **more):
    return {f"{root}/containers/{hex_id(name)}/config.v2.json": {
        "Name": f"/{name}", "Config": {"Image": "image:1", "Env": ["PASSWORD=x"],
                                       "Labels": {**FORGED, "a\0": "\0"}}, **more}}


def bundle(state, namespace, name, annotations, **more):
    return {f"{state}/{TASKS}/{namespace}/{hex_id(name)}/config.json": {
        "annotations": {**FORGED, **annotations}, **more}}


def cri(state, name):
    return bundle(state, "k8s.io", name, {
        f"{CRI}.container-type": "container", f"{CRI}.container-name": name,
        f"{CRI}.image-name": "image:1", f"{CRI}.sandbox-name": "web",
        f"{CRI}.sandbox-namespace": "shop"})


def crio(name, annotations):
    return {f"/run/containers/storage/overlay-containers/{hex_id(name)}/userdata/config.json": {
        "process": {"rlimits": [{"hard": 2 ** 64 - 1}]}, "annotations": {
            **FORGED, "io.kubernetes.pod.name": "web", "io.kubernetes.pod.namespace": "shop",
            **annotations}}}


def storage(folder, **names):
    return {f"{folder}/containers.json": [
        {"id": hex_id(word), "names": [name], "metadata": json.dumps({"image-name": "image:1"})}
        for word, name in names.items()]}


def bare(word, **details):
    return {"id": hex_id(word), **details}


def named(name, **details):
    return bare(name, name=name, image="image:1", **details)


def check(guest, layouts, files={}, before="", after=""):
    """Enters each cgroup of `layouts` and checks its container. <WORD> stands for an id."""
    def expand(path):
        return "".join(hex_id(part) if n % 2 else part
                       for n, part in enumerate(path.replace(">", "<").split("<")))

    journal = record(guest, "".join(f"enter {shlex.quote(expand(path))} {number}\n"
                                    for number, path in enumerate(layouts)) + after,
                     before=ENTER + write(files) + before)
    assert {path: journal.one("file.create", file=f"in-{number}").get("container")
            for number, path in enumerate(layouts)} == layouts
    return journal


def test_each_runtime_is_recognised_by_its_cgroups(guest):
    check(guest, {
        f"system.slice/kubepods-{POD}.slice:cri-containerd:<a>": bare("a"),
        "machine.slice/libpod-<b>.scope/container": bare("b"),
        "machine.slice/libpod-<b>.scope/payload": bare("b"),
        "nerdctl-<c>.scope": bare("c"),
        f"ecstasks.slice/ecstasks-{'d' * 32}.slice/docker-<d>.scope": bare("d"),
        "libpod_parent/<pod>/libpod-<e>": bare("e"),
        "libpod_parent/<pod>/libpod-<f>": bare("f"),
        "garden/0a1b2c3d-1111-2222-3333-4e5f": {"id": "0a1b2c3d-1111-2222-3333-4e5f"},
        "garden/good/handle/init": {"id": "handle"},
        f"docker/buildkit/{STEP}": {"id": STEP},
        f"system.slice/system.slice:docker:{STEP}": {"id": STEP},
        f"system.slice/docker-{STEP}.scope": {"id": STEP},
        "system.slice/crun-buildah-buildah123.scope/container": {"id": "buildah-buildah123"},
        "lxc.payload.box/init.scope": {"id": "box", "name": "box"},
        "lxc/100/ns": {"id": "100", "name": "100"},
        "machine.slice/systemd-nspawn@spawn.service/payload": {"id": "spawn", "name": "spawn"},
        "machine.slice/machine-my\\x2dbox.scope": {"id": "my-box", "name": "my-box"},
        "machine.slice/loose.scope/payload/init.scope": {"id": "loose", "name": "loose"},
        "machine.slice/machine-qemu\\x2d1\\x2dvm.scope/libvirt": None,
        "machine.slice/libpod-conmon-<b>.scope": None,
        "libpod_parent/<pod>/conmon": None,
        f"kubepods/{POD}/crio-conmon-<a>": None,
        f"system.slice/docker-{'a' * 63}.scope": None,
        "system.slice/docker.service": None,
        "garden/bad": None,
    })


def test_names_come_from_the_runtime_and_never_from_an_author(guest):
    in_pod = {"pod": "web", "namespace": "shop"}
    check(guest, {
        "system.slice/docker-<db>.scope": named("db"),
        f"kubepods/{POD}/<shim>": bare("shim", name="app", image="image:1", **in_pod),
        "docker/<k8s_a_b_c_d_0>": named("k8s_a_b_c_d_0"),
        "docker/<unknown>": bare("unknown"),
        "docker/<fifo>": bare("fifo"),
        "default/<nerd>": bare("nerd", name="nerd"),
        f"kubepods/{POD}/<cri>": named("cri", **in_pod),
        f"kubepods/{POD}/<pause>": bare("pause", **in_pod),
        f"kubepods.slice/kubepods-burstable-{POD.replace('-', '_')}.slice/crio-<app>.scope":
            named("app", **in_pod),
        f"kubepods/{POD}/crio-<infra>": bare("infra", name="POD", **in_pod),
        f"kubepods/{POD}/crio-<stored>": named("stored", **in_pod),
        "machine.slice/libpod-<man>.scope": named("man"),
        "machine.slice/libpod-<unlisted>.scope": bare("unlisted"),
        f"kubepods/{POD}/<log>": bare("log", name="side-car", pod="api", namespace="bank"),
    }, {
        **docker("/var/lib/docker", "db"), **docker("/var/lib/docker", "k8s_a_b_c_d_0"),
        **docker("/var/lib/docker", "shim", Name="/k8s_app_web_shop_1111_0"),
        **bundle("/run/containerd", "moby", "unknown", {}),
        **bundle("/run/containerd", "default", "nerd", {"nerdctl/name": "nerd"}),
        **cri("/run/containerd", "cri"),
        **bundle("/run/containerd", "k8s.io", "pause", {
            f"{CRI}.container-type": "sandbox", f"{CRI}.sandbox-name": "web",
            f"{CRI}.sandbox-namespace": "shop"}),
        **crio("app", {"io.kubernetes.container.name": "app",
                       "io.kubernetes.cri-o.ImageName": "image:1"}),
        **crio("infra", {"io.kubernetes.container.name": "POD"}),
        **crio("stored", FORGED), **crio("man", FORGED), **crio("unlisted", FORGED),
        **storage("/var/lib/containers/storage/overlay-containers", man="man",
                  stored="k8s_stored_web_shop_1111_0"),
        f"/var/log/containers/api_bank_side-car-{hex_id('log')}.log": "",
    }, before=f"""
        mkdir -p /var/lib/docker/containers/{hex_id("fifo")}
        mkfifo /var/lib/docker/containers/{hex_id("fifo")}/config.v2.json
    """)


def test_runtimes_are_found_in_other_folders(guest):
    states = {"k3s": "/run/k3s/containerd", "k0s": "/run/k0s/containerd",
              "microk8s": "/var/snap/microk8s/common/run/containerd"}
    check(guest, {
        **{f"kubepods/{POD}/<{name}>": named(name, pod="web", namespace="shop") for name in states},
        "docker/<configured>": named("configured"),
        "docker/<mounted>": named("mounted"),
        "docker/<argument>": named("argument"),
        "docker/<planted>": bare("planted"),
        "libpod-<graphroot>": named("graphroot"),
    }, {
        **{path: text for name in states for path, text in cri(states[name], name).items()},
        "/etc/docker/daemon.json": {"data-root": "/run/configured"},
        **docker("/run/configured", "configured"), **docker("/run/mounted", "mounted"),
        **docker("/run/argument", "argument"), **docker("/run/planted", "planted"),
        **bundle("/run/containerd", "moby", "mounted", {}, mounts=[
            {"source": "proc"}, {"source": f"/run/mounted/containers/{hex_id('mounted')}/hosts"}]),
        "/etc/containers/storage.conf": '[storage]\n# graphroot = "/a"\ngraphroot = "/run/graph"\n',
        **storage("/run/graph/vfs-containers", graphroot="graphroot"),
    }, before=f"""
        cp /bin/dash /run/dockerd; mkfifo /run/never
        pretend() {{
            root=$1; shift
            daemon "$@" /run/dockerd -c ': >/tmp/up; read x </run/never' --data-root "/run/$root"
            await test -e /tmp/up; rm /tmp/up
        }}
        pretend argument; pretend planted {NOBODY}; pretend planted unshare --pid --kill-child
    """, after="rm /etc/docker/daemon.json /etc/containers/storage.conf")


def test_nested_containers_are_shown_with_their_outer_one(guest):
    node, real = hex_id("node"), hex_id("real")
    pods = "system.slice/docker-<node>.scope/kubelet.slice/kubelet-kubepods.slice"

    def inner(word):
        return bare(word, name=f"node/{hex_id(word)[:12]}", outer=node)

    journal = check(guest, {
        f"{pods}/cri-containerd-<one>.scope": inner("one"),
        f"{pods}/cri-containerd-<two>.scope": inner("two"),
        f"{pods}/docker-<real>.scope": inner("real"),
        f"{pods}/lxc.payload.real": {"id": "real", "name": "node/real", "outer": node},
        pods: named("node"),
        "docker/<real>": named("real"),
        "docker/<node>/lxc/a/lxc/b/lxc/c/lxc/d": {"id": "c", "name": "node/a/b/c",
                                                  "outer": f"{node}/a/b"},
    }, {**docker("/var/lib/docker", "node"), **docker("/var/lib/docker", "real")})

    def files_of(name):
        trace = journal.forward(f"container:{name}")
        return [number for number in range(7) if journal.path(f"in-{number}") in trace]

    assert files_of("node") == files_of(node[:12]) == [0, 1, 2, 3, 4, 6]
    assert files_of(hex_id("one")[:12]) == files_of(inner("one")["name"]) == [0]
    assert files_of("real") == files_of(real) == files_of(real[:12]) == [5]
    assert journal.one("container.stop", container=inner("two"))
    assert journal.one("container.start", container_id=real, container_outer=None)
    assert "/in-0" in provcap("export", journal.folder, "--container", "node").stdout


def test_names_that_come_after_the_start_are_recorded(guest):
    linked, slow, brief = map(hex_id, ["linked", "slow", "brief"])
    journal = record(guest, f"""
        start() {{
            mkdir -p /sys/fs/cgroup/$2
            daemon sh -c 'echo 0 >/sys/fs/cgroup/$1/cgroup.procs; : >early-$0
                          read x <$0; : >late-$0; read x <$0' "$@"
            await recorded "early-$1"
        }}
        recorded() {{ provcap export /run/journal 2>/dev/null | grep -q "$1"; }}
        start linked kubepods/{POD}/{linked}
        ln -s /nowhere /var/log/containers/api_bank_app-{linked}.log
        start slow docker/{slow}; mv {slow} /var/lib/docker/containers
        await recorded 'container.start.*image:1'
        echo >linked; echo >slow; await test -e late-linked -a -e late-slow
        start brief docker/{brief}; mv {brief} /var/lib/docker/containers; kill $!; wait $! || true
    """, before=write({**docker(".", "slow"), **docker(".", "brief")}) + """
        mv containers/* .; mkdir -p /var/log/containers /var/lib/docker/containers
        mkfifo linked slow brief
    """)
    for name, container in [("linked", bare("linked", name="app", pod="api", namespace="bank")),
                            ("slow", named("slow"))]:
        assert journal.one("file.create", file=f"early-{name}")["container"] == bare(name)
        assert journal.one("file.create", file=f"late-{name}")["container"] == container
    assert journal.one("container.stop", container=named("brief"))
    for name, file in [("app", "linked"), ("slow", "slow"), ("brief", "brief")]:
        assert journal.path(f"early-{file}") in journal.forward(f"container:{name}")


def test_a_users_files_name_only_that_users_containers(guest):
    data = "/run/home/.local/share"
    homes = f"{data}/docker/containers"
    hostile = ["link", "hard", "fifo", "fuse", "huge"]
    path = {word: f"{homes}/{hex_id(word)}" for word in hostile}
    journal = check(guest, {
        f"{USER}/libpod-<mine>.scope": named("mine"),
        f"{USER}/docker-<also>.scope": named("also"),
        f"{USER}/docker-<slash>.scope": bare("slash", image="image:1"),
        **{f"{USER}/docker-<{word}>.scope": bare(word) for word in hostile},
        "system.slice/docker-<also>.scope": bare("also"),
        f"{USER}/docker-<roots>.scope": None,
    }, {
        **storage(f"{data}/containers/storage/overlay-containers", mine="mine"),
        **docker(f"{data}/docker", "also"), **docker(f"{data}/docker", "slash", Name="/a/b"),
        **docker(f"{data}/docker", "huge", Padding=""), **docker("/var/lib/docker", "roots"),
        **docker("/run/secret", "link"), **docker("/run/secret", "hard"),
    }, before=f"""
        cp /etc/passwd passwd; sed -i '/^nobody:/s|/nonexistent|/run/home|' /etc/passwd
        mkdir -p {path["hard"]} {path["fifo"]} {path["fuse"]}; mkfifo {path["fifo"]}/config.v2.json
        head -c 1M /dev/zero | tr '\\0' ' ' >>{path["huge"]}/config.v2.json
        mkdir -p /sys/fs/cgroup/{USER}/docker-{hex_id("roots")}.scope
        chown -R 65534 /run/home /sys/fs/cgroup/{USER} /run/secret/containers/{hex_id("link")}
        ln -s /run/secret/containers/{hex_id("link")} {path["link"]}
        ln /run/secret/containers/{hex_id("hard")}/config.v2.json {path["hard"]}
        # No server reads this descriptor, so any request to the mount waits for ever.
        modprobe fuse; exec 9<>/dev/fuse
        mount -i -t fuse -o fd=9,rootmode=40000,user_id=65534,group_id=0,allow_other \\
            silent {path["fuse"]}
    """, after="cp passwd /etc/passwd")
    guest.run(f"umount {path['fuse']}")
    assert journal.lost() == 0


def test_labels_are_those_of_the_pods_sandbox(guest):
    labels = {"app": "web", "io.kubernetes.pod.name": "web", "a.example/tier": "front"}
    files = {
        **crio("member", {"io.kubernetes.cri-o.SandboxID": hex_id("box"),
                          "io.kubernetes.cri-o.Labels": json.dumps({"app": "forged"})}),
        **crio("box", {"io.kubernetes.cri-o.Labels": json.dumps(labels)}),
        **docker("/var/lib/docker", "shim", Name="/k8s_app_web_shop_1_0", Config={"Labels": {
            "io.kubernetes.sandbox.id": hex_id("pause"), "app": "forged"}}),
        **docker("/var/lib/docker", "pause", Name="/k8s_POD_web_shop_1_0",
                 Config={"Labels": labels}),
        **docker("/var/lib/docker", "podless", Config={"Labels": labels})}
    journal = record(guest, f"""
        enter kubepods/{POD}/crio-{hex_id("member")} member
        enter kubepods/{POD}/{hex_id("shim")} shim; enter docker/{hex_id("podless")} podless
    """, before=ENTER + write(files))
    assert [journal.one("file.create", file=f"in-{name}")["container"].get("labels")
            for name in ("member", "shim", "podless")] == [
        *[{"app": "web", "a.example/tier": "front"}] * 2, None]
