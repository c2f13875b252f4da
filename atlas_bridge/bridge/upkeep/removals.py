"""What `prune` or `forget` would remove, or has removed."""

from dataclasses import dataclass, field
from typing import Any

from atlas_bridge.atlas.entities import COLUMN_LINEAGE, COLUMN_TYPES
from atlas_bridge.atlas.upkeep.removal import Fate, Fates
from atlas_bridge.bridge.findings import Findings
from atlas_bridge.model import clock
from atlas_bridge.model.reports import counted
from atlas_bridge.model.retirement import Gone, Retired
from atlas_bridge.store.upkeep.forgetting import Forgotten

_FEW = 20  # so many datasets or processes may go, whatever their share


@dataclass
class Removals(Findings):
    source: str | None = None  # the one to forget
    forgotten: Forgotten | None = None
    gone: list[Gone] = field(default_factory=list)
    history: list[Retired] = field(default_factory=list)  # all that was out of the graph beforehand
    before: tuple[int, int, int] = (0, 0, 0)  # the graph's size
    fates: Fates = field(default_factory=Fates)
    among: set[str] | None = None  # the datasets to look at, if not all
    applied: bool = False

    @property
    def is_empty(self) -> bool:
        return not (self.forgotten or self.fates.going or any(not one.stays for one in self.gone))

    @property
    def is_large(self) -> bool:
        """Over a third of the graph's datasets or processes, as for withdrawals."""
        in_store = sum(one.column is None and not one.stays for one in self.gone), self.before[1] - self.graph[1]
        in_atlas = [
            sum(not fate.stays and fate.key.type not in (COLUMN_LINEAGE, *COLUMN_TYPES) for fate in fates)
            for fates in (self.fates.datasets, self.fates.processes)
        ]
        return any(
            max(lost) > max(_FEW, left // 2) for *lost, left in zip(in_store, in_atlas, self.graph, strict=False)
        )

    @property
    def verdict(self) -> str:
        errors = sum(group.count for group in self.problems if group.error)
        if self.applied:
            done = "Pruned" if self.source is None else f"Forgot {self.source}"
            left = counted(errors, "error") if errors else counted(len(self.problems), "warning")
            return f"{done}, with {left}." if self.problems else f"{done}."
        if self.is_empty:
            return "Nothing to prune." if self.source is None else f"Nothing is left of {self.source}."
        return "This was a dry run: nothing was removed." if self.dry_run else "Nothing was removed: not confirmed."

    def to_dict(self) -> dict[str, Any]:
        data = {key: value for key, value in super().to_dict().items() if key not in ("sources", "retired")}
        data |= {
            "applied": self.applied,
            "graph_before": dict(zip(data["graph"], self.before, strict=True)),
            "in_atlas": [_fate(fate, True) for fate in self.fates.processes]
            + [_fate(fate, False) for fate in self.fates.datasets],
        }
        if self.source is not None:
            forgotten = self.forgotten or Forgotten([], 0, 0, 0, {}, [])
            return data | {"source": self.source, "forgotten": forgotten._asdict()}
        return data | {
            "gone": [one._asdict() | {"since": clock.iso(one.since)} for one in self.gone],
            "retired_lineage": [_retired(one) for one in self.history],
        }


def _fate(fate: Fate, is_process: bool) -> dict[str, Any]:
    return {
        "type": fate.key.type,
        "qualified_name": fate.key.name,
        "name": fate.label,
        "process": is_process,
        "annotations": fate.annotations,
        "stays": fate.stays,
    }


def _retired(one: Retired) -> dict[str, Any]:
    edges = [
        {"source": {"dataset": source, "column": read}, "target": {"dataset": target, "column": written}}
        for source, read, target, written in one.edges
    ]
    return {
        "name": one.name,
        "inputs": one.inputs,
        "outputs": one.outputs,
        "source": one.source,
        "reason": one.reason.value,
        "since": clock.iso(one.since),
        "last_run": clock.iso(one.last_run),
        "runs": one.runs,
        "whole_process": one.whole,
        "columns": edges,
    }
