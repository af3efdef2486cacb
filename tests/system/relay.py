"""A relay on loopback between a gate and the test's own MLflow server, to watch or break its writes."""

import http.client
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Relay(ThreadingHTTPServer):
    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream = upstream.removeprefix("http://")
        self.uri = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.writes, self.alias_moves = [], [], []
        self.broken = False
        self.before_write = lambda path: None
        self.in_turn = threading.Lock()

    def handle_error(self, request, client_address):
        """A killed client is what the tests are for."""


class _Handler(BaseHTTPRequestHandler):
    def forward(self):
        relay, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        relay.requests.append(self.path)
        writing = self.command != "GET" and not self.path.endswith("search")
        if writing and not relay.broken:
            relay.before_write(self.path)
        if relay.broken:
            return self.answer(503, b"out of order")
        if writing:
            relay.writes.append(self.path)
        if not (writing and self.path.endswith("alias")):
            return self.answer(*self.ask(body))
        with relay.in_turn:  # so that the moves are recorded in the order in which they land
            relay.alias_moves.append(json.loads(body).get("version"))
            return self.answer(*self.ask(body))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward

    def ask(self, body):
        connection = http.client.HTTPConnection(self.server.upstream, timeout=120)
        connection.request(self.command, self.path, body, {**self.headers, "Host": self.server.upstream})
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
