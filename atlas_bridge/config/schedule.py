"""When `run --watch` runs something."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, model_validator

from atlas_bridge.config.values import Section, Span, Timezone


def _cron(value: str) -> str:
    from croniter import croniter

    try:
        if len(value.split()) != 5 and not value.startswith("@"):
            raise ValueError
        croniter(value, datetime.now(UTC)).get_next()
    except (ValueError, KeyError):
        raise ValueError(
            'write minute, hour, day, month and weekday of a time that exists, in quotes, like "30 2 * * *"'
        ) from None
    return value


class Scheduled(Section):
    """A section of something that can run at intervals or at set times."""

    every: Span | None = Field(default=None, gt=timedelta(0))
    """How often `run --watch` runs it."""
    cron: Annotated[str, AfterValidator(_cron)] | None = None
    """In place of `every`, when it runs: `"30 2 * * *"` or `"@daily"`."""
    cron_timezone: Timezone = "UTC"
    """The time zone of `cron`."""

    @model_validator(mode="after")
    def _one_schedule(self) -> Self:
        if self.cron and self.every and "every" in self.model_fields_set:
            raise ValueError("it has both `every` and `cron`. Remove one")
        if not self.cron and "cron_timezone" in self.model_fields_set:
            raise ValueError("`cron_timezone` needs a `cron`. Add one, or remove it")
        return self

    @property
    def is_scheduled(self) -> bool:
        return bool(self.cron or self.every)

    def after(self, start: float) -> float:
        """When the run is due that follows one begun at `start`. Both are seconds since 1970."""
        if self.cron:
            from croniter import croniter

            zone = UTC if self.cron_timezone == "UTC" else ZoneInfo(self.cron_timezone)
            return float(croniter(self.cron, datetime.fromtimestamp(start, zone)).get_next(float))
        return start + self.every.total_seconds() if self.every else float("inf")
