"""On an executor: the two passes over a slice of the log.

Many slices are scouted at once, each from a baton that is some slices old. That parses their statements. Then one after
another is replayed, from the baton that the slice before it ended with. A scout's analysis is used only if its
questions get the same answers there, so scouting saves time and cannot change a result.
"""

import pickle
from array import array
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.problems import Problems
from atlas_bridge.model.records import Record
from atlas_bridge.model.reports import SourceReport
from atlas_bridge.sources.queries.cluster import slices
from atlas_bridge.sources.queries.hints import Hints
from atlas_bridge.sources.queries.replay import Replay
from atlas_bridge.sources.queries.staging import FAILED, KEY, Stretch, as_failed
from atlas_bridge.sql.session.cache import Found

Scouted = tuple["array[int]", bytes]  # a stretch's keys, and the stretch with what was parsed for it


class Start(NamedTuple):
    """Both are broadcasts of pickles, since an executor keeps such a value for its next task, and we change ours."""

    terms: Any
    baton: Any

    def replay(self, report: SourceReport, problems: Problems) -> Replay:
        return Replay(pickle.loads(self.terms.value), report, problems, pickle.loads(self.baton.value))


class Keys(NamedTuple):
    """What the driver knows of a slice's keys."""

    seen: set[int]  # by the store
    replayed: set[int]  # in this run, as far as the store cannot tell
    failed: set[int]


class Leg(NamedTuple):
    """All that returns to the driver from a slice."""

    records: list[Record]
    report: SourceReport
    problems: Problems
    hints: Hints
    to_remember: "array[int]"


def scout(start: Start, pieces: Iterable[tuple[int, slices.Piece]]) -> Iterator[Scouted]:
    replay = start.replay(SourceReport(""), Problems())
    with replay.replayer as replayer:
        for rows, keyed in slices.stretches(piece for _, piece in pieces):
            found: list[Found] = []
            replayer.analyses.made = found
            try:
                for row in rows:
                    _, _, _, _, _, sql, database, schema, session, _, started, _, _, outcome = row
                    statements = keyed.get(sql) or keyed.setdefault(sql, replayer.keyed(sql))
                    context = replay.context(database, schema)
                    if outcome == FAILED or not replayer.recall(statements, session, *context, started):
                        replay.run(row, statements)
            except BridgeError:
                pass  # the replay meets the cause again, and reports it
            yield array("q", [row[KEY] for row in rows]), pickle.dumps((rows, keyed, found))


def run(
    start: Start, keys: Keys, last: bool, scouted: Iterable[Scouted]
) -> Iterator[tuple[bytes, bytes] | BridgeError]:
    """Gives a pickled `Leg`, and the pickled baton for the next."""
    report, problems = SourceReport(""), Problems()
    try:
        replay = start.replay(report, problems)
        with replay.replayer as replayer:
            for _, data in scouted:
                rows, keyed, found = pickle.loads(data)
                replayer.analyses.receive(found)
                replay.take(Stretch(as_failed(rows, keys.failed), keyed), keys.seen, keys.replayed)
            to_remember = array("q", replay.to_remember())
            leg = Leg(replay.close_batch(last=last), report, problems, replay.hints, to_remember)
        yield pickle.dumps(leg), pickle.dumps(replay.baton())
    except BridgeError as error:
        yield error
