"""Chains of attempts, linked by `retry_of`."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from demur.rules.vocabulary import Outcome
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import runs

_MOST_ATTEMPTS_SHOWN = 50


@dataclass(frozen=True)
class Attempt:
    id: str
    retry_of: str | None
    started_at: datetime
    outcome: Outcome
    superseded: bool


def runs_on_a_cycle(tx: Tx, arriving: Mapping[str, str | None]) -> set[str]:
    """Given each new run's id and `retry_of`, the ids whose links lead back to themselves."""
    links = {name: earlier for name, earlier in arriving.items() if earlier}
    if not links:
        return set()
    links = _stored_links(tx, set(links.values())) | links
    cyclic: set[str] = set()
    walked: dict[str, str] = {}
    for start in arriving:
        name = start
        while name in links and name not in walked:
            walked[name] = start
            name = links[name]
        # There is a cycle only if the walk ended at a run that this same walk had visited.
        while walked.get(name) == start and name not in cyclic:
            cyclic.add(name)
            name = links[name]
    return cyclic & arriving.keys()


def _stored_links(tx: Tx, names: set[str]) -> dict[str, str]:
    step = sa.select(runs.c.external_id, runs.c.retry_of).where(runs.c.project_id == tx.project.id)
    chain = step.where(in_list(tx.session, runs.c.external_id, names)).cte(recursive=True)
    chain = chain.union(step.join(chain, runs.c.external_id == chain.c.retry_of))
    return {name: earlier for name, earlier in tx.rows(sa.select(chain)) if earlier}


def attempts_around(tx: Tx, run_id: str) -> list[Attempt]:
    """The run, and the attempts before and after it, oldest first."""
    found: dict[str, Attempt] = {}
    frontier = {run_id}
    columns = ("external_id", "retry_of", "started_at", "outcome", "superseded")
    query = sa.select(*runs.c[*columns]).where(runs.c.project_id == tx.project.id)
    while frontier and len(found) < _MOST_ATTEMPTS_SHOWN:
        near = sa.union(*(query.where(runs.c[name].in_(frontier)) for name in columns[:2]))
        rows = tx.rows(near.limit(_MOST_ATTEMPTS_SHOWN))
        new = [Attempt(*row) for row in rows if row.external_id not in found]
        found.update({attempt.id: attempt for attempt in new})
        frontier = {name for each in new for name in (each.id, each.retry_of) if name}

    def depth(attempt: Attempt) -> int:
        return 1 + depth(found[attempt.retry_of]) if attempt.retry_of in found else 0

    return sorted(found.values(), key=lambda attempt: (depth(attempt), attempt.started_at))
