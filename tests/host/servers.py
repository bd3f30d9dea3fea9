# SPDX-License-Identifier: GPL-2.0
"""Runs real database servers, from their unpacked packages, on loopback for one test."""
import json
import os
import socket
import subprocess
import time
import urllib.error
import urllib.request

from machine import CACHE, PACKAGES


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


class OpenSearch:
    """Debian has none, so "make opensearch" takes conda-forge's."""
    prefix = CACHE / "provcap" / "opensearch"

    def __init__(self, folder):
        self.url = f"http://127.0.0.1:{(port := free_port())}/"
        home = self.prefix / "libexec/opensearch"
        assert home.exists(), "run 'make opensearch'"
        settings = {"path.data": folder / "data", "path.logs": folder, "http.port": port,
                    "transport.port": free_port(), "network.host": "127.0.0.1",
                    "discovery.type": "single-node",
                    "cluster.routing.allocation.disk.threshold_enabled": "false"}
        folder.mkdir()
        # It refuses to run as root, so root becomes another user in a user namespace.
        self.process = subprocess.Popen(
            [*(["unshare", "--map-user=1"] if os.getuid() == 0 else []), home / "bin/opensearch",
             *(f"-E{name}={value}" for name, value in settings.items())], cwd=folder,
            env={**os.environ, "OPENSEARCH_JAVA_HOME": str(self.prefix / "lib/jvm")})

    def request(self, method, path, body=None):
        request = urllib.request.Request(self.url + path, body and json.dumps(body).encode(),
                                         {"Content-Type": "application/json"}, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return json.load(answer)

    def answers(self):
        assert self.process.poll() is None
        try:
            return self.request("GET", "_cluster/health?wait_for_status=yellow")
        except OSError:
            return False

    def __enter__(self):
        try:
            wait_until(self.answers, 300)
        except AssertionError:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
