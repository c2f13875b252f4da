"""What a run read, skipped, found and published."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from atlas_bridge.model.problems import Problems
from atlas_bridge.model.reports import SourceReport, counted
from atlas_bridge.model.retirement import Retired, tally

if TYPE_CHECKING:
    from atlas_bridge.atlas.publisher import Published

SOURCE_FAILED = "source-failed"
PUBLISH_FAILED = "publish-failed"
TASK_FAILED = "task-failed"
PUBLISH_BUSY = "publish-busy"


@dataclass
class Findings:
    """Filled in while the work goes on. Users get it as a `Report`."""

    dry_run: bool = False
    sources: list[SourceReport] = field(default_factory=list)
    problems: Problems = field(default_factory=Problems)
    graph: tuple[int, int, int] = (0, 0, 0)
    atlas: str | None = None
    published: "Published | None" = None
    retired: list[Retired] = field(default_factory=list)

    def exit_status(self, *, strict: bool = False) -> int:
        if self.sources and self._count(SOURCE_FAILED) == len(self.sources):
            return 2
        return int(self.problems.has_errors or (strict and len(self.problems) > 0))

    @property
    def verdict(self) -> str:
        errors = sum(group.count for group in self.problems if group.error)
        warnings = len(self.problems) - errors
        ending = " This was a dry run: nothing was stored or sent." if self.dry_run else ""
        if errors:
            kept = " What was mined is kept in the store." if self.graph[0] else ""
            return f"Failed: {counted(errors, 'error')}.{ending or kept}"
        headline = self._headline()
        if warnings:
            caveat = counted(warnings, "warning")
            headline += f" ({caveat})" if ":" in headline else f", with {caveat}"
        return f"{headline}.{ending}"

    def to_dict(self) -> dict[str, Any]:
        published = self.published and asdict(self.published)
        if published:
            keys = ("action", "type", "qualified_name")
            published["planned"] = [dict(zip(keys, step, strict=True)) for step in published["planned"]]
            published["drift"] = published["drift"] and [found._asdict() for found in published["drift"]]
        return {
            "dry_run": self.dry_run,
            "sources": [
                vars(source) | {"types": dict(source.types.most_common()), "left_out": dict(source.left_out)}
                for source in self.sources
            ],
            "graph": dict(zip(("datasets", "processes", "column_edges"), self.graph, strict=True)),
            "retired": tally(self.retired),
            "atlas": self.atlas,
            "published": published,
            "problems": self.problems.to_list(),
            "verdict": self.verdict,
        }

    def _headline(self) -> str:
        sources = self.sources
        if not sources:
            return "Done" if self.graph[0] else "Nothing to publish: the store is empty"
        if any(source.with_lineage or source.described is not None or source.views for source in sources):
            return "Done"
        if any(source.waiting for source in sources):
            return "No lineage yet: the writes wait for their transactions to end"
        if any(source.statements for source in sources):
            return f"No lineage found: no new {sources[0].unit} moved data from one dataset to another"
        if any(source.files_unchanged or source.repeated for source in sources):
            if (sent := self.published) and (sent.created or sent.updated or sent.withdrawn):
                return "Nothing new to read, but Atlas was behind"
            return "Nothing new since the last run" + ("" if self.graph[0] else ", and the store is still empty")
        if any(source.left_out for source in sources):
            return "No lineage found: all that was read is left out"
        return f"No lineage found: there were no {sources[0].unit}s"

    def _count(self, code: str) -> int:
        return sum(group.count for group in self.problems if group.code == code)
