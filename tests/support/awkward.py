"""Random but awkward traffic. Every run has the tag `all`."""

from datetime import UTC, datetime, timedelta

from tests.support.api import item

# The clocks change in Europe on 29 March, and by half an hour on Lord Howe on 5 April.
START = datetime(2026, 3, 27, tzinfo=UTC)
ZONES = ["UTC", "Europe/Paris", "Asia/Kathmandu", "Australia/Lord_Howe", "America/St_Johns"]
VERDICTS = ["true_refusal", "false_refusal", "correct_answer", "missed_refusal", "unsure"]


def moment(rng):
    return START + timedelta(minutes=15 * rng.randrange(4 * 24 * 11), seconds=rng.choice([-1, 0]))


def random_run(rng, number):
    return {
        "id": f"r{number}",
        "input": f"Question {rng.randrange(8)}?",
        "output": rng.choice(["yes", "no", None]),
        "outcome": rng.choice(["answered", "refused", "refused", "partial", "error", None]),
        "context": rng.choice([None, [], ["yes"], ["no"]]),
        "agent": rng.choice(["a", "b", None]),
        "tags": ["all"],
        "started_at": moment(rng).isoformat(),
        "golden_id": rng.choice([None, None, None, f"g{rng.randrange(8)}"]),
        "conversation_id": rng.choice([None, None, f"c{rng.randrange(4)}"]),
        "retry_of": f"r{rng.randrange(number)}" if number and rng.random() < 0.2 else None,
    }


def random_item(rng, number):
    return item(
        f"g{number}",
        f"question {rng.randrange(8)}",
        answerable=rng.random() < 0.6,
        answers=rng.choice([[], ["yes"]]),
        evidence=rng.choice([[], ["yes"]]),
        context=rng.choice([None, "yes"]),
        effective_from=rng.choice([None, None, moment(rng).isoformat()]),
    )
