"""Figures in plain words, the same on a page and in a terminal."""

from demur.rules.health import Health, HealthStatus
from demur.rules.rates import Difference, Reading

HEALTH_NAMES = {
    HealthStatus.HEALTHY: "Healthy",
    HealthStatus.WATCH: "Watch",
    HealthStatus.TOO_AGGRESSIVE: "Too aggressive",
    HealthStatus.NO_DATA: "No data",
}
# Each rate's name, and the question that it answers.
RATE_NAMES = {
    "refusal_accuracy": ("Refusal accuracy", "Was it right to refuse?"),
    "refusal_recall": ("Refusal recall", "Did it refuse what it should?"),
    "answer_precision": ("Answer precision", "When it speaks, is it right?"),
    "answer_recall": ("Answer recall", "Does it answer what it can?"),
    "false_refusal_rate": ("False refusal rate", "How often is a fair question turned away?"),
    "unanswered_rate": ("Unanswered", "How many fair questions got no answer?"),
    "refusal_rate": ("Refusal rate", "How often does it refuse?"),
    "verdict_coverage": ("Refusals judged", "How much has been judged?"),
}
# With any answer that was not checked for content, these are upper bounds.
UPPER_BOUNDS = ("answer_precision", "answer_recall")


def percent(share: float | None, digits: int = 1) -> str:
    """Never rounded to 0% or 100%, which would claim "none" or "all"."""
    if share is None:
        return "–"
    if share in (0, 1):
        return f"{share:.0%}"
    least = 10**-digits
    return f"{min(max(share * 100, least), 100 - least):.{digits}f}%"


def likely(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return ""
    digits = 0 if high - low > 0.02 else 1
    return f"likely {round(low * 100, digits):g} to {round(high * 100, digits):g}"


def points(change: float) -> str:
    """A difference between two shares, in percentage points."""
    return f"{change * 100:+.1f}".replace("-", "−") if round(change, 3) else "0.0"


def likely_change(change: Difference) -> str:
    return f"likely {points(change.low)} to {points(change.high)}"


def p_value(p: float) -> str:
    return "p < 0.0001" if p < 0.0001 else f"p = {p:.3g}"


def counted(number: int, singular: str, plural: str | None = None) -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def accuracy_sentence(accuracy: Reading) -> str:
    if accuracy.value is None:
        return "no refusal has been judged yet"
    right, judged = accuracy.rate.numerator, accuracy.rate.denominator
    share, interval = percent(accuracy.value), likely(accuracy.low, accuracy.high)
    if accuracy.estimated:
        return (
            f"about {share} of all refusals were right ({interval}; {right:,} of {judged:,} judged)"
        )
    refusals = counted(judged, "refusal was", "refusals were")
    return f"{right:,} of {refusals} right ({share}, {interval})"


def certainty_sentence(health: Health) -> str:
    if health.status == HealthStatus.NO_DATA:
        return ""
    if health.confident:
        return "Confident: the whole likely range lies in this band."
    if health.labels_to_settle is None:
        return "Not confident: the figure is too close to the edge of its band to call."
    more = counted(int(float(f"{health.labels_to_settle:.2g}")), "more label")
    return f"Not confident yet: about {more} would settle it."
