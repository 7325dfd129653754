"""What lies behind a comparison: the items that flipped, and the two system prompts."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from demur.compare.paired import RIGHT, ItemPair, ItemRun, count, counted_as
from demur.compare.text_diff import Piece, diff
from demur.queries.conditions import without_doubtful_times
from demur.queries.run_list import newest_keys
from demur.rules.filters import RunFilters
from demur.rules.rates import FORMULAS
from demur.rules.vocabulary import REFUSALS, Verdict
from demur.storage.bodies import load_bodies
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import runs

_RUNS_READ_FOR_A_PROMPT = 50
# For each count of items, whether an item with a given gain belongs in it.
ITEM_COUNTS: dict[str, Callable[[int], bool]] = {
    "shared": lambda _: True,
    "improved": lambda gain: gain > 0,
    "regressed": lambda gain: gain < 0,
}


@dataclass(frozen=True)
class Showing:
    """How one side did on an item, with its latest run that shows the flip."""

    attempts: int
    refused: int
    right: int
    run_id: str
    verdict: Verdict
    output: str | None
    ungraded: int
    retrieval_miss: bool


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


def read_flips(tx: Tx, pairs: Sequence[ItemPair], limit: int, offset: int = 0) -> list[Flip]:
    """Regressions first."""
    flipped = [pair.judged for pair in pairs if pair.judged.gain]
    chosen = sorted(flipped, key=lambda pair: pair.gain > 0)[offset : offset + limit]
    examples = [pair.examples() for pair in chosen]
    keys = [attempt.run_key for both in examples for attempt in both]
    said = {key: body.transcript for key, body in load_bodies(tx, keys).items()}
    query = sa.select(runs.c.id, runs.c.external_id).where(in_list(tx.session, runs.c.id, keys))
    ids = dict(tx.rows(query))

    def showing(attempts: Sequence[ItemRun], example: ItemRun) -> Showing:
        run = said[example.run_key]
        return Showing(
            attempts=len(attempts),
            refused=count(attempts, REFUSALS),
            right=count(attempts, RIGHT),
            ungraded=count(attempts, [Verdict.UNGRADED_ANSWER]),
            run_id=ids[example.run_key],
            verdict=Verdict(str(example.verdict)),
            retrieval_miss=example.is_retrieval_miss,
            output=run.output or run.reason,
        )

    return [
        Flip(said[b.run_key].input, pair.gain > 0, showing(pair.a, a), showing(pair.b, b))
        for pair, (a, b) in zip(chosen, examples, strict=True)
    ]


def attempts_behind(pairs: Sequence[ItemPair], figure: str) -> tuple[list[ItemRun], list[ItemRun]]:
    """On each side, the runs in a paired rate's denominator, or one for each item in a count."""
    if figure in FORMULAS:
        formula = FORMULAS[figure]
        used = [pair.used_for(formula) for pair in pairs]
        return (
            counted_as([each for pair in used for each in pair.a], formula.denominator),
            counted_as([each for pair in used for each in pair.b], formula.denominator),
        )
    judged = [pair.judged for pair in pairs if pair.judged.a]
    examples = [pair.examples() for pair in judged if ITEM_COUNTS[figure](pair.gain)]
    return [a for a, _ in examples], [b for _, b in examples]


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
