"""Analysis that a crash or a hang cannot take the run down with."""

from contextlib import suppress
from typing import Self

from atlas_bridge.model.problems import Problem
from atlas_bridge.sql import limits
from atlas_bridge.sql.child import Child, Died
from atlas_bridge.sql.effects import Analysis, Env, StatementType
from atlas_bridge.sql.text.lists import shrink

_CRASHED = Problem("parser-crash", "The parser crashed on the statement. Simplify it, or declare its lineage.")


class Guard:
    """Analyses statements in a child process, which is started on first need and replaced when it dies.

    Starting one takes a few tenths of a second. So without `eager`, a statement that looks harmless is tried in this
    process first. A guard serves one thread at a time.
    """

    def __init__(self, *, eager: bool = True, seconds: float = limits.MAX_SECONDS) -> None:
        self._eager, self._seconds = eager, seconds
        self._child: Child | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """End the child process, if there is one."""
        if self._child:
            self._child.close()
            self._child = None

    def analyse(self, sql: str, env: Env, brief: bool = False) -> Analysis:
        """The effects of one statement. Raises only what `env` does, or BridgeError if no child can be started."""
        sql = shrink(sql, env.dialect)
        if problem := limits.refusal(sql, env.dialect):
            return _refused(problem)
        if not self._eager and not limits.is_risky(sql, env.dialect):
            from atlas_bridge.sql.analyse import analyse

            with suppress(Exception):  # the child has a deeper stack, and tells a fault of ours from one of `env`
                return analyse(sql, env, brief)
        return self.in_child(sql, env, brief)

    def in_child(self, sql: str, env: Env, brief: bool) -> Analysis:
        is_new = self._child is None
        self._child = self._child or Child(self._seconds)
        try:
            return self._child.analyse(sql, env, brief)
        except Died as death:
            self.close()
            if death.timed_out:
                return _refused(limits.too_slow(self._seconds))
            # An older child may have been killed from outside, which is no fault of this statement.
            return _refused(_CRASHED) if is_new else self.in_child(sql, env, brief)
        except BaseException:
            self.close()  # it is in the middle of a statement
            raise


def _refused(problem: Problem) -> Analysis:
    return Analysis(StatementType.OTHER, problems=(problem,))
