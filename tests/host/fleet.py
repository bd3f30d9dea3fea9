# SPDX-License-Identifier: GPL-2.0
"""Helps to ship graphs to a store, and to watch or to stand in for its HTTP interface."""
import email.parser
import http.server
import json
import subprocess
import threading
import urllib.error
import urllib.parse
import urllib.request
from concurrent.futures import ThreadPoolExecutor

from journal import PROVCAP
from machine import BUILD, CACHE, TOP

CHDB = CACHE / "provcap" / "chdb"


def fleet(*arguments, status=0):
    result = subprocess.run([PROVCAP.with_name("provcap-fleet"), *map(str, arguments)],
                            capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return result


def ship_graph(journal, url, *options, cursor=None, program=PROVCAP.with_name("provcap-ship")):
    cursor = cursor or journal.with_name(f"{journal.name}.cursor")
    return subprocess.run([program, journal, "--format", "graph", "--once", "--url", url,
                           "--cursor", cursor, *options], check=True, capture_output=True,
                          text=True).stderr


def made_up_host(folder, name, source="php"):
    subprocess.run([BUILD / "multiply", TOP / "tests/story/journals" / source, folder / name, "1",
                    name], check=True)
    return folder / name


def add_made_up_hosts(folder, url, count):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda number: ship_graph(made_up_host(folder, f"web-{number}"), url,
                                                program=BUILD / "provcap-ship"), range(count)))


class Front(http.server.ThreadingHTTPServer):
    """A server on loopback that notes each query, and has `answer` make the response."""

    def __init__(self, answer):
        front = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                front.queries.append(urllib.parse.parse_qs(self.path[2:])["query"][0])
                status, response = answer(self.path, self.headers["Content-Type"], body)
                self.send_response(status)
                self.send_header("Content-Length", str(len(response)))
                self.end_headers()
                self.wfile.write(response)

            def log_message(self, *arguments):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.queries, self.url = [], f"http://127.0.0.1:{self.server_port}/"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


def passing_to(url):
    def answer(path, kind, body):
        request = urllib.request.Request(url + path[1:], body, {"Content-Type": kind})
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as got:
                return 200, got.read()
        except urllib.error.HTTPError as error:
            return error.code, error.read()
    return answer


ENGINE = """
const session = new (require("chdb").Session)(process.argv[1]);
require("readline").createInterface({input: process.stdin}).on("line", line => {
    let failure = "";
    try { JSON.parse(line).forEach(query => session.query(query)); }
    catch (error) { failure = error.message; }
    console.log(JSON.stringify(failure));
});
"""


class CurrentEngine:
    """Today's ClickHouse engine has no HTTP server in this package, so data goes through files."""

    def __init__(self, folder):
        self.folder, self.lock = folder, threading.Lock()
        folder.mkdir()
        self.process = subprocess.Popen(["node", "-e", ENGINE, folder / "data"], cwd=CHDB,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def statements(self, parameters, kind, body):
        query, data, out = parameters["query"][0], self.folder / "in", self.folder / "out"
        if query.startswith("INSERT"):
            data.write_bytes(body)
            yield query.replace(" FORMAT ", f" FROM INFILE '{data}' FORMAT ")
            return
        if "wanted_structure" in parameters:
            form = email.parser.BytesParser().parsebytes(
                f"Content-Type: {kind}\r\n\r\n".encode())
            part = body.split(b"--" + form.get_boundary().encode())[1]
            data.write_bytes(part.split(b"\r\n\r\n", 1)[1].removesuffix(b"\r\n"))
            yield "DROP TEMPORARY TABLE IF EXISTS wanted"
            yield f"CREATE TEMPORARY TABLE wanted ({parameters['wanted_structure'][0]})"
            yield f"INSERT INTO wanted FROM INFILE '{data}' FORMAT RowBinary"
        yield query.replace(" FORMAT ", f" INTO OUTFILE '{out}' TRUNCATE FORMAT ")

    def answer(self, path, kind, body):
        with self.lock:
            (self.folder / "out").write_bytes(b"")
            statements = list(self.statements(urllib.parse.parse_qs(path[2:]), kind, body))
            print(json.dumps(statements), file=self.process.stdin, flush=True)
            failure = json.loads(self.process.stdout.readline())
            return (400, failure.encode()) if failure else (200, (self.folder / "out").read_bytes())

    def stop(self):
        self.process.kill()
        self.process.communicate()
