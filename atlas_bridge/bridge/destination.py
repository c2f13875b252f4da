"""Which Atlas to publish to, if any."""

from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.config.loading import Config

NO_ATLAS = "No Atlas is configured. Give --atlas URL, set ATLAS_URL, or add `atlas.url` to atlas-bridge.yml."


def atlas_settings(config: Config, url: str | None) -> AtlasSettings | None:
    section = config.atlas(url)
    if not section.url:
        return None
    hive = {name: found.hive for name, found in config.settings.connections.items() if found.hive}
    return AtlasSettings(**dict(section), hive=hive)
