"""One export: stage the store's rows, find what changed, write that, and clear away what has expired."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing
from datetime import timedelta
from typing import Any

from atlas_bridge.lakehouse import history
from atlas_bridge.lakehouse.domains import Domains
from atlas_bridge.lakehouse.lake import Export, Lake, Version
from atlas_bridge.lakehouse.rows import add_rows
from atlas_bridge.lakehouse.staging import BATCH_ROWS, Staged
from atlas_bridge.lakehouse.tables import EXPORTS, HISTORIES, TABLES, Row
from atlas_bridge.model import clock
from atlas_bridge.model.reports import Progress
from atlas_bridge.store import Store


def export(
    opened: AbstractContextManager[Store],
    lake: Lake,
    domains: Domains,
    *,
    keep: timedelta,
    dry_run: bool,
    progress: Progress,
    warn: Callable[[str], None],
) -> dict[str, Any]:
    earlier = lake.exports()
    last = earlier[-1] if earlier else None
    lake.prepare(last)
    this = Export(last.id + 1, max(clock.now(), last.time + 1)) if last else Export(1, clock.now())
    with ExitStack() as stack:
        names = [name for name in TABLES if name != EXPORTS and name not in HISTORIES.values()]
        staged = {name: stack.enter_context(closing(Staged(name))) for name in names}
        with opened as store:
            _stage(store, staged, domains, progress)
        writing = []
        for name, rows in staged.items():
            before = last.tables.get(name) if last else None
            same = bool(last and before and before.digest == rows.digest and lake.is_intact(last, name))
            this.tables[name] = Version(rows.count, not same, rows.digest, before.snapshot_id if before else None)
            writing += [] if same else [rows]
            if name in HISTORIES and (added := _history(lake, last, this, rows, same)):
                writing.append(stack.enter_context(closing(added)))
        cutoff = clock.now() - keep // timedelta(milliseconds=1)
        if writing and not dry_run:
            progress("Writing the lakehouse", 0, None)
            # An export stays for as long as it was the newest at some time after the cutoff.
            kept = [
                one for one, following in zip(earlier, [*earlier, this][1:], strict=True) if following.time > cutoff
            ]
            lake.write(this, last, writing, kept)
    deleted = 0
    if not dry_run:
        try:
            deleted = lake.tidy(cutoff if writing else None)
        except Exception as error:  # each kind of catalog has errors of its own, and their texts may hold a secret
            warn(type(error).__name__)
    shown = this if writing or not last else last
    return {
        "lakehouse": lake.description,
        "dry_run": dry_run,
        "changed": bool(writing),
        "export_id": shown.id,
        "exported_at": clock.iso(shown.time, exact=True),
        "tables": {name: {"rows": one.row_count, "changed": one.changed} for name, one in this.tables.items()},
        "history_rows": sum(rows.count for rows in writing if rows.table in HISTORIES.values()),
        "deleted_files": deleted,
    }


def _stage(store: Store, staged: dict[str, Staged], domains: Domains, progress: Progress) -> None:
    assets = staged["gold.assets"]

    def emit(table: str, row: Row) -> None:
        staged[table].add(row)
        if table == assets.table and assets.count % BATCH_ROWS == 0:
            progress("Reading assets", assets.count, None)

    add_rows(store, emit, domains)
    for rows in staged.values():
        rows.finish()


def _history(lake: Lake, last: Export | None, this: Export, rows: Staged, same: bool) -> Staged | None:
    """What to add to a table's history, unless that is not to be written at all."""
    name = HISTORIES[rows.table]
    before = last.tables.get(name) if last else None
    intact = bool(last and before and lake.is_intact(last, name))
    if same and intact and before:
        this.tables[name] = before._replace(changed=False)
        return None
    past = lake.past(last, name) if last and before else None
    count = past.count_rows() if past else 0
    old = (lake.read(last, rows.table) or history.replayed(past, rows.table)) if last and past and count else None
    added = history.changes(rows, old, this)
    this.tables[name] = Version(count + added.count, True, None)
    return added
