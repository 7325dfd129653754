"""The system prompts in use, each with its lint, and its rates compared with the others."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from demur.queries.conditions import default_source, run_conditions
from demur.rules.fields import read_cursor
from demur.rules.filters import RunFilters
from demur.rules.rates import FORMULAS, Difference, Rate, difference
from demur.rules.vocabulary import Source
from demur.stakes import Lint, lint
from demur.storage.bodies import load_bodies
from demur.storage.store import Tx
from demur.storage.tables import runs


@dataclass(frozen=True)
class Contrast:
    """A rate under one prompt and under all the others: an association, and no proof."""

    own: Rate
    others: Rate
    difference: Difference | None


@dataclass(frozen=True)
class PromptInUse:
    digest: str
    prompt: str
    lint: Lint
    # From the last stored run with this prompt.
    agent: str | None
    prompt_version: str | None
    runs: int
    last_seen: datetime
    false_refusal_rate: Contrast
    refusal_rate: Contrast


@dataclass(frozen=True)
class PromptsInUse:
    source: Source
    items: list[PromptInUse]
    total: int
    next: str | None


class _Counts:
    """One rate's counts for each prompt, kept by golden item: a repeat is no new evidence."""

    def __init__(self, name: str, rows: list[Any]) -> None:
        formula = FORMULAS[name]
        self._hits: Counter[str] = Counter()
        self._items: defaultdict[str, Counter[int | None]] = defaultdict(Counter)
        self._all: Counter[int | None] = Counter()
        for row in rows:
            kinds = {row.outcome, row.verdict}
            if kinds.intersection(formula.denominator):
                self._items[row.prompt_digest][row.golden_item_id] += row.runs
                self._all[row.golden_item_id] += row.runs
            if kinds.intersection(formula.numerator):
                self._hits[row.prompt_digest] += row.runs

    def contrast(self, digest: str) -> Contrast:
        hits, items = self._hits[digest], self._items[digest]
        own, others = _rate(hits, items), _rate(self._hits.total() - hits, self._all - items)
        return Contrast(own, others, difference(others, own))


def _rate(hits: int, items: Counter[int | None]) -> Rate:
    repeats = sum(count - 1 for item, count in items.items() if item is not None)
    return Rate.of(hits, items.total(), repeats)


def list_prompts(
    tx: Tx, filters: RunFilters, limit: int, cursor: str | None = None
) -> PromptsInUse:
    """The most used first."""
    source, start = default_source(tx, filters), read_cursor(cursor)
    rows = _count(tx, filters.replace(source=source))
    by_prompt = defaultdict(list)
    for row in rows:
        by_prompt[row.prompt_digest].append(row)
    order = sorted(by_prompt, key=lambda digest: (-sum(r.runs for r in by_prompt[digest]), digest))
    rates = {name: _Counts(name, rows) for name in ("false_refusal_rate", "refusal_rate")}
    items = [_describe(tx, by_prompt[digest], rates) for digest in order[start : start + limit]]
    more = start + limit < len(order)
    return PromptsInUse(source, items, len(order), str(start + limit) if more else None)


def _count(tx: Tx, filters: RunFilters) -> list[Any]:
    keys = runs.c["prompt_digest", "outcome", "verdict", "golden_item_id"]
    return tx.rows(
        sa.select(*keys, sa.func.count().label("runs"), sa.func.max(runs.c.id).label("last_key"))
        .add_columns(sa.func.max(runs.c.started_at).label("last_seen"))
        .where(*run_conditions(tx, filters), runs.c.prompt_digest.is_not(None))
        .group_by(*keys)
    )


def _describe(tx: Tx, rows: list[Any], rates: dict[str, _Counts]) -> PromptInUse:
    """The text is read from a run, so deleting the prompt's last run removes it."""
    digest, run_key = rows[0].prompt_digest, max(row.last_key for row in rows)
    body = load_bodies(tx, [run_key])[run_key]
    prompt = body.transcript.system_prompt or ""
    return PromptInUse(
        digest=digest,
        prompt=prompt,
        lint=lint(prompt),
        agent=body.posted.get("agent"),
        prompt_version=body.posted.get("prompt_version"),
        runs=sum(row.runs for row in rows),
        last_seen=max(row.last_seen for row in rows),
        **{name: counts.contrast(digest) for name, counts in rates.items()},
    )
