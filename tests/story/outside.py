# SPDX-License-Identifier: GPL-2.0
"""Plays the parties outside a scenario's server: innocent clients, a drop site and a typist.

Usage: outside.py traffic PORT [keep-alive] | drop | type USER ADDRESS LINE...
"""

import itertools
import os
import re
import select
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from typing import IO

SERVER = "192.0.2.10"
CLIENTS_AT_ONCE = 3
PATIENCE_SECONDS = 45
PROMPT = re.compile(rb"@shop\S*[$#]")


def browse(port: int, keep_alive: bool, first: int) -> None:
    for turn in itertools.count(first, CLIENTS_AT_ONCE):
        client = 100 + turn % 60
        link = HTTPConnection(SERVER, port, source_address=(f"198.51.100.{client}", 0))
        visit = [("GET", "/index.html", None), ("PUT", f"/photo{client}.jpg", b"pixels"),
                 ("GET", "/run/weekly" if turn % 4 == 0 else f"/photo{client}.jpg", None)]
        for method, path, body in visit * (3 if keep_alive else 1):
            with suppress(OSError, HTTPException):
                link.request(method, path, body)
                link.getresponse().read()
                if turn >= CLIENTS_AT_ONCE:
                    Path("traffic-flows").touch()
            if not keep_alive:
                link.close()
            time.sleep(0.15)
        link.close()


def traffic(port: str, manner: str = "") -> None:
    for first in range(CLIENTS_AT_ONCE):
        threading.Thread(target=browse, args=(int(port), manner == "keep-alive", first)).start()


class Drop(SimpleHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()


def drop() -> None:
    HTTPServer(("", 8080), Drop).serve_forever()


def read_screen(terminal: IO[bytes]) -> bytes:
    """Reads until a prompt has come and all is quiet, or until nothing more can be expected."""
    screen = b""
    while (select.select([terminal], [], [], 0.7 if PROMPT.search(screen) else PATIENCE_SECONDS)[0]
           and (output := terminal.read(4096))):
        screen += output
    return screen


def type_lines(user: str, address: str, *lines: str) -> None:
    with subprocess.Popen(["ssh", "-q", "-tt", "-F", "/dev/null", "-i", "key", "-b", address,
                           "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null",
                           f"{user}@{SERVER}"], env={**os.environ, "TERM": "vt100"}, bufsize=0,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as ssh:
        assert ssh.stdin and ssh.stdout
        for line in lines:
            screen = read_screen(ssh.stdout)
            if not PROMPT.search(screen):
                ssh.kill()
                sys.exit(f"{user} got no prompt for {line!r}: {screen!r}")
            ssh.stdin.write(line.encode() + b"\r")
        if PROMPT.search(screen := read_screen(ssh.stdout)):
            ssh.kill()
            sys.exit(f"{user} is still logged in: {screen!r}")


globals()[{"type": "type_lines"}.get(sys.argv[1], sys.argv[1])](*sys.argv[2:])
