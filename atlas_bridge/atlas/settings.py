"""Where an Atlas is, how to log in, and the names under which we publish there."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from atlas_bridge.model.errors import BridgeError

# People paste the address of the API, or of a page of the UI.
_BELOW_BASE = re.compile(r"(?:/api/atlas(?:/v2)?|(?:/n|/n3)?/index\.html|/login\.jsp)?/*\Z")
_SEPARATOR = re.compile(r"\s*,[\s,]*(?=\w+://|\Z)")


@dataclass(frozen=True)
class AtlasSettings:
    url: str  # the servers, with commas between, in one spelling: no query, /api/atlas or closing slash
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    timeout: float = 60
    ca_bundle: Path | str | None = None
    batch_size: int | None = None  # found by measuring
    namespace: str = "primary"
    s3_scheme: str = "s3"
    hive: Mapping[str, str] = field(default_factory=dict)  # connection -> the Hive hook's namespace
    token_file: Path | str | None = None
    token_command: Sequence[str] = field(default=(), repr=False)
    kerberos: bool = False
    keytab: Path | str | None = None
    principal: str | None = None
    client_cert: Path | str | None = None
    client_key: Path | str | None = None
    client_key_password: str | None = field(default=None, repr=False)
    proxy: str | None = field(default=None, repr=False)
    parallel_requests: int = 4

    def __post_init__(self) -> None:
        given = [url for url in _SEPARATOR.split(self.url) if url] or [""]
        servers = dict.fromkeys(map(_base_url, given))
        schemes = {urlsplit(server).scheme for server in servers}
        if len(schemes) > 1:
            raise BridgeError(
                "The Atlas addresses mix https and http, so a fail-over could send the login unencrypted. "
                "Use one of the two for all."
            )
        if self.client_cert and "http" in schemes:
            raise BridgeError("A client certificate needs an https address. Correct it, or remove atlas.client_cert.")
        object.__setattr__(self, "url", ",".join(servers))

    @property
    def servers(self) -> list[str]:
        return _SEPARATOR.split(self.url)


def _base_url(url: str) -> str:
    """No message repeats the address, which may hold a password."""
    if "@" in url.partition("#!")[0]:
        raise BridgeError("The Atlas address must not hold a login. Set ATLAS_USER and ATLAS_PASSWORD instead.")
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "," not in parts.netloc
    except ValueError:
        valid = False
    if not valid:
        raise BridgeError(
            "The Atlas address is not a URL. Write it like http://localhost:21000, and several with commas between."
        )
    return f"{parts.scheme}://{parts.netloc.lower()}{_BELOW_BASE.sub('', parts.path)}"
