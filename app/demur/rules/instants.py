"""Parsing and converting points in time, always with a time zone."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from demur.errors import InvalidInputError

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
END_OF_TIME = datetime(2100, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)

# A local time that is sent without its offset is up to 14 hours ahead, and a clock may drift.
MOST_AHEAD = timedelta(hours=15)
# Older than any agent's logs. A clock that was never set reads 1970, 1980 or 2000.
MOST_BEHIND = timedelta(days=20 * 365)

# As seconds this is the year 5138, and as milliseconds 1973.
_MILLISECONDS_FROM = 10**11
_NUMBER = re.compile(r"\d+(\.\d+)?")
# An unescaped "+" in a query string arrives as a space.
_LOST_PLUS = re.compile(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$")
_EXPECTED = (
    "must be an RFC 3339 time, such as 2026-03-01T09:30:00Z, or Unix seconds or milliseconds"
)


def parse_instant(value: object, zone: tzinfo = UTC) -> datetime:
    """An instant in UTC. Text with no offset is read in `zone`."""
    try:
        moment = _parse(value)
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError):
        raise ValueError(_EXPECTED) from None


def parse_plausible_instant(value: object) -> datetime:
    """As `parse_instant`, for times to store: one far outside these years is a unit mistake."""
    moment = parse_instant(value)
    if not EPOCH <= moment < END_OF_TIME:
        raise ValueError(f"must be between 1970 and 2099, but reads as the year {moment.year}")
    return moment


def time_is_doubtful(started_at: datetime, received_at: datetime) -> bool:
    """Compares with the time of receipt, so that the result does not change later."""
    return not -MOST_BEHIND <= started_at - received_at <= MOST_AHEAD


def _parse(value: object) -> datetime:
    if isinstance(value, datetime):
        return value
    if isinstance(value, str):
        text = value.strip().upper()
        # Eight digits are a packed date, such as 20260301: as seconds they would be before 1974.
        if not _NUMBER.fullmatch(text) or (len(text) == 8 and text.isdigit()):
            return datetime.fromisoformat(_LOST_PLUS.sub(r"\1+\2", text) if " " in text else text)
        value = float(text)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(value)
    if value >= _MILLISECONDS_FROM:
        return EPOCH + timedelta(milliseconds=value)
    return EPOCH + timedelta(seconds=value)


def parse_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name.strip().replace(" ", "+") or "UTC")
    except (ZoneInfoNotFoundError, ValueError, OSError):
        cause = "must be an IANA time zone, such as UTC or Europe/Paris"
        raise InvalidInputError.because(cause, "tz") from None


def to_microseconds(moment: datetime) -> int:
    return (moment - EPOCH) // MICROSECOND


def from_microseconds(count: int) -> datetime:
    return EPOCH + timedelta(microseconds=count)


def now() -> datetime:
    return datetime.now(UTC)
