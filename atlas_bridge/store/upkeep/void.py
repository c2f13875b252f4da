"""`CREATE ... IF NOT EXISTS ... AS` of what surely existed. It made nothing, so it is no lineage."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator

from atlas_bridge.model.clock import DAY
from atlas_bridge.model.identifiers import unquote
from atlas_bridge.model.names import is_path, split_table
from atlas_bridge.model.retirement import DEFINING, Reason
from atlas_bridge.store.reading.former import Former
from atlas_bridge.store.reading.usage import LOG
from atlas_bridge.store.upkeep.verdicts import Verdict, Writing

_CONDITIONAL = """
    SELECT id, text, iif(retired = 'void', retired_at, NULL) FROM statement
    WHERE operation IN ('VIEW', 'CTAS') AND NOT replaces AND text LIKE '%if not exists%'"""
_CREATES = re.compile(r"\s*create\b[^;(]*?\bif\s+not\s+exists\s+(?:[^\s;(]*\.)?[\"`\[]?([^\s;(.\"`\]]+)", re.IGNORECASE)
# These end tables without naming them. The last is of views only.
_SWEEPING = """query IN (SELECT id FROM query WHERE text LIKE '%drop schema%' OR text LIKE '%drop database%'
    OR text LIKE '%replace%schema %' OR text LIKE '%replace%database %' OR text LIKE '%alter schema%'
    OR text LIKE '%alter database%' OR text LIKE '%drop owned%' OR (:view AND text LIKE '%drop %cascade%'))"""
# A day that is rolled up has the time of its midnight.
_SWEPT = f"""
    SELECT 1 FROM ({LOG.format(_SWEEPING)}) WHERE outcome != 'failed' AND started <= :until
    AND started >= :since - iif(duration IS NULL AND started % {DAY} = 0, {DAY}, 0)"""


def void(db: sqlite3.Connection, writings: Iterable[Writing]) -> Iterator[tuple[int, Verdict]]:
    """Another statement made the table before its first run, and nothing may have ended that up to its last."""
    conditional = {id_: (text, since) for id_, text, since in db.execute(_CONDITIONAL)}
    makers = defaultdict(list)
    for one in writings if conditional else ():
        if one.operation in DEFINING and one.time is not None and not is_path(one.outputs[0]):
            makers[one.outputs[0]].append(one)
    former = Former(db)
    for table, group in makers.items():
        if not (doubted := [one for one in group if one.id in conditional and _names(conditional[one.id][0], table)]):
            continue
        emptied = dict(db.execute("SELECT operation, max(time) FROM emptied WHERE dataset = ? GROUP BY 1", (table,)))
        if len(group) == 1 and "CREATE" not in emptied:
            continue
        firsts = {one.id: former.first_run(one.id) for one in group}
        proofs = [*firsts.values(), *(one.time for one in group), emptied.get("CREATE")]
        for one in doubted:
            # Once its first run is rolled up, what was found before stands.
            first, found = firsts[one.id], conditional[one.id][1]
            since = max((time for time in proofs if time and time < first), default=None) if first else found
            values = {"since": since, "until": one.time, "view": one.operation == "VIEW"}
            if since and emptied.get("DROP", 0) < since and not db.execute(_SWEPT, values).fetchone():
                yield one.id, Verdict(Reason.VOID, since)


def _names(text: str, table: str) -> bool:
    """Its lineage may have been moved there from a table that was built aside."""
    created = _CREATES.match(text.rstrip("; \n").rpartition(";\n")[2])
    return created is not None and created[1].lower() == unquote(split_table(table)[0][-1]).lower()
