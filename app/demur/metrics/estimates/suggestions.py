"""The judge's suggestions about refusals, as columns of a query on runs. It sees no label."""

import sqlalchemy as sa

from demur.rules.vocabulary import JudgeTask
from demur.storage.store import Tx, cached_per_transaction
from demur.storage.tables import runs
from demur.storage.tables.judge import SuggestionState, suggestions

_IS_ABOUT_A_REFUSAL = suggestions.c.subject == JudgeTask.REFUSAL.value
_LATEST_JUDGE = (
    sa.select(suggestions.c.model)
    .where(suggestions.c.project_id == sa.bindparam("project"), _IS_ABOUT_A_REFUSAL)
    .where(suggestions.c.state == SuggestionState.GIVEN.value)
    .order_by(suggestions.c.id.desc())
    .limit(1)
)


@cached_per_transaction
def latest_judge(tx: Tx) -> str | None:
    """Only one model's suggestions are used: labelled runs would keep an earlier model's."""
    model: str | None = tx.value(_LATEST_JUDGE, project=tx.project.id)
    return model


def suggestion_column(tx: Tx, name: str = "opinion") -> sa.ColumnElement[str]:
    """A field of each run's suggestion, or null."""
    if (model := latest_judge(tx)) is None:
        return sa.cast(sa.null(), sa.String)
    of_run = (suggestions.c.run_id == runs.c.id, suggestions.c.revision == runs.c.revision)
    by_judge = (suggestions.c.model == model, suggestions.c.reference == "", _IS_ABOUT_A_REFUSAL)
    return sa.select(suggestions.c[name]).where(*of_run, *by_judge).scalar_subquery()
