"""How the child process gets an `Env`'s answers from its parent, mostly without waiting for them.

It assumes the answer that a question last had, and names those questions in its next message. The parent asks them
in order. At the first whose answer has changed it starts the statement again, with nothing assumed. So the `Env` is
asked what it would have been asked anyway, and the result is the same.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

from atlas_bridge.model.paths import Location
from atlas_bridge.sql.effects import Analysis, Env, Parts, Table

Question = tuple[Any, ...]  # a method of Env, and its arguments
_MAX_REMEMBERED = 50_000  # columns, or the like
_LEAST_SIZE = 10
_LONGEST = 10_000  # characters. On a wrong assumption, a longer statement might run into the time limit


class Task(NamedTuple):
    sql: str
    dialect: str
    brief: bool
    assumes: bool
    forget: tuple[Question, ...]


class Answerer:
    """The parent's side."""

    def __init__(self) -> None:
        self._told: dict[Question, object] = {}  # what the child remembers
        self._unsteady: set[Question] = set()  # as for a name that each session has its own table for
        self._size = 0

    def analyse(self, exchange: Callable[[object], Any], sql: str, env: Env, brief: bool) -> Analysis:
        forget = self._forget() if self._size > _MAX_REMEMBERED else ()
        message: object = Task(sql, env.dialect, brief, len(sql) <= _LONGEST, forget)
        told = self._told
        while True:
            assumed, reply = exchange(message)
            if changed := next((question for question in assumed if _ask(env, question) != told[question]), None):
                del told[changed]
                self._unsteady.add(changed)
                message = Task(sql, env.dialect, brief, False, (changed,))
            elif isinstance(reply, Analysis):
                return reply
            else:
                answer, is_steady = _ask(env, reply), reply not in self._unsteady
                message = answer, is_steady
                if is_steady:
                    told[reply] = answer
                    self._size += _size(answer)

    def _forget(self) -> tuple[Question, ...]:
        questions, self._told, self._unsteady, self._size = tuple(self._told), {}, set(), 0
        return questions


def _size(answer: object) -> int:
    return _LEAST_SIZE + (len(answer.columns or answer.names.known) if isinstance(answer, Table) else 0)


def _ask(env: Env, question: Question) -> object:
    return getattr(env, question[0])(*question[1:])


class Restarted(BaseException):
    """No reader of statements may take it for a fault of its own."""

    def __init__(self, task: Task) -> None:
        self.task = task


class RemoteEnv:
    """The child's side, for one statement."""

    def __init__(self, exchange: Callable[[object], Any], task: Task, remembered: dict[Question, object]) -> None:
        self.dialect = task.dialect
        self.assumed: list[Question] = []  # since the last message
        self._exchange, self._assumes, self._remembered = exchange, task.assumes, remembered
        self._answers: dict[Question, object] = {}
        for question in task.forget:
            del remembered[question]

    def table(self, parts: Parts) -> Table:
        return cast(Table, self._ask("table", parts))

    def new_table(self, parts: Parts, temporary: bool = False) -> Table:
        return cast(Table, self._ask("new_table", parts, temporary))

    def stage(self, parts: Parts) -> Location:
        return cast(Location, self._ask("stage", parts))

    def variable(self, name: str) -> str | None:
        return cast(str | None, self._ask("variable", name))

    def _ask(self, *question: object) -> object:
        if question not in self._answers:
            if self._assumes and question in self._remembered:
                self.assumed.append(question)
                self._answers[question] = self._remembered[question]
            else:
                self._answers[question] = self._ask_parent(question)
        return self._answers[question]

    def _ask_parent(self, question: Question) -> object:
        reply = self._exchange((self.assumed, question))
        self.assumed = []
        if isinstance(reply, Task):
            raise Restarted(reply)
        answer, is_steady = reply
        if is_steady:
            self._remembered[question] = answer
        return answer
