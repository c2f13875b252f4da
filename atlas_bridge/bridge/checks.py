"""Trying everything that a run needs, without changing anything."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from atlas_bridge.atlas import typedefs
from atlas_bridge.atlas.client import AtlasClient
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.bridge.upkeep.naming_guard import require_same_names
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.reports import counted
from atlas_bridge.store import Store


class Check(NamedTuple):
    name: str
    ok: bool
    message: str


def run_checks(workspace: Workspace) -> Iterator[Check]:
    config, atlas = workspace.config, workspace.atlas
    if config.document:
        sizes = counted(len(config.settings.connections), "connection"), counted(len(config.settings.sources), "source")
        yield Check("configuration", True, f"{config.document.path} has {sizes[0]} and {sizes[1]}.")
    else:
        yield Check("configuration", True, "There is no atlas-bridge.yml here. `atlas-bridge init` writes one.")
    store = _attempt("store", partial(_store, workspace.store))
    yield store
    for name in config.settings.sources:
        yield _attempt(f"source {name}", partial(_source, workspace, name))
    login = _attempt("Atlas", partial(_login, atlas))
    yield login
    if login.ok and (settings := atlas()):
        yield _attempt("typedefs", partial(_typedefs, settings))
        if store.ok and Store.exists(workspace.store):
            yield _attempt("names", partial(_names, workspace, settings))


def _attempt(name: str, trial: Callable[[], str]) -> Check:
    try:
        return Check(name, True, trial())
    except BridgeError as error:
        return Check(name, False, str(error))


def _store(folder: Path) -> str:
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise BridgeError(f"{nearest} is not a folder that this user can write. Choose another with --store.")
    if not Store.exists(folder):
        return f"{folder} is made by the first run."
    with Store.open(folder, "read") as store:
        datasets, processes, _ = store.graph.size()
    return f"{folder} holds {counted(datasets, 'dataset')} and {counted(processes, 'process')}."


def _names(workspace: Workspace, atlas: AtlasSettings) -> str:
    with Store.open(workspace.store, "scratch") as store:
        require_same_names(store, workspace.config, atlas)
    return "The settings rename nothing."


def _source(workspace: Workspace, name: str) -> str:
    return workspace.source(name).check()


def _login(atlas: Callable[[], AtlasSettings | None]) -> str:
    settings = atlas()
    if settings is None:
        return "None is configured, so lineage is only kept in the store."
    with AtlasClient(settings) as client:
        version = client.version()
        return f"Logged in to {client.server}, version {version}. {client.route()}"


def _typedefs(settings: AtlasSettings) -> str:
    with AtlasClient(settings) as client:
        pending = typedefs.diff(client)
    for change in pending:
        if change.action == "conflict":
            raise BridgeError(f"Atlas has another type named {change.name}: {'; '.join(change.details)}.")
    if pending:
        raise BridgeError(
            f"Atlas lacks {counted(len(pending), 'type')} or their latest attributes. "
            "Run `atlas-bridge typedefs install` as a user who may create types."
        )
    return "Atlas has them all."
