"""Atlas's REST API over HTTP: the login, time-outs, retries, and one clear message for each way of failing."""

import logging
import random
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from threading import Thread
from time import sleep
from typing import Any, Self

import requests
from tenacity import RetryCallState, Retrying

from atlas_bridge.atlas.access.kerberos import Kerberos
from atlas_bridge.atlas.access.logins import header_login
from atlas_bridge.atlas.access.network import Network
from atlas_bridge.atlas.access.servers import Servers
from atlas_bridge.atlas.errors import TYPES_LOCKED, Forbidden, LoginFailed, Refused, TimedOut, Unavailable
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.model.errors import BridgeError

Json = dict[str, Any]

_LONGEST_PAUSE = 30
_FIRST_PAUSE = 0.25
_PASSING_STATUSES = frozenset({408, 429, 502, 503, 504})
_LONGEST_REASON = 400
_LOGIN_PATH = re.compile(r"login|signin|sso\b|/o?auth", re.IGNORECASE)
_LOGIN_PAGE = re.compile(r"password|\b(?:log|sign)[ -]?(?:in|on)\b|SAMLRequest", re.IGNORECASE)
_ORIGIN = re.compile(r"(https?://)(?:[^/]*@)?([^/?#]+)")

log = logging.getLogger(__name__)


