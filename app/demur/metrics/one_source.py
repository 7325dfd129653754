"""Keeping evals and live traffic apart, where the filters leave the choice open."""

from demur.queries.conditions import latest_eval, time_extent
from demur.rules.filters import RunFilters
from demur.rules.vocabulary import Source
from demur.storage.store import Tx


def one_source(tx: Tx, filters: RunFilters) -> Source:
    """Live traffic, unless an eval is asked for or evals are all that there is."""
    if filters.source:
        return filters.source
    only_evals = latest_eval(tx, filters) and not time_extent(
        tx, filters.replace(source=Source.LIVE)
    )
    return Source.EVAL if filters.eval_id or only_evals else Source.LIVE
