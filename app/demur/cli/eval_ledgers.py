"""Where `demur eval` reads its items and keeps its runs: on a database, or through a server."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from pydantic import TypeAdapter

from demur.cli.targets import Target
from demur.evaluation.ledger import PAGE_SIZE, DatabaseLedger, Ledger
from demur.golden.items import ItemPage
from demur.projects.manage import ProjectView
from demur.rules.filters import RunFilters
from demur.runs.views import RunPage
from demur.settings import load_settings


@contextmanager
def open_ledger(target: Target) -> Iterator[Ledger]:
    if target.server:
        yield _ServerLedger(target)
    else:
        with target.open() as project:
            yield DatabaseLedger(project, load_settings())


@dataclass(frozen=True)
class _ServerLedger:
    target: Target

    def project_settings(self) -> ProjectView:
        return ProjectView.model_validate(self.target.call("GET", "/settings", {}))

    def items(self, golden_set: str, cursor: str | None) -> ItemPage:
        path = f"/golden-sets/{quote(golden_set, safe='')}/items"
        reply = self.target.call("GET", path, {"limit": PAGE_SIZE, "cursor": cursor})
        return TypeAdapter(ItemPage).validate_python(reply)

    def runs(self, filters: RunFilters, cursor: str | None) -> RunPage:
        params = filters.given() | {"limit": PAGE_SIZE, "cursor": cursor}
        return RunPage.model_validate(self.target.call("GET", "/runs", params))

    def draft(self, run_id: str) -> str | None:
        draft: str | None = self.target.call("GET", f"/runs/{run_id}", {})["draft"]
        return draft

    def store(self, run: dict[str, Any]) -> None:
        self._post("/runs", run)

    def verify(self, posted: dict[str, Any]) -> dict[str, Any]:
        return self._post("/verify", posted)

    def _post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        return dict(self.target.call("POST", path, {}, json.dumps(body).encode()))
