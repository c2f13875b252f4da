"""Publishers on one machine take turns to create entities.

Atlas has no lock for names. On BerkeleyDB, two requests that create one name at the same moment can both succeed.
"""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from atlas_bridge.model.graph import digest

_WAIT_SECONDS = 30


@contextmanager
def turn_to_create(url: str) -> Iterator[None]:
    """Without a temporary folder, or behind a publisher that hangs, it goes ahead: a clash is rare."""
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError, Timeout):
            stem = Path(tempfile.gettempdir(), f"atlas-bridge-{digest(url)}")
            # Whoever is next holds the first lock, so that a long publish cannot take every turn.
            with FileLock(f"{stem}.next", _WAIT_SECONDS, mode=0o666):
                stack.enter_context(FileLock(f"{stem}.turn", _WAIT_SECONDS, mode=0o666))
        yield
