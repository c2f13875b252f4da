"""Active users by day, week and month, and how they come and go. Days are counted from 1970, in UTC."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence, Set
from datetime import date, timedelta
from itertools import pairwise

from atlas_bridge.analysis.answer import Cell, Table
from atlas_bridge.analysis.subjects import percent

_AWAY = 30  # days without a sign, after which a user has returned and not just come again
_STRONG, _MODERATE = 0.3, 0.1


class Audience:
    """The tables cover the days from `first` to `last`.

    Earlier days still tell who is new and who is back, and complete the first week and the first month.
    """

    def __init__(self, users: Mapping[int, Set[str]], first: int, last: int) -> None:
        self._users = users
        self._days = range(max(first, min(users, default=last + 1)), last + 1)
        self._days_of: defaultdict[str, list[int]] = defaultdict(list)
        self._months: defaultdict[int, set[str]] = defaultdict(set)
        for day in sorted(users):
            self._months[_month(day)] |= users[day]
            for user in users[day]:
                self._days_of[user].append(day)
        self._cohorts: defaultdict[int, set[str]] = defaultdict(set)
        for user, days in self._days_of.items():
            self._cohorts[_month(days[0])].add(user)
        self._returns = sorted(
            (later, user, later - earlier)
            for user, days in self._days_of.items()
            for earlier, later in pairwise(days)
            if later - earlier >= _AWAY and later in self._days
        )

    def tables(self) -> tuple[Table, ...]:
        """Each has the newest first."""
        daily = [(_text(day), len(self._users.get(day, ()))) for day in reversed(self._days)]
        weekly = [(_text(week), len(self._active(days))) for week, days in self._periods(_monday).items()]
        returning = [(user, _text(day), away) for day, user, away in reversed(self._returns)]
        return (
            self._monthly(),
            Table("weekly", "Weekly active users, from Monday", ("week", "users"), weekly),
            Table("daily", "Daily active users", ("day", "users"), daily),
            self._retention(),
            self._churned(),
            Table("returning", f"Returning after {_AWAY} days or more", ("user", "back", "days_away"), returning),
        )

    def unfinished_month(self) -> str | None:
        last = self._days.stop - 1
        return _month_text(_month(last)) if _month(last) == _month(last + 1) else None

    def _monthly(self) -> Table:
        back = Counter(month for month, _ in {(_month(day), user) for day, user, _ in self._returns})
        first = min(self._cohorts, default=0)
        rows: list[Sequence[Cell]] = []
        for month, days in self._periods(_month).items():
            users, before = self._active(days), self._months[month - 1]
            mean = sum(len(self._users.get(day, ())) for day in days) / len(days)
            share = mean / len(users) if users else None
            rating = share and ("strong" if share > _STRONG else "moderate" if share >= _MODERATE else "episodic")
            change = None if month == first else len(users) - len(before)
            churned = None if month == first else len(before - self._months[month])
            size = _month_text(month), len(users), change, round(mean, 2), share and round(share, 2), rating
            rows.append((*size, len(self._cohorts[month] & users), back[month], churned))
        columns = ("month", "users", "change", "mean_daily", "stickiness", "rating", "new", "returning", "churned")
        return Table("monthly", "Monthly active users", columns, rows)

    def _retention(self) -> Table:
        months = sorted(self._periods(_month))
        rows: list[Sequence[Cell]] = []
        for index, start in reversed(list(enumerate(months))):
            cohort = self._cohorts[start]
            for month in months[index + 1 :] if cohort else ():
                kept = len(cohort & self._months[month])
                rows.append((_month_text(start), len(cohort), _month_text(month), kept, percent(kept, len(cohort))))
        columns = ("cohort", "users", "month", "retained", "percent")
        return Table("retention", "Retention, by the month first seen", columns, rows, "It takes two months to tell.")

    def _churned(self) -> Table:
        month = _month(self._days.stop - 1)
        lost = sorted(self._months[month - 1] - self._months[month])
        rows = [(user, _text(self._days_of[user][-1])) for user in lost]
        return Table("churned", "Churned in the last month", ("user", "last_seen"), rows)

    def _periods(self, period_of: Callable[[int], int]) -> dict[int, list[int]]:
        periods = defaultdict(list)
        for day in reversed(range(min(self._users, default=self._days.stop), self._days.stop)):
            if period_of(day) < period_of(self._days.start):
                break
            periods[period_of(day)].append(day)
        return periods

    def _active(self, days: Sequence[int]) -> set[str]:
        return {user for day in days for user in self._users.get(day, ())}


def _date(day: int) -> date:
    return date(1970, 1, 1) + timedelta(day)


def _text(day: int) -> str:
    return _date(day).isoformat()


def _monday(day: int) -> int:
    return day - _date(day).weekday()


def _month(day: int) -> int:
    return _date(day).year * 12 + _date(day).month - 1


def _month_text(month: int) -> str:
    return f"{month // 12}-{month % 12 + 1:02}"
