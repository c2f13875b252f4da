"""The `retirement` section."""

from pydantic import Field

from atlas_bridge.config.values import Section
from atlas_bridge.model.retirement import Limits


class RetirementSection(Section):
    grace_days: int = Field(default=35, ge=0, le=100_000)
    """A statement whose table was replaced since is [retired](retirement.md) after so many days without a run."""
    idle_days: int | None = Field(default=None, gt=0, le=100_000)
    """Any process is retired after so many days without a run, by its source's clock. Never, unless set."""

    @property
    def limits(self) -> Limits:
        return Limits(self.grace_days, self.idle_days)
