# SPDX-License-Identifier: GPL-2.0
"""A careless web application, which runs with a thread for each client or in an event loop.

Usage: app.py threads|loop PORT

PUT /NAME stores a file, and GET /NAME returns it. GET /run/NAME runs it as a report.
"""

import asyncio
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def serve(method: str, path: str, body: bytes) -> bytes:
    """Returns the whole response."""
    if method == "PUT":
        Path("/srv/files" + path).write_bytes(body)
    elif path.startswith("/run/"):
        subprocess.run(["sh", "/srv/files" + path.removeprefix("/run")], stdin=subprocess.DEVNULL)
    else:
        body = Path("/srv/files" + path).read_bytes()
    return b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.wfile.write(serve(self.command, self.path, body))

    do_PUT = do_GET


async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while request := (await reader.readline()).decode().split():
        length = 0
        while header := (await reader.readline()).lower().strip():
            if header.startswith(b"content-length:"):
                length = int(header.split()[1])
        writer.write(serve(request[0], request[1], await reader.readexactly(length)))
    writer.close()


async def loop(port: int) -> None:
    await (await asyncio.start_server(converse, "0.0.0.0", port)).serve_forever()


if sys.argv[1] == "loop":
    asyncio.run(loop(int(sys.argv[2])))
else:
    ThreadingHTTPServer(("", int(sys.argv[2])), Handler).serve_forever()
