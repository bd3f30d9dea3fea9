# SPDX-License-Identifier: GPL-2.0
"""Runs Debian's own database servers, from their unpacked packages, on loopback for one test."""
import os
import socket
import subprocess
import time
import urllib.error
import urllib.request

from machine import PACKAGES


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


class ClickHouse:
    def __init__(self, folder):
        self.port, self.folder = free_port(), folder
        self.url = f"http://127.0.0.1:{self.port}/"
        folder.mkdir()
        (folder / "config.xml").write_text(f"""<yandex>
            <logger><level>warning</level><console>1</console></logger>
            <listen_host>127.0.0.1</listen_host><http_port>{self.port}</http_port>
            <path>{folder}/</path><mark_cache_size>5368709120</mark_cache_size>
            <timezone>UTC</timezone><profiles><default/></profiles><quotas><default/></quotas>
            <users><default><password/><networks><ip>127.0.0.1</ip></networks>
                <profile>default</profile><quota>default</quota></default></users>
        </yandex>""")
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            [PACKAGES / "usr/sbin/clickhouse-server", f"--config-file={self.folder}/config.xml"],
            cwd=self.folder)
        wait_until(self.answers)

    def answers(self):
        assert self.process.poll() is None
        try:
            return self.query("SELECT 1")
        except OSError:
            return False

    def query(self, text):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(self.url, text.encode()) as answer:
                return [line.split("\t") for line in answer.read().decode().splitlines()]
        except urllib.error.HTTPError as error:
            raise AssertionError(error.read().decode()) from None

    def kill(self):
        self.process.kill()
        self.process.wait()


class PostgreSQL:
    programs = PACKAGES / "usr/lib/postgresql/15/bin"

    def __init__(self, folder):
        self.port = str(free_port())
        # PostgreSQL refuses to run as root, so root becomes another user in a user namespace.
        user = ["unshare", "--map-user=1"] if os.getuid() == 0 else []
        subprocess.run([*user, self.programs / "initdb", "-D", folder, "-U", "test", "-A", "trust",
                        "-E", "UTF8", "--locale=C", "--no-sync"], check=True)
        self.process = subprocess.Popen([*user, self.programs / "postgres", "-D", folder, "-F",
                                         "-h", "127.0.0.1", "-p", self.port, "-k", ""])
        wait_until(lambda: self.psql(b"", check=False).returncode == 0)

    def psql(self, script, check=True):
        return subprocess.run(
            [self.programs / "psql", "-XqAt", "-h", "127.0.0.1", "-p", self.port, "-U", "test",
             "-v", "ON_ERROR_STOP=1", "postgres"], input=script, check=check,
            stdout=subprocess.PIPE)

    def stop(self):
        self.process.terminate()
        self.process.wait()
