# SPDX-License-Identifier: GPL-2.0
"""Tests installing into a new Debian root, which is prepared in a chroot and booted in a guest."""
import json
import os
import re
import shutil
import subprocess

import pytest

from journal import Journal, provcap
from machine import CACHE, KERNELS, SERIES, TOP, VERSION, Machine

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("install"), pytest.mark.usefixtures("turn"),
              pytest.mark.skipif(os.getuid() != 0, reason="debootstrap and chroot need root")]

RELEASES = {series: (KERNELS / series / "ready").read_text().strip() for series in SERIES}
APT = "apt-get -qq install -y --no-install-recommends"
AGENT = """[Service]
ExecStart=/bin/sh /share/bin/agent
ExecStartPre=/bin/cp /share/bin/functions /share/bin/churn /usr/local/bin
Type=idle
[Install]
WantedBy=multi-user.target
"""
# A booting Debian logs these lines after the agent has started, and they are harmless.
NOISE = "systemd|udevd|loading out-of-tree|module verification failed"


def shell(script, **options):
    result = subprocess.run(["sh", "-euc", script], stdout=subprocess.PIPE, text=True,
                            stderr=subprocess.STDOUT, **options)
    assert result.returncode == 0, result.stdout[-5000:]
    return result.stdout


def inside(root, script):
    (root / "tmp/script").write_text(script)
    return shell(f"""unshare --mount --pid --fork --mount-proc={root}/proc chroot {root} \\
        env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive \\
        sh -eux /tmp/script""")


@pytest.fixture
def root(request, tmp_path):
    suite = getattr(request, "param", "bookworm")
    base, root = CACHE / "provcap/roots" / suite, tmp_path / "root"
    shell(f"""
        {TOP}/tests/tools/make-root {base} {suite}; cp -a {base} {root}; cd {root}
        cp /etc/resolv.conf /etc/hosts etc; mkdir share scratch etc/initramfs-tools
        apt-config dump Acquire | grep -i proxy >etc/apt/apt.conf.d/proxy || true
    """)
    (root / "etc/systemd/system/agent.service").write_text(AGENT)
    inside(root, "apt-get -qq update; systemctl enable agent; systemctl mask getty.target")
    yield root
    shutil.rmtree(root)


@pytest.fixture
def repository(tmp_path):
    shell(f"""
        mkdir source; tar -C {TOP} --exclude=./build --exclude=./.git -c . | tar -C source -x
        cd source; git init -q; git add .
        git -c user.name=test -c user.email=test@example.org commit -qm test
    """, cwd=tmp_path)
    return tmp_path / "source"


def test_packages(root, repository):
    shell(f"""
        make deb; cp build/deb/*.deb {root}/tmp
        lintian --allow-root --fail-on error,warning build/deb/*.changes
        sed -i 's/^PACKAGE_VERSION=.*/PACKAGE_VERSION="{VERSION}.1"/' dkms.conf
        make deb; mkdir {root}/opt/newer; cp build/deb/*.deb {root}/opt/newer
    """, cwd=repository)
    built = inside(root, f"""
        dpkg-divert --rename /usr/sbin/update-initramfs; ln -s /bin/true /usr/sbin/update-initramfs
        {APT} linux-image-{RELEASES["6.1"]} linux-headers-{RELEASES["6.1"]}
        {APT} /tmp/*.deb; rm /tmp/*.deb
        {APT} linux-headers-{RELEASES["6.12"]}
        dkms status
    """)
    for release in RELEASES.values():
        assert f"provcap/{VERSION}, {release}, x86_64: installed" in built
    inside(root, f"""
        echo 'exclude_comms: [edited]' >/etc/provcap/policy.yaml
        {APT} /opt/newer/provcap-dkms*.deb; rm /usr/sbin/policy-rc.d
    """)
    with Machine("6.1", root=root, boot_options="maxcpus=2 systemd.show_status=0") as machine:
        first = machine.run("""
            systemctl is-active provcap; echo word >/root/secret; cp /root/secret /root/first
            provcap policy show | grep -q edited
            dpkg --force-confold -i /opt/newer/provcap_*.deb >&2
            grep -q edited /etc/provcap/policy.yaml; provcap doctor >"$OUT/doctor"
            echo 'argv_max_bytes: 999' >/etc/provcap/policy.yaml; systemctl reload provcap
            provcap policy show | grep -q 999
            systemctl stop provcap; touch /root/between; systemctl start provcap
            systemctl kill -s KILL provcap; touch /root/after-kill
            traced() { provcap trace /var/lib/provcap --backward "$1" >trace 2>&1; }
            await traced /root/after-kill; traced /root/first; grep -q "read /root/secret" trace

            indexed() { ls /var/cache/provcap-index/*/*.stretch >/dev/null 2>&1; }
            await indexed; systemctl is-active -q provcap-index
            rm -rf /root/.cache/provcap; traced /root/first; test ! -e /root/.cache/provcap

            nobody="setpriv --reuid 65534 --regid 65534"
            fails $nobody --clear-groups provcap export /var/lib/provcap
            $nobody --groups provcap provcap export /var/lib/provcap >/dev/null
            echo URL=http://127.0.0.1:9/ >/etc/provcap/ship.conf; systemctl start provcap-ship
            tried() { journalctl -u provcap-ship | grep -q "cannot reach the collector"; }
            await tried; systemctl stop provcap-ship
            systemd-analyze security provcap | tail -n 1 >"$OUT/exposure"
            systemctl show -p WatchdogTimestampMonotonic provcap | grep -qv '=0$'
            journalctl -u provcap -o cat >"$OUT/log"
        """, seconds=900, expected_log=NOISE)
        machine.reboot()
        second = machine.run("""
            cp /root/first /root/second; systemctl stop provcap
            cp -r /var/lib/provcap "$OUT/journal"; systemctl start provcap
            dpkg --purge provcap provcap-dkms >&2; rmmod provcap
            find / -xdev -iname '*provcap*' ! -path '/opt/*' ! -path '/root/.cache/*'
        """, seconds=900, expected_log=NOISE)
        assert first.read("stdout") == "active\n" and "FAIL" not in first.read("doctor")
        assert "cannot" not in first.read("log")
        assert float(re.search(r": ([\d.]+) ", first.read("exposure"))[1]) < 4
        assert second.read("stdout") == "/var/lib/provcap\n"
        journal = Journal(second)
        assert "/root/secret" in journal.backward("/root/second")
        assert journal.one("file.create", file="/root/between") and journal.find("file.hash")
        assert journal.find("socket.present")
        boots = {r["stream"] for r in journal.find("file.create", process_comm="cp")}
        assert len(boots) == 2
        for boot in boots:
            assert journal.find(stream=boot)[0]["seq"] == 1
        assert provcap("export", journal.folder).stderr == ""


