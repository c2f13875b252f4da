"""Files on an SFTP server."""

import logging
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources.extras import require
from atlas_bridge.sources.transfers.address import Address, Login
from atlas_bridge.sources.transfers.server import Server
from atlas_bridge.sources.transfers.site import CHUNK, TIMEOUT_SECONDS, Chunks, Entry, Interrupted

if TYPE_CHECKING:
    import paramiko
else:
    paramiko = require("paramiko", "sftp")

_WINDOW = 8 * CHUNK  # asked for at once. paramiko's own prefetch would hold the whole file for a slow target
_LOG = "atlas_bridge.sftp"
logging.getLogger(_LOG).addHandler(logging.NullHandler())  # else paramiko prints a traceback for what it raises


class SftpSite(Server):
    def __init__(self, address: Address, login: Login) -> None:
        super().__init__(address, login)
        self._client = paramiko.SSHClient()
        self._open: paramiko.SFTPClient | None = None

    def stat(self, path: str) -> Entry | None:
        with self._session("look at", path) as sftp:
            try:
                return _entry(path.rpartition("/")[2], sftp.stat(f"/{path}"))
            except FileNotFoundError:
                return None

    def list(self, folder: str, prefix: str = "") -> Iterator[Entry]:
        with self._session("list", folder) as sftp:
            items = sftp.listdir_attr(f"/{folder}")
        for item in items:
            mode = item.st_mode or stat.S_IFREG
            if stat.S_ISREG(mode) or stat.S_ISDIR(mode):
                yield _entry(item.filename, item)
            elif stat.S_ISLNK(mode):
                found = self.stat(f"{folder}/{item.filename}".lstrip("/"))
                if found and not found.is_folder:  # a link to a folder could lead in a circle
                    yield found._replace(name=item.filename)

    def read(self, path: str, offset: int = 0) -> Chunks:
        with self._session("read", path) as sftp, sftp.open(f"/{path}", "rb") as file:
            size = file.stat().st_size
            if size is None:  # the protocol makes every attribute optional
                file.seek(offset)
                yield from iter(lambda: file.read(CHUNK), b"")
                return
            for window in range(offset, size, _WINDOW):
                end = min(window + _WINDOW, size)
                yield from filter(None, file.readv([(at, min(CHUNK, end - at)) for at in range(window, end, CHUNK)]))

    def close(self) -> None:
        self._client.close()
        self._open = None

    def _send(self, path: str, folders: Sequence[str], partial: str, chunks: Iterator[bytes]) -> int:
        sent, last = 0, b""
        with self._session("write", path) as sftp:
            for folder in folders:
                with suppress(OSError):  # it is there, or opening will say why not
                    sftp.mkdir(f"/{folder}")
            with sftp.open(f"/{partial}", "wb") as file:
                file.set_pipelined()
                for chunk in chunks:
                    file.write(last + chunk[:-1])
                    sent, last = sent + len(chunk), chunk[-1:]
                # Only a write that waits makes paramiko look at the replies to those that did not.
                file.set_pipelined(False)
                file.write(last)
        return sent

    def _rename(self, old: str, new: str) -> None:
        with self._session("rename a file to", new) as sftp:
            try:
                sftp.posix_rename(f"/{old}", f"/{new}")  # OpenSSH's extension, which replaces a file in one step
            except OSError:
                sftp.rename(f"/{old}", f"/{new}")

    def _remove(self, path: str) -> None:
        with self._session("remove", path) as sftp:
            sftp.remove(f"/{path}")

    @contextmanager
    def _session(self, action: str, path: str) -> Iterator[paramiko.SFTPClient]:
        try:
            self._open = self._open or self._connect()
            yield self._open
        except UnicodeError:
            raise BridgeError(f"Cannot {action} {self.root}{path}: a name there is not UTF-8. Rename it.") from None
        except (OSError, EOFError, paramiko.SSHException, paramiko.SFTPError) as error:
            channel = self._open and self._open.get_channel()
            start = f"Cannot {action} {self.root}{path}"
            if channel and not channel.closed and isinstance(error, OSError) and not isinstance(error, TimeoutError):
                raise BridgeError(f"{start}: the server answered `{error.strerror or error}`.") from error
            self.close()
            cause = str(error) or "no answer"
            raise Interrupted(
                f"{start}: the connection failed ({cause}). Check the address and the network."
            ) from error

    def _connect(self) -> paramiko.SFTPClient:
        login, client = self._login, paramiko.SSHClient()
        self._client.close()
        self._client = client
        client.set_log_channel(_LOG)
        self._trust(client)
        key = self._key()
        usual_keys = not (key or login.password)
        try:
            client.connect(
                self._address.host,
                self._address.port,
                login.user,
                None if key else login.password,
                key,
                timeout=TIMEOUT_SECONDS,
                allow_agent=usual_keys,
                look_for_keys=usual_keys,
            )
        except paramiko.BadHostKeyException as error:
            raise BridgeError(
                f"The host key of {self.root} has changed, to {error.key.fingerprint}. Ask the server's owner whether "
                "that is right before you replace it in known_hosts."
            ) from None
        except paramiko.SSHException as error:
            if not isinstance(error, paramiko.AuthenticationException) and "authentication methods" not in str(error):
                raise
            raise BridgeError(
                f"Cannot log in to {self.root} as {login.user or 'the local user'}. Set SFTP_USER and SFTP_PASSWORD, "
                "or use .netrc, an SSH agent, or `key_file` under `servers` in the configuration."
            ) from None
        sftp = client.open_sftp()
        if channel := sftp.get_channel():
            channel.settimeout(TIMEOUT_SECONDS)
        return sftp

    def _trust(self, client: paramiko.SSHClient) -> None:
        if not self._login.verify:
            client.set_missing_host_key_policy(paramiko.MissingHostKeyPolicy())
            return
        client.set_missing_host_key_policy(_Refuse(self._address))
        file = self._login.known_hosts
        try:
            client.load_system_host_keys(str(file) if file else None)
        except (OSError, ValueError, paramiko.hostkeys.InvalidHostKey):
            raise BridgeError(
                f"The host keys in {file or '~/.ssh/known_hosts'} cannot be read. Set `known_hosts` for this server "
                "to a file of plain lines from ssh-keyscan."
            ) from None

    def _key(self) -> paramiko.PKey | None:
        file, phrase = self._login.key_file, self._login.password
        if not file:
            return None
        for attempt in (None, phrase and phrase.encode()):
            with suppress(OSError, TypeError, ValueError, paramiko.SSHException, paramiko.pkey.UnknownKeyType):
                return paramiko.PKey.from_path(file, attempt or None)  # type: ignore[arg-type]  # it needs bytes
        raise BridgeError(f"The `key_file` {file} is not a readable private key, or `password` is not its passphrase.")


class _Refuse(paramiko.MissingHostKeyPolicy):
    def __init__(self, address: Address) -> None:
        self._address = address

    def missing_host_key(self, client: paramiko.SSHClient, hostname: str, key: paramiko.PKey) -> None:
        address = self._address
        raise BridgeError(
            f"The host key of {address.root} is not known. If {key.fingerprint} is right, trust it with: "
            f"ssh-keyscan -p {address.port} {address.host} >> ~/.ssh/known_hosts"
        )


def _entry(name: str, found: paramiko.SFTPAttributes) -> Entry:
    return Entry(name, stat.S_ISDIR(found.st_mode or 0), found.st_size, found.st_mtime)
