"""The settings of `run --watch` itself."""

from datetime import timedelta

from pydantic import Field

from atlas_bridge.config.values import Section, Span


class WatchSection(Section):
    stalled_after: Span = Field(default=timedelta(minutes=60), gt=timedelta(0))
    """`run --watch` ends a run that has made no progress for so long, and runs it again when it is next due."""
