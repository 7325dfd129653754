"""What lies behind a comparison: the items that flipped, and the two system prompts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from demur.rules.filters import RunFilters
from demur.rules.paired import RIGHT, Attempt, Pair, count
from demur.rules.text_diff import Piece, diff
from demur.rules.vocabulary import REFUSALS, Verdict
from demur.storage.bodies import load_bodies
from demur.storage.dialect import among
from demur.storage.listing import newest_keys
from demur.storage.selection import without_doubtful_times
from demur.storage.store import Tx
from demur.storage.tables import runs

_RUNS_READ_FOR_A_PROMPT = 50


@dataclass(frozen=True)
class Showing:
    """How one side did on an item, with its latest run that shows the flip."""

    attempts: int
    refused: int
    right: int
    run_id: str
    verdict: Verdict
    output: str | None


@dataclass(frozen=True)
class Flip:
    question: str | None
    improved: bool
    a: Showing
    b: Showing


@dataclass(frozen=True)
class Prompts:
    a: str | None
    b: str | None
    # Whether the latest runs of either side had several system prompts.
    varies: bool
    diff: list[Piece]


def read_flips(tx: Tx, pairs: Sequence[Pair], limit: int, offset: int = 0) -> list[Flip]:
    """Regressions first."""
    flipped = [judged for pair in pairs if (judged := pair.judged()).gain]
    chosen = sorted(flipped, key=lambda pair: pair.gain > 0)[offset : offset + limit]
    examples = [
        (_example(pair.a, right=pair.gain < 0), _example(pair.b, right=pair.gain > 0))
        for pair in chosen
    ]
    keys = [attempt.run_id for both in examples for attempt in both]
    said = {key: body.transcript for key, body in load_bodies(tx, keys).items()}
    query = sa.select(runs.c.id, runs.c.external_id).where(among(tx.session, runs.c.id, keys))
    ids = dict(tx.rows(query))

    def showing(attempts: Sequence[Attempt], example: Attempt) -> Showing:
        counts = (len(attempts), count(attempts, REFUSALS), count(attempts, RIGHT))
        run, verdict = said[example.run_id], Verdict(str(example.verdict))
        return Showing(*counts, ids[example.run_id], verdict, run.output or run.reason)

    return [
        Flip(said[b.run_id].input, pair.gain > 0, showing(pair.a, a), showing(pair.b, b))
        for pair, (a, b) in zip(chosen, examples, strict=True)
    ]


def _example(attempts: Sequence[Attempt], *, right: bool) -> Attempt:
    return next(attempt for attempt in attempts if (attempt.verdict in RIGHT) == right)


def read_prompts(tx: Tx, a: RunFilters, b: RunFilters) -> Prompts:
    """For each side, the commonest system prompt of its latest runs."""
    used = [_recent_prompts(tx, filters) for filters in (a, b)]
    before, after = (each.most_common(1)[0][0] if each else None for each in used)
    pieces = diff(before, after) if before and after else []
    return Prompts(before, after, any(len(each) > 1 for each in used), pieces)


def _recent_prompts(tx: Tx, filters: RunFilters) -> Counter[str]:
    latest = newest_keys(tx, without_doubtful_times(tx, filters), _RUNS_READ_FOR_A_PROMPT)
    bodies = load_bodies(tx, latest)
    return Counter(filter(None, (bodies[key].transcript.system_prompt for key in latest)))
