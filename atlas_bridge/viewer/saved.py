"""The data of a page that stands alone: every answer that the server would give about some datasets."""

from atlas_bridge.analysis import walks
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.reports import Progress
from atlas_bridge.store import Store
from atlas_bridge.viewer import details, outline
from atlas_bridge.viewer.outline import SIDES, Json
from atlas_bridge.viewer.scope import Scope

MOST_DATASETS = 5000


def chosen(store: Store, centre: str | None, depth: int | None) -> list[str]:
    """All the datasets, or those upstream and downstream of one."""
    if centre is None:
        names = store.catalogue.names()
        advice = "Name the dataset whose lineage it should hold."
    else:
        found = (walks.datasets(store.catalogue, [centre], upstream=up, depth=depth) for up in (True, False))
        names = sorted({centre, *(at.dataset for walk in found for at in walk)})
        advice = "Narrow it with --depth, or name a dataset further along."
    if len(names) > MOST_DATASETS:
        raise BridgeError(f"A file holds up to {MOST_DATASETS:,} datasets, and this needs {len(names):,}. {advice}")
    return names


def saved(scope: Scope, store: Store, names: list[str], progress: Progress) -> Json:
    catalogue, inside = store.catalogue, set(names)
    datasets = outline.datasets(catalogue, names)
    for dataset in datasets:
        dataset["beyond"] = {side: len({far for _, far in dataset[side]} - inside) for side in SIDES}
        dataset |= {side: [step for step in dataset[side] if step[1] in inside] for side in SIDES}
    keys = sorted({key for dataset in datasets for key, _ in dataset["up"]})
    # An edge that leaves the file is kept, so that a column's path is not taken to end there.
    flows = [flow for name in names for flow in catalogue.flows(name, incoming=True)]
    flows += [
        flow for name in names for flow in catalogue.flows(name, incoming=False) if flow.target_dataset not in inside
    ]
    profiles = []
    for profile in details.profiles(scope, store, names):
        profiles.append(profile)
        progress("Profiling", len(profiles), len(names))
    return {
        "datasets": datasets,
        "processes": outline.processes(catalogue, keys),
        "columns": outline.columns(catalogue, names),
        "flows": flows,
        "sensitive": [found for found in details.sensitive(store, scope.policy) if found[0] in inside],
        "profile": profiles,
        "work": details.work(store, keys),
    }
