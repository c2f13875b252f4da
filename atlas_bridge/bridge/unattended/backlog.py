"""The files that sources have not read yet. Finding them lists each location, so it is given a time limit."""

import json
import threading
import time
from collections.abc import Mapping
from typing import Any

from atlas_bridge.bridge.unattended.journal import explained
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.config.settings import SourceSection
from atlas_bridge.model.records import storable
from atlas_bridge.store import Store

LISTING_SECONDS = 10.0
_NAMES_AT_ONCE = 10_000


def unread_files(workspace: Workspace) -> Mapping[str, dict[str, Any]]:
    """For each source that reads files, how many are new or have changed, or else why that is unknown."""
    late = f"Listing took more than {LISTING_SECONDS:g} s."
    sections = {name: one for name, one in workspace.config.settings.sources.items() if _reads_files(one)}
    found: dict[str, dict[str, Any]] = {name: {"files": None, "error": late} for name in sections}

    def count(name: str) -> None:
        try:
            found[name] = {"files": _unread(workspace, name, sections[name]), "error": None}
        except Exception as error:
            found[name] = {"files": None, "error": explained(error)}

    threads = [threading.Thread(target=count, args=(name,), daemon=True) for name in sections]
    for thread in threads:
        thread.start()
    deadline = time.monotonic() + LISTING_SECONDS
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    return dict(found)


def _reads_files(source: SourceSection) -> bool:
    return source.location not in (None, "-") and source.type not in ("s3", "declared")


def _unread(workspace: Workspace, name: str, source: SourceSection) -> int:
    from atlas_bridge.sources.locations.listing import in_order

    workspace.config.require("sources", name)
    files = workspace.surroundings(aws=source.aws).files(source.location or "")
    ending = f"@{source.connection}" if source.connection else ""
    listed = [(storable(item.name + ending), item.version) for item in in_order(files)]
    unread = 0
    with Store.open(workspace.store, "read") as store:
        for start in range(0, len(listed), _NAMES_AT_ONCE):
            versions = dict(listed[start : start + _NAMES_AT_ONCE])
            notes = store.notes(list(versions))
            read = {key: json.loads(note)[0] for key, note in notes.items()} if source.connection else notes
            unread += sum(not version or read.get(key) != version for key, version in versions.items())
    return unread
