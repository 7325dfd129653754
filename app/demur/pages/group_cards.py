"""A group of refusals as the Groups screen shows it."""

from dataclasses import dataclass

import sqlalchemy as sa
from markupsafe import Markup

from demur.golden.items import StoredItem, find_item
from demur.pages.highlights import mark_differences
from demur.pages.run_detail import RunWithItem, read_with_item
from demur.review.differences import numbers_conflict
from demur.review.groups import Group
from demur.review.suggested_items import SuggestedItem, suggest
from demur.rules.vocabulary import Outcome
from demur.storage.bodies import load_bodies
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import runs

_QUESTION_SHOWN = 400


@dataclass(frozen=True)
class MemberRow:
    id: str
    question: Markup
    has_other_numbers: bool
    is_follow_up: bool
    suggested: SuggestedItem | None

    @property
    def is_ticked(self) -> bool:
        too_early = self.suggested and not self.suggested.implied
        return not (self.has_other_numbers or too_early)

    @property
    def maybe_retrieval_miss(self) -> bool:
        implied = self.suggested.implied if self.suggested else None
        return implied is not None and implied.maybe_retrieval_miss


@dataclass(frozen=True)
class GroupCard:
    item: StoredItem | None
    first: RunWithItem
    members: list[MemberRow]
    # One verdict can fit them all only if the agent was shown the same each time.
    shares_context: bool


def read_card(tx: Tx, group: Group, viewer: str) -> GroupCard:
    item = find_item(tx, group.item.set, group.item.id) if group.item else None
    heading = item.question if item else group.runs[0].input or ""
    chosen = in_list(tx.session, runs.c.external_id, [run.id for run in group.runs])
    query = sa.select(*runs.c["id", "external_id", "outcome", "started_at"])
    found = tx.rows(query.where(runs.c.project_id == tx.project.id, chosen))
    rows, bodies = {row.external_id: row for row in found}, load_bodies(tx, [r.id for r in found])
    members, contexts = [], set()
    for run in group.runs:
        row, question = rows[run.id], run.input or ""
        said = bodies[row.id].transcript
        contexts.add(None if said.context is None else tuple(said.context))
        shown = question[:_QUESTION_SHOWN] + ("…" if question[_QUESTION_SHOWN:] else "")
        members.append(
            MemberRow(
                run.id,
                mark_differences(shown, heading),
                numbers_conflict(question, heading),
                said.is_follow_up,
                suggest(tx, item, Outcome(row.outcome), bodies[row.id], row.started_at)
                if item
                else None,
            )
        )
    first = read_with_item(tx, group.runs[0].id, viewer)
    return GroupCard(item, first.guided_by(item) if item else first, members, len(contexts) == 1)
