"""The viewer's server: on loopback, and for reading only. Each request sees the store as it is at that moment."""

import errno
import re
import sys
from collections.abc import Callable, Iterable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qs

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.store import Store
from atlas_bridge.viewer import details, outline
from atlas_bridge.viewer.document import document, to_json
from atlas_bridge.viewer.scope import Scope

USUAL_PORT = 8021
# A page elsewhere can point its own name at 127.0.0.1, and would then be let in by the browser. Any port will do, as
# a tunnel may change it.
_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Refusal(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class _Query:
    def __init__(self, text: str) -> None:
        self._values = parse_qs(text, keep_blank_values=True)
        self.ids = self._values.get("id", [])

    def one(self, key: str) -> str:
        if len(values := self._values.get(key, [])) != 1:
            raise _Refusal(HTTPStatus.BAD_REQUEST, f"Give one `{key}`.")
        return values[0]

    def depth(self, side: str) -> int:
        if not re.fullmatch(r"[0-9]{1,6}", given := self._values.get(side, ["0"])[0]):
            raise _Refusal(HTTPStatus.BAD_REQUEST, f"`{side}` must be a number of steps.")
        return int(given)


def _only(found: Iterable[object]) -> object:
    for answer in found:
        return answer
    raise _Refusal(HTTPStatus.NOT_FOUND, "This has left the store. Load the page again.")


_QUESTIONS: dict[str, Callable[[Scope, Store, _Query], object]] = {
    "/api/index": lambda _, store, query: list(store.catalogue.kinds().items()),
    "/api/datasets": lambda _, store, query: outline.datasets_ahead(
        store.catalogue, query.ids, {side: query.depth(side) for side in outline.SIDES}
    ),
    "/api/processes": lambda _, store, query: outline.processes(store.catalogue, query.ids),
    "/api/columns": lambda _, store, query: outline.columns(store.catalogue, query.ids),
    "/api/flows": lambda _, store, query: outline.path(store.catalogue, query.one("id"), query.one("column")),
    "/api/work": lambda _, store, query: _only(details.work(store, [query.one("id")])),
    "/api/sensitive": lambda scope, store, query: details.sensitive(store, scope.policy),
    "/api/profile": lambda scope, store, query: _only(details.profiles(scope, store, [query.one("id")])),
}


class Server(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # there it would share the port with whoever has it

    def __init__(self, scope: Scope, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.scope = scope
        self.url = f"http://127.0.0.1:{self.server_address[1]}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a closed tab is no fault
            super().handle_error(request, client_address)


def listen(scope: Scope, port: int | None = None) -> Server:
    """With no port, on the usual one if it is free and otherwise on any."""
    try:
        return Server(scope, USUAL_PORT if port is None else port)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return listen(scope, 0)
        tried = USUAL_PORT if port is None else port
        raise BridgeError(f"The viewer cannot listen on port {tried}: {error.strerror}. Give another --port.") from None


class _Handler(BaseHTTPRequestHandler):
    """It has no method but GET, so all others are refused."""

    server: Server
    timeout = 60
    error_content_type = "text/plain; charset=utf-8"
    error_message_format = "%(explain)s."

    def do_GET(self) -> None:
        try:
            self._send(HTTPStatus.OK, *self._answer())
        except _Refusal as refusal:
            self._send(refusal.status, "text/plain", str(refusal))
        except BridgeError as error:
            self._send(HTTPStatus.SERVICE_UNAVAILABLE, "text/plain", str(error))

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal keeps showing the address."""

    def _answer(self) -> tuple[str, str]:
        hosts = self.headers.get_all("Host", [])
        if len(hosts) != 1 or not _OWN_HOST.fullmatch(hosts[0].strip()):
            raise _Refusal(HTTPStatus.FORBIDDEN, "The viewer answers only at 127.0.0.1 and localhost.")
        path, _, query = self.path.partition("?")
        if path == "/":
            return "text/html", document("")
        if path not in _QUESTIONS:
            raise _Refusal(HTTPStatus.NOT_FOUND, "There is no such page.")
        if self.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
            raise _Refusal(HTTPStatus.FORBIDDEN, "The viewer answers only its own page.")
        with Store.open(self.server.scope.store, "read") as store:
            return "application/json", to_json(_QUESTIONS[path](self.server.scope, store, _Query(query)))

    def _send(self, status: HTTPStatus, kind: str, text: str) -> None:
        body = text.encode(errors="backslashreplace")
        self.send_response(status)
        for name, value in {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": len(body), **_HEADERS}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
