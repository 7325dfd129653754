"""Turning filters into SQL, over the runs or over their rollups."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from demur.queries.ranges import TimeRange, within
from demur.queries.time_buckets import HOUR
from demur.queries.topics import in_topics
from demur.rules.filters import LATEST_EVAL, NONE, NOT_SET, RunFilters
from demur.rules.findings import FindingReview
from demur.rules.instants import END_OF_TIME, EPOCH, to_microseconds
from demur.rules.redaction import pseudonym
from demur.rules.vocabulary import AGENT_DIMENSIONS, DIMENSION_COLUMNS, ReasonCode, Source, Verdict
from demur.storage import search
from demur.storage.store import Tx, cached_per_transaction
from demur.storage.tables import (
    feedback,
    findings,
    golden_items,
    rollups,
    run_tags,
    runs,
    subtotals,
)
from demur.storage.tables.runs import doubtful_time_sql
from demur.storage.tables.verification import gate_calls

Condition = sa.ColumnElement[bool]

UNDISMISSED = findings.c.review.is_distinct_from(FindingReview.DISMISSED.value)
# Untyped, or SQLAlchemy would add `= 1` and SQLite would not use its partial index.
TIME_IS_DOUBTFUL: Condition = sa.literal_column(doubtful_time_sql("run."))
TRUSTED_TIME = sa.case((TIME_IS_DOUBTFUL, runs.c.received_at), else_=runs.c.started_at)

_FIRST_DOUBTFUL = sa.select(sa.func.min(runs.c.started_at)).where(
    runs.c.project_id == sa.bindparam("project"), TIME_IS_DOUBTFUL
)
_UNFILTERED = RunFilters()
_NAME_FILTERS = (*DIMENSION_COLUMNS, "golden_set")
_ENUM_FILTERS = ("outcome", "verdict", "reason_code")
_BOOLEAN_FILTERS = ("maybe_retrieval_miss", "disputed")
_BY_VERDICT = ("answerable", "unanswered")
_ANSWERS_TO_FAIR_QUESTIONS = (Verdict.CORRECT_ANSWER, Verdict.WRONG_ANSWER, Verdict.UNGRADED_ANSWER)
_SUBTOTAL_FILTERS = {"start", "end", "source", *DIMENSION_COLUMNS}
_OTHER_ROLLUP_FILTERS = {"golden_set", *_ENUM_FILTERS, *_BOOLEAN_FILTERS, *_BY_VERDICT}
_ROLLUP_FILTERS = {subtotals: _SUBTOTAL_FILTERS, rollups: _SUBTOTAL_FILTERS | _OTHER_ROLLUP_FILTERS}


def rollup_for(filters: RunFilters, by: Sequence[str] = ()) -> sa.Table | None:
    """The smallest rollup table that has the columns for these filters and this grouping."""
    needed = {name for name, value in filters if value is not None and value != []}.union(by)
    return next((table for table, has in _ROLLUP_FILTERS.items() if needed <= has), None)


def rollups_can_answer(filters: RunFilters) -> bool:
    return rollup_for(filters) is not None


def run_conditions(
    tx: Tx, filters: RunFilters, *, with_superseded: bool = False
) -> list[Condition]:
    """Conditions for the runs that pass the filters. Only the funnel includes superseded runs."""
    filters = resolve_latest(tx, filters)
    conditions = facet_conditions(tx, runs, filters)
    if not with_superseded:
        conditions.append(~runs.c.superseded)
    if filters.start:
        conditions.append(runs.c.started_at >= filters.start)
    if filters.end:
        conditions.append(runs.c.started_at < filters.end)
    if filters.conversation_id:
        conditions.append(runs.c.conversation_id.in_(_as_stored(filters.conversation_id)))
    if filters.user_id:
        conditions.append(runs.c.user_id.in_(_as_stored(filters.user_id)))
    if filters.topic:
        conditions.append(in_topics(tx, filters.topic))
    if filters.feedback:
        conditions.append(_has_rating(filters.feedback))
    if filters.prompt_digest:
        conditions.append(runs.c.prompt_digest.in_(filters.prompt_digest))
    if filters.verdict_source:
        whose = sa.func.coalesce(runs.c.verdict_source, NONE)
        conditions.append(whose.in_(filters.verdict_source))
    if filters.contradicts_golden is not None:
        conditions.append(runs.c.contradicts_golden == filters.contradicts_golden)
    if filters.doubtful_time is not None:
        conditions.append(TIME_IS_DOUBTFUL if filters.doubtful_time else ~TIME_IS_DOUBTFUL)
    if filters.golden_id:
        items = sa.select(golden_items.c.id).where(
            golden_items.c.external_id.in_(filters.golden_id)
        )
        conditions.append(runs.c.golden_item_id.in_(items))
    if filters.tag:
        tagged = sa.select(run_tags.c.run_id).where(run_tags.c.tag.in_(filters.tag))
        conditions.append(runs.c.id.in_(tagged))
    if filters.finding:
        found = sa.select(findings.c.run_id).where(
            findings.c.project_id == tx.project.id,
            findings.c.kind.in_(filters.finding),
            UNDISMISSED,
        )
        conditions.append(runs.c.id.in_(found))
    if filters.gate_result:
        refused_by = gate_calls.c.stopped_by.in_(filters.gate_result) & (
            gate_calls.c.stage == "refused"
        )
        ended = sa.select(gate_calls.c.run_id).where(
            gate_calls.c.stage.in_(filters.gate_result) | refused_by
        )
        conditions.append(runs.c.id.in_(ended.correlate(None)))
    if filters.q:
        conditions.append(_is_found(tx, filters.q))
    return conditions


def _as_stored(ids: Sequence[str]) -> list[str]:
    """Redaction replaces an id that holds personal data with its pseudonym."""
    return [*ids, *map(pseudonym, ids)]


def _has_rating(ratings: Sequence[str]) -> Condition:
    rated, wanted = sa.select(feedback.c.run_id).correlate(None), feedback.c.rating.in_(ratings)
    if NONE in ratings:
        return ~sa.exists().where(feedback.c.run_id == runs.c.id, ~wanted).correlate(runs)
    return runs.c.id.in_(rated.where(wanted))


def _is_found(tx: Tx, text: str) -> Condition:
    by_words = search.matching_keys(tx, text)
    if is_an_id(tx, text):
        by_id = _keys_by_id(tx, text)
        return runs.c.id.in_(sa.union_all(*by_id, *([] if by_words is None else [by_words])))
    return sa.true() if by_words is None else runs.c.id.in_(by_words)


@cached_per_transaction
def is_an_id(tx: Tx, text: str) -> bool:
    """Whether it is the id of a run, a user or a conversation."""
    return tx.value(sa.union_all(*_keys_by_id(tx, text)).limit(1)) is not None


def _keys_by_id(tx: Tx, text: str) -> list[sa.Select[Any]]:
    """One query for each column, so that each uses its index."""
    named, ids = runs.alias("named"), _as_stored([text, text.strip()])
    return [
        sa.select(named.c.id).where(named.c.project_id == tx.project.id, column.in_(ids))
        for column in named.c["external_id", "user_id", "conversation_id"]
    ]


def facet_conditions(tx: Tx, table: sa.Table, filters: RunFilters) -> list[Condition]:
    """Conditions on the columns that runs and rollups share. Those the table lacks are skipped."""
    return _facet_conditions(tx.project.id, table, filters)


def _facet_conditions(project_id: int, table: sa.Table, filters: RunFilters) -> list[Condition]:
    conditions = [table.c.project_id == project_id]
    for names, unset in ((_NAME_FILTERS, NOT_SET), (_ENUM_FILTERS, NONE)):
        for name in names:
            if (values := getattr(filters, name)) and name in table.c:
                stored = ["" if value == unset else str(value) for value in values]
                conditions.append(table.c[name].in_(stored))
    for name in _BOOLEAN_FILTERS:
        if (wanted := getattr(filters, name)) is not None and name in table.c:
            conditions.append(table.c[name] == wanted)
    if filters.source:
        is_live = table.c.eval_id == ""
        conditions.append(is_live if filters.source == Source.LIVE else ~is_live)
    if filters.selects_by_verdict and "verdict" in table.c:
        conditions += _verdict_conditions(table, filters)
    return conditions


def _verdict_conditions(table: sa.Table, filters: RunFilters) -> Iterator[Condition]:
    verdict, reason = table.c.verdict, table.c.reason_code
    missed = (verdict == Verdict.TRUE_REFUSAL.value) & (reason == ReasonCode.RETRIEVAL_MISS.value)
    unanswered = (verdict == Verdict.FALSE_REFUSAL.value) | missed
    answerable = unanswered | verdict.in_([each.value for each in _ANSWERS_TO_FAIR_QUESTIONS])
    if filters.unanswered is not None:
        yield unanswered if filters.unanswered else ~unanswered
    if filters.answerable is not None:
        yield answerable if filters.answerable else ~answerable & (verdict != "")


def resolve_latest(tx: Tx, filters: RunFilters) -> RunFilters:
    """Replace `eval_id=latest` by the eval it means. With no eval it stays, and matches nothing."""
    if LATEST_EVAL not in filters.eval_id:
        return filters
    latest = latest_eval(tx, filters) or LATEST_EVAL
    return filters.replace(eval_id=[latest if e == LATEST_EVAL else e for e in filters.eval_id])


@cached_per_transaction
def latest_eval(tx: Tx, filters: RunFilters) -> str | None:
    """The eval with the newest run, under the filters on dates, golden set and agent dimensions.

    Other filters look inside that eval: "the latest eval's false refusals" must not fall back to
    an older eval because the latest has none.
    """
    kept = ("start", "end", *AGENT_DIMENSIONS, "golden_set")
    scope = RunFilters(source=Source.EVAL, **{name: getattr(filters, name) for name in kept})
    newest = newest_run(tx, scope)
    return newest.eval_id if newest else None


def newest_run(tx: Tx, filters: RunFilters, *conditions: Condition) -> sa.Row[Any] | None:
    """The newest run with a trusted time. If every time is doubtful, the last run received."""
    filters = resolve_latest(tx, filters)
    newest = _first_or_last_run(tx, filters, *conditions, last=True)
    if newest and newest.started_at <= newest.received_at:
        return newest
    query = sa.select(runs).where(*run_conditions(tx, filters), *conditions)
    if newest:
        # Its clock was a little ahead. No run can have started after it was received.
        started, received = runs.c.started_at, runs.c.received_at
        query = query.where(~TIME_IS_DOUBTFUL, started >= newest.received_at)
        query = query.order_by(sa.case((started < received, started), else_=received).desc())
    else:
        query = query.where(TIME_IS_DOUBTFUL).order_by(runs.c.received_at.desc())
    return tx.session.execute(query.order_by(runs.c.id.desc()).limit(1)).first()


@cached_per_transaction
def time_extent(tx: Tx, filters: RunFilters) -> tuple[datetime, datetime] | None:
    """When the first and the last of the matching runs started, leaving out doubtful times."""
    filters = resolve_latest(tx, filters)
    first, last = (
        _first_or_last_run(tx, filters, last=False),
        _first_or_last_run(tx, filters, last=True),
    )
    return (first.started_at, last.started_at) if first and last else None


def count_doubtful_times(tx: Tx, filters: RunFilters) -> int:
    return sum(_doubtful_by_hour(tx, filters).values())


def without_doubtful_times(tx: Tx, filters: RunFilters) -> RunFilters:
    """Exclude doubtful times only if there are any, because that filter cannot use the rollups."""
    if filters.doubtful_time is None and count_doubtful_times(tx, filters):
        return filters.replace(doubtful_time=False)
    return filters


@cached_per_transaction
def _doubtful_by_hour(tx: Tx, filters: RunFilters) -> dict[int, int]:
    if not _has_doubtful_times(tx):
        return {}
    hour = sa.literal_column(f"run.started_at / {HOUR:d}", sa.BigInteger)
    query = sa.select(hour, sa.func.count()).select_from(runs).group_by(hour)
    return dict(tx.rows(query.where(*run_conditions(tx, filters), TIME_IS_DOUBTFUL)))


@cached_per_transaction
def _has_doubtful_times(tx: Tx) -> bool:
    return tx.value(_FIRST_DOUBTFUL, project=tx.project.id) is not None


def _first_or_last_run(
    tx: Tx, filters: RunFilters, *conditions: Condition, last: bool
) -> sa.Row[Any] | None:
    # The rollups give the first or last hour with a match, so the scan can start there.
    doubtful = _doubtful_by_hour(tx, filters)
    hours = hours_with_runs(tx, filters, len(doubtful) + 1, newest_first=last)
    spans = [span for span, count in hours if count > doubtful.get(span[0] // HOUR, 0)]
    if not spans:
        return None
    (start, end), (hour_start, hour_end) = bounds(filters), spans[0]
    order = (runs.c.started_at, runs.c.id)
    query = (
        sa.select(runs)
        .where(*run_conditions(tx, filters.replace(start=None, end=None)), *conditions)
        .where(within("started_at", [(start, hour_end) if last else (hour_start, end)]))
        .order_by(*(column.desc() if last else column for column in order))
    )
    if doubtful:
        query = query.where(~TIME_IS_DOUBTFUL)
    return tx.session.execute(query.limit(1)).first()


def bounds(filters: RunFilters) -> TimeRange:
    return to_microseconds(filters.start or EPOCH), to_microseconds(filters.end or END_OF_TIME)


def hours_with_runs(
    tx: Tx,
    filters: RunFilters,
    most: int,
    *,
    newest_first: bool = True,
    counting: sa.Column[int] | None = None,
) -> list[tuple[TimeRange, int]]:
    """The hours that may hold matching runs, clipped to the range, with an upper bound on each.

    The count is exact for a whole hour, if the rollups know all the filters.
    """
    query = _busy_hours(tx.project.id, _facets_of(filters), newest_first, counting)
    start, end = bounds(filters)
    rows = tx.rows(query, start=start, end=end, most=most)
    return [((max(hour, start), min(hour + HOUR, end)), int(n)) for hour, n in rows]


def _facets_of(filters: RunFilters) -> RunFilters:
    names = _ROLLUP_FILTERS[rollups] - {"start", "end"}
    return _UNFILTERED.replace(**{name: getattr(filters, name) for name in names})


@lru_cache(maxsize=256)
def _busy_hours(
    project_id: int, facets: RunFilters, newest_first: bool, counting: sa.Column[int] | None
) -> sa.Executable:
    """Cached, because building the statement takes longer than running it."""
    table = subtotals if counting is not None or rollup_for(facets) is subtotals else rollups
    counted = table.c.runs if counting is None else counting
    at = sa.type_coerce(table.c.started_at, sa.BigInteger)
    start, end = (sa.bindparam(name, type_=sa.BigInteger) for name in ("start", "end"))
    passing = sa.select(at).where(*_facet_conditions(project_id, table, facets), counted > 0)
    passing = passing.order_by(at.desc() if newest_first else at)
    # Find the first matching day, then its hours: there are far fewer days to scan.
    days = passing.where(table.c.hours == 24, at > start - 24 * HOUR, at < end)
    day = days.limit(1).correlate(None).scalar_subquery()
    if newest_first:
        stretch = (
            at > start - HOUR,
            at < sa.case((end < day + 24 * HOUR, end), else_=day + 24 * HOUR),
        )
    else:
        stretch = (at > sa.case((start > day, start), else_=day) - HOUR, at < end)
    hours = passing.where(table.c.hours == 1, day.is_not(None), *stretch)
    return hours.add_columns(sa.func.sum(counted)).group_by(at).limit(sa.bindparam("most"))


def default_source(tx: Tx, filters: RunFilters) -> Source:
    """Live traffic, unless an eval is asked for or evals are all that there is."""
    if filters.source:
        return filters.source
    has_live = time_extent(tx, filters.replace(source=Source.LIVE))
    only_evals = not has_live and latest_eval(tx, filters)
    return Source.EVAL if filters.eval_id or only_evals else Source.LIVE
