"""A small keep-alive HTTP server on 127.0.0.1, shared by the double and the proxy."""

import socket
import ssl
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Request:
    method: str
    target: str  # path and query, as sent
    headers: Message
    content: bytes


@dataclass
class Reply:
    status: int
    content: bytes = b""
    headers: list = field(default_factory=list)


class LoopbackServer:
    """Serves `self.answer(request)` for the length of a `with` block."""

    tls = None  # an SSLContext, to serve https

    def __enter__(self):
        self._http = _Http(self.answer)
        if self.tls:
            self._http.socket = self.tls.wrap_socket(self._http.socket, server_side=True, do_handshake_on_connect=False)
        self.url = f"http{'s' if self.tls else ''}://127.0.0.1:{self._http.server_port}"
        self._thread = threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
        self._thread.join()
        for connection in list(self._http.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Http(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.connections = set()

    def process_request(self, request, client_address):
        self.connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request):
        self.connections.discard(request)
        super().shutdown_request(request)

    def handle_error(self, request, client_address):
        # Clients that time out or are killed are what some tests are about.
        if not isinstance(sys.exception(), ConnectionError | ssl.SSLError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def serve(self):
        if "Transfer-Encoding" in self.headers:
            self.send_error(411, "Chunked bodies are not modelled")
            return
        length = int(self.headers.get("Content-Length", 0))
        content = self.rfile.read(length)
        if len(content) < length:
            raise ConnectionAbortedError
        reply = self.server.answer(Request(self.command, self.path, self.headers, content))
        self.send_response_only(reply.status)
        for name, value in (*reply.headers, ("Content-Length", len(reply.content))):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.content)

    do_GET = do_POST = do_PUT = do_DELETE = serve
