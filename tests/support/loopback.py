"""A web server on loopback, for stand-ins of outside services."""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes


@dataclass
class Response:
    """`body` is bytes, text, a dict or list (sent as JSON), or an iterator of bytes (sent as they come)."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class LoopbackServer:
    """Answers from `routes` (path: a Response, or a function of the Request), or override `respond`."""

    def __init__(self, tls=None):
        self.routes = {}
        self.requests = []
        self.closing = threading.Event()
        """Wait on this to hang: it is set when the server closes."""
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.port = self._http.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def respond(self, request):
        answer = self.routes.get(request.path, Response("not found", 404))
        return answer(request) if callable(answer) else answer

    def drip(self):
        """A body that never ends, and never falls silent."""
        while not self.closing.wait(0.05):
            yield b" "

    def close(self):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def _answer(self):
        url = urlsplit(self.path)
        length = int(self.headers.get("Content-Length") or 0)
        if len(sent := self.rfile.read(length)) < length:  # The client died while sending.
            return
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, sent)
        self.server.owner.requests.append(request)
        response = self.server.owner.respond(request)
        body, headers = response.body, dict(response.headers)
        if isinstance(body, dict | list):
            body = json.dumps(body)
            headers.setdefault("Content-Type", "application/json")
        if isinstance(body, str):
            body = body.encode()
        if isinstance(body, bytes):
            headers.setdefault("Content-Length", len(body))
            body = [body]
        with contextlib.suppress(OSError):  # The client may have given up.
            self.send_response(response.status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in body:
                self.wfile.write(chunk)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = _answer

    def log_message(self, *arguments):
        pass


@pytest.fixture
def web_server():
    with LoopbackServer() as server:
        yield server
