"""Files on an FTP or FTPS server."""

import ftplib
import re
import socket
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources.transfers.address import UNFIT, Address, Login
from atlas_bridge.sources.transfers.server import Server
from atlas_bridge.sources.transfers.site import CHUNK, TIMEOUT_SECONDS, Chunks, Entry, Interrupted

IMPLICIT_TLS_PORT = 990
_UNKNOWN_COMMAND = ("500", "501", "502", "504")
_EMPTY_FOLDER = re.compile(r"[45]50.*(?:no (?:files|such file|data sets|members)|not found|empty)", re.I | re.DOTALL)


class FtpSite(Server):
    def __init__(self, address: Address, login: Login) -> None:
        super().__init__(address, login)
        self.user = login.user or "anonymous"
        self._open: ftplib.FTP | None = None

    def stat(self, path: str) -> Entry | None:
        name, size, modified = path.rpartition("/")[2], None, None
        with self._session("look at", path) as ftp:
            with suppress(ftplib.error_perm):
                ftp.cwd(f"/{path}")
                return Entry(name, True)
            with suppress(ftplib.error_perm, ValueError):
                size = ftp.size(f"/{path}")
            with suppress(ftplib.error_perm):
                modified = _seconds(ftp.sendcmd(f"MDTM /{path}")[4:])
        return None if size is None and modified is None else Entry(name, False, size, modified)

    def list(self, folder: str, prefix: str = "") -> Iterator[Entry]:
        lines, detailed = self._lines(folder)
        for line in lines:
            text, _, name = line.partition(" ") if detailed else ("", "", line)
            facts = dict(fact.lower().partition("=")[::2] for fact in text.split(";"))
            kind = facts.get("type", "")
            if kind in ("cdir", "pdir") or name in (".", "..") or not name.startswith(prefix):
                continue
            if kind in ("dir", "file") or "/" in name or UNFIT.search(name):
                size = int(facts["size"]) if facts.get("size", "").isdecimal() else None
                yield Entry(name, kind == "dir", size, _seconds(facts.get("modify", "")))
            elif (found := self.stat(f"{folder}/{name}".lstrip("/"))) and not (kind and found.is_folder):
                yield found  # but not a link to a folder, which could lead in a circle

    def read(self, path: str, offset: int = 0) -> Chunks:
        with (
            self._session("read", path) as ftp,
            _data(ftp, f"RETR /{path}", offset) as data,
            data.makefile("rb") as stream,
        ):
            while chunk := stream.read(CHUNK):
                yield chunk

    def close(self) -> None:
        if self._open:
            self._open.close()
            self._open = None

    def _send(self, path: str, folders: Sequence[str], partial: str, chunks: Iterator[bytes]) -> int:
        sent = 0
        with self._session("write", path) as ftp:
            for folder in folders:
                with suppress(ftplib.error_perm):  # it is there, or STOR will say why not
                    ftp.mkd(f"/{folder}")
            with _data(ftp, f"STOR /{partial}") as data:
                for chunk in chunks:
                    data.sendall(chunk)
                    sent += len(chunk)
        return sent

    def _rename(self, old: str, new: str) -> None:
        with self._session("rename a file to", new) as ftp:
            ftp.rename(f"/{old}", f"/{new}")

    def _remove(self, path: str) -> None:
        with self._session("remove", path) as ftp:
            ftp.delete(f"/{path}")

    def _lines(self, folder: str) -> tuple[tuple[str, ...], bool]:
        """A listing, and whether it has facts. Some servers, vsftpd among them, give only names."""
        with self._session("list", folder) as ftp:
            ftp.cwd(f"/{folder}")
            try:
                return _listing(ftp, "MLSD"), True
            except ftplib.error_perm as error:
                if not str(error).startswith(_UNKNOWN_COMMAND):
                    raise
            try:
                return _listing(ftp, "NLST"), False
            except (ftplib.error_perm, ftplib.error_temp) as error:
                if not _EMPTY_FOLDER.match(str(error)):  # it is there, since it could be entered
                    raise
                return (), False

    @contextmanager
    def _session(self, action: str, path: str) -> Iterator[ftplib.FTP]:
        try:
            try:
                self._open = self._open or self._connect()
                yield self._open
            except BaseException:
                self.close()  # a reply may be outstanding
                raise
        except ssl.SSLCertVerificationError as error:
            raise BridgeError(
                f"The certificate of {self.root} is not trusted: {error.verify_message}. If a private CA signed it, "
                "set `ca_bundle` for this server under `servers` in the configuration."
            ) from error
        except (ftplib.Error, OSError, EOFError, UnicodeError) as error:
            kind = BridgeError if isinstance(error, ftplib.error_perm | UnicodeError) else Interrupted
            raise kind(f"Cannot {action} {self.root}{path}: {self._cause(error)}.") from None

    def _cause(self, error: Exception) -> str:
        if isinstance(error, OSError | EOFError):
            return f"the connection failed ({str(error) or 'the server hung up'}). Check the address and the network"
        reply = str(error).replace(self._login.password or "\0", "***")
        return f"the server answered `{reply[:200].rstrip('.')}`"

    def _connect(self) -> ftplib.FTP:
        ftp = _Tls(context=self._tls()) if self._address.scheme == "ftps" else ftplib.FTP()
        try:
            ftp.connect(self._address.host, self._address.port, TIMEOUT_SECONDS)
            assert ftp.sock
            ftp.sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)  # it idles while a file is copied
            self._log_in(ftp)
            with suppress(ftplib.error_perm):  # without it, IIS reads and writes names in its own code page
                ftp.sendcmd("OPTS UTF8 ON")
            ftp.voidcmd("TYPE I")
        except BaseException:
            ftp.close()
            raise
        return ftp

    def _log_in(self, ftp: ftplib.FTP) -> None:
        if isinstance(ftp, _Tls) and not isinstance(ftp.sock, ssl.SSLSocket):
            ftp.auth()
        try:
            ftp.login(self._login.user or "", self._login.password or "")
        except ftplib.error_perm as error:
            raise BridgeError(
                f"Cannot log in to {self.root} as {self.user}: {self._cause(error)}. Set FTP_USER and FTP_PASSWORD, "
                "or use .netrc or `servers` in the configuration. A server that demands TLS needs ftps://."
            ) from None
        if isinstance(ftp, _Tls):
            ftp.prot_p()

    def _tls(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self._login.ca_bundle)
        except OSError as error:
            raise BridgeError(f"The `ca_bundle` {self._login.ca_bundle} is not a readable PEM file.") from error
        if not self._login.verify:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context


