"""One file of declared lineage. What it says replaces all that it said before."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from atlas_bridge.model.declared import Declaration
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.names import Connection
from atlas_bridge.model.naming import Naming
from atlas_bridge.model.problems import Problems
from atlas_bridge.model.records import Record
from atlas_bridge.model.reports import counted
from atlas_bridge.sources.base import Work
from atlas_bridge.sources.declared import table
from atlas_bridge.sources.declared.checking import Checker
from atlas_bridge.sources.declared.graph import read_graph
from atlas_bridge.sources.declared.nodes import Malformed, Node, parse
from atlas_bridge.sources.declared.pulled import without_pulled
from atlas_bridge.sources.locations import Files
from atlas_bridge.sources.unwrap import Document, Unreadable, documents

MAX_CHARACTERS = 256 << 20
_TREE = re.compile(r"""\A\s*[{\[]|^\s*["']?(?:version|datasets|processes)["']?\s*:""", re.MULTILINE)
_TABLE_NAME = re.compile(r"\.[ct]sv(?:\.\w+)?\Z", re.IGNORECASE)
_CELLS = re.compile(r'"?(?:(?<!\s)\s*)?[,;|\t]\s*"?')  # a run of blanks is tried from its start only
_EMPTY = "The file is empty. To take back all that it declared, write `processes: []`, or only a CSV's header."
_BROKEN_ROW = "This row does not have the header's columns. Put a value that has a separator in double quotes."
_NO_HEADER = "A CSV of edges needs a header line with `source` and `target`."


class DeclaredSource:
    def __init__(self, files: Files, naming: Naming, connections: Mapping[str, Connection]) -> None:
        """Reads the file, so that its mistakes are raised before a store is even made."""
        self.name = files.name
        check = Checker(self.name)
        root = self._tree(files, check)
        if root is None:
            check.finish()
        own, self._pulled = without_pulled(root or Node(None, 1), check)
        self._records = read_graph(own, check, naming, connections)
        self._declared = next(record for record in self._records if isinstance(record, Declaration))

    def batches(self, work: Work) -> Iterator[list[Record]]:
        report = work.report
        report.unit, report.files_read = "process", 1
        report.statements = report.with_lineage = len(self._declared.processes)
        report.described = len(self._declared.datasets)
        if self._pulled:
            report.left_out["pulled from Atlas"] = self._pulled
        yield self._records

    def check(self) -> str:
        datasets, processes = self._declared
        return f"{self.name} declares {counted(len(datasets), 'dataset')} and {counted(len(processes), 'process')}."

    def _tree(self, files: Files, check: Checker) -> Node | None:
        if [item.name for item in islice(files.list(), 2)] != [self.name]:
            raise BridgeError(f"{self.name} is not one file. Name a YAML, JSON or CSV file.")
        root, problems = None, Problems()
        try:
            with files.open(self.name) as stream:
                for number, document in enumerate(documents(self.name, stream, problems)):
                    if number:
                        raise Malformed(1, "This holds several files. Unpack it, and publish each.")
                    root = _read(document, check)
            if root is None and not len(problems):
                raise Malformed(1, _EMPTY)
        except OSError as error:
            raise BridgeError(f"Cannot read {self.name}: {error.strerror or error}.") from None
        except (Malformed, Unreadable) as error:
            root = None
            check.mistake(error.line if isinstance(error, Malformed) else 1, str(error))
        # What is skipped in a log is a mistake here: it would take lineage away.
        for problem in (sample for group in problems for sample in group.samples):
            line = (problem.where or "").rpartition(":")[2]
            check.mistake(
                int(line) if line.isdecimal() else 1,
                _BROKEN_ROW if problem.code == "broken-record" else problem.message,
            )
        return root


def _read(document: Document, check: Checker) -> Node:
    lines = enumerate(document.head.splitlines()[:30], 1)
    header = next((number for number, line in lines if table.is_header(_CELLS.split(line.strip(' "')))), None)
    if _TABLE_NAME.search(document.name) or (header and not _TREE.search(document.head)):
        if not header:
            raise Malformed(1, _NO_HEADER)
        rows = document.rows(table.is_header)
        if rows is None and len(document.head.strip().splitlines()) > header:
            raise Malformed(header, _NO_HEADER)
        return table.tree(rows or (), check, header)
    text, size = [], 0
    for _, line in document.lines():
        text.append(line.rstrip("\r\n"))
        size += len(line)
        if size > MAX_CHARACTERS:
            raise Malformed(len(text), f"The file is longer than the limit of {MAX_CHARACTERS >> 20} MiB. Split it.")
    root = parse("\n".join(text) + "\n")
    if root.value is None:
        raise Malformed(1, _EMPTY)
    return root
