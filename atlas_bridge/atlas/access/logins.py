"""The ways of logging in: each makes the Authorization header, and says what to check when Atlas refuses it."""

import json
import math
import subprocess
from base64 import b64encode, urlsafe_b64decode
from collections.abc import Callable, Sequence
from pathlib import Path
from time import time

from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.model.errors import BridgeError

_EXPIRY_MARGIN = 30  # seconds, for clocks that differ
_LONGEST_TOKEN = 65_536


class Login:
    """No header at all, as when a client certificate is the login."""

    name = "none"
    fix = "Set ATLAS_USER and ATLAS_PASSWORD, or ATLAS_TOKEN, or atlas.kerberos"

    def header(self, server: str) -> str:
        return ""

    def renew(self) -> bool:
        """After a refusal: whether there is now something else to try."""
        return False


class _Password(Login):
    def __init__(self, user: str, password: str) -> None:
        self.name = f"the password of {user}"
        self.fix = f"Check ATLAS_USER ({user}) and ATLAS_PASSWORD"
        self._header = "Basic " + b64encode(f"{user}:{password}".encode(errors="surrogateescape")).decode()

    def header(self, server: str) -> str:
        return self._header


class _Token(Login):
    def __init__(self, origin: str, read: Callable[[], str]) -> None:
        self.name = f"a bearer token from {origin}"
        self.fix = f"Check {origin}, whose token may have expired"
        self._origin, self._read = origin, read
        self._token, self._good_until = "", math.inf
        self.renew()

    def header(self, server: str) -> str:
        if time() >= self._good_until:
            self.renew()
        return f"Bearer {self._token}"

    def renew(self) -> bool:
        old, token = self._token, self._read().removeprefix("\ufeff").strip()
        if not token:
            raise BridgeError(f"There is no token in {self._origin}. It must give the token alone, on one line.")
        if not (token.isascii() and token.isprintable()) or len(token) > _LONGEST_TOKEN:
            raise BridgeError(
                f"The Atlas token from {self._origin} is too long, or holds a line break or another character that "
                "no token has. It must be the token alone, on one line."
            )
        # One that is stale when read is used until it is refused, or every request would read it again.
        good_until = _expiry(token) - _EXPIRY_MARGIN
        self._token, self._good_until = token, good_until if good_until > time() else math.inf
        return token != old


def header_login(settings: AtlasSettings) -> Login:
    """The token, else the password, else nothing."""
    if token := (settings.token or "").strip():
        return _Token("ATLAS_TOKEN or atlas.token", lambda: token)
    if file := settings.token_file:
        return _Token(f"the file {file}", lambda: _read_file(Path(file)))
    if command := settings.token_command:
        return _Token("atlas.token_command", lambda: _run(command, settings.timeout))
    if settings.user and settings.password:
        return _Password(settings.user, settings.password)
    return Login()


def _read_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(4 * _LONGEST_TOKEN)
    except OSError as error:
        # Not the path: people put the token itself there.
        raise BridgeError(
            f"The token file cannot be read: {error.strerror}. Correct atlas.token_file or ATLAS_TOKEN_FILE."
        ) from None
    return content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8", errors="replace")


def _run(command: Sequence[str], timeout: float) -> str:
    """No message repeats the command or its output, as either may hold a secret."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout)
    except OSError as error:
        raise BridgeError(f"atlas.token_command cannot be started: {error.strerror}. Check its program.") from None
    except subprocess.TimeoutExpired:
        raise BridgeError(
            f"atlas.token_command did not end within {timeout:g} s. Run it by hand, or raise atlas.timeout."
        ) from None
    if done.returncode:
        raise BridgeError(f"atlas.token_command ended with status {done.returncode}. Run it by hand to see why.")
    return done.stdout.decode(errors="replace")


def _expiry(token: str) -> float:
    """When a JWT says that it ends. Other tokens do not say."""
    try:
        return float(json.loads(urlsafe_b64decode(token.split(".")[1] + "=="))["exp"])
    except (ValueError, LookupError, TypeError, OverflowError):
        return math.inf
