from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.rules.periods import Interval, period_edges

ZONES = ["UTC", "America/Sao_Paulo", "Asia/Kathmandu", "Australia/Lord_Howe", "Pacific/Apia"]


@given(
    st.integers(1_300_000_000, 1_800_000_000),
    st.integers(1, 40 * 86400),
    st.sampled_from(Interval),
    st.sampled_from(ZONES),
)
def test_periods_cover_the_range_with_none_to_spare(second, length, interval, zone):
    start = datetime.fromtimestamp(second, UTC)
    end = start + timedelta(seconds=length)
    edges = list(period_edges(start, end, interval, ZoneInfo(zone)))
    assert all(first < following for first, following in pairwise(edges))
    assert edges[0] <= start < edges[1]
    assert edges[-2] < end <= edges[-1]


@pytest.mark.parametrize(("day", "hours"), [("2026-03-29", 23), ("2026-10-25", 25)])
def test_a_day_on_which_the_clocks_change_has_its_real_length(day, hours):
    paris = ZoneInfo("Europe/Paris")
    noon = datetime.fromisoformat(f"{day}T12:00Z")
    start, end = period_edges(noon, noon + timedelta(hours=1), Interval.DAY, paris)
    assert end - start == timedelta(hours=hours)
    assert len(list(period_edges(start, end, Interval.HOUR, paris))) == hours + 1
