"""Erasing the traces in which a person is named."""

from collections.abc import Collection

import sqlalchemy as sa

from demur.runs.ingest import delete_runs
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import spans


def erase_traces(
    tx: Tx,
    users: Collection[str],
    conversations: Collection[str],
    took_part: Collection[str],
    besides: Collection[int],
) -> int:
    """Delete each trace in which a span names one of the users or conversations, and its run.

    A trace that names no user goes too if it is of a conversation in which one of the users
    `took_part`. Returns how many runs were deleted. A run that was labelled before a span named its
    user does not hold the user's id, so it is only found here. The runs `besides`, and so their
    spans, are left for the caller to delete.
    """
    in_project = spans.c.project_id == tx.project.id
    traces = sa.select(spans.c.trace_id).where(in_project)
    theirs = spans.c.trace_id.in_(traces.where(spans.c.user_id.in_(users)))
    joined = tx.values(sa.select(spans.c.conversation_id).where(in_project, theirs).distinct())
    unnamed = sa.and_(
        in_list(tx.session, spans.c.conversation_id, {*took_part, *joined} - {None}),
        spans.c.trace_id.not_in(traces.where(spans.c.user_id.is_not(None))),
    )
    named = spans.c.user_id.in_(users) | spans.c.conversation_id.in_(conversations)
    rows = tx.rows(traces.add_columns(spans.c.run_id).where(named | unnamed).distinct())
    found = [row for row in rows if row.run_id not in besides]
    keys = {row.run_id for row in found} - {None}
    delete_runs(tx, keys)
    chosen = in_list(tx.session, spans.c.trace_id, {row.trace_id for row in found})
    tx.session.execute(sa.delete(spans).where(in_project, chosen))
    return len(keys)
