"""Files on HDFS, over WebHDFS, so that no Hadoop has to be installed."""

import getpass
import io
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any, BinaryIO
from urllib.parse import quote

import requests

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources.locations.base import Listed

_TIMEOUTS = (10, 60)
_PORTS = {"http": 9870, "https": 9871}
_CHUNK = 1 << 20


class HdfsFiles:
    prefetch = False  # its one HTTP session serves one thread

    """An hdfs:// address names the RPC port, so the NameNode's web port is taken to be the usual one.

    WEBHDFS_URL replaces that: one address, or those of all NameNodes with commas between them.
    """

    def __init__(self, scheme: str, rest: str) -> None:
        authority, _, path = rest.partition("/")
        address = re.fullmatch(r"([\w.-]*|\[[0-9a-fA-F:]+\])(?::([0-9]{1,5}))?", authority)
        if address is None:
            raise BridgeError(f"Write an HDFS location as {scheme}://host:port/path, with no credentials in it.")
        self._root = f"{scheme}://{authority}"
        self._path = f"/{path}".rstrip("/")
        self.name = f"{self._root}/{path}"
        self._servers = _servers(scheme, address[1], address[2])

    def list(self) -> Iterator[Listed]:
        folders = [self._path]
        while folders:
            folder = folders.pop()
            for status in self._statuses(folder):
                # A file is listed as itself, with no name.
                path = f"{folder}/{status['pathSuffix']}" if status["pathSuffix"] else folder
                if status["pathSuffix"].startswith("."):
                    continue
                if status["type"] == "DIRECTORY":
                    folders.append(path)
                else:
                    size = status["length"]
                    yield Listed(self._root + path, f"{size}:{status['modificationTime']}", size)

    def open(self, name: str) -> AbstractContextManager[BinaryIO]:
        return io.BufferedReader(_Download(self._call(name.removeprefix(self._root), "OPEN")), _CHUNK)

    def _statuses(self, folder: str) -> Any:
        try:
            with self._call(folder, "LISTSTATUS") as reply:
                return reply.json()["FileStatuses"]["FileStatus"]
        except (ValueError, KeyError, TypeError):
            cause = f"{self._servers[0]} does not answer like WebHDFS. Set WEBHDFS_URL to the NameNode's web address"
        except OSError as error:
            cause = "the connection broke" if isinstance(error, requests.RequestException) else str(error)
        raise BridgeError(f"Cannot list {self._root}{folder or '/'}: {cause}.")

    def _call(self, path: str, operation: str) -> requests.Response:
        """Asks each NameNode in turn, and starts with the active one next time."""
        token = os.environ.get("WEBHDFS_TOKEN")
        login = {"delegation": token} if token else {"user.name": os.getenv("HADOOP_USER_NAME") or getpass.getuser()}
        for server in self._servers:
            url = f"{server}/webhdfs/v1{quote(path or '/')}"
            try:
                reply = requests.get(url, params={"op": operation, **login}, stream=True, timeout=_TIMEOUTS)
                fault = None if reply.ok else _fault(reply)
            except requests.RequestException:  # its text holds the URL, and so the token
                continue
            if fault is None:
                self._servers = [server, *(other for other in self._servers if other != server)]
                return reply
            if fault != "StandbyException":
                kind = ConnectionError if reply.status_code >= 500 else OSError
                raise kind(_explained(fault, reply.status_code, server))
        raise ConnectionError(
            f"no active NameNode answers at {', '.join(self._servers)}, or its DataNodes cannot be reached. "
            "Set WEBHDFS_URL to the web addresses of the NameNodes, or of HttpFS"
        )


class _Download(io.RawIOBase):
    def __init__(self, reply: requests.Response) -> None:
        self._reply = reply
        self._chunks = reply.iter_content(_CHUNK)
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            self._left = self._left or memoryview(next(self._chunks, b""))
        except requests.RequestException:
            raise ConnectionError("the connection to HDFS broke") from None
        data, self._left = self._left[: len(buffer)], self._left[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._reply.close()
        super().close()


def _servers(scheme: str, host: str, port: str | None) -> list[str]:
    if scheme == "hdfs" and (given := os.environ.get("WEBHDFS_URL")):
        servers = [server.strip().rstrip("/").removesuffix("/webhdfs/v1") for server in given.split(",")]
        if not all(re.fullmatch(r"https?://[^@?#\s]+", server) for server in servers):
            raise BridgeError("Write WEBHDFS_URL like http://namenode:9870, with no credentials in it.")
        return servers
    if not host:
        raise BridgeError("The HDFS location names no host. Write hdfs://namenode/path, or set WEBHDFS_URL.")
    protocol = "https" if scheme == "swebhdfs" else "http"
    return [f"{protocol}://{host}:{port if port and scheme != 'hdfs' else _PORTS[protocol]}"]


def _fault(reply: requests.Response) -> str:
    with reply:
        try:
            remote = reply.json()["RemoteException"]
            # With a token, a standby NameNode wraps its refusal in another exception.
            return "StandbyException" if "StandbyException" in str(remote) else str(remote["exception"])
        except (ValueError, KeyError, TypeError):
            return ""


def _explained(fault: str, status: int, server: str) -> str:
    if fault == "FileNotFoundException":
        return "there is no such file or folder"
    if fault == "AccessControlException":
        return "permission is denied. Set HADOOP_USER_NAME to a user who may read it"
    if status == 401 or fault in ("InvalidToken", "SecurityException"):
        return "HDFS wants a login. Set WEBHDFS_TOKEN to a valid delegation token"
    return f"{server} answered {status} {fault}".strip() + ". Check that this is the NameNode's web address"
