import pytest

from tests.support.api import answer, item, ok, problems, refusal


def test_the_rates_follow_their_formulas(api):
    counts = {
        "true_refusal": 1,
        "false_refusal": 2,
        "missed_refusal": 3,
        "correct_answer": 5,
        "wrong_answer": 7,
        "ungraded_answer": 11,
    }
    verdicts = [verdict for verdict, count in counts.items() for _ in range(count)]
    api.add_runs(*(answer(n) for n in range(len(verdicts))))
    for n, verdict in enumerate(verdicts):
        api.label(str(n), verdict)
    api.add_runs(refusal("unjudged", outcome="partial"), refusal("failed", outcome="error"))
    metrics = api.metrics()
    rates = {k: v for k, v in metrics.items() if isinstance(v, dict) and "numerator" in v}
    assert {name: (rate["numerator"], rate["denominator"]) for name, rate in rates.items()} == {
        "refusal_accuracy": (1, 3),
        "refusal_recall": (1, 4),
        "answer_precision": (16, 26),
        "answer_recall": (16, 25),
        "false_refusal_rate": (2, 25),
        "unanswered_rate": (2, 25),
        "refusal_rate": (4, 30),
        "verdict_coverage": (3, 4),
    }
    assert (metrics["runs"], metrics["verdicts"]) == (31, counts)


def test_an_agent_that_never_refuses_has_no_accuracy_and_no_recall(api):
    api.add_items(*(item(n, f"Q{n}", answerable=n > 0) for n in range(10)))
    api.add_runs(*(answer(n, f"Q{n}") for n in range(10)))
    metrics = api.metrics()
    assert (metrics["refusal_recall"]["value"], metrics["refusal_accuracy"]["value"]) == (0, None)
    assert metrics["health"]["status"] == "no_data"
    assert "0% to 90%" in api.page("/")


def test_thirty_identical_nights_are_as_uncertain_as_one(api):
    api.add_items(*(item(n, f"Q{n}", answerable=n < 2) for n in range(60)))
    api.add_runs(*(refusal(None, f"Q{n}", eval_id=night) for night in range(30) for n in range(60)))
    for rate in (
        api.metrics()["refusal_accuracy"],
        api.points(interval="month")[-1]["refusal_accuracy"],
    ):
        assert rate["denominator"] == 1800
        assert (round(rate["low"], 3), round(rate["high"], 3)) == (0.886, 0.991)


def test_a_project_can_move_the_bands(api):
    api.add_items(item("g", answerable=False), item("h", "Other?"))
    api.add_runs(refusal("a"), refusal("b", "Other?"))
    assert api.metrics()["health"]["status"] == "too_aggressive"
    assert problems(api.patch("/settings", {"healthy_from": 0.5}))
    ok(api.patch("/settings", {"healthy_from": 0.5, "too_aggressive_under": 0.2}))
    assert api.metrics()["health"]["status"] == "healthy"


def test_a_day_with_no_runs_is_a_gap(api):
    api.add_runs(refusal("mon", started_at="2026-03-02"), answer("wed", started_at="2026-03-04"))
    assert [(p["start"], p["runs"], p["refusal_rate"]["value"]) for p in api.points()] == [
        ("2026-03-02T00:00:00Z", 1, 1),
        ("2026-03-03T00:00:00Z", 0, None),
        ("2026-03-04T00:00:00Z", 1, 0),
    ]


@pytest.mark.parametrize(
    ("tz", "starts"),
    [
        ("UTC", ["2026-02-28T00:00:00Z"]),
        ("Asia/Kolkata", ["2026-02-28T00:00:00+05:30", "2026-03-01T00:00:00+05:30"]),
        ("Asia/Shanghai", ["2026-03-01T00:00:00+08:00"]),
    ],
)
def test_days_begin_at_the_zones_own_midnight(api, tz, starts):
    api.add_runs(*(refusal(n, started_at=f"2026-02-28T18:{n}:00Z") for n in (29, 30)))
    assert [point["start"] for point in api.points(tz=tz)] == starts


def test_every_group_has_every_period(api):
    api.add_runs(
        refusal("a", model="m", started_at="2026-03-02"), refusal("b", started_at="2026-03-03")
    )
    series = ok(api.get("/metrics/series", group_by="model"))["series"]
    assert [(s["group"], [p["runs"] for p in s["points"]]) for s in series] == [
        (None, [0, 1]),
        ("m", [1, 0]),
    ]


def test_with_no_runs_a_range_is_all_gaps_and_no_range_has_no_points(api):
    assert api.points() == []
    assert [p["runs"] for p in api.points(**{"from": "2026-03-01", "to": "2026-03-03"})] == [0, 0]


def test_years_of_days_in_a_zone_off_the_hour_can_be_charted(api):
    api.add_runs(refusal("a", started_at="2020-01-01"), refusal("b", started_at="2026-01-01"))
    assert sum(point["runs"] for point in api.points(tz="Asia/Kathmandu")) == 2


@pytest.mark.parametrize(
    "params",
    [
        {"tz": "Mars/Olympus"},
        {"tz": "../../etc/passwd"},
        {"group_by": "colour"},
        {"interval": "hour", "from": "0001-01-01", "to": "9999-01-01"},
    ],
    ids=str,
)
def test_a_series_that_cannot_be_drawn_is_refused_by_name(api, params):
    assert problems(api.get("/metrics/series", **params))[0].startswith(next(iter(params)))
