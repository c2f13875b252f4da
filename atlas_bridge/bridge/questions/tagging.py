"""Tagging in Atlas the columns that the configuration's patterns match."""

from collections import Counter

from atlas_bridge.analysis.answer import Answer, Table
from atlas_bridge.analysis.copies import marks
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.analysis.reports.sensitive import chosen
from atlas_bridge.atlas.client import AtlasClient
from atlas_bridge.atlas.tagging import Result, Tagged, add_tag, keys_of
from atlas_bridge.bridge.questions.asking import policy
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.reports import counted
from atlas_bridge.store import Store


def tag_matches(workspace: Workspace, name: str | None, *, dry_run: bool) -> tuple[Answer, bool]:
    """What was done, and whether all went well. A name narrows it to a tag, a dataset or a column."""
    sensitivity = policy(workspace.config).sensitive
    if not sensitivity.columns:
        raise BridgeError("There is nothing to tag. Give patterns under `sensitive.columns` in the configuration.")
    workspace.config.require("sensitive")
    atlas = workspace.required_atlas()
    with Store.open(workspace.store, "read") as store:
        marked = marks(store, sensitivity)
        wanted = chosen(store, name, marked) if name else marked.matched
        keys = {}
        for tag, matched in marked.matched.items():
            if isinstance(wanted, Subject):
                matched = [at for at in matched if at.dataset == wanted.dataset and wanted.column in (None, at.column)]
            if isinstance(wanted, Subject) or tag in wanted:
                keys[tag] = keys_of(store, atlas, [(at.dataset, at.column or "") for at in matched])
    done: list[Tagged] = []
    with AtlasClient(atlas) as client:
        for tag in sorted(keys):
            for one in add_tag(client, tag, keys[tag], dry_run=dry_run):
                done.append(one)
                workspace.progress("Tagging", len(done), sum(map(len, keys.values())))
    counts = Counter(one.result for one in done)
    results = ", ".join(f"{counts[result]:,} {result}" for result in Result if counts[result])
    notes = [f"The pattern {pattern} of {tag} matches no column." for tag, pattern in marked.idle]
    notes += ["Atlas spreads a tag along column lineage by itself."] if counts[Result.TAGGED] else []
    rows = [[one.tag, one.dataset, one.column, one.result.value, one.why] for one in done]
    table = Table("tagged", "Matched columns", Tagged._fields, rows)
    summary = f"The patterns match {counted(len(done), 'column')}{results and ': '}{results}."
    return Answer(summary, (table,), tuple(notes)), not counts[Result.FAILED]
