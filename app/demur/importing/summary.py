"""What an import did, or would do."""

from dataclasses import dataclass, field

from demur.errors import Problem
from demur.importing.batches import BatchResult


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


@dataclass(frozen=True)
class FileSummary:
    name: str
    format: str
    columns: list[str]
    mapping: dict[str, str]


@dataclass
class Summary:
    stored: int = 0
    duplicates: int = 0
    matched: int = 0
    rejected: list[Rejected] = field(default_factory=list)
    files: list[FileSummary] = field(default_factory=list)

    def add(self, batch: BatchResult) -> None:
        self.stored += batch.stored
        self.duplicates += batch.duplicates
        self.matched += batch.matched

    def rejected_rows(self) -> int:
        """One row may have several problems."""
        return len({(each.file, each.line, each.index) for each in self.rejected})
