"""A range of runs cut into periods: by the calendar, or by how many of the runs are judged."""

from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from functools import cache, cached_property, partial
from itertools import pairwise

import sqlalchemy as sa

from demur.metrics.estimates.inclusion import last_draw_at
from demur.metrics.estimates.strata import count_drawn
from demur.metrics.figures import Figures, FigureTable
from demur.metrics.series import edges_for
from demur.metrics.summary import counts_of
from demur.overview import binning
from demur.overview.changes import read_changes
from demur.overview.evidence import weigh
from demur.queries.conditions import resolve_latest, run_conditions
from demur.queries.counts import Cell, PeriodTallies
from demur.rules import display
from demur.rules.filters import RunFilters
from demur.rules.instants import MICROSECOND, now
from demur.rules.periods import Interval, period_edges
from demur.rules.rates import FORMULAS, Reading, Tally
from demur.rules.support import THIN, Counts, is_skewed, judged, sides_bearing_on, unjudged
from demur.rules.vocabulary import Dimension, Source
from demur.storage.store import Tx
from demur.storage.tables import runs


@dataclass(frozen=True)
class Period:
    # The part of it that has runs, in the reader's zone.
    start: datetime
    end: datetime
    # The filters that select exactly its runs.
    filters: RunFilters
    figures: Figures
    # Whether the project's reviewers label random samples, in this period or in any other.
    is_sampling: bool

    @cached_property
    def counts(self) -> Counts:
        return counts_of(self.figures)

    @property
    def name(self) -> str:
        if self.filters.eval_id:
            return ", ".join(self.filters.eval_id)
        return display.days(self.start, self.end - MICROSECOND, now().year)

    def reading(self, rate: str) -> Reading | None:
        """None if there is no figure, or it would only reflect which runs happen to be judged."""
        reading = self.figures.reading(rate)
        if reading.partial and len(sides_bearing_on(FORMULAS[rate])) > 1:
            # What a sample could not tell, a few golden verdicts beside it cannot tell either.
            lacks_estimate = self.is_sampling and not self.figures.estimates[rate]
            if lacks_estimate or is_skewed(self.counts, rate):
                return None
        return None if reading.value is None else reading

    def leaves_most_out(self, rate: str) -> bool:
        """Whether the rate speaks only for the judged runs, and they are the lesser part."""
        return self.figures.reading(rate).partial and any(
            unjudged(self.counts, side) > judged(self.counts, side)
            for side in sides_bearing_on(FORMULAS[rate])
        )

    def is_thin(self, rate: str) -> bool:
        drawn = self.figures.drawn_verdicts if self.figures.reading(rate).estimated else {}
        support = weigh(rate, self.counts, drawn).support
        return min(support, self.figures.rate(rate).sample_size) < THIN


