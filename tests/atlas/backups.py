"""An Atlas that a test can back up, restore and replace: a double behind an address that stays."""

import copy
from contextlib import ExitStack

from tests.atlas_double.proxy import RecordingProxy
from tests.fixtures.atlas import running_double


class Restorable(RecordingProxy):
    """A backup is a copy of the double's graph, guids included."""

    def __init__(self):
        self._stack = ExitStack()
        self.atlas = self._stack.enter_context(running_double())
        super().__init__(self.atlas.url)

    def __exit__(self, *details):
        super().__exit__(*details)
        self._stack.close()

    def backup(self):
        return copy.deepcopy(self.atlas.double.graph)

    def restore(self, backup):
        self.atlas.double.graph = backup

    def replace(self):
        with running_double() as empty:
            self.restore(empty.double.graph)
