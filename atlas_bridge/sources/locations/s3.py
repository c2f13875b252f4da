"""Objects under an S3 prefix."""

import io
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any, BinaryIO

from botocore.exceptions import FlexibleChecksumError
from urllib3.exceptions import HTTPError

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources import aws
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.locations.base import Listed

_RESUMES = 3


class S3Files:
    prefetch = True

    def __init__(self, bucket: str, prefix: str, settings: AwsSettings) -> None:
        if not bucket or "@" in bucket:
            raise BridgeError("Write an S3 location as s3://bucket/prefix, with no credentials in it.")
        self._bucket, self._prefix = bucket, prefix
        self._root = f"s3://{bucket}/"
        self.name = self._root + prefix
        self._client = aws.client("s3", settings)

    def list(self) -> Iterator[Listed]:
        """`logs` means the folder or object of that name if there is one, and only otherwise `logs-old/` as well."""
        with aws.explained(f"list {self.name}", "s3:ListBucket"):
            prefix = self._prefix
            if prefix and not prefix.endswith("/"):
                if self._first(prefix + "/"):  # asked first: a policy for `logs/*` does not let us list `logs`
                    prefix += "/"
                elif (first := self._first(prefix)) and first["Key"] == prefix and first["Size"]:
                    yield self._listed(first)
                    return
            for page in self._client.get_paginator("list_objects_v2").paginate(Bucket=self._bucket, Prefix=prefix):
                yield from (self._listed(item) for item in page.get("Contents", ()) if not item["Key"].endswith("/"))

    def open(self, name: str) -> AbstractContextManager[BinaryIO]:
        return io.BufferedReader(_Download(self._client, self._bucket, name.removeprefix(self._root)), 1 << 20)

    def _first(self, prefix: str) -> Any:
        return aws.first_object(self._client, self._bucket, prefix)

    def _listed(self, item: Any) -> Listed:
        version = f"{item['Size']}:{item.get('ETag') or item['LastModified']}"
        return Listed(self._root + item["Key"], version, item["Size"])


class _Download(io.RawIOBase):
    """An object's bytes. A dropped connection is taken up where it broke, if the object is still the same."""

    def __init__(self, client: Any, bucket: str, key: str) -> None:
        self._client = client
        self._request = {"Bucket": bucket, "Key": key}
        self._body: Any = None
        self._position = 0
        self._get()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        for _ in range(_RESUMES):
            try:
                data = self._body.read(len(buffer))
            except FlexibleChecksumError as error:  # it comes after the last byte, so there is nothing to take up
                raise ConnectionError(aws.cause(error, "")) from error
            except (*aws.AWS_ERRORS, HTTPError):
                self._body.close()
                self._get(Range=f"bytes={self._position}-")
                continue
            buffer[: len(data)] = data
            self._position += len(data)
            return len(data)
        raise ConnectionError("the connection to S3 keeps breaking")

    def close(self) -> None:
        if self._body is not None:
            self._body.close()
        super().close()

    def _get(self, **extra: str) -> None:
        try:
            reply = self._client.get_object(**self._request, **extra)
        except aws.AWS_ERRORS as error:
            kind = OSError if aws.lasts(error) else ConnectionError
            raise kind(aws.cause(error, "s3:GetObject (and kms:Decrypt, if it is encrypted)")) from error
        self._body = reply["Body"]
        self._request["IfMatch"] = reply["ETag"]
