"""Lasting tables: their definitions, and the flows into them, which a rename or a drop may yet move."""

from atlas_bridge.sql.catalog import KnownTable
from atlas_bridge.sql.effects import Create, Names, Place, Reshape
from atlas_bridge.sql.facts import Cleared, Defined, Dropped, Flow, Flowed
from atlas_bridge.sql.session import limits
from atlas_bridge.sql.session.folding import reshape, sources_of
from atlas_bridge.sql.session.ledger import Ledger
from atlas_bridge.sql.session.naming import is_named_for, looks_passing
from atlas_bridge.sql.session.registry import Registry
from atlas_bridge.sql.session.scope import Scope
from atlas_bridge.sql.session.state import Recent


class Tables:
    def __init__(self, scope: Scope, ledger: Ledger, registry: Registry, *, keep_constants: bool) -> None:
        self._scope, self._ledger, self._registry = scope, ledger, registry
        self._keep_constants = keep_constants  # whether a write that has no inputs is a flow

    def known(self, name: str) -> KnownTable:
        return self._scope.catalog.lookup(name) or KnownTable()

    def recent(self, name: str) -> Recent | None:
        return self._registry.find_recent(name, self._scope.key, self._scope.time)

    def built(self, name: str, final: str | None = None) -> Recent | None:
        """The record of a new table that is this session's alone, or whose name says that it is built for `final`."""
        recent = self.recent(name)
        if recent is None or recent.original:
            return None
        own = recent.session == self._scope.key and not recent.visited
        return recent if own or (final and is_named_for(name, final)) else None

    def create(self, effect: Create) -> None:
        existing = self._scope.catalog.lookup(effect.table) if effect.if_absent else None
        new = KnownTable(effect.kind, effect.columns, effect.partitions, effect.location)
        self.define(effect.table, existing if existing and existing.columns else new)
        if existing is None:
            self.watch(effect.table, None)

    def define(self, name: str, table: KnownTable) -> None:
        self.record(name, table)
        self._ledger.emit(Defined(name, table.kind, table.columns, table.location))

    def reshape(self, effect: Reshape) -> None:
        name = effect.table
        self.define(name, self.known(name)._replace(columns=effect.columns, names=Names()))
        recent = self.recent(name)
        if recent is None or recent.original:
            return
        # Should the table be put in place, its flows must name the columns that it has by then.
        readers = (one.flow.rows for one in recent.trail if one.flow.target != name)
        read = {use.column for rows in readers for use in sources_of(rows) if use.place == name}
        for flowed in recent.trail:
            flow = flowed.flow
            if flow.target == name and (rows := reshape(flow.rows, effect.columns, effect.renamed)) != flow.rows:
                before, after = ({column.name for column in side.columns} for side in (flow.rows, rows))
                stays = bool(read & (before - after))  # it is the only way to what was made from those columns
                if not stays:
                    self.retract(flowed)
                if not stays or after - before:
                    self.flow(Flowed(flow._replace(rows=rows), flowed.ticket))
                self.unsettle(name)

    def unsettle(self, name: str) -> None:
        """Note that a table's trail no longer tells what each of its readers found in it."""
        if (recent := self.recent(name)) and recent.trail:
            self._update(name, recent._replace(unsettled=True))

    def record(self, name: str, table: KnownTable | None) -> None:
        """Tell the catalog, but not the graph."""
        self._ledger.put("table", name, self._scope.catalog.replayed(name, table))

    def remove(self, name: str, *, scaffolding: bool) -> None:
        self.record(name, None)
        self.establish(name)
        self._ledger.emit(Dropped(name, scaffolding))

    def watch(self, name: str, original: str | None) -> None:
        """From now on, remember the flows through a table."""
        self._update(name, Recent(self._scope.key, self._scope.time, original))

    def establish(self, name: str) -> None:
        if name in self._registry.recent:
            self._ledger.put("recent", name, None)

    def flow(self, flowed: Flowed) -> None:
        if not (flowed.flow.rows.inputs or self._keep_constants):
            if flowed.flow.replaces and isinstance(flowed.flow.target, str):
                self._ledger.emit(Cleared(flowed.flow.target, flowed.flow.operation, flowed.ticket))
            return
        self._ledger.emit(flowed)
        for name in self._watched(flowed.flow):
            recent = self.recent(name)
            if recent and self._may_pass(name, recent, flowed.flow):
                visited = recent.visited or recent.session != self._scope.key
                self._update(name, recent._replace(trail=(*recent.trail, flowed), visited=visited))
            else:
                self.establish(name)

    def retract(self, flowed: Flowed) -> None:
        self._ledger.retract(flowed)
        for name in self._watched(flowed.flow):
            if recent := self.recent(name):
                self._update(name, recent._replace(trail=tuple(other for other in recent.trail if other != flowed)))
            else:
                self.establish(name)

    def _may_pass(self, name: str, recent: Recent, flow: Flow) -> bool:
        """Whether a table can still turn out to be scaffolding after this flow."""
        if not isinstance(flow.target, str):  # files that were written cannot be taken back
            return False
        if recent.original is None and looks_passing(name):
            return len(recent.trail) < limits.MAX_NAMED_TRAIL
        return recent.session == self._scope.key and len(recent.trail) < limits.MAX_TRAIL

    def _update(self, name: str, recent: Recent) -> None:
        self._ledger.put("recent", name, recent._replace(changed_by=self._scope.key))

    def _watched(self, flow: Flow) -> list[str]:
        places: frozenset[Place] = flow.rows.inputs | {flow.target}
        return sorted(place for place in places if isinstance(place, str) and place in self._registry.recent)
