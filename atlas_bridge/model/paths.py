"""The path rules: which dataset a file, a folder or a key prefix belongs to.

Only what is surely a partition or a part is folded, since a false join is worse than an extra node.
"""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import unquote


class PathForm(StrEnum):
    FILE = "file"
    FOLDER = "folder"
    PREFIX = "prefix"  # every key that starts with this text


class Location(NamedTuple):
    """A path as its source found it, without credentials."""

    url: str
    form: PathForm


UNKNOWN_SERVER = "ftp://unknown-server"  # of an xferlog's paths outside its `folders`

_YEAR, _MONTH, _DAY, _HOUR = r"(?:19|20)\d\d", r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])", r"(?:[01]\d|2[0-3])"
_TIME = rf"(?:[T_ -]?{_HOUR}(?:[-:_.]?[0-5]\d){{0,2}}(?:[._]?\d{{3}}|\.\d{{1,9}})?(?:Z|\+\d\d:?\d\d)?)?"
_DATE = rf"{_YEAR}(?:-{_MONTH}-{_DAY}|_{_MONTH}_{_DAY}|\.{_MONTH}\.{_DAY}|{_MONTH}{_DAY}){_TIME}|{_YEAR}-{_MONTH}"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32}"
_EPOCH = r"1[4-9]\d{8}(?:\d{3})?"  # seconds or milliseconds, from 2014 to 2033
_STAMP = re.compile(rf"(?<![0-9a-z])(?:{_UUID})(?![0-9a-z])|(?<!\d)(?:{_DATE}|{_EPOCH})(?!\d)", re.IGNORECASE)
_HIVE = re.compile(r"([A-Za-z_][\w.-]*)=(.*)", re.DOTALL)
_TIME_KEYS = frozenset({"dt", "ds", "date", "year", "month", "day", "hour", "minute", "yyyy", "mm", "dd", "hh"})
_CALENDAR = [re.compile(part) for part in (_YEAR, _MONTH, _DAY, _HOUR)]
_EXTENSION = re.compile(r"(?:\.[A-Za-z][A-Za-z0-9]{0,7})+\Z")
_DATA_EXTENSION = re.compile(
    r"\.(?:[ctp]sv|txt|dat|tbl|log|jsonl?|ndjson|xml|xlsx?|avro|orc|parquet|pq|gz|bz2|zstd?|lzo|snappy|zip|manifest)\Z",
    re.IGNORECASE,
)
# What is left of a nameless file's name once stamps are "*": part-00000-*-c000, data_0_1_0, 0003_part_00, 000000_0.
_NAMELESS = re.compile(
    r"(?:[\d*_.-]|part|data|chunk|(?<=[-.])[cmr](?=[-\d])|(?<=\d-)tid(?=-)|\Arun(?=-[\d*]+-part)"
    r"|(?<=\d_)copy(?=_\d)|(?<=part-)block|(?<=\d-)(?:snappy|uncompressed)\Z)*"
    r"|\*_\d{5}_[a-z0-9]{5}(?:_\*|_bucket-\d+)?",
    re.IGNORECASE,
)
MEDIA_EXTENSIONS = "jpe?g|png|gif|webp|tiff?|bmp|heic|svg|dcm|mp[34]|wav|flac|ogg|m4a|mov|avi|mkv|webm|pdf"
_MEDIA = re.compile(rf"\.(?:{MEDIA_EXTENSIONS})\Z", re.IGNORECASE)
NULL_PARTITION = "__NULL__"  # Snowflake's
_UNLOAD_SUFFIX = re.compile(r"\d{4}_part_\d{2,}\Z")
_URL = re.compile(r"(?:([A-Za-z][A-Za-z0-9+.-]*):(?://([^/]*)|(?=/)))?(.*)", re.DOTALL)
_PASSWORD = re.compile(
    r"://[^/:]*+:[^/@]*+@|://[^/@:\[]*+:(?!\d++(?:/|\Z))[^@]*+@"  # the second for a password with a "/" in it
)
_SECRET_PARAMETER = re.compile(r"[?&;][\w.-]*(?:password|pwd|secret|token|signature|sig)=", re.IGNORECASE)
_PARAMETERS = re.compile(r"[?;].*", re.DOTALL)
SERVER_PORTS = {"ftp": 21, "ftps": 21, "sftp": 22}


class Folder(NamedTuple):
    """All that the path rules need to know of the folder that holds a file."""

    dataset: str  # of its nameless files
    inner: str  # what stands before the name of a named one
    partition: bool  # so none of its files is named


def fold(location: Location, patterns: Sequence[re.Pattern[str]] = ()) -> str:
    """The graph name of the dataset that a path belongs to. A directory's name ends in "/"."""
    root, path = split_url(location.url)
    *folders, name = path.split("/")
    if not _is_exact(location.url):
        folders = [folder for folder in folders if folder]
    form = location.form
    if form is PathForm.PREFIX and _DATA_EXTENSION.search(name):
        form = PathForm.FILE
    elif name and (form is PathForm.FOLDER or is_partition(name)):
        folders, name = [*folders, name], ""

    if patterns and (chosen := by_pattern(root, "/".join([*folders, name]), patterns)):
        return chosen
    folder = fold_folder(root, folders)
    name = fold_name(name, form, at_root=not folders) if name and not folder.partition else ""
    return folder.inner + name if name else folder.dataset


def by_pattern(root: str, path: str, patterns: Sequence[re.Pattern[str]]) -> str | None:
    """The folder or file in which the first matching pattern's match ends."""
    whole = root + path
    for pattern in patterns:
        match = pattern.search(whole)
        last = match.end() if match else 0
        if last <= len(root):  # the bucket's name may match too, and "^" may mean the start of the key
            last = len(root) + match.end() if (match := pattern.search(path)) else 0
        if last > len(root):
            end = whole.find("/", last - 1)
            return whole if end < 0 else whole[: end + 1]
    return None


