"""Calendar periods in a time zone, daylight saving included."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from enum import StrEnum

_HOUR = timedelta(hours=1)


class Interval(StrEnum):
    HOUR = "hour"
    DAY = "day"
    WEEK = "week"
    MONTH = "month"


def period_edges(
    start: datetime, end: datetime, interval: Interval, zone: tzinfo
) -> Iterator[datetime]:
    """The edges, in UTC, of the periods that cover `start` up to `end`. Weeks begin on Monday."""
    previous = None
    for edge in _hours(start, zone) if interval == Interval.HOUR else _days(start, interval, zone):
        # A zone that crossed the date line skipped a day, whose midnight is the next day's.
        if edge != previous:
            yield edge
        if edge >= end:
            return
        previous = edge


def fitting_interval(span: timedelta) -> Interval:
    """The interval that gives a chart enough points to show a trend, and few enough to read."""
    if span <= timedelta(days=2):
        return Interval.HOUR
    if span <= timedelta(days=45):
        return Interval.DAY
    return Interval.WEEK if span <= timedelta(days=540) else Interval.MONTH


def _hours(start: datetime, zone: tzinfo) -> Iterator[datetime]:
    local = start.astimezone(zone)
    edge = start.astimezone(UTC) - _past_the_hour(local)
    while True:
        yield edge
        # Where the clocks move by half an hour, the next edge is not sixty minutes on.
        edge += _HOUR - _past_the_hour((edge + _HOUR).astimezone(zone))


def _past_the_hour(local: datetime) -> timedelta:
    return timedelta(minutes=local.minute, seconds=local.second, microseconds=local.microsecond)


def _days(start: datetime, interval: Interval, zone: tzinfo) -> Iterator[datetime]:
    day = _first_day(start.astimezone(zone).date(), interval)
    step = timedelta(days={Interval.DAY: 1, Interval.WEEK: 7, Interval.MONTH: 31}[interval])
    while True:
        yield datetime.combine(day, time(), zone).astimezone(UTC)
        day = _first_day(day + step, interval)


def _first_day(day: date, interval: Interval) -> date:
    if interval == Interval.WEEK:
        return day - timedelta(days=day.weekday())
    return day.replace(day=1) if interval == Interval.MONTH else day
