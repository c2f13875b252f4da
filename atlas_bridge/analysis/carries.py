"""What statements do with the values of each column of a dataset that they read."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from atlas_bridge.analysis.forms import Form, form_of
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.model.graph import ProcessKind
from atlas_bridge.model.names import is_path
from atlas_bridge.store.reading.derivations import StatementId, Write


class Carry(NamedTuple):
    target: Subject
    form: Form
    write: Write


class Carries:
    def __init__(self, dataset: str, writes: Iterable[Write], text_of: Callable[[StatementId], str | None]) -> None:
        self._by_column: dict[str | None, list[Carry]] = defaultdict(list)
        self._whole = []
        for write in writes:
            text, inlined = partial(text_of, write.statement), write.kind == ProcessKind.SPARK
            for column, made, kind, expression in write.uses:
                if made is not None and (form := form_of(column, kind, expression, text, inlined=inlined)) is not None:
                    self._by_column[column].append(Carry(Subject(write.target, made), form, write))
            if write.kind in (ProcessKind.MOVEMENT, ProcessKind.LINK) and is_path(dataset) and is_path(write.target):
                self._whole.append(write)  # files go as they are, whatever is known of their columns

    def of(self, column: str | None) -> list[Carry]:
        """None stands for the columns that are not known."""
        carries = self._by_column.get(column, [])
        named = {carry.write.process for carry in carries}
        whole = (write for write in self._whole if write.process not in named)
        return carries + [Carry(Subject(write.target, column), Form.VERBATIM, write) for write in whole]
