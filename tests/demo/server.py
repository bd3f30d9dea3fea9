# SPDX-License-Identifier: GPL-2.0
"""Serves the current folder over HTTP for the demo, and stores whatever is posted to it."""

from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path


class Handler(SimpleHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        Path("loot.txt").write_bytes(body)
        self.send_response(204)
        self.end_headers()


HTTPServer(("127.0.0.1", 8000), Handler).serve_forever()
