"""What an import did, or would do."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from demur.errors import Problem
from demur.importing.batches import BatchResult

_PARTICULARS = re.compile(r"""'.*'|".*"|\d+""")


@dataclass(frozen=True, slots=True)
class Rejected:
    """A row that cannot be stored or, with no line and no index, perhaps a whole file."""

    file: str
    line: int | None
    index: int | None
    column: str | None
    cause: str

    def __str__(self) -> str:
        return f"{self.file}: {Problem(self.cause, self.column, self.index, self.line)}"


@dataclass
class FileSummary:
    name: str
    format: str
    columns: list[str]
    mapping: dict[str, str]
    rows: int = 0


@dataclass
class Summary:
    stored: int = 0
    duplicates: int = 0
    matched: int = 0
    # Of an export: the golden items, labels and other records that are new.
    additions: int = 0
    warnings: list[str] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    files: list[FileSummary] = field(default_factory=list)

    def add(self, batch: BatchResult) -> None:
        self.stored += batch.stored
        self.duplicates += batch.duplicates
        self.matched += batch.matched

    def problems(self, reword: Callable[[str], str] = str) -> list[str]:
        """The rejections in words. A fault that is on every row of a file is said once."""
        files = {file.name: file for file in self.files}
        alike: dict[object, list[Rejected]] = defaultdict(list)
        for each in self.rejected:
            alike[_kind_of(each)].append(each)
        lines = []
        for each in self.rejected:
            same, file = alike[_kind_of(each)], files.get(each.file)
            worded = replace(each, cause=reword(each.cause))
            if not file or not 1 < file.rows == len(same):
                lines.append(str(worded))
            elif each is same[0]:
                lines.append(_on_every_row(worded, file))
        return lines

    def rejected_rows(self) -> int:
        """One row may have several problems."""
        return len({(each.file, each.line, each.index) for each in self.rejected})


def _kind_of(rejected: Rejected) -> object:
    """A cause quotes the cell, or counts something, and is the same fault for all that."""
    return rejected.file, rejected.column, _PARTICULARS.sub("", rejected.cause)


def _on_every_row(first: Rejected, file: FileSummary) -> str:
    problem = Problem(first.cause.removesuffix("."), first.column, first.index, first.line)
    said = f"{file.name}: all {file.rows:,} rows have the same fault, first at {problem}."
    if not file.columns:
        return said
    columns = ", ".join(file.columns[:30])
    return f"{said} The columns are {columns}. Mend the file, or change which column is read."
