"""What the configuration tells the reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Policy:
    domains: Mapping[str, Sequence[str]] = field(default_factory=dict)  # patterns of dataset names
    service_users: Sequence[str] = ()  # patterns of accounts that are no people
