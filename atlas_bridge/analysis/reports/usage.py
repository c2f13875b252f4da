"""Who uses which data, and what nobody uses."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from atlas_bridge.analysis import audience, subjects
from atlas_bridge.analysis.answer import Answer, Cell, Table
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.analysis.name_patterns import plain
from atlas_bridge.analysis.question import Question
from atlas_bridge.analysis.recent import window
from atlas_bridge.model.clock import DAY, iso, iso_day
from atlas_bridge.model.graph import FREELY_NAMED
from atlas_bridge.model.reports import counted
from atlas_bridge.store import Store
from atlas_bridge.store.reading.activity import Active
from atlas_bridge.store.reading.usage import Use

_STAR = re.compile(r"(\b(select|distinct|all|top\s+\S+)|[,.]|\*/)\s*\*", re.IGNORECASE)
_STATUSES = ((30, "active"), (90, "inactive"))  # by days since last seen


def answer(question: Question) -> Answer:
    store, policy = question.store, question.policy
    recent = window(store, question.days)
    uses = store.usage.readers(since=recent.since)
    readers = subjects.by_subject(uses)
    end = recent.period.last if recent.period else 0
    events = list(store.activity.users(end))
    services = {
        user for user in {event.user for event in events}.union(subjects.users(uses)) if policy.is_service(user)
    }
    counted_events = [event for event in events if recent.holds(event.day * DAY)]
    days = defaultdict(set)
    for event in events:
        if event.user not in services:
            days[event.day].add(event.user)
    start = (recent.since or recent.period.first) if recent.period else 0
    people = audience.Audience(days, start // DAY, end // DAY)
    datasets = _datasets(readers, services)
    unused = _unused_columns(store, readers, recent.since)
    tables = (datasets, _users(counted_events, uses, services, end // DAY), unused, *people.tables())

    active = {event.user for event in counted_events}
    humans, accounts = counted(len(active - services), "user"), counted(len(active & services), "service account")
    summary = f"Data was used by {humans} and {accounts} {recent.span}."
    if datasets.rows:
        summary += f" The most read dataset is {datasets.rows[0][0]}."
    summary += f" Nobody used {counted(len(unused.rows), 'column')} of the datasets that are read."
    said = [recent.note, "Failed statements do not count. A read of a view counts for the view alone."]
    if not policy.service_users:
        said.append("Every account counts as a person. Name the others in the setting `service_users`.")
    if nameless := sum(use.runs for use in uses if not use.user):
        said.append(f"No user is logged for {counted(nameless, 'read')}.")
    if days and (unfinished := people.unfinished_month()):
        said.append(f"The logs end before {unfinished} does, so those who seem churned in it may yet come.")
    return Answer(summary, tables, tuple(said))


def _datasets(readers: Mapping[Subject, list[Use]], services: set[str]) -> Table:
    rows = []
    for (name, _), uses in readers.items():
        own = [use for use in uses if use.user not in services]
        reads, by_services = sum(use.runs for use in uses), sum(use.runs for use in uses if use.user in services)
        rows.append((name, reads, by_services, len(subjects.users(own)), iso(subjects.latest(uses))))
    rows.sort(key=lambda row: (-row[1], -row[3], row[0]))
    return Table("datasets", "Top datasets", ("dataset", "reads", "by_services", "people", "last_read"), rows)


def _users(events: Sequence[Active], uses: Sequence[Use], services: set[str], today: int) -> Table:
    runs: Counter[str] = Counter()
    days = defaultdict(list)
    for event in events:
        runs[event.user] += event.runs
        days[event.user].append(event.day)
    datasets = Counter(use.user for use in uses)
    rows: list[Sequence[Cell]] = []
    for user in sorted(runs, key=lambda user: (user in services, -runs[user], user)):
        last = days[user][-1]
        status = next((word for most, word in _STATUSES if today - last <= most), "churned")
        rows.append((user, user in services, runs[user], len(days[user]), datasets[user], iso_day(last * DAY), status))
    columns = ("user", "service", "runs", "active_days", "datasets_read", "last_seen", "status")
    return Table("users", "Top users", columns, rows)


def _unused_columns(store: Store, readers: Mapping[Subject, list[Use]], since: int | None) -> Table:
    """A dataset is left out if anything reads it without saying which columns."""
    names = [name for name, _ in readers]
    read = defaultdict(set)
    for use in store.usage.readers(columns=True, since=since):
        read[use.dataset].add(plain(use.column or ""))
    for name, column in store.activity.tested_columns(since=since):
        read[name].add(plain(column))
    doubtful = {step.near for step in store.catalogue.untraced_steps(names, upstream=False)}
    fewest: dict[str, int] = {}  # the columns that a * is known to have given
    for name, text, known in store.activity.starred(since=since):
        if _STAR.search(text):
            fewest[name] = min(known, fewest.get(name, known))
    rows: list[Sequence[Cell]] = []
    for name in names:
        dataset = None if name in doubtful else store.catalogue.dataset(name)
        if dataset is None or dataset.kind in FREELY_NAMED:
            continue
        if name in fewest and (not fewest[name] or not dataset.complete):
            continue
        used = read[name].union(map(plain, store.overview.feeding_columns(name)), map(plain, dataset.gone_columns))
        rows += [(name, column, type_) for column, type_ in dataset.columns if plain(column) not in used]
    return Table("unused_columns", "Unused columns", ("dataset", "column", "type"), rows)
