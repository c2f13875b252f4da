"""What the configuration tells the reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from atlas_bridge.analysis.copies import Sensitivity
from atlas_bridge.analysis.name_patterns import Datasets, Matcher, glob


@dataclass(frozen=True)
class Policy:
    domains: Mapping[str, Sequence[str]] = field(default_factory=dict)  # patterns of dataset names
    service_users: Sequence[str] = ()  # patterns of accounts that are no people
    sensitive: Sensitivity = field(default_factory=Sensitivity)

    def domain(self, dataset: str) -> str | None:
        """The first that has a pattern for the dataset's name."""
        return next((domain for domain, names in self._domains.items() if dataset in names), None)

    def is_service(self, user: str) -> bool:
        return any(match(user) for match in self._service_users)

    @cached_property
    def _domains(self) -> dict[str, Datasets]:
        return {domain: Datasets(patterns) for domain, patterns in self.domains.items() if patterns}

    @cached_property
    def _service_users(self) -> list[Matcher]:
        return list(map(glob, self.service_users))
