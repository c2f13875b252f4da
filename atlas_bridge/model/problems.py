"""Things that went wrong without stopping the work, and their tally for a report."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

MAX_SAMPLES = 5


@dataclass(frozen=True, slots=True)
class Problem:
    """Why some lineage is missing. The message says what would settle it, and holds no literal or secret."""

    code: str
    message: str
    where: str | None = None  # "file:line", an object, or an entity
    error: bool = False  # work was left undone, as opposed to a record that was skipped


@dataclass
class ProblemGroup:
    """All problems of one code: how many, and the first few."""

    code: str
    count: int = 0
    error: bool = False
    samples: list[Problem] = field(default_factory=list)


class Problems:
    """Counts problems by code, in constant memory."""

    def __init__(self) -> None:
        self._groups: dict[str, ProblemGroup] = {}

    def add(self, problem: Problem) -> None:
        group = self._groups.setdefault(problem.code, ProblemGroup(problem.code))
        group.count += 1
        group.error |= problem.error
        samples = group.samples
        if len(samples) < MAX_SAMPLES:
            samples.append(problem)
        elif all(problem.message != sample.message for sample in samples):
            # A new message tells more than one that is there already.
            for index in range(MAX_SAMPLES - 1, 0, -1):
                if any(samples[index].message == earlier.message for earlier in samples[:index]):
                    del samples[index]
                    samples.append(problem)
                    break

    def absorb(self, other: "Problems") -> None:
        for group in other:
            for sample in group.samples:
                self.add(sample)
            self._groups[group.code].count += group.count - len(group.samples)
            self._groups[group.code].error |= group.error

    def __iter__(self) -> Iterator[ProblemGroup]:
        return iter(sorted(self._groups.values(), key=lambda group: (not group.error, -group.count, group.code)))

    def __len__(self) -> int:
        return sum(group.count for group in self._groups.values())

    @property
    def has_errors(self) -> bool:
        return any(group.error for group in self._groups.values())

    def to_list(self) -> list[dict[str, Any]]:
        return [
            {
                "code": group.code,
                "count": group.count,
                "error": group.error,
                "samples": [{"where": sample.where, "message": sample.message} for sample in group.samples],
            }
            for group in self
        ]
