"""What an eval needs of demur, and how a database provides it."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, Protocol

from demur.errors import validated
from demur.formats.json_records import Record
from demur.golden.items import ItemPage, StoredItem, list_items
from demur.projects.manage import ProjectView
from demur.rules.filters import RunFilters
from demur.runs.ingest import ingest
from demur.runs.lookup import list_runs, read_run
from demur.runs.views import RunPage, RunSummary
from demur.settings import Settings
from demur.storage.store import ProjectStore
from demur.verification.gate import verify
from demur.verification.messages import Submission

PAGE_SIZE = 1000


class Ledger(Protocol):
    """A write returns after its commit."""

    def project_settings(self) -> ProjectView: ...

    def items(self, golden_set: str, cursor: str | None) -> ItemPage: ...

    def runs(self, filters: RunFilters, cursor: str | None) -> RunPage: ...

    def draft(self, run_id: str) -> str | None: ...

    def store(self, run: dict[str, Any]) -> None: ...

    def verify(self, posted: dict[str, Any]) -> dict[str, Any]: ...


@dataclass(frozen=True)
class DatabaseLedger:
    project: ProjectStore
    settings: Settings

    def project_settings(self) -> ProjectView:
        with self.project.read() as tx:
            return ProjectView.model_validate(tx.project)

    def items(self, golden_set: str, cursor: str | None) -> ItemPage:
        with self.project.read() as tx:
            return list_items(tx, golden_set, limit=PAGE_SIZE, cursor=cursor)

    def runs(self, filters: RunFilters, cursor: str | None) -> RunPage:
        with self.project.read() as tx:
            return list_runs(tx, filters, limit=PAGE_SIZE, cursor=cursor)

    def draft(self, run_id: str) -> str | None:
        with self.project.read() as tx:
            return read_run(tx, run_id, viewer="").draft

    def store(self, run: dict[str, Any]) -> None:
        ingest(self.project, [Record(run)], self.settings)

    def verify(self, posted: dict[str, Any]) -> dict[str, Any]:
        sent = validated(Submission, Record(posted).fields(self.settings.max_nesting))
        return asdict(verify(self.project, sent, self.settings))


def all_items(ledger: Ledger, golden_set: str) -> list[StoredItem]:
    return list(_every(partial(ledger.items, golden_set)))


def all_runs(ledger: Ledger, filters: RunFilters) -> Iterator[RunSummary]:
    return _every(partial(ledger.runs, filters))


def _every(page_at: Callable[[str | None], ItemPage | RunPage]) -> Iterator[Any]:
    page = page_at(None)
    yield from page.items
    while page.next:
        page = page_at(page.next)
        yield from page.items
