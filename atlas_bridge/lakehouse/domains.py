"""Domains, which Atlas lacks. They come from the settings, where `finance/tax` lies in `finance`."""

from collections import Counter, defaultdict

from atlas_bridge.analysis.policy import Policy
from atlas_bridge.lakehouse.assets import Emit, add_asset
from atlas_bridge.lakehouse.identity import Named, guid


class Domains:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._counts: Counter[str] = Counter()
        self._owners: dict[str, set[str]] = defaultdict(set)

    def assign(self, dataset: str, owner: str | None) -> list[str]:
        if (name := self._policy.domain(dataset)) is None:
            return []
        self._counts[name] += 1
        self._owners[name].update(filter(None, [owner]))
        return [name]

    def add_all(self, emit: Emit) -> None:
        paths = [name.split("/") for name in self._policy.domains]
        names = sorted({"/".join(path[: size + 1]) for path in paths for size in range(len(path))} - {""})
        for name in names:
            above, _, short = name.rpartition("/")
            parent = domain_guid(above) if above else None
            head = add_asset(emit, Named(domain_guid(name), "DataDomain", short, name), parent=parent)
            below = [domain_guid(other) for other in names if other.rpartition("/")[0] == name]
            members = {"stakeholders": sorted(self._owners[name]), "asset_count": self._counts[name]}
            emit("gold.data_mesh_details", {**head, "parent_domain": parent, "subdomains": below, **members})


def domain_guid(name: str) -> str:
    return guid("domain", name)
