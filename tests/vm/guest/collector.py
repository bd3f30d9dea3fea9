#!/usr/bin/python3 -IS
# SPDX-License-Identifier: GPL-2.0
"""Stands in for a collector, and writes a line to FILE for each post that it has acknowledged.

Usage: collector.py PORT FILE
"""
import json
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        lines = self.rfile.read(int(self.headers["Content-Length"])).splitlines()
        self.wfile.write(b"HTTP/1.1 204 No Content\r\n\r\n")
        post = {"acknowledged": time.time(), "records": [json.loads(line) for line in lines]}
        print(json.dumps(post), file=posts, flush=True)


with open(sys.argv[2], "w") as posts:
    HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
