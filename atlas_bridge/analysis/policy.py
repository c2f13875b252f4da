"""What the configuration tells the reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from atlas_bridge.model.globs import Names
from atlas_bridge.model.names import is_path


@dataclass(frozen=True)
class Policy:
    domains: Mapping[str, Sequence[str]] = field(default_factory=dict)  # patterns of dataset names
    service_users: Sequence[str] = ()  # patterns of accounts that are no people

    def domain(self, dataset: str) -> str | None:
        """The first that has a pattern for the dataset's name, with or without its connection."""
        spellings = [dataset] if is_path(dataset) else [dataset, dataset.rpartition("@")[0].replace('"', "")]
        return next((domain for domain, names in self._domains.items() if names.allow(*spellings)), None)

    def is_service(self, user: str) -> bool:
        return bool(self.service_users) and self._service_users.allow(user)

    @cached_property
    def _domains(self) -> dict[str, Names]:
        return {domain: Names(patterns) for domain, patterns in self.domains.items() if patterns}

    @cached_property
    def _service_users(self) -> Names:
        return Names(self.service_users)
