"""Turning labelled runs into golden items."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from demur import grading
from demur.embeddings.encoders import Encoder
from demur.errors import InvalidInputError
from demur.golden.contradictions import REVIEWERS_CAUSE
from demur.grading.candidates import items_asking, later_turns
from demur.queries.conditions import Condition, run_conditions
from demur.review.golden_links import make_item
from demur.review.merging import merge
from demur.rules.answerability import is_answerable
from demur.rules.filters import RunFilters
from demur.rules.golden_item import Item
from demur.rules.vocabulary import BY_PEOPLE
from demur.storage.bodies import load_bodies
from demur.storage.dialect import in_list
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import runs

# As many as one page can show.
MOST_RUNS = 1000
# Few enough that a label or a batch of runs never waits long for the write lock.
_ITEMS_AT_ONCE = 5
_LABELLED = runs.c.verdict_source.in_(list(map(str, BY_PEOPLE)))
_HAS_QUESTION = runs.c.text_dropped_at.is_(None) & runs.c.question_key.is_not(None)


@dataclass(frozen=True)
class Asked:
    """One wording, and the labelled runs that have it."""

    question: str
    run_ids: list[str]
    verdicts: frozenset[str]
    # What the labels say of whether it is answerable: nothing, one thing, or both.
    opinions: frozenset[bool]

    @property
    def answerable(self) -> bool | None:
        return next(iter(self.opinions)) if len(self.opinions) == 1 else None


@dataclass(frozen=True)
class Draft:
    """An item to be. Its first wording becomes its question."""

    asked: list[Asked]
    answerable: bool | None
    id: str | None = None

    @property
    def run_ids(self) -> list[str]:
        return [run_id for each in self.asked for run_id in each.run_ids]

    def item(self) -> Item:
        question, *wordings = (each.question for each in self.asked)
        return Item(question=question, wordings=wordings, answerable=bool(self.answerable))


@dataclass
class LeftOut:
    """Labelled runs that make no item."""

    has_item: int = 0
    follow_up: int = 0
    no_question: int = 0
    # Beyond the newest `MOST_RUNS`. Doing it again reaches them.
    waiting: int = 0


@dataclass(frozen=True)
class Drafts:
    drafts: list[Draft]
    left_out: LeftOut


def draft_items(project: ProjectStore, filters: RunFilters, encoder: Encoder | None) -> Drafts:
    """The most asked first. With no encoder, only runs in the same words share an item."""
    with project.read() as tx:
        asked, left_out = read_asked(tx, run_conditions(tx, filters))
    groups = [[at] for at in range(len(asked))]
    if encoder and asked:
        kinds = [(each.verdicts, each.opinions) for each in asked]
        groups = merge([each.question for each in asked], kinds, encoder)
    drafts = [Draft([asked[at] for at in group], asked[group[0]].answerable) for group in groups]
    return Drafts(sorted(drafts, key=lambda draft: -len(draft.run_ids)), left_out)


def decide(drafts: Sequence[Draft], answerable: Mapping[str, bool]) -> list[Draft]:
    """Settle the undecided drafts that have one of these runs."""
    decided = []
    for draft in drafts:
        said = {answerable[run_id] for run_id in draft.run_ids if run_id in answerable}
        if draft.answerable is None and len(said) > 1:
            cause = f"says both of runs that ask the same thing: {', '.join(draft.run_ids[:10])}"
            raise InvalidInputError.because(cause, "answerable")
        is_settled = draft.answerable is None and said
        decided.append(replace(draft, answerable=said.pop()) if is_settled else draft)
    return decided


def make_items(
    project: ProjectStore, set_name: str, drafts: Sequence[Draft], author: str
) -> list[Draft]:
    """Returns those that were made. Runs that were covered or relabelled meanwhile are left out."""
    decided, made = [draft for draft in drafts if draft.answerable is not None], []
    for at in range(0, len(decided), _ITEMS_AT_ONCE):
        batch = decided[at : at + _ITEMS_AT_ONCE]
        with project.write() as tx:
            named = in_list(tx.session, runs.c.external_id, [r for d in batch for r in d.run_ids])
            asked, _ = read_asked(tx, [runs.c.project_id == tx.project.id, named])
            now = {run_id: each for each in asked for run_id in each.run_ids}
            for draft in batch:
                still = [now[each.run_ids[0]] for each in draft.asked if each.run_ids[0] in now]
                if kept := [each for each in still if each.answerable in (None, draft.answerable)]:
                    fresh = Draft(kept, draft.answerable)
                    # The other wordings are users' words, so the links remember them.
                    item = fresh.item().model_copy(update={"wordings": []})
                    item_id = make_item(tx, fresh.run_ids, set_name, item, author)
                    made.append(replace(fresh, id=item_id))
    grading.catch_up(project)
    return made


def read_asked(tx: Tx, conditions: Sequence[Condition]) -> tuple[list[Asked], LeftOut]:
    """The questions of labelled runs that no item covers, the most asked first."""
    labelled, is_free = (*conditions, _LABELLED), runs.c.golden_item_id.is_(None)
    counts = (sa.func.count().filter(which) for which in (~is_free, is_free & ~_HAS_QUESTION))
    total, has_item, no_question = tx.rows(sa.select(sa.func.count(), *counts).where(*labelled))[0]
    query = sa.select(runs, REVIEWERS_CAUSE).where(*labelled, is_free, _HAS_QUESTION)
    rows = [row._asdict() for row in tx.rows(query.order_by(runs.c.id.desc()).limit(MOST_RUNS))]
    left_out = LeftOut(has_item, 0, no_question, total - has_item - no_question - len(rows))
    return _group(tx, rows[::-1], left_out), left_out


def _group(tx: Tx, rows: list[Any], left_out: LeftOut) -> list[Asked]:
    bodies, later = load_bodies(tx, [run["id"] for run in rows]), later_turns(tx, rows)
    holders = items_asking(tx, {run["question_key"] for run in rows})
    twins = defaultdict(list)
    for run in rows:
        transcript = bodies[run["id"]].transcript
        if not (transcript.input or "").strip():
            left_out.no_question += 1
        elif transcript.is_follow_up or run["id"] in later:
            left_out.follow_up += 1
        elif holders[run["question_key"]]:
            left_out.has_item += 1
        else:
            twins[run["question_key"]].append(run | {"question": transcript.input})
    return [_asked(its) for its in sorted(twins.values(), key=len, reverse=True)]


def _asked(twins: list[Any]) -> Asked:
    said = (is_answerable(r["verdict"], r["cause"], r["reported_reason_code"]) for r in twins)
    return Asked(
        twins[0]["question"],
        [run["external_id"] for run in twins],
        frozenset(run["verdict"] for run in twins),
        frozenset(opinion for opinion in said if opinion is not None),
    )