class _Tls(ftplib.FTP_TLS):
    def getresp(self) -> str:
        if self.port == IMPLICIT_TLS_PORT and self.sock and not isinstance(self.sock, ssl.SSLSocket):
            self.sock = self.context.wrap_socket(self.sock, server_hostname=self.host)  # before the greeting
            self.file = self.sock.makefile("r", encoding=self.encoding)
        return super().getresp()

    def ntransfercmd(self, cmd: str, rest: int | str | None = None) -> tuple[socket.socket, int | None]:
        """Many servers take a data connection only if it resumes the TLS session, which ftplib does not do."""
        data, size = ftplib.FTP.ntransfercmd(self, cmd, rest)
        assert isinstance(self.sock, ssl.SSLSocket)
        return self.context.wrap_socket(data, server_hostname=self.host, session=self.sock.session), size


@contextmanager
def _data(ftp: ftplib.FTP, command: str, offset: int = 0) -> Iterator[socket.socket]:
    """A data connection. Only the reply after it tells that all was sent."""
    with ftp.transfercmd(command, offset or None) as data:
        yield data
        if isinstance(data, ssl.SSLSocket):
            with suppress(OSError):  # some servers just hang up
                data.unwrap()
    ftp.voidresp()


def _listing(ftp: ftplib.FTP, command: str) -> tuple[str, ...]:
    with _data(ftp, command) as data, data.makefile("rb") as stream:
        return tuple(filter(None, (line.rstrip(b"\r\n").decode(errors="surrogateescape") for line in stream)))


def _seconds(text: str) -> int | None:
    try:
        return int(datetime.strptime(text[:14], "%Y%m%d%H%M%S").replace(tzinfo=UTC).timestamp())
    except ValueError:
        return None
