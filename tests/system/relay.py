"""A relay on loopback between a gate and the test's own MLflow server, to watch, break or imitate a host."""

import http.client
import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    body: bytes

    @property
    def writes(self):
        return self.method != "GET" and not self.path.endswith("search")

    @property
    def fields(self):
        return json.loads(self.body)

    def with_fields(self, **changed):
        return replace(self, body=json.dumps(self.fields | changed).encode())


def refusal(status, code):
    return status, json.dumps({"error_code": code, "message": "Not on this host."}).encode(), "application/json"


class Relay(ThreadingHTTPServer):
    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream = upstream.removeprefix("http://")
        self.uri = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.writes, self.alias_moves = [], [], []
        self.broken = False
        self.before_write = lambda path: None
        self.serve = lambda request, pass_on: pass_on(request)
        self.in_turn = threading.Lock()

    def handle_error(self, request, client_address):
        """A killed client is what the tests are for."""


class _Handler(BaseHTTPRequestHandler):
    def forward(self):
        relay = self.server
        request = Request(self.command, self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))))
        relay.requests.append(self.path)
        if request.writes and not relay.broken:
            relay.before_write(self.path)
        if relay.broken:
            return self.answer(503, b"out of order")
        return self.answer(*relay.serve(request, self.pass_on))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward

    def pass_on(self, request):
        relay = self.server
        if request.writes:
            relay.writes.append(request.path)
        if not (request.writes and request.path.endswith("alias")):
            return self.ask(request)
        with relay.in_turn:  # so that the moves are recorded in the order in which they land
            relay.alias_moves.append(request.fields.get("version"))
            return self.ask(request)

    def ask(self, request):
        connection = http.client.HTTPConnection(self.server.upstream, timeout=120)
        headers = {name: value for name, value in self.headers.items() if "workspace" not in name.lower()}
        headers |= {"Host": self.server.upstream, "Content-Length": str(len(request.body))}
        connection.request(request.method, request.path, request.body, headers)
        reply = connection.getresponse()
        return reply.status, reply.read(), reply.getheader("Content-Type", "text/plain")

    def answer(self, status, content, kind="text/plain"):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        """Quiet."""


@contextmanager
def relay_to(upstream):
    with Relay(upstream) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()
