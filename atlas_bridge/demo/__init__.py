"""An example project: the query logs of a made-up retailer."""

from pathlib import Path

from atlas_bridge.config.loading import FILE_NAME
from atlas_bridge.model.errors import BridgeError

SHOWN = ("mart.daily_sales", "raw.customers.email")
ASKED = (
    ("impact", "raw.orders.amount"),
    ("root-cause", "finance.monthly_revenue"),
    ("sensitive",),
    ("profile", "sandbox.customers_backup"),
    ("orphans",),
    ("cycles",),
    ("hubs",),
    ("coverage",),
    ("usage",),
    ("jobs",),
    ("tags",),
    ("completeness",),
    ("glossary",),
)
_PROJECT = Path(__file__).parent / "project"


def write_project(folder: Path) -> Path:
    """Write the files that the folder lacks, and return the configuration's path."""
    config = folder / FILE_NAME
    if folder.exists() and any(folder.iterdir()) and _title(config) != _title(_PROJECT / FILE_NAME):
        raise BridgeError(f"{folder} holds other files. Give the demo a new or empty folder.")
    for original in sorted(_PROJECT.rglob("*")):
        copy = folder / original.relative_to(_PROJECT)
        if original.is_file() and not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(original.read_bytes())
    return config


def _title(config: Path) -> list[bytes]:
    return config.read_bytes().splitlines()[:1] if config.is_file() else []
