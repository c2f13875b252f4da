"""What a viewer is given to show."""

from pathlib import Path
from typing import NamedTuple

from atlas_bridge.analysis.policy import Policy
from atlas_bridge.atlas.pages import Pages


class Scope(NamedTuple):
    store: Path
    policy: Policy
    pages: Pages | None  # None without an Atlas
