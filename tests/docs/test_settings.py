"""The reference of settings is generated from their models."""

from datetime import timedelta
from pathlib import Path
from typing import get_args

from pydantic import BaseModel

from atlas_bridge.config.settings import AwsSection, Settings
from tests.docs.pages import DOCS, assert_generated


def span(time):
    return f"{time // timedelta(minutes=1)}m" if time % timedelta(days=1) else f"{time.days}d"


def reference(section=Settings, path=""):
    yield f"\n### {f'`{path}`' if path else 'Top level'}\n\n| Key | Default | Meaning |\n|---|---|---|"
    below = []
    for name, field in section.model_fields.items():
        key, inner = field.alias or name, (field.annotation, *get_args(field.annotation))[-1]
        if isinstance(inner, type) and issubclass(inner, BaseModel) and not (path and inner is AwsSection):
            below.append((inner, ".".join(filter(None, (path, key, "NAME" if get_args(field.annotation) else "")))))
            continue
        value = span(field.default) if isinstance(field.default, timedelta) else field.default
        default = f"`{str(value).lower()}`" if isinstance(value, str | int | Path) and value != "" else ""
        yield f"| `{key}` | {default.replace('utc', 'UTC')} | {field.description} |"
    for inner in below:
        yield from reference(*inner)


def test_the_reference_of_settings_is_current():
    assert_generated(DOCS / "configuration.md", "## Settings\n", reference())
