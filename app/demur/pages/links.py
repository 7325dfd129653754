"""Every address on a page is made here, so that each keeps the prefix, the project and the zone."""

from collections.abc import Container
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self
from urllib.parse import quote, urlencode

from fastapi import Request

from demur.rules.filters import NONE, PUBLIC_NAMES, RunFilters
from demur.rules.rates import FORMULAS
from demur.rules.vocabulary import Outcome
from demur.web.security_headers import route_path

Query = dict[str, list[str]]

FILTER_NAMES = (*PUBLIC_NAMES, "last")
_EVERYWHERE = ("project", "tz")
_WITH_FILTERS = frozenset((*_EVERYWHERE, *FILTER_NAMES))
# These parameters apply to one request, and are not carried into links.
_TRANSIENT = ("cursor", "added", "updated", "unchanged", "saved", "next")


@dataclass(frozen=True)
class Links:
    root: str
    path: str
    query: Query

    @classmethod
    def of(cls, request: Request) -> Self:
        query: Query = {}
        for name, value in request.query_params.multi_items():
            if value:
                query.setdefault(name, []).append(value)
        return cls(request.scope.get("root_path", ""), route_path(request.scope), query)

    def assuming(self, **params: object) -> Self:
        """A copy whose links also carry these parameters."""
        return replace(self, query=_merged(self.query, params))

    def within(self, filters: RunFilters) -> Self:
        """A copy whose links carry these filters and no others."""
        kept = {name: its for name, its in self.query.items() if name in _EVERYWHERE}
        return replace(self, query=_merged(kept, filters.given()))

    def one(self, name: str, default: str = "") -> str:
        return self.query.get(name, [default])[-1]

    def static(self, path: str) -> str:
        return f"{self.root}/static/{path}"

    def to(self, path: str, /, *segments: str, **params: object) -> str:
        """`to("/runs/{}", run_id)`: each segment is escaped."""
        escaped = path.format(*(quote(segment, safe="") for segment in segments))
        return self._url(escaped, _EVERYWHERE, params)

    def filtered(self, path: str, /, **params: object) -> str:
        return self._url(path, _WITH_FILTERS, params)

    def here(self, path: str | None = None, /, **params: object) -> str:
        kept = [name for name in self.query if name not in _TRANSIENT]
        return self._url(path or quote(self.path), kept, params)

    def cleared(self, kept: Container[str]) -> str:
        """This page, with no filter but those kept. Its other choices stay."""
        return self.here(None, **{name: None for name in FILTER_NAMES if name not in kept})

    def runs(self, **filters: object) -> str:
        """The runs behind a number: the page's filters, narrowed and never widened by these."""
        for name in ("outcome", "verdict", "verdict_source", "reason_code"):
            if filters.get(name) and name in self.query:
                wanted = _values(filters[name])
                filters[name] = [value for value in wanted if value in self.query[name]] or wanted
        if "from" in filters:
            filters["last"] = None
        return self.filtered("/runs", **filters)

    def runs_behind(self, rate: str, **filters: object) -> str:
        if rate == "unanswered_rate":
            return self.runs(answerable=True, **filters)
        counted = FORMULAS[rate].denominator
        field = "outcome" if isinstance(counted[0], Outcome) else "verdict"
        return self.runs(**{field: counted}, **filters)

    def paired_runs(self, figure: str, side: str) -> str:
        """The runs behind a figure of the comparison that this address names."""
        return self.here("/compare/runs", figure=figure, side=side)

    def run(self, run_id: str) -> str:
        return self.to("/runs/{}", run_id)

    def golden_set(self, name: str) -> str:
        return self.to("/golden/{}", name)

    def golden_item(self, set_name: str, item_id: str) -> str:
        return self.to("/golden/{}/items/{}", set_name, item_id)

    def _url(self, path: str, kept: Container[str], params: dict[str, object]) -> str:
        query = _merged({name: its for name, its in self.query.items() if name in kept}, params)
        encoded = urlencode(query, doseq=True)
        return self.root + path + (f"?{encoded}" if encoded else "")


def _merged(query: Query, params: dict[str, object]) -> Query:
    """A parameter given as None is removed."""
    merged = dict(query)
    for name, value in params.items():
        if value is None:
            merged.pop(name, None)
        else:
            merged[name] = _values(value)
    return merged


def _values(value: object) -> list[str]:
    return list(map(_text, value)) if isinstance(value, (list, tuple)) else [_text(value)]


def _text(value: object) -> str:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, bool):
        return str(value).lower()
    return NONE if value is None else str(value)
