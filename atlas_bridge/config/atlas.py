"""The `atlas` section: where to publish, and how to log in."""

import shlex
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from atlas_bridge.config.values import File, Name, Section

_NEEDS = {
    "keytab": "kerberos",
    "principal": "kerberos",
    "client_key": "client_cert",
    "client_key_password": "client_cert",
}


def _joined(urls: Any) -> Any:
    return ",".join(map(str, urls)) if isinstance(urls, list) else urls


def _words(command: Any) -> Any:
    return shlex.split(command) if isinstance(command, str) else command


class AtlasSection(Section):
    url: Annotated[str | None, BeforeValidator(_joined)] = None
    """Where to publish, such as `http://localhost:21000`, or a list of HA servers. `ATLAS_URL`, `--atlas`."""
    user: str | None = None
    """`ATLAS_USER`."""
    password: str | None = Field(default=None, repr=False)
    """Write `${ATLAS_PASSWORD}`, or only set that variable."""
    token: str | None = Field(default=None, repr=False)
    """A bearer token, in place of user and password. `ATLAS_TOKEN`."""
    token_file: File | None = None
    """A file with the token, read again when that expires or is refused. `ATLAS_TOKEN_FILE`."""
    token_command: Annotated[list[str], BeforeValidator(_words)] = Field(default_factory=list, repr=False)
    """A command that prints the token, run again likewise. No shell reads it."""
    kerberos: bool = False
    """Log in with [Kerberos](logins.md#kerberos), from the ticket cache unless there is a `keytab`."""
    keytab: File | None = None
    """The keytab to get Kerberos tickets with."""
    principal: str | None = None
    """The Kerberos principal, if not the first of the keytab or the cache."""
    client_cert: File | None = None
    """A client certificate as PEM, with its chain. It may hold the key too."""
    client_key: File | None = None
    """The certificate's key, as PEM."""
    client_key_password: str | None = Field(default=None, repr=False)
    """For an encrypted key. Write `${VARIABLE}`."""
    proxy: str | None = Field(default=None, repr=False)
    """`http://USER:${VARIABLE}@host:3128`, or `none`. It beats `HTTPS_PROXY` and `HTTP_PROXY`, but not `NO_PROXY`."""
    ca_bundle: File | None = None
    """The certificates of a private CA. It beats `REQUESTS_CA_BUNDLE`."""
    timeout: float = Field(default=60, gt=0, le=86_400)
    """Seconds to wait for a reply."""
    batch_size: int | None = Field(default=None, gt=0)
    """Entities in one request."""
    parallel_requests: int = Field(default=4, ge=1, le=8)
    """The most writes in flight. Only those of new entities that have nothing in common overlap."""
    namespace: Name = "primary"
    """What follows `@` in the names of paths: the Hive hook's `atlas.metadata.namespace`."""
    s3_scheme: Literal["s3", "s3a"] = "s3"
    """How S3 paths start in Atlas. Use the scheme of your Hive tables' locations."""

    @model_validator(mode="after")
    def _has_one_login(self) -> Self:
        logins = [key for key in ("token", "token_file", "token_command", "kerberos") if getattr(self, key)]
        if len(logins) > 1:
            raise ValueError(f"`{logins[0]}` and `{logins[1]}` are two logins. Remove one")
        for key, needed in _NEEDS.items():
            if getattr(self, key) and not getattr(self, needed):
                raise ValueError(f"`{key}` has no use without `{needed}`. Set that too")
        return self
