"""Objects in one S3 bucket."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager

from boto3.s3.transfer import TransferConfig
from botocore import exceptions
from urllib3.exceptions import HTTPError

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources import aws
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.transfers.site import CHUNK, Chunks, Entry, Interrupted
from atlas_bridge.sources.unwrap.chunks import ChunkFile

_PART = 8 << 20
_MOST_PARTS = 10_000
_PARTS_AT_ONCE = 6
_BROKEN = (
    HTTPError,
    exceptions.ConnectionError,
    exceptions.HTTPClientError,
    exceptions.IncompleteReadError,
    exceptions.FlexibleChecksumError,
)


class S3Site:
    user: str | None = None

    def __init__(self, root: str, settings: AwsSettings) -> None:
        self.root = root
        self._bucket = root.removeprefix("s3://").rstrip("/")
        self._client = aws.client("s3", settings)

    def stat(self, path: str) -> Entry | None:
        name = path.rpartition("/")[2]
        with self._explained("look at", path, "s3:GetObject and s3:ListBucket"):
            try:
                if path:
                    found = self._client.head_object(Bucket=self._bucket, Key=path)
                    return Entry(name, False, found["ContentLength"], int(found["LastModified"].timestamp()))
            except exceptions.ClientError as error:
                if _status(error) not in (400, 403, 404):  # the reply has no body, so the listing tells more
                    raise
            try:
                below = aws.first_object(self._client, self._bucket, path and f"{path}/")
            except exceptions.ClientError as error:
                if error.response.get("Error", {}).get("Code") != "AccessDenied":
                    raise
                below = None  # credentials for dropping files off often may do nothing else
            return Entry(name, True) if below or not path else None

    def list(self, folder: str, prefix: str = "") -> Iterator[Entry]:
        start = folder and f"{folder}/"
        pages = self._client.get_paginator("list_objects_v2")
        with self._explained("list", folder, "s3:ListBucket"):
            for page in pages.paginate(Bucket=self._bucket, Prefix=start + prefix, Delimiter="/"):
                yield from (Entry(item["Prefix"][len(start) : -1], True) for item in page.get("CommonPrefixes", ()))
                for item in page.get("Contents", ()):
                    if name := item["Key"][len(start) :]:
                        yield Entry(name, False, item["Size"], int(item["LastModified"].timestamp()))

    def read(self, path: str, offset: int = 0) -> Chunks:
        extra = {"Range": f"bytes={offset}-"} if offset else {}
        with (
            self._explained("read", path, "s3:GetObject"),
            closing(self._client.get_object(Bucket=self._bucket, Key=path, **extra)["Body"]) as body,
        ):
            while chunk := body.read(CHUNK):
                yield chunk

    def write(self, path: str, chunks: Iterator[bytes], size: int | None) -> None:
        config = TransferConfig(
            multipart_threshold=_PART,
            multipart_chunksize=max(_PART, (size or 0) // _MOST_PARTS + 1),
            max_concurrency=_PARTS_AT_ONCE,
            preferred_transfer_client="classic",
        )
        config.max_in_memory_upload_chunks = _PARTS_AT_ONCE
        with self._explained("write", path, "s3:PutObject and s3:AbortMultipartUpload"):
            self._client.upload_fileobj(io.BufferedReader(ChunkFile(chunks)), self._bucket, path, Config=config)

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _explained(self, action: str, path: str, rights: str) -> Iterator[None]:
        try:
            yield
        except (*aws.AWS_ERRORS, HTTPError) as error:
            passing = isinstance(error, _BROKEN) or _status(error) >= 500 or _status(error) in (408, 429)
            kind = Interrupted if passing and not isinstance(error, exceptions.SSLError) else BridgeError
            raise kind(f"Cannot {action} {self.root}{path}: {aws.cause(error, rights)}.") from error


def _status(error: Exception) -> int:
    reply = error.response if isinstance(error, exceptions.ClientError) else {}
    return int(reply.get("ResponseMetadata", {}).get("HTTPStatusCode", 0))
