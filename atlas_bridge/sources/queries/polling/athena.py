"""Athena's query history through its API. Executions are read as saved ones are."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

from botocore.exceptions import ClientError
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_random_exponential

from atlas_bridge.model import clock
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.problems import Problem
from atlas_bridge.sources.aws import client, explained
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.queries.entries import Entry, Reading
from atlas_bridge.sources.queries.formats.athena import Athena
from atlas_bridge.sources.queries.polling.running import note_running
from atlas_bridge.sources.times import parse_time

Json = dict[str, Any]

_PAGE = 50  # the most that either call takes
_ASKINGS = 4  # for an execution that a batch leaves unprocessed
_RIGHTS = "athena:ListQueryExecutions and athena:BatchGetQueryExecution on it (or leave it out of `workgroups`)"


def entries(aws: AwsSettings, reading: Reading, *, since: int | None, workgroups: Sequence[str]) -> Iterator[Entry]:
    """The statements that started at `since` or later and have ended, in these workgroups or else in all."""
    athena = client("athena", aws)
    poll = _Poll(athena, reading, since or 0)
    reading.dialects.add("athena")
    with explained("list Athena's workgroups", "athena:ListWorkGroups (or name the `workgroups`)"):
        names = workgroups or [
            group["Name"] for page in _pages(athena.list_work_groups, "WorkGroups") for group in page
        ]
    for name in dict.fromkeys(names):
        with explained(f"read the history of the Athena workgroup {name}", _RIGHTS):
            try:
                yield from poll.entries(name)
            except ClientError as error:
                if _code(error) != "InvalidRequestException":
                    raise
                message = f"Athena gives no history of the workgroup {name}. Check that this region has it, enabled."
                if workgroups or name in poll.listed:
                    raise BridgeError(message) from error
                reading.problems.add(Problem("athena-workgroup", f"{message} Or name the others in `workgroups`."))
    note_running(reading, *poll.come_back_to)


class _Poll:
    def __init__(self, athena: Any, reading: Reading, since: int) -> None:
        self._athena = athena
        self._reading = reading
        self._since = since
        self._format = Athena(reading)
        self._began = clock.now()
        self._numbers = count(1)
        self.listed: set[str] = set()  # workgroups that gave a page
        self.come_back_to: set[int] = set()  # times that the next poll must reach back to

    def entries(self, workgroup: str) -> Iterator[Entry]:
        started: int | None = None
        missed = False
        for id_, execution in self._executions(workgroup):
            if execution is None:
                if started is None or started >= self._since:
                    missed = True
                    message = "Athena did not give this execution. The next poll asks for it again."
                    self._reading.problems.add(Problem("athena-unprocessed", message, id_, error=True))
                continue
            started = _started(execution)
            if missed:  # it started no earlier than the next in the list
                self.come_back_to.add(started)
                missed = False
            if started < self._since:
                continue
            if started > self._began:  # the workgroups that were read first may have had more by then
                self.come_back_to.add(self._began)
            if execution.get("Status", {}).get("State") in ("QUEUED", "RUNNING"):
                self.come_back_to.add(started)
            if entry := self._format.execution(execution, f"athena:{workgroup}", next(self._numbers)):
                yield entry
        if missed:
            self.come_back_to.add(self._since)

    def _executions(self, workgroup: str) -> Iterator[tuple[str, Json | None]]:
        """Newest first. AWS does not promise that order, so it takes a whole page before the window to stop."""
        for ids in _pages(self._athena.list_query_executions, "QueryExecutionIds", WorkGroup=workgroup):
            self.listed.add(workgroup)
            found = self._batch(ids)
            yield from ((id_, found.get(id_)) for id_ in ids)
            if found and max(map(_started, found.values())) < self._since:
                return

    def _batch(self, ids: list[str]) -> dict[str, Json]:
        found: dict[str, Json] = {}
        for asking in range(_ASKINGS):
            if wanted := [id_ for id_ in ids if id_ not in found]:
                time.sleep(asking / 2)
                reply = _call(self._athena.batch_get_query_execution, QueryExecutionIds=wanted)
                found |= {each["QueryExecutionId"]: each for each in reply.get("QueryExecutions", ())}
        return found


def _started(execution: Json) -> int:
    return parse_time(execution.get("Status", {}).get("SubmissionDateTime")) or 0


def _code(error: BaseException) -> str | None:
    return error.response.get("Error", {}).get("Code") if isinstance(error, ClientError) else None


@retry(
    retry=retry_if_exception(lambda error: _code(error) in ("ThrottlingException", "TooManyRequestsException")),
    wait=wait_random_exponential(max=30),
    stop=stop_after_attempt(8),
    reraise=True,
)
def _call(operation: Callable[..., Json], **request: Any) -> Json:
    """More patient than boto3 alone: the whole account shares Athena's rate limits, and a first poll is long."""
    return operation(**request)


def _pages(operation: Callable[..., Json], key: str, **request: Any) -> Iterator[list[Any]]:
    """Unlike boto3's paginator, this goes on where it was throttled."""
    while True:
        reply = _call(operation, MaxResults=_PAGE, **request)
        yield reply.get(key, [])
        if not reply.get("NextToken"):
            return
        request["NextToken"] = reply["NextToken"]
