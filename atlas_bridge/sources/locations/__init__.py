"""A LOCATION: an S3 prefix, an HDFS folder, a local file or folder, or standard input."""

import re

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.locations.base import Files, Listed
from atlas_bridge.sources.locations.local import LocalFiles, StandardInput

__all__ = ["Files", "Listed", "files_at"]


def files_at(location: str, aws: AwsSettings) -> Files:
    if location == "-":
        return StandardInput()
    url = re.match(r"(\w+)://(.*)", location, re.DOTALL)
    if url is None:
        return LocalFiles(location)
    if url[1].lower() in ("s3", "s3a", "s3n"):
        from atlas_bridge.sources.locations.s3 import S3Files

        bucket, _, prefix = url[2].partition("/")
        return S3Files(bucket, prefix, aws)
    if url[1].lower() in ("hdfs", "webhdfs", "swebhdfs"):
        from atlas_bridge.sources.locations.hdfs import HdfsFiles

        return HdfsFiles(url[1].lower(), url[2])
    raise BridgeError(
        f"Cannot read {url[1]}:// locations. Give s3://bucket/prefix, hdfs://host/path, a local file or folder, or -."
    )
