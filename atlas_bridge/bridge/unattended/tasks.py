"""What `run --watch` runs besides sources and publishing."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from atlas_bridge.config.schedule import Scheduled
from atlas_bridge.config.settings import Settings
from atlas_bridge.model.problems import Problems

if TYPE_CHECKING:
    from atlas_bridge.bridge.workspace import Workspace

Figures = Mapping[str, Any]
Runner = Callable[["Workspace", Problems], Figures]


class Task(NamedTuple):
    """It runs only if its section has `every` or `cron`, in a process of its own, and the run is recorded for it.

    The runner returns its figures as plain data, and raises BridgeError if it cannot run. It opens the store itself:
    with "read", or with `Store.open(folder, "write", part=NAME)`, which keeps out no source and no publisher.
    """

    section: Callable[[Settings], Scheduled]
    runner: str  # a Runner, as "module:function", so that it is imported only when it runs


TASKS: dict[str, Task] = {
    "pull": Task(lambda settings: settings.pull, "atlas_bridge.bridge.pulling:scheduled"),
    "lakehouse": Task(lambda settings: settings.lakehouse, "atlas_bridge.bridge.lakehouse:scheduled"),
}