def fold_folder(root: str, folders: list[str]) -> Folder:
    folded = _fold_folders(folders)
    inner = root + "/".join([*folded, ""])
    while folded and (folded[-1] == "*" or partition_key(folded[-1])):
        folded.pop()
    return Folder(root + "/".join([*folded, ""]), inner, bool(folders and partition_key(folders[-1])))


def without_stamps(text: str) -> str:
    """With "*" for each date, timestamp and UUID."""
    return _STAMP.sub("*", text)


def partition_key(folder: str) -> str | None:
    """The `k` of a folder named `k=v`."""
    return hive[1] if "=" in folder and (hive := _HIVE.fullmatch(folder)) else None


def is_partition(name: str) -> bool:
    """Whether the last part of a path is a partition's folder, though no "/" follows it."""
    return bool(partition_key(name)) and not _DATA_EXTENSION.search(name)


def is_media(name: str) -> bool:
    """Pictures, sound, video and PDF: the folder is the dataset, whatever its files are called."""
    return _MEDIA.search(name) is not None


def split_url(url: str) -> tuple[str, str]:
    """A URL's root in its one spelling, such as "s3://bucket/", and the path below it. Logins are left out."""
    match = _URL.fullmatch(url)
    assert match
    scheme, authority, path = (match[1] or "file").lower(), match[2] or "", match[3]
    if scheme in ("s3a", "s3n"):
        scheme = "s3"
    if scheme not in ("abfs", "abfss", "wasb", "wasbs"):  # there, what stands before "@" is the container
        authority = authority.rpartition("@")[2]
    if scheme in SERVER_PORTS:
        authority = authority.removesuffix(f":{SERVER_PORTS[scheme]}")
    if scheme in ("http", "https", "azure"):
        path = path.partition("?")[0]
    path = path[1:] if _is_exact(url) else path.lstrip("/")
    return f"{scheme}://{authority if scheme == 'stage' else authority.lower()}/", path


def holds_secret(url: str) -> bool:
    """Whether a URL has a password in its login or among its parameters, so that it must not even be shown."""
    parameters = _PARAMETERS.search(url.partition("://")[2])
    login = _PASSWORD.search(url, 0, url.rfind("@") + 1)  # past the last "@", each try would fail only at the end
    return bool(login or (parameters and _SECRET_PARAMETER.search(parameters[0])))


def covers(read: str, written: str) -> bool:
    """Whether reading one dataset reads another: as its own folder (never a bucket), or as a glob or prefix."""
    if read == written:
        return False
    if read.endswith("/") and read == parent(written) and not written.endswith("/"):
        return bool(split_url(read)[1])
    if "*" not in read:
        return False
    pattern = "[^/]*".join(map(re.escape, read.split("*")))
    return re.fullmatch(pattern + ("/?" if read.endswith("*") else ""), written) is not None


def parent(name: str) -> str:
    """The directory that holds a path dataset."""
    return name[: name.removesuffix("/").rfind("/") + 1]


def folders_above(name: str) -> Iterator[str]:
    """The directories that hold a path dataset, from its own up to its bucket."""
    while (name := parent(name)).count("/") > 2:
        yield name


def fold_name(name: str, form: PathForm, *, at_root: bool) -> str:
    """A file's or prefix's name in its dataset; empty when it is only a part of its folder."""
    if form is PathForm.FILE and not at_root and "*" not in name and is_media(name):
        return ""
    extension = _EXTENSION.search(name, 1) if form is PathForm.FILE else None  # .env is all name
    stem, suffix = (name[: extension.start()], extension[0]) if extension else (name, "")
    stem = without_stamps(stem)
    # A whole bucket is too much to infer from one name. A glob such as *.csv picks among a folder's files.
    if _NAMELESS.fullmatch(stem) and not at_root and not (name.startswith("*") and suffix):
        return ""
    if part := _UNLOAD_SUFFIX.search(stem):
        stem, suffix, form = stem[: part.start()], "", PathForm.PREFIX
    if form is PathForm.PREFIX:
        stem += "*"
    return re.sub(r"\*(?:[-_]?\*)+", "*", stem) + suffix


def _is_exact(url: str) -> bool:
    """In S3, `a//b` is another key than `a/b`. Not so through Hadoop's s3a and s3n, nor in a file system."""
    return url[:5].lower() == "s3://"


def _fold_folders(folders: list[str]) -> list[str]:
    """Put one "*" for each run of folders that only tell when, or in which run, the data was written."""
    folded: list[str] = []
    index = 0
    while index < len(folders):
        folder, length = _fold_part(folders[index]), 1
        if len(folders[index]) == 4:
            following = folders[index : index + len(_CALENDAR)]
            calendar = len(list(takewhile(bool, map(re.Pattern.fullmatch, _CALENDAR, following))))
            if calendar > 1:
                folder, length = "*", calendar
        elif folder == "*" and "=" not in folders[index] and index + 1 < len(folders):
            length += bool(_CALENDAR[3].fullmatch(folders[index + 1]))  # a date, then its hour
        index += length
        if folder != "*" or folded[-1:] != ["*"]:
            folded.append(folder)
    return folded


@lru_cache(maxsize=65536)
def _fold_part(folder: str) -> str:
    if hive := _HIVE.fullmatch(folder):
        return "*" if hive[1].lower() in _TIME_KEYS or _STAMP.search(unquote(hive[2])) else folder
    return "*" if folder == NULL_PARTITION else without_stamps(folder)
