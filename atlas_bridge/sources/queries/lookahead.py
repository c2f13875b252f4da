"""Sending the statements that are new to scouts, a little before the replay comes to them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future

from atlas_bridge.model.records import Checkpoint
from atlas_bridge.sources.queries.staging import FAILED, KEY, Stretch
from atlas_bridge.sql.session import Replayer, limits
from atlas_bridge.sql.session.cache import Found
from atlas_bridge.sql.session.dated import undated
from atlas_bridge.sql.session.scout import Scouts, Sighting
from atlas_bridge.sql.text.digits import Keyed

Context = Callable[[str | None, str | None], tuple[str | None, str | None]]  # spells a database and a schema


class Lookahead:
    def __init__(self, scouts: Scouts, replayer: Replayer, context: Context, checkpoint: Checkpoint) -> None:
        self._scouts, self._replayer, self._context, self._checkpoint = scouts, replayer, context, checkpoint
        self._met: set[int] = set()

    def stretches(self, staged: Iterable[Stretch]) -> Iterator[Stretch]:
        """The same rows in the same order. When a stretch comes, the replayer has what its scout found."""
        waiting: deque[tuple[Stretch, Future[list[Found]] | None]] = deque()
        for whole in staged:
            for stretch, new in self._cut(whole):
                records = self._sightings(stretch, new)
                waiting.append((stretch, self._scouts.explore(self._replayer, records) if records else None))
                while waiting and (len(waiting) > self._scouts.ahead or waiting[0][1] is None):
                    yield self._received(*waiting.popleft())
        while waiting:
            yield self._received(*waiting.popleft())

    def _received(self, stretch: Stretch, found: "Future[list[Found]] | None") -> Stretch:
        self._replayer.analyses.receive(found.result() if found else ())
        return stretch

    def _cut(self, whole: Stretch) -> Iterator[tuple[Stretch, set[int]]]:
        """With the keys of the records that bring a new statement."""
        if len(self._met) > limits.MAX_CACHE_ENTRIES:
            self._met.clear()
        chunk, keyed = whole
        seen = self._checkpoint.seen([row[KEY] for row in chunk])
        new: set[int] = set()
        start = size = 0
        for end, (_, _, key, _, _, text, database, schema, *_) in enumerate(chunk, 1):
            if key in seen:
                continue
            if text not in keyed:
                keyed[text] = self._replayer.keyed(text)
            for sql, text_key in keyed[text]:
                if (mark := hash((undated(text_key)[0], database, schema))) not in self._met:
                    self._met.add(mark)
                    new.add(key)
                    size += len(sql)
            if size >= self._scouts.stretch:
                yield Stretch(chunk[start:end], keyed), new
                start, size, new = end, 0, set()
        yield Stretch(chunk[start:], keyed), new

    def _sightings(self, stretch: Stretch, new: set[int]) -> list[Sighting]:
        """The new records, after what else their sessions did that may matter to them."""
        sessions = set()
        records = []
        for _, _, key, _, _, text, database, schema, session, *_, outcome in reversed(stretch.rows if new else ()):
            statements = stretch.keyed.get(text)
            if statements and (key in new or (session in sessions and not _is_select(statements))):
                sessions.add(session)
                context = self._context(database, schema)
                records.append(Sighting(statements, session, *context, outcome == FAILED, key in new))
        return records[::-1]


def _is_select(statements: Keyed) -> bool:
    """A guess will do."""
    return all(key[:6].lower() == "select" and " into " not in key.lower() for _, key in statements)
