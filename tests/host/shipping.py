# SPDX-License-Identifier: GPL-2.0
"""Runs provcap-ship, and stands in for a collector."""
import gzip
import subprocess
import time
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from journal import PROVCAP, provcap

SHIP = PROVCAP.with_name("provcap-ship")
DEMO = Path(__file__).parent / "journal-v1"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers["Content-Encoding"] == "gzip":
            body = gzip.decompress(body)
        self.server.requests.append((time.monotonic(), self.headers))
        status, headers, text = self.server.answer(body)
        if status == 200:
            self.server.received += body.decode()
        self.send_response(status)
        for header in {"Content-Length": len(text), **headers}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(text)


OK = 200, {}, b""


def ship(journal, url, *options, status=0):
    result = subprocess.run([SHIP, journal, "--url", url, "--once", *options],
                            capture_output=True, text=True, timeout=120)
    assert result.returncode == status, result.stderr
    return result.stderr


def exported(journal, format="json"):
    return provcap("export", journal, "--format", format).stdout
