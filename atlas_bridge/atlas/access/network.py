"""The way to a server: proxies, trusted CAs, our own certificate, and what it means when no reply comes."""

import os
import re
import ssl
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

import requests
from requests.adapters import HTTPAdapter
from requests.utils import DEFAULT_CA_BUNDLE_PATH, get_environ_proxies, select_proxy, should_bypass_proxies
from urllib3.exceptions import ReadTimeoutError

from atlas_bridge.atlas.errors import TimedOut, Unavailable
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.model.errors import BridgeError

CONNECT_SECONDS = 5
_PROXY_SETTINGS = "atlas.proxy, or HTTPS_PROXY, HTTP_PROXY and NO_PROXY"
_CERTIFICATE_REFUSED = re.compile(r"ALERT_(?:\w*CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE|ACCESS_DENIED|DECRYPT_ERROR)")


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """None is followed: the login goes to listed addresses only."""


class _CertificateAdapter(HTTPAdapter):
    """By itself, requests cannot open an encrypted key."""

    def __init__(self, context: ssl.SSLContext) -> None:
        self._context = context
        super().__init__()

    def init_poolmanager(self, *args: Any, **options: Any) -> None:
        super().init_poolmanager(*args, ssl_context=self._context, **options)

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        return super().proxy_manager_for(proxy, ssl_context=self._context, **options)


class Network:
    def __init__(self, settings: AtlasSettings) -> None:
        self._settings = settings
        self._proxies = {server: _proxy(server, settings.proxy) for server in settings.servers}
        self.session = _Session()
        self.session.trust_env = False  # or .netrc would replace the login
        self.session.verify = _ca_bundle(settings)
        # Atlas asks for a CSRF token of any agent that looks like a browser.
        self.session.headers.update({"User-Agent": "atlas-bridge", "Accept": "application/json"})
        if settings.client_cert:
            self.session.mount("https://", _CertificateAdapter(_with_certificate(settings)))

    def send(
        self,
        server: str,
        method: str,
        path: str,
        *,
        timeout: float,
        body: object = None,
        params: Mapping[str, str] | None = None,
        authorization: str = "",
    ) -> requests.Response:
        proxy = self._proxies[server]
        return self.session.request(
            method,
            f"{server}/api/atlas{path}",
            params=params,
            json=body,
            headers={"Authorization": authorization} if authorization else None,
            timeout=(min(CONNECT_SECONDS, timeout), timeout),
            proxies={"all": proxy} if proxy else {},
        )

    def proxy_name(self, server: str) -> str:
        """The server's proxy without its login, or nothing."""
        return urlsplit(self._proxies[server]).netloc.rpartition("@")[2]

    def proxy_password(self, server: str) -> str:
        return unquote(urlsplit(self._proxies[server]).password or "")

    def proxy_refusal(self, server: str) -> BridgeError:
        return BridgeError(
            f"The proxy {self.proxy_name(server) or 'on the way'} wants another login. "
            f"Give it as http://USER:PASSWORD@host:port in {_PROXY_SETTINGS}."
        )

    def fault(self, server: str, error: requests.RequestException, has_answered: bool) -> BridgeError:
        said, proxy = str(error), self.proxy_name(server)
        if tunnel := re.search(r"Tunnel connection failed: (\d+)", said):
            if tunnel[1] in ("401", "407"):  # some proxies answer a wrong password with 401
                return self.proxy_refusal(server)
            return (BridgeError if tunnel[1] == "403" else Unavailable)(
                f"The proxy {proxy} does not connect to {server} (HTTP {tunnel[1]}). Check that Atlas is running "
                "and that the proxy allows its port, or name the host in NO_PROXY."
            )
        if isinstance(error, requests.exceptions.ProxyError | requests.exceptions.InvalidSchema):
            return Unavailable(f"The proxy {proxy} for {server} cannot be reached. Check {_PROXY_SETTINGS}.")
        if _CERTIFICATE_REFUSED.search(said):
            return BridgeError(
                f"Atlas at {server} refused the TLS handshake: it wants a client certificate that it trusts and "
                "that has not expired. Check atlas.client_cert and atlas.client_key."
            )
        if isinstance(error, requests.exceptions.SSLError) and not has_answered and "EOF" not in said:
            if "CERTIFICATE_VERIFY_FAILED" not in said:
                fix = "TLS failed. Check atlas.ca_bundle, and that this port speaks https and not http"
            elif "has expired" in said:
                fix = "its certificate has expired. Ask its admin to renew it"
            else:
                fix = "its certificate is not trusted for that name. For a private CA, set atlas.ca_bundle"
            return BridgeError(f"Atlas at {server} cannot be reached: {fix}.")
        if isinstance(error, requests.ConnectTimeout):
            return TimedOut(f"Atlas at {server} takes no connection. Check the address, and any firewall between.")
        if isinstance(error, requests.Timeout) or any(isinstance(cause, ReadTimeoutError) for cause in error.args):
            return TimedOut(
                f"Atlas at {server} did not answer within {self._settings.timeout:g} s. "
                "Check that it is healthy, or raise atlas.timeout."
            )
        fix = "Check the address, and that Atlas is running"
        # With TLS 1.3, a server that refuses our certificate may be seen only to hang up.
        if server.startswith("https") and not has_answered and "Failed to" not in said:
            fix += ". It hung up, so it may want a client certificate that it trusts: check atlas.client_cert"
        return Unavailable(f"Atlas at {server} cannot be reached. {fix}.")


def _proxy(server: str, given: str | None) -> str:
    if given == "none" or should_bypass_proxies(server, None):
        return ""
    proxy = (given or select_proxy(server, get_environ_proxies(server)) or "").strip()
    if not proxy:
        return ""
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    try:
        parts = urlsplit(proxy)
        valid = parts.hostname and parts.port != 0 and parts.netloc.count("@") == proxy.count("@")
        unquote(parts.netloc).encode("latin-1")  # as requests will
    except ValueError:
        valid = False
    if not valid:
        raise BridgeError(
            "The proxy's address is not a URL. Write it like http://USER:PASSWORD@host:3128, with a login of ASCII "
            f"characters and its signs percent-encoded (/ is %2F), in {_PROXY_SETTINGS}."
        )
    return proxy


def _ca_bundle(settings: AtlasSettings) -> str:
    named = {"atlas.ca_bundle": settings.ca_bundle}
    if settings.url.startswith("https"):
        named |= {name: os.getenv(name) for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")}
    for name, path in named.items():
        if path and not os.path.exists(path):
            raise BridgeError(f"The CA bundle {path} does not exist. Correct {name}.")
        if path:
            return str(path)
    return DEFAULT_CA_BUNDLE_PATH


def _with_certificate(settings: AtlasSettings) -> ssl.SSLContext:
    encrypted = False

    def password() -> str:  # without this, OpenSSL would ask at the terminal
        nonlocal encrypted
        encrypted = True
        return settings.client_key_password or ""

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        context.load_cert_chain(str(settings.client_cert), settings.client_key, password)
    except (ssl.SSLError, ValueError) as error:
        if "KEY_VALUES_MISMATCH" in str(error):
            fault = "The client key is not that of the certificate. Correct atlas.client_key"
        elif encrypted:
            fault = "The client key is encrypted, and the password is missing or wrong. Set atlas.client_key_password"
        else:
            fault = "atlas.client_cert and atlas.client_key must hold a certificate and its key. Give them as PEM"
        raise BridgeError(f"{fault}.") from None
    except OSError as error:
        raise BridgeError(
            f"The client certificate or key cannot be read: {error.strerror}. "
            "Correct atlas.client_cert and atlas.client_key."
        ) from None
    return context
