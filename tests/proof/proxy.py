"""A loopback proxy that goes wrong on request, before Atlas or before S3."""

import json
import select
import socket
import threading
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import urllib3

_NOT_FORWARDED = {"connection", "keep-alive", "transfer-encoding", "expect"}
_PATIENCE = 300


class FaultyProxy(ThreadingHTTPServer):
    """`choose(method, path, body)` names each request's fault, or None:

    429, 500, 503   that status, and the server is not asked
    "500 after"     the server does the work, and the client is told that it failed
    "drop"          the server does the work, and the connection is closed without a reply
    "cut"           the reply breaks off in the middle of its body
    "stall"         no reply until the client gives up, and the server is not asked
    "stall after"   the same, but the server does the work once the client has given up
    """

    request_queue_size = 64

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.upstream = f"http://127.0.0.1:{self.server_port}", upstream
        self.pool = urllib3.PoolManager(maxsize=16, retries=False, timeout=_PATIENCE)
        self.choose = None
        self.faults = Counter()
        self.guids = set()  # of every entity that Atlas made for a request, whatever became of the reply
        self.sent = []  # the paths and bodies
        self.changed, self.busy = threading.Condition(), 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        self.pool.clear()

    def settle(self):
        """Wait until the server has done what a client left behind."""
        with self.changed:
            assert self.changed.wait_for(lambda: not self.busy, _PATIENCE)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # clients are killed, and give up
            super().handle()

    def serve(self):
        proxy, length = self.server, int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < length:
            raise ConnectionAbortedError
        with proxy.changed:
            proxy.busy += 1
            proxy.sent.append(self.path.encode() + b"\n" + body)
            if fault := proxy.choose and proxy.choose(self.command, self.path, body):
                proxy.faults[str(fault)] += 1
        try:
            self._answer(fault, body)
        finally:
            with proxy.changed:
                proxy.busy -= 1
                proxy.changed.notify_all()

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = serve

    def _answer(self, fault, body):
        if isinstance(fault, int):
            return self._refuse(fault)
        if fault in ("stall", "stall after"):
            select.select([self.connection], [], [], _PATIENCE)
        reply = None if fault == "stall" else self._forward(body)
        if fault == "500 after":
            return self._refuse(500)
        if fault in (None, "cut"):
            headers = {name.lower(): value for name, value in _forwarded(reply.headers)}
            self._reply(reply.status, {"content-length": len(reply.data)} | headers)
            self.wfile.write(reply.data[: len(reply.data) // 2] if fault else reply.data)
        if fault:
            self.close_connection = True
            with suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)
        return None

    def _forward(self, body):
        proxy, headers = self.server, dict(_forwarded(self.headers))  # with Host, which S3's signature covers
        address = proxy.upstream + self.path
        reply = proxy.pool.request(self.command, address, body=body or None, headers=headers, decode_content=False)
        if self.command == "POST" and "/v2/entity" in self.path and reply.status == 200:
            made = json.loads(reply.data).get("mutatedEntities", {}).get("CREATE", ())
            proxy.guids.update(entity["guid"] for entity in made)
        return reply

    def _refuse(self, status):
        self._reply(status, {"Content-Length": 0} | ({"Retry-After": 1} if status == 429 else {}))

    def _reply(self, status, headers):
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()


def _forwarded(headers):
    return [
        (name, value) for name, value in headers.items() if name.lower() not in {*_NOT_FORWARDED, "accept-encoding"}
    ]
