import pytest

from demur.rules.prompts import without_timestamps

FILLER = "Be brief. " * 30


@pytest.mark.parametrize(
    "stamp",
    [
        "2026-03-04",
        "2026-03-04T09:05:07.123456+01:00",
        "2026-03-04T09:05:07Z",
        "2026-03-04 09:05:07 UTC",
        "2026-03-04 (Wednesday) 09:05",
        "2026/3/4",
        "04.03.2026, 09:05",
        "3/4/2026, 9:05:07 AM",
        "Wednesday, March 4, 2026 at 9:05 AM PST",
        "Wednesday 30th of September 2026",
        "Wed, 04 Mar 2026 09:05:07 GMT",
        "Wed Mar  4 09:05:07 2026",
        "Wed Mar 04 2026 09:05:07 GMT+0100",
        "9:05 pm on Wednesday, March 4, 2026",
        "2026年3月4日 09:05",
        "09:05:07",
        "9:05 PM",
        "1772615107",
        "1772615107.25",
        "1772615107250",
    ],
)
def test_a_timestamp_is_replaced_whole(stamp):
    prompt = f"Current time: {stamp}. {FILLER}The time is {stamp}"
    assert without_timestamps(prompt) == f"Current time: [time]. {FILLER}The time is [time]"


@pytest.mark.parametrize(
    "text",
    [
        "We open from 9:00 to 17:30 on Monday.",
        "Refund within 30 days, up to $2026.",
        "Use version 1.2.3 of the 2026 terms.",
        "Your knowledge ends in March 2026.",
        "Call 0113 496 0000, account: 1772615107.",
    ],
)
def test_other_numbers_are_part_of_the_prompt(text):
    assert without_timestamps(text) == text


def test_a_timestamp_is_found_at_any_distance_from_other_numbers():
    stamp = "Wednesday, September 30, 2026 at 9:05:07 AM PST"
    for gap in range(1, 260):
        prompt = f"Since 2020{' ' * gap}{stamp}{' ' * gap}/ 2026-03-04"
        assert without_timestamps(prompt) == f"Since 2020{' ' * gap}[time]{' ' * gap}/ [time]"
