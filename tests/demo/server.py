# SPDX-License-Identifier: GPL-2.0
"""The demo's web server: serves the current folder, and stores what is posted."""

from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path


class Handler(SimpleHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        Path("loot.txt").write_bytes(body)
        self.send_response(204)
        self.end_headers()


HTTPServer(("127.0.0.1", 8000), Handler).serve_forever()
