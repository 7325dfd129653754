"""Figures in plain words, the same on a page and in a terminal."""

from collections.abc import Mapping
from datetime import datetime

from demur.rules.health import Health, HealthStatus, HealthWarning
from demur.rules.rates import RETRIEVAL_MISS, Rate, Reading
from demur.rules.support import Counts, Side, judged
from demur.rules.vocabulary import Outcome, Verdict

HEALTH_NAMES = {
    HealthStatus.HEALTHY: "Healthy",
    HealthStatus.WATCH: "Watch",
    HealthStatus.TOO_AGGRESSIVE: "Too aggressive",
    HealthStatus.NO_DATA: "No data",
}
WARNING_NAMES = {
    HealthWarning.RETRIEVAL: "Retrieval is failing",
    HealthWarning.MISSED_REFUSALS: "It answers what it should refuse",
    HealthWarning.ERRORS: "Runs are failing",
}
# Each rate's name, and the question that it answers.
RATE_NAMES = {
    "refusal_accuracy": ("Refusal accuracy", "Was it right to refuse?"),
    "refusal_recall": ("Refusal recall", "Did it refuse what it should?"),
    "answer_precision": ("Answer precision", "When it speaks, is it right?"),
    "answer_recall": ("Answer recall", "Does it answer what it can?"),
    "false_refusal_rate": ("False refusal rate", "How often is a fair question turned away?"),
    "unanswered_rate": ("Unanswered", "Did fair questions go without?"),
    "refusal_rate": ("Refusal rate", "How often does it refuse?"),
    "verdict_coverage": ("Refusals judged", "How much has been judged?"),
}
# These count every run, so they are shown with no interval.
EXACT_COUNTS = ("refusal_rate", "verdict_coverage")


def percent(share: float | None, digits: int = 1) -> str:
    """Never rounded to 0% or 100%, which would claim "none" or "all"."""
    if share is None:
        return "–"
    if share in (0, 1):
        return f"{share:.0%}"
    least = 10**-digits
    return f"{min(max(share * 100, least), 100 - least):.{digits}f}%"


def share(reading: Reading) -> str:
    """Shown as a range if ungraded answers could change it by a percentage point or more."""
    low, high = reading.worst.value if reading.worst else None, reading.value
    if low is None or high is None or high - low < 0.01:
        return percent(high, 0 if reading.estimated and high and 0.05 < high < 0.95 else 1)
    return f"{percent(low, 0)} to {percent(high, 0)}"


def likely_share(reading: Reading) -> str:
    return likely((reading.worst or reading).low, reading.high)


def likely(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return ""
    digits = 0 if high - low > 0.02 else 1
    return f"likely {round(low * 100, digits):g} to {round(high * 100, digits):g}"


def points(change: float) -> str:
    """A difference between two shares, in percentage points."""
    return f"{change * 100:+.1f}".replace("-", "−") if round(change, 3) else "0.0"


def p_value(p: float) -> str:
    return "p < 0.0001" if p < 0.0001 else f"p = {p:.3g}"


def counted(number: int, singular: str, plural: str | None = None) -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def accuracy_sentence(accuracy: Reading, when: str = "") -> str:
    if accuracy.value is None:
        return f"no refusal {when} has been judged" if when else "no refusal has been judged yet"
    were_right = f"right {when}".strip()
    right, judged = accuracy.rate.numerator, accuracy.rate.denominator
    interval = likely(accuracy.low, accuracy.high)
    if accuracy.estimated:
        # The share of the judged runs is left out: it can be far from the estimate.
        basis = f"estimated from {judged:,} judged"
        rounded = percent(accuracy.value, 0)
        return f"about {rounded} of refusals were {were_right} ({interval}; {basis})"
    noun = "judged refusal" if accuracy.partial else "refusal"
    refusals = counted(judged, f"{noun} was", f"{noun}s were")
    return f"{right:,} of {refusals} {were_right} ({percent(accuracy.value)}, {interval})"


def estimate_sentence(accuracy: Rate, drawn: Mapping[Verdict, int], unjudged: int) -> str:
    """What an estimate of refusal accuracy is made of, since its parts can differ widely."""
    right = drawn[Verdict.TRUE_REFUSAL]
    labels = right + drawn[Verdict.FALSE_REFUSAL]
    sample = f"{right:,} of {labels:,} drawn at random {'was' if right == 1 else 'were'} right"
    if not (others := accuracy.denominator - labels):
        refusals = counted(labels + unjudged, "refusal")
        return f"Estimated for all {refusals}: {sample}, each weighted by the runs it stands for."
    return (
        f"Estimated in two parts: {sample}, a sample of all that had no verdict when drawn. "
        f"Golden items or hand-picked labels judged {counted(others, 'other refusal')}, "
        f"and found {accuracy.numerator - right:,} right."
    )


def runner_up_opening(accuracy: Reading) -> str:
    """The words before the second figure, which a headline gives when sampling has stopped."""
    if accuracy.estimated:
        return "By the last random sample,"
    return "Since then there is no random sample:"


def certainty_sentence(health: Health, accuracy: Reading, unjudged: int) -> str:
    """`unjudged` is how many refusals are left to label."""
    if health.status == HealthStatus.NO_DATA:
        return ""
    if health.confident and accuracy.leaves_most_out(unjudged):
        return "The other refusals may differ: label a random sample of them to find out."
    if health.confident:
        return "Confident: the whole likely range lies in this band."
    if health.labels_to_settle is None:
        return "Not confident: the figure is too close to the edge of its band to call."
    needed = int(float(f"{health.labels_to_settle:.2g}"))
    if health.labels_to_settle <= unjudged:
        return f"Not confident yet: about {counted(needed, 'more label')} would settle it."
    if unjudged:
        labels, left = counted(needed, "more label"), counted(unjudged, "refusal")
        return f"Not confident yet: it would take about {labels}, with only {left} left to judge."
    refusals = counted(needed, "more refusal")
    return f"Not confident yet: it would take about {refusals}, of different questions."


def warning_sentence(warning: HealthWarning, counts: Counts, when: str = "") -> str:
    """The counts behind a warning."""
    when = when and f" {when}"
    if warning == HealthWarning.ERRORS:
        runs = counted(sum(counts[outcome] for outcome in Outcome), "run")
        return f"{counts[Outcome.ERROR]:,} of {runs}{when} ended in an error"
    if warning == HealthWarning.RETRIEVAL:
        refusals = counted(judged(counts, Side.REFUSALS), "judged refusal")
        return (
            f"{counts[RETRIEVAL_MISS]:,} of {refusals}{when} had an answer that was not retrieved"
        )
    answers = counted(judged(counts, Side.ANSWERS), "judged answer")
    return f"{counts[Verdict.MISSED_REFUSAL]:,} of {answers}{when} should have been refusals"


def days(first: datetime, last: datetime, this_year: int) -> str:
    """`18 to 25 Dec`. Within one day it is that day alone."""
    year = "" if first.year == last.year == this_year else f" {last.year}"
    end = f"{last.day} {last:%b}{year}"
    if first.date() == last.date():
        return end
    if first.year != last.year:
        return f"{first.day} {first:%b %Y} to {end}"
    return f"{first.day}{'' if first.month == last.month else f' {first:%b}'} to {end}"
