"""The list of things to fix: topics and findings' causes, by the users affected lately."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from enum import IntEnum, StrEnum
from functools import cached_property
from itertools import islice

import sqlalchemy as sa
from pydantic import BaseModel, Field

from demur.queries.conditions import Condition, default_source, run_conditions, time_extent
from demur.rules.filters import RunFilters
from demur.rules.findings import FindingKind
from demur.rules.instants import END_OF_TIME, EPOCH, MICROSECOND, now
from demur.rules.vocabulary import Rating, Source
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import Topic, runs, topics
from demur.topics.advice import Action, Advice
from demur.topics.counts import Impact, belongs_to, count_cases, read_impacts
from demur.topics.evidence import advise_on_finding, advise_on_refusals, latest_finding
from demur.topics.fixes import count_runs, follow_fix, traffic_of
from demur.topics.outcomes import FixResult, Result
from demur.topics.questions import read_titles
from demur.topics.worker import count_waiting, first_waiting

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_LATELY = timedelta(days=30)
_MOST_SLICES = 31
_MOST_IN_HOURS = timedelta(days=7)
_MOST_LOOKED_AT = 30
_LATEST_FIXES = 5
# A topic has stopped once it has been quiet this long, while this many more were to be expected.
_QUIET, _EXPECTED = timedelta(days=3), 8
_GONE = Advice(Action.NOTHING, "Nothing to do", "None of its runs pass these filters.")
_NO_IMPACT = Impact()
_NO_WORK = (Action.NOTHING, Action.GIVE_CAUSE)


class TopicStatus(StrEnum):
    OPEN = "open"
    FIXED = "fixed"
    IGNORED = "ignored"
    REGRESSED = "regressed"


class _Group(IntEnum):
    """The parts of the list, in their order."""

    OCCURRING = 0
    FIXED = 1
    STOPPED = 2
    IGNORED = 3


class TopicRow(BaseModel):
    id: int
    title: str
    status: TopicStatus
    refusals: int = Field(description="Those that pass the filters. For a cause, its runs.")
    users: int = Field(description="The distinct `user_id`s among them.")
    advice: str
    action: Action
    needs_work: bool = Field(description="Not ignored, fixed, stopped or rightly refused.")
    finding: FindingKind | None = Field(description="For a finding's cause, its kind.")
    recent_refusals: int = Field(description="From `since` to `until`.")
    recent_users: int
    thumbs_down: int = Field(description="Of the runs counted in `refusals`.")
    trend: list[int] = Field(description="For each `trend_hours` from `since` on.")
    stopped: bool = Field(description="Nobody marked it fixed, but it no longer occurs.")
    note: str | None
    fixed_at: datetime | None
    fix: FixResult | None
    before: float | None = Field(description="Refusals per thousand runs before the fix.")
    after: float | None = Field(description="Refusals per thousand runs since the fix.")


class TopicList(BaseModel):
    items: list[TopicRow]
    total: int
    source: Source
    since: datetime
    until: datetime
    trend_hours: int
    waiting: int = Field(description="Refusals and findings that are in no topic yet.")

    @property
    def last_moment(self) -> datetime:
        """`until` is not in the period, and may be the first moment of the next day."""
        return self.until - MICROSECOND


def list_topics(tx: Tx, filters: RunFilters, limit: int, *, only_recent: bool = False) -> TopicList:
    """`only_recent` leaves older runs out of the counts, and so has less to read."""
    ranking = Ranking(tx, filters, only_recent)
    return ranking.listed(ranking.rows(ranking.page(0, limit)))


def list_pressing(tx: Tx, filters: RunFilters, limit: int) -> TopicList:
    ranking = Ranking(tx, filters)
    return ranking.listed(ranking.pressing(limit))


def read_topic(tx: Tx, topic: Topic, filters: RunFilters) -> TopicRow:
    return Ranking(tx, filters, only_recent=False, only=topic.id).rows([topic.id])[0]


class Ranking:
    def __init__(
        self, tx: Tx, filters: RunFilters, only_recent: bool = True, only: int | None = None
    ) -> None:
        self._tx = tx
        self._source = default_source(tx, filters)
        self._filters = filters = filters.replace(source=self._source)
        traffic = traffic_of(filters).replace(start=filters.start, end=filters.end)
        first, last = time_extent(tx, traffic) or (now(), now())
        self.until = last.replace(minute=0, second=0, microsecond=0) + _HOUR
        self.edges = _slices(first, self.until, whole=filters.start is not None)
        self.since, self.trend_hours = self.edges[0], (self.edges[1] - self.edges[0]) // _HOUR
        lately = filters.replace(start=filters.start or self.since)
        self._recent = read_impacts(tx, lately, only)
        is_whole = only_recent or first >= self.edges[0]
        self._whole = self._recent if is_whole else read_impacts(tx, filters, only)
        self._counted = lately if only_recent else filters
        self._fixes: dict[int, FixResult | None] = {}

    def page(self, start: int, end: int) -> list[int]:
        return list(islice(self._order(), start, end))

    def pressing(self, limit: int) -> list[TopicRow]:
        """The first rows that need work. Rows that need none can rank high, and are passed over."""
        keys, found = islice(self._order(), _MOST_LOOKED_AT), list[TopicRow]()
        while more := list(islice(keys, limit - len(found))):
            found += (row for row in self.rows(more) if row.needs_work)
        return found

    def latest_fixes(self) -> list[int]:
        fixed = [(t.fixed_at, key) for key, t in self._acted_on.items() if t.fixed_at]
        return [key for _, key in sorted(fixed, reverse=True) if key in self._keys][:_LATEST_FIXES]

    def listed(self, rows: list[TopicRow]) -> TopicList:
        return TopicList(
            items=rows,
            total=len(self._keys),
            source=self._source,
            since=self.since,
            until=self.until,
            trend_hours=self.trend_hours,
            waiting=count_waiting(self._tx),
        )

    def rows(self, ids: Sequence[int]) -> list[TopicRow]:
        query = sa.select(Topic).where(in_list(self._tx.session, topics.c.id, ids))
        found = {topic.id: topic for topic in self._tx.values(query)}
        titles = read_titles(self._tx, found.values())
        return [self._row(found[key], titles[key]) for key in ids]

    def _row(self, topic: Topic, title: str) -> TopicRow:
        recent, whole = (each.get(topic.id, _NO_IMPACT) for each in (self._recent, self._whole))
        fix, kind, advice = self._fix(topic), None, _GONE
        if not topic.cause_digest:
            advice = self._advise(topic) if whole.runs else _GONE
        elif finding := latest_finding(self._tx, topic.id):
            kind, advice = finding.kind, advise_on_finding(finding)
        stopped = topic.status == "open" and self._has_stopped(topic.id)
        is_open = self._has_failed(topic) if fix else topic.status == "open" and not stopped
        sentence = f"{advice.what}. {advice.why}".strip()
        if fix and not is_open:
            sentence = fix.sentence
        elif stopped:
            sentence = "Nothing to do for now. It no longer occurs; if you fixed it, mark the date."
        return TopicRow(
            id=topic.id,
            title=title,
            status=TopicStatus(
                "regressed" if fix and fix.result == Result.REGRESSED else topic.status
            ),
            refusals=whole.runs,
            users=whole.users,
            advice=sentence,
            action=Action.NOTHING if stopped or (fix and not is_open) else advice.action,
            needs_work=is_open and advice.action not in _NO_WORK,
            finding=kind,
            recent_refusals=recent.runs,
            recent_users=recent.users,
            thumbs_down=self._thumbs_down(topic),
            trend=count_cases(self._tx, topic, self._filters, self.edges),
            stopped=stopped,
            note=topic.note,
            fixed_at=topic.fixed_at,
            fix=fix,
            before=fix.before if fix else None,
            after=fix.after if fix else None,
        )

    def _advise(self, topic: Topic) -> Advice:
        """Verdicts from before a fix would ask again for an article that has been published."""
        conditions, refusals = [*self._conditions, *belongs_to(topic)], self._whole[topic.id].runs
        if topic.fixed_at:
            conditions.append(runs.c.started_at >= topic.fixed_at)
            [refusals] = count_cases(self._tx, topic, self._counted, (topic.fixed_at, END_OF_TIME))
        return advise_on_refusals(self._tx, conditions, refusals)

    def _thumbs_down(self, topic: Topic) -> int:
        if self._counted.feedback and Rating.DOWN not in self._counted.feedback:
            return 0
        return count_cases(self._tx, topic, self._counted.replace(feedback=[Rating.DOWN.value]))[0]

    def _fix(self, topic: Topic) -> FixResult | None:
        if topic.id not in self._fixes:
            self._fixes[topic.id] = follow_fix(self._tx, topic, self._filters)
        return self._fixes[topic.id]

    def _has_failed(self, topic: Topic) -> bool:
        fix = self._fix(topic)
        return fix is not None and fix.result in (Result.DID_NOT_WORK, Result.REGRESSED)

    def _has_stopped(self, key: int) -> bool:
        if (impact := self._recent.get(key)) is None:
            return key in self._whole
        quiet_since = EPOCH + (impact.last_day + 1) * _DAY
        if self._placed_until - quiet_since < _QUIET:
            return False
        after, end = (bisect_left(self.edges, each) for each in (quiet_since, self._placed_until))
        return impact.runs * sum(self._runs[after:end]) > _EXPECTED * sum(self._runs[:after])

    def _order(self) -> Iterator[int]:
        """Lazy, because it takes queries to tell the group of a row that was fixed."""
        later = []
        for key in sorted(self._keys, key=self._size, reverse=True):
            if self._group(key) == _Group.OCCURRING:
                yield key
            else:
                later.append(key)
        yield from sorted(later, key=self._group)

    def _size(self, key: int) -> tuple[int, ...]:
        recent = self._recent.get(key, _NO_IMPACT)
        return recent.affected, recent.runs, self._whole.get(key, recent).runs, -key

    def _group(self, key: int) -> _Group:
        if (topic := self._acted_on.get(key)) is None:
            return _Group.STOPPED if self._has_stopped(key) else _Group.OCCURRING
        if topic.status == "ignored":
            return _Group.IGNORED
        return _Group.OCCURRING if self._has_failed(topic) else _Group.FIXED

    @cached_property
    def _conditions(self) -> list[Condition]:
        return run_conditions(self._tx, self._counted)

    @cached_property
    def _keys(self) -> set[int]:
        """A fix that worked leaves no runs, and is still listed unless filters leave it out."""
        if self._filters != RunFilters(source=Source.LIVE):
            return set(self._whole)
        return set(self._whole) | {key for key, topic in self._acted_on.items() if topic.fixed_at}

    @cached_property
    def _acted_on(self) -> dict[int, Topic]:
        query = sa.select(Topic).where(
            topics.c.project_id == self._tx.project.id,
            topics.c.merged_into.is_(None),
            topics.c.status != "open",
        )
        return {topic.id: topic for topic in self._tx.values(query)}

    @cached_property
    def _placed_until(self) -> datetime:
        """Later refusals may have no topic yet, so a topic's silence after this tells nothing."""
        return min(first_waiting(self._tx, self.since) or self.until, self.until)

    @cached_property
    def _runs(self) -> list[int]:
        return count_runs(self._tx, traffic_of(self._filters), self.edges)


def _slices(first: datetime, end: datetime, *, whole: bool) -> list[datetime]:
    """Equal slices of whole hours or of whole UTC days, which can be read from the counts."""
    start = first if whole else max(first, end - _LATELY)
    unit = _DAY if end - start > _MOST_IN_HOURS else _HOUR
    start -= (start - EPOCH) % unit
    width = -(-(end - start) // (_MOST_SLICES * unit)) * unit
    return [start + n * width for n in range(-(-(end - start) // width) + 1)]
