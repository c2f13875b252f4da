"""Showing the store in the viewer."""

import os
from pathlib import Path

from atlas_bridge.analysis.lookup import find
from atlas_bridge.atlas.pages import Pages
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.bridge.questions.asking import policy
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.store import Store
from atlas_bridge.viewer.document import address, document
from atlas_bridge.viewer.saved import chosen, saved
from atlas_bridge.viewer.scope import Scope
from atlas_bridge.viewer.server import Server, listen


def serve(workspace: Workspace, name: str | None, depth: int | None, port: int | None) -> tuple[Server, str]:
    """A server that is listening, and the address of the first view."""
    with Store.open(workspace.store, "read") as store:
        view = address(None if name is None else find(store.catalogue, name), depth)
    server = listen(_scope(workspace), port)
    return server, f"{server.url}#{view}" if view else server.url


def save(workspace: Workspace, name: str | None, depth: int | None, path: Path) -> int:
    """Write one file that needs nothing else. Returns how many datasets it holds."""
    with Store.open(workspace.store, "read") as store:
        subject = None if name is None else find(store.catalogue, name)
        names = chosen(store, subject.dataset if subject else None, depth)
        data = saved(_scope(workspace), store, names, workspace.progress)
    path.write_bytes(document(address(subject, depth), data).encode())
    return len(names)


def _scope(workspace: Workspace) -> Scope:
    """A link to Atlas needs its address and our names there, but no login."""
    settings, written = workspace.config.settings, workspace.config.document
    is_unset = written is not None and ("atlas", "url") in written.unset
    url = workspace.atlas_url or os.environ.get("ATLAS_URL") or (None if is_unset else settings.atlas.url)
    pages = None
    if url:
        hive = {name: found.hive for name, found in settings.connections.items() if found.hive}
        pages = Pages(
            AtlasSettings(url, namespace=settings.atlas.namespace, s3_scheme=settings.atlas.s3_scheme, hive=hive)
        )
    return Scope(workspace.store, policy(workspace.config), pages)