class AtlasClient:
    def __init__(self, settings: AtlasSettings) -> None:
        self.url = settings.url
        self.parallel_requests = settings.parallel_requests
        self._settings = settings
        self._network = Network(settings)
        self._servers = Servers(settings, self._network)
        self._login = Kerberos(settings) if settings.kerberos else header_login(settings)
        self._authorization = ""  # as last sent
        self._has_answered = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._network.session.close()

    @property
    def server(self) -> str:
        """The address in use, of those in `url`."""
        return self._servers.current

    def route(self) -> str:
        """How the last call logged in and reached the server, in sentences."""
        certificate, proxy = self._settings.client_cert, self._network.proxy_name(self.server)
        parts = (
            f"Login: {self._login.name}.",
            f"Client certificate: {certificate}." if certificate else "",
            f"Proxy: {proxy}." if proxy else "",
        )
        return " ".join(filter(None, parts))

    def version(self) -> str:
        """The server's version. It takes a login, so this also tests that."""
        reply = self.call("GET", "/admin/version")
        if not isinstance(reply, dict) or "Version" not in reply:
            raise self.not_atlas("its reply names no version")
        return str(reply["Version"])

    def call(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        params: Mapping[str, str] | None = None,
        patient: bool = True,
    ) -> Any:
        """The reply's JSON. `path` is below /api/atlas. Unless `patient`, a time-out is left to the caller."""

        def attempts(error: BaseException | None) -> int:
            if isinstance(error, TimedOut):
                return 2 if patient and self._has_answered else 1
            if isinstance(error, Unavailable):  # a server that never answered is more likely down than busy
                return 7 if self._has_answered else 4
            return 3 if isinstance(error, Refused) and error.code is None else 1

        retrying = Retrying(
            retry=lambda state: state.attempt_number < attempts(_error(state)), wait=_pause, sleep=sleep
        )
        return retrying(self._attempt, method, path, body, params)

    def post_together(self, path: str, bodies: Sequence[object], meanwhile: Callable[[], None]) -> list[Json | None]:
        """All at once, and each only once. None stands for any failure, which `call` can then retry or explain."""
        server, timeout = self._servers.choose(), self._settings.timeout
        replies: list[Json | None] = [None] * len(bodies)

        def post(index: int, login: str) -> None:
            with suppress(requests.RequestException, ValueError):
                response = self._network.send(
                    server, "POST", path, timeout=timeout, body=bodies[index], authorization=login
                )
                log.debug("POST %s: %s", path, response.status_code)
                if response.status_code == 200 and isinstance(reply := response.json(), dict):
                    replies[index] = reply

        logins = [self._login.header(server) for _ in bodies]
        # Daemons, so that a server that hangs cannot keep the program from ending.
        threads = [Thread(target=post, args=task, daemon=True) for task in enumerate(logins)]
        with suppress(RuntimeError):  # as while Python shuts down
            for thread in threads:
                thread.start()
        try:
            meanwhile()
        except Exception:  # but Ctrl-C waits for no server
            _join(threads)
            raise
        _join(threads)
        return replies

    def not_atlas(self, sign: str) -> BridgeError:
        return BridgeError(
            f"{self.server} does not answer like Apache Atlas: {sign}. Give the address of its UI, such as "
            "http://host:21000, or through Knox https://host:8443/gateway/TOPOLOGY/atlas."
        )

    def _attempt(self, method: str, path: str, body: object, params: Mapping[str, str] | None) -> Any:
        try:
            try:
                return self._call_once(method, path, body, params)
            except LoginFailed:
                had_session = self._has_answered and bool(self._network.session.cookies)
                if not self._login.renew() and not had_session:
                    raise
            self._network.session.cookies.clear()  # they belong to the login that has ended
            return self._call_once(method, path, body, params)
        except Unavailable as error:
            self._servers.give_up()
            if self.server != self.url:
                error.args = (f"{error} The servers listed are {', '.join(self._settings.servers)}.",)
            raise

    def _call_once(self, method: str, path: str, body: object, params: Mapping[str, str] | None) -> Any:
        for _ in self._settings.servers:
            response = self._send(method, path, body, params)
            if not response.is_redirect or not self._servers.follow(response.headers["Location"]):
                break
        else:
            raise Unavailable("The Atlas servers redirect to each other, as in a fail-over: try again later.")
        try:
            reply = response.json()
        except ValueError:
            reply = None
        if response.status_code != 204 and (response.status_code >= 300 or reply is None):
            raise self._fault(response, reply if isinstance(reply, dict) else {})
        self._has_answered = True
        return reply

    def _send(self, method: str, path: str, body: object, params: Mapping[str, str] | None) -> requests.Response:
        server, timeout = self._servers.choose(), self._settings.timeout
        self._authorization = authorization = self._login.header(server)
        try:
            response = self._network.send(
                server, method, path, timeout=timeout, body=body, params=params, authorization=authorization
            )
        except requests.RequestException as error:
            raise self._network.fault(server, error, self._has_answered) from None
        log.debug("%s %s: %s", method, path, response.status_code)
        if response.is_redirect and _is_login_page(response.headers["Location"]):
            raise self._login_failed("sent us to a login page")
        return response

    def _fault(self, response: requests.Response, reply: Json) -> BridgeError:
        status, code = response.status_code, reply.get("errorCode")
        reason = self._quotable(reply.get("errorMessage") or reply.get("error") or f"HTTP {status}")
        if status in _PASSING_STATUSES or code == TYPES_LOCKED:
            asked = response.headers.get("Retry-After", "")
            return Unavailable(
                f"Atlas at {self.server} is not available ({reason}). "
                "It may be starting or overloaded: try again later.",
                retry_after=int(asked) if asked.isdecimal() else 0,
            )
        if status == 401:
            return self._login_failed("refused the login")
        if status == 407:
            return self._network.proxy_refusal(self.server)
        if status == 403:
            return Forbidden(
                f"Atlas at {self.server} denied access: {reason}. Ask its admin for the rights to read types, to read, "
                "create and update entities and to add relationships, or log in as another user."
            )
        if 300 <= status < 400:
            return self._redirected(response.headers.get("Location", ""))
        if status < 300:
            if _LOGIN_PAGE.search(response.text):
                return self._login_failed("answered with a login page")
            return self.not_atlas("its reply is not JSON")
        if code:
            return Refused(self.server, f"{reason} ({code})", str(code))
        if status == 500:
            return Refused(self.server, "HTTP 500, with no reason given. Atlas's application.log has it")
        if self._has_answered:  # such as a gateway's limit on size
            return Refused(self.server, reason, f"HTTP {status}")
        return self.not_atlas(f"its API answers HTTP {status}")

    def _redirected(self, location: str) -> BridgeError:
        origin = _ORIGIN.match(location)
        if not origin:
            return self.not_atlas("its API redirects to another page")
        return BridgeError(
            f"{self.server} redirects to {origin[1]}{self._quotable(origin[2])}, where we do not send the login. "
            "If that is the active Atlas server, give its address, or list all the servers in atlas.url."
        )

    def _login_failed(self, how: str) -> BridgeError:
        proxy = self._network.proxy_name(self.server) if self.server.startswith("http:") else ""
        doubt = f" The answer may also be that of the proxy {proxy}: check its login." if proxy else ""
        return LoginFailed(f"Atlas at {self.server} {how}. {self._login.fix}.{doubt}")

    def _quotable(self, said: object) -> str:
        """What a server said, on one short line. A gateway may repeat the request's headers."""
        text, settings = str(said), self._settings
        for secret in (
            self._authorization.partition(" ")[2],
            settings.password,
            self._network.proxy_password(self.server),
        ):
            if secret and secret != settings.user:
                text = text.replace(secret, "***")
        return " ".join(text.split())[:_LONGEST_REASON].rstrip(".")


def _join(threads: list[Thread]) -> None:
    for thread in filter(Thread.is_alive, threads):
        thread.join()


def _is_login_page(location: str) -> bool:
    """A passive Atlas redirects to the API of another, whatever its host is called."""
    page = location.partition("?")[0]
    return "/api/atlas/" not in page and _LOGIN_PATH.search(page) is not None


def _error(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _pause(state: RetryCallState) -> float:
    error = _error(state)
    backed_off = _FIRST_PAUSE * 2.0 ** (state.attempt_number - 1) * random.uniform(1, 1.25)
    return min(max(backed_off, error.retry_after if isinstance(error, Unavailable) else 0), _LONGEST_PAUSE)