def test_clone_with_make_install_and_dkms(root, repository):
    release = RELEASES["6.1"]
    libraries = re.search(r"libcurl4.*?zlib1g-dev", (TOP / "docs/install.md").read_text(), re.S)[0]
    shell(f"git clone -q file://{repository} {root}/tmp/clone")
    inside(root, f"""
        {APT} dkms linux-headers-{release}
        dkms add /tmp/clone; dkms build provcap/{VERSION} -k {release}
        dkms install provcap/{VERSION} -k {release}; modinfo -k {release} provcap
        dkms remove provcap/{VERSION} --all; ! modinfo -k {release} provcap || exit
        {APT} make pkg-config {libraries}
        make -j2 -C /tmp/clone install; rm -r /tmp/clone
        dkms install provcap/{VERSION} -k {release}; systemctl enable provcap
    """)
    with Machine("6.1", root=root, boot_options="maxcpus=2 systemd.show_status=0") as machine:
        job = machine.run("""
            echo word >secret; cp secret copy; systemctl stop provcap
            provcap trace /var/lib/provcap --backward copy --format json
        """, seconds=600, expected_log=NOISE)
        assert f"{job.cwd}/secret" in {n["name"] for n in json.loads(job.read("stdout"))["nodes"]}


@pytest.mark.parametrize("root", ["trixie"], indirect=True)
def test_debian_13_builds_installs_and_demonstrates(root, repository):
    """The second kernel is a copy of the first that lacks an option, and must still install."""
    shutil.copytree(repository, root / "root/provcap", symlinks=True)
    said = inside(root, f"""
        cd /root/provcap; export HOME=/root; {APT} make; make deb
        {APT} linux-headers-amd64 ./build/deb/*.deb; dkms status
        release=$(ls /lib/modules); modinfo -k $release -F description provcap
        cp -a /usr/src/linux-headers-$release /usr/src/lacking
        sed -i /CONFIG_KRETPROBES=/d /usr/src/lacking/.config /usr/src/lacking/include/config/*.conf
        sed -i s/linux-headers-$release/lacking/ /usr/src/lacking/Makefile
        mkdir /lib/modules/lacking; ln -s /usr/src/lacking /lib/modules/lacking/build
        dkms autoinstall -k lacking
        make demo
    """)
    assert re.search(f"^provcap/{VERSION}, .*deb13.*: installed\nProvenance recorder$",
                     re.sub(r"(?m)^\+.*\n", "", said), re.M)
    assert "will not load on this kernel: provcap needs a kernel with CONFIG_KRETPROBES" in said
    assert "HIGH: Code that a client had sent was run" in said
