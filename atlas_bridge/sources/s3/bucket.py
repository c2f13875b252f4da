"""The few S3 requests that a scan makes."""

from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from typing import Any

from urllib3.exceptions import HTTPError

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.paths import split_url
from atlas_bridge.sources import aws
from atlas_bridge.sources.aws_settings import AwsSettings

WORKERS = 8  # within botocore's pool of ten connections


def split_location(location: str) -> tuple[str, str]:
    """The bucket and the folder. An inventory cannot be asked whether `sales` is one, so it always is."""
    root, prefix = split_url(location)
    bucket = root.removeprefix("s3://").rstrip("/")
    if not root.startswith("s3://") or not bucket or "@" in location.split("/")[2]:
        raise BridgeError("Write the location to scan as s3://bucket/prefix, with no credentials in it.")
    return bucket, prefix if prefix.endswith("/") or not prefix else prefix + "/"


class Bucket:
    def __init__(self, name: str, settings: AwsSettings) -> None:
        self.name = name
        self._client = aws.client("s3", settings)

    def page(self, prefix: str, **options: Any) -> dict[str, Any]:
        with aws.explained(f"list s3://{self.name}/{prefix}", "s3:ListBucket"):
            given = {name: value for name, value in options.items() if value}
            return dict(self._client.list_objects_v2(Bucket=self.name, Prefix=prefix, **given))

    def holds(self, prefix: str) -> bool:
        with aws.explained(f"list s3://{self.name}/{prefix}", "s3:ListBucket"):
            return aws.first_object(self._client, self.name, prefix) is not None

    def pages(self, prefix: str, **options: Any) -> Iterator[dict[str, Any]]:
        page = self.page(prefix, **options)
        yield page
        while page.get("IsTruncated"):
            page = self.page(prefix, ContinuationToken=page["NextContinuationToken"], **options)
            yield page

    def sizes(self, prefix: str) -> dict[str, int]:
        """Of the objects directly in a folder."""
        pages = self.pages(prefix, Delimiter="/")
        return {item["Key"]: item["Size"] for page in pages for item in page.get("Contents", ())}

    def size(self, key: str) -> int:
        try:
            return int(self._client.head_object(Bucket=self.name, Key=key)["ContentLength"])
        except aws.AWS_ERRORS as error:
            raise OSError(aws.cause(error, "s3:GetObject")) from error

    def read(self, key: str, offset: int, length: int) -> bytes:
        """Raises OSError, whose text is fit for the user."""
        try:
            reply = self._client.get_object(Bucket=self.name, Key=key, Range=f"bytes={offset}-{offset + length - 1}")
            with closing(reply["Body"]) as body:  # its own `with` gives a stream that checks no length
                data = b""
                # A reply that breaks off first gives what it has, and raises only when it is asked for more.
                while len(data) < length and (more := body.read(length - len(data))):
                    data += more
                return data
        except aws.AWS_ERRORS as error:
            raise OSError(aws.cause(error, "s3:GetObject (and kms:Decrypt, if it is encrypted)")) from error
        except HTTPError as error:
            raise OSError("the connection to S3 broke") from error


def seconds(time: datetime) -> int:
    return max(0, int(time.timestamp()))
