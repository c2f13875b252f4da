"""Lists of patterns that choose names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import translate
from functools import cached_property


@dataclass(frozen=True)
class Names:
    """Glob patterns that ignore case. One that starts with "!" excludes; with no other, all else is included."""

    patterns: Sequence[str] = ()

    def allow(self, *spellings: str) -> bool:
        wanted, unwanted = self._compiled
        if unwanted and any(map(unwanted.match, spellings)):
            return False
        return wanted is None or any(map(wanted.match, spellings))

    @cached_property
    def _compiled(self) -> tuple[re.Pattern[str] | None, ...]:
        wanted = [pattern for pattern in self.patterns if not pattern.startswith("!")]
        unwanted = [pattern[1:] for pattern in self.patterns if pattern.startswith("!")]
        return tuple(re.compile("|".join(map(translate, some)), re.I) if some else None for some in (wanted, unwanted))
