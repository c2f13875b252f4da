"""What `run` tells of itself as it goes, on standard error: for people, or as one JSON object a line."""

import json
from collections.abc import Mapping
from typing import Any

from atlas_bridge.cli.terminal import say
from atlas_bridge.model import clock

_LEVELS = {"run_put_off": "warning", "run_lost": "error", "error": "error"}


def as_json(event: str, fields: Mapping[str, Any]) -> None:
    level = _LEVELS.get(event, "info")
    if event == "problem":
        fields = dict(fields)
        level = "error" if fields.pop("error") else "warning"
    elif fields.get("error"):
        level = "error"
    now = clock.iso(clock.now(), exact=True)
    say(json.dumps({"time": now, "level": level, "event": event, **fields}, default=str), err=True)


def as_text(event: str, fields: Mapping[str, Any]) -> None:
    """Only what no report says."""
    if event == "watch_started":
        say(f"Watching: {', '.join(fields['names'])}.", err=True)
    elif event == "metrics_served":
        say(f"Metrics are at {fields['url']}", err=True)
    elif event == "run_put_off":
        say(f"{fields['name']} is put off. {fields['message']}", "yellow", err=True)
    elif event == "run_ended" and fields["state"] == "stopped":
        say(f"{fields['name']} was stopped. The next run goes on from there.", err=True)
    elif event == "error":
        say(f"Error: {fields['error']}", "red", err=True)
