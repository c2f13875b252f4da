"""The child process of `Background`: one line of JSON asks for a round, and one answers. It ends with its input."""

import json
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import atlas_bridge
from atlas_bridge.model.errors import BridgeError, StoreBusy

_NEEDED = ("bridge.front", "bridge.wiring", "sources.spark.reader", "atlas.publisher")


def main() -> None:
    with suppress(Exception):  # the first round meets the same fault, and reports it
        for name in _NEEDED:
            import_module(f"atlas_bridge.{name}")
    for line in sys.stdin:
        outcome, messages = _round(*json.loads(line))
        print(json.dumps({"outcome": outcome, "messages": messages}), flush=True)


def _round(spool: str, options: dict[str, Any]) -> tuple[str, list[str]]:
    try:
        result = atlas_bridge.Bridge(**options).ingest(spool)
    except StoreBusy:
        return "busy", []
    except (BridgeError, ImportError) as error:
        return "failed", [str(error)]
    except Exception as error:
        return "failed", [f"Publishing failed ({type(error).__name__}). `atlas-bridge ingest` shows where."]
    problems = result.to_dict()["problems"]
    if any(group["code"] == "publish-busy" for group in problems):
        return "busy", []
    messages = [f"{group['code']}: {sample['message']}" for group in problems for sample in group["samples"]]
    # A spool that only tells of dropped events has nothing more to give.
    failed = any(group["error"] and group["code"] != "nothing-read" for group in problems)
    return "failed" if failed else "done", messages


if __name__ == "__main__":
    main()
