"""A transport for the OpenLineage Python client, and so for Airflow and dbt.

transport:
  type: atlas_bridge.openlineage.AtlasBridgeTransport
  config: /etc/atlas-bridge.yml
"""

import json
import logging
import math
import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from atlas_bridge.bridge.event_spool import EventSpool
from atlas_bridge.sources.openlineage.trimming import trimmed

try:
    from openlineage.client.serde import Serde
    from openlineage.client.transport import Config, Transport
except ImportError as error:
    raise ImportError("This needs the OpenLineage client: pip install 'atlas-bridge[openlineage]'") from error

__all__ = ["AtlasBridgeTransport"]

_POLL_SECONDS = 0.05
_SPOOL = ".atlas-bridge-events"
_LONGEST_SECONDS = 86_400

log = logging.getLogger(__name__)


@dataclass
class _Settings(Config):
    bridge: dict[str, str | None] = field(default_factory=dict)  # the arguments of Bridge
    spool: Path = Path(_SPOOL)
    publish: bool = True
    publish_seconds: float = 300
    close_seconds: float = 10

    @classmethod
    def from_dict(cls, params: dict[str, Any]) -> "_Settings":
        """A wrong setting is logged and not raised, since the task would fail with it."""
        given = {key: str(value) for key, value in params.items() if value not in (None, "") and key != "type"}
        config, store, spool = (_absolute(given.pop(key, None)) for key in ("config", "store", "spool"))
        beside = f"{store}-events" if store else os.path.join(os.path.dirname(config or ""), _SPOOL)
        settings = cls(
            {"config": config, "store": store, "atlas": given.pop("atlas", None)},
            Path(os.path.abspath(spool or beside)),
            given.pop("publish", "true").lower() not in ("false", "no", "off", "0"),
        )
        for key, value in given.items():
            with suppress(ValueError):
                if key in ("publish_seconds", "close_seconds") and 0 < float(value) <= _LONGEST_SECONDS:
                    setattr(settings, key, float(value))
                    continue
            log.warning("atlas-bridge: The transport's setting `%s` is unknown or wrong, and is not used.", key)
        return settings


class AtlasBridgeTransport(Transport):
    """Writes each event to a folder, from which another process stores and publishes it. It never raises."""

    kind = "atlas-bridge"
    config_class = _Settings

    def __init__(self, config: _Settings) -> None:
        self._settings = config
        self._spool = EventSpool(config.spool)
        self._used = self._lost = False

    def emit(self, event: Any) -> None:
        settings = self._settings
        try:
            self._spool.add(json.dumps(trimmed(json.loads(Serde.to_json(event)))))
        except Exception as error:
            self._lost = True
            log.warning("atlas-bridge: An event was not written to %s, and is lost: %s.", settings.spool, _why(error))
            return
        first, self._used = not self._used, True
        # A START gives no lineage, so it waits for the next event.
        if settings.publish and getattr(getattr(event, "eventType", None), "name", None) != "START":
            try:
                if first and not self._spool.busy():  # Airflow may never call `close`
                    self._tell(self._spool.outcome()[1])
                self._spool.start(settings.bridge, settings.publish_seconds)
            except Exception as error:
                log.warning("atlas-bridge: Publishing did not start: %s. The event is kept.", _why(error))

    def close(self, timeout: float = -1) -> bool:
        """Waits for publishing, `close_seconds` at most. Returns whether all is done; what is not, goes on."""
        settings, spool = self._settings, self._spool
        if not (self._used and settings.publish):
            return not self._lost
        deadline = time.monotonic() + min(timeout if timeout >= 0 else math.inf, settings.close_seconds)
        try:
            if spool.events():
                spool.start(settings.bridge, settings.publish_seconds)
            while spool.busy():
                if time.monotonic() >= deadline:
                    return False
                time.sleep(_POLL_SECONDS)
            done, messages = spool.outcome()
        except Exception as error:
            done, messages = False, [f"Publishing did not start: {_why(error)}."]
        self._tell(messages)
        return done and not self._lost

    def _tell(self, messages: list[str]) -> None:
        for message in dict.fromkeys(messages):
            log.warning("atlas-bridge: %s", message)


def _absolute(path: str | None) -> str | None:
    return path and os.path.abspath(os.path.expanduser(path))


def _why(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or type(error).__name__
