"""Finding S3 Inventory's reports: the newest complete one of each configuration."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import PurePath
from typing import NamedTuple

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.sources.locations import Files
from atlas_bridge.sources.unwrap.values import loads

_MANIFEST, _CHECKSUM = "manifest.json", "manifest.checksum"
_MAX_MANIFEST = 64 << 20
_FORMATS = ("csv", "orc", "parquet")


class DataFile(NamedTuple):
    name: str
    md5: str


class Report(NamedTuple):
    name: str  # its manifest's
    time: int  # milliseconds since 1970
    format: str
    fields: list[str]  # of CSV, which has no header
    files: list[DataFile]


def newest_reports(files_at: Callable[[str], Files], location: str, bucket: str, problems: Problems) -> list[Report]:
    """Newest first. The location is a manifest, or any folder above some."""
    one = location.endswith(_MANIFEST)
    files = files_at(location.removesuffix(_MANIFEST) or "." if one else location)
    names = {item.name for item in files.list() if item.name.endswith((_MANIFEST, _CHECKSUM))}
    configurations = defaultdict(list)
    for name in sorted(names, reverse=True):
        if name.endswith(_MANIFEST):
            configurations[_up(name, 2)].append(name)
    reports = []
    for manifests in configurations.values():
        complete = [name for name in manifests if name.removesuffix(_MANIFEST) + _CHECKSUM in names]
        if complete[:1] != manifests[:1]:
            message = f"This report has no {_CHECKSUM} yet, so it was not used. S3 writes that last."
            problems.add(Problem("incomplete-inventory", message, manifests[0]))
        if complete and (report := _report(files, complete[0], bucket)):
            reports.append(report)
    if not reports:
        raise BridgeError(
            f"There is no complete inventory report of the bucket {bucket} at {files.name}. Give the folder that S3 "
            f"Inventory writes to, or a {_MANIFEST}. The first report can take 48 hours."
        )
    return sorted(reports, key=lambda report: (-report.time, report.name))


def damaged(name: str, fault: str) -> BridgeError:
    return BridgeError(
        f"The inventory file {name} {fault}, so nothing was changed. Copy the report again unchanged, give an "
        f"earlier {_MANIFEST}, or scan without --inventory."
    )


def _report(files: Files, name: str, bucket: str) -> Report | None:
    """None if it is of another bucket."""
    content, checksum = _read(files, name), _read(files, name.removesuffix(_MANIFEST) + _CHECKSUM)
    if hashlib.md5(content, usedforsecurity=False).hexdigest().encode() not in checksum.lower():
        raise damaged(name, f"does not match its {_CHECKSUM}")
    try:
        manifest = loads(content)
        if manifest["sourceBucket"].lower() != bucket:
            return None
        format_ = manifest["fileFormat"].lower()
        if format_ not in _FORMATS:
            raise damaged(name, "names another format than CSV, ORC or Parquet")
        fields = re.findall(r"\w+", manifest["fileSchema"]) if format_ == "csv" else []
        data = [DataFile(_beside(name, file["key"]), file["MD5checksum"].lower()) for file in manifest["files"]]
        return Report(name, int(manifest["creationTimestamp"]), format_, fields, list(dict.fromkeys(data)))
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        raise damaged(name, "is not a manifest as S3 Inventory writes it") from None


def _read(files: Files, name: str) -> bytes:
    try:
        with files.open(name) as stream:
            return stream.read(_MAX_MANIFEST)
    except OSError as error:
        raise BridgeError(f"Cannot read {name}: {error.strerror or error}.") from error


def _beside(manifest: str, key: str) -> str:
    """A data file is in its manifest's bucket. In a copy on disk, it is where it was in its configuration's folder."""
    if "://" in manifest:
        return "/".join([*manifest.split("/")[:3], key])
    parts = key.split("/")
    if ".." in parts:
        raise ValueError("a path that leads out of the report")
    return os.path.join(PurePath(manifest).parent.parent, *parts[-2 if parts[-2] == "data" else -3 :])


def _up(name: str, levels: int) -> str:
    return name.replace(os.sep, "/").rsplit("/", levels)[0]
