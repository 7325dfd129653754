"""Suggestions about refusals, as columns of a query on runs. None saw its run's label."""

import sqlalchemy as sa

from demur.rules.vocabulary import JudgeTask
from demur.storage.store import Tx, cached_per_transaction
from demur.storage.tables import runs
from demur.storage.tables.embeddings import ItemOpinion, item_vectors, run_vectors
from demur.storage.tables.judge import SuggestionState, suggestions

_IS_ABOUT_A_REFUSAL = suggestions.c.subject == JudgeTask.REFUSAL.value
_LATEST_JUDGE = (
    sa.select(suggestions.c.model)
    .where(suggestions.c.project_id == sa.bindparam("project"), _IS_ABOUT_A_REFUSAL)
    .where(suggestions.c.state == SuggestionState.GIVEN.value)
    .order_by(suggestions.c.id.desc())
    .limit(1)
)
_HAS_ITEM_VECTORS = sa.select(
    sa.exists().where(item_vectors.c.project_id == sa.bindparam("project"))
)
_OF_RUN = sa.select(run_vectors.c.opinion).where(run_vectors.c.run_id == runs.c.id).limit(1)
ITEM_OPINION = _OF_RUN.scalar_subquery()
# Two strata, so that neither is likely to have too few labels.
_BLAMING = (ItemOpinion.FALSE_REFUSAL, ItemOpinion.MAYBE_FALSE_REFUSAL)
_STRATA = {each.value: "false" if each in _BLAMING else "other" for each in ItemOpinion}
_ITEM_STRATUM = _OF_RUN.with_only_columns(
    sa.case(_STRATA, value=run_vectors.c.opinion)
).scalar_subquery()


@cached_per_transaction
def latest_judge(tx: Tx) -> str | None:
    """Only one model's suggestions are used: labelled runs would keep an earlier model's."""
    model: str | None = tx.value(_LATEST_JUDGE, project=tx.project.id)
    return model


@cached_per_transaction
def has_item_opinions(tx: Tx) -> bool:
    return bool(tx.value(_HAS_ITEM_VECTORS, project=tx.project.id))


def stratum_column(tx: Tx) -> sa.ColumnElement[str]:
    """By the judge's suggestion or, with no judge, by the most similar golden item's."""
    by_items = latest_judge(tx) is None and has_item_opinions(tx)
    return _ITEM_STRATUM if by_items else suggestion_column(tx)


def suggestion_column(tx: Tx, name: str = "opinion") -> sa.ColumnElement[str]:
    """A field of the judge's suggestion for each run, or null."""
    if (model := latest_judge(tx)) is None:
        return sa.cast(sa.null(), sa.String)
    of_run = (suggestions.c.run_id == runs.c.id, suggestions.c.revision == runs.c.revision)
    by_judge = (suggestions.c.model == model, suggestions.c.reference == "", _IS_ABOUT_A_REFUSAL)
    return sa.select(suggestions.c[name]).where(*of_run, *by_judge).scalar_subquery()