class Timeline:
    """`extent` is when the first and the last of the runs started."""

    def __init__(
        self, tx: Tx, filters: RunFilters, extent: tuple[datetime, datetime], zone: tzinfo
    ) -> None:
        self._tx, self._zone = tx, zone
        self.start, self.end = extent[0], extent[1] + MICROSECOND
        self.last_day = (self.end - timedelta(days=1)).replace(minute=0, second=0, microsecond=0)
        self.changes = read_changes(tx, filters)
        first, *inner, last = period_edges(self.start, self.end, self._bin_size(), zone)
        first, last = max(first, filters.start or first), min(last, filters.end or last)
        self._asked = resolve_latest(tx, filters)
        self.filters = self._asked.replace(start=first, end=last)
        last_draw, changed = last_draw_at(tx), {change.at for change in self.changes}
        self._is_sampling = last_draw is not None
        cuts = {cut for cut in (*inner, *changed, last_draw) if cut and first < cut < last}
        self.edges = [first, *sorted(cuts), last]
        self._tallies = PeriodTallies(tx, self.filters, self.edges)
        drawn = count_drawn(tx, self.filters, self.edges)
        self._bins = [
            binning.Bin(self._tallies.counts[n], drawn[n,], end - start)
            for n, (start, end) in enumerate(pairwise(self.edges))
        ]
        changes = {n for n, edge in enumerate(self.edges) if edge in changed}
        self._join = cache(partial(binning.join_bins, self._bins, changes=changes))
        self._periods: dict[tuple[int, ...], list[Period]] = {}

    def by_labels(self, rate: str, most: int = binning.MOST_POINTS) -> list[Period]:
        """Periods that each hold enough judged runs for the rate. Each eval is one period."""
        if self.filters.source == Source.EVAL:
            return self._evals[-most:]
        if not (spans := self._join(rate, most=most)):
            return []
        first, ends = spans[0], [span.stop for span in spans]
        # A few first days may have no label only by chance. If so, the sample speaks for them too.
        if 0 < first.start <= len(first) and self._has_sample(rate, first):
            periods = self._joined((0, *ends))
            if periods[0].figures.reading(rate).estimated:
                return periods
        return self._joined((first.start, *ends))

    def by_calendar(self, interval: Interval) -> list[Period]:
        asked = self.filters.replace(start=self.start, end=self.end)
        _, *inner, _ = edges_for(self._tx, asked, interval, self._zone)
        edges = [self.edges[0], *inner, self.edges[-1]]
        table = FigureTable(self._tx, self._asked, edges=edges)
        return [self._cell(table, n, *ends) for n, ends in enumerate(pairwise(edges))]

    def table(self, start: datetime, end: datetime) -> FigureTable:
        """The figures from one of `edges` to another."""
        # The ends stay as they were asked, so that tables of the same runs share their reads.
        filters = self._asked.replace(
            start=self._asked.start if start == self.edges[0] else start,
            end=self._asked.end if end == self.edges[-1] else end,
        )
        tally = self._tallies.joined(self.edges.index(start), self.edges.index(end))
        return FigureTable(self._tx, filters, tallies={(0,): tally})

    def period(self, filters: RunFilters, figures: Figures) -> Period:
        start = max(filters.start or self.start, self.start).astimezone(self._zone)
        end = min(filters.end or self.end, self.end).astimezone(self._zone)
        return Period(start, end, filters, figures, self._is_sampling)

    @cached_property
    def _evals(self) -> list[Period]:
        first, last = sa.func.min(runs.c.started_at), sa.func.max(runs.c.started_at)
        query = sa.select(runs.c.eval_id, first, last).group_by(runs.c.eval_id)
        query = query.where(*run_conditions(self._tx, self.filters))
        latest = query.order_by(last.desc(), sa.func.max(runs.c.id).desc())
        table = FigureTable(self._tx, self.filters, [Dimension.EVAL_ID])
        return [
            Period(
                start.astimezone(self._zone),
                (end + MICROSECOND).astimezone(self._zone),
                self.filters.replace(eval_id=[name]),
                Figures(**table.fields((0, name))),
                self._is_sampling,
            )
            for name, start, end in reversed(self._tx.rows(latest.limit(binning.MOST_POINTS)))
        ]

    def _has_sample(self, rate: str, span: range) -> bool:
        sides = sides_bearing_on(FORMULAS[rate])
        return all(any(judged(self._bins[n].drawn, side) for n in span) for side in sides)

    def _joined(self, cuts: tuple[int, ...]) -> list[Period]:
        """The periods between the edges that have these numbers."""
        if cuts not in self._periods:
            # A table's edges must take in every run.
            whole = sorted({0, *cuts, len(self._bins)})
            tallies: dict[Cell, Tally] = {
                (n,): self._tallies.joined(*ends) for n, ends in enumerate(pairwise(whole))
            }
            table = FigureTable(self._tx, self._asked, (), [self.edges[n] for n in whole], tallies)
            self._periods[cuts] = [
                self._cell(table, n, self.edges[start], self.edges[stop])
                for n, (start, stop) in enumerate(pairwise(cuts), whole.index(cuts[0]))
            ]
        return self._periods[cuts]

    def _cell(self, table: FigureTable, number: int, start: datetime, end: datetime) -> Period:
        filters = self.filters.replace(start=start, end=end)
        return self.period(filters, Figures(**table.fields((number,))))

    def _bin_size(self) -> Interval:
        length = self.end - self.start
        if length <= timedelta(days=2):
            return Interval.HOUR
        return Interval.DAY if length <= timedelta(days=540) else Interval.WEEK
