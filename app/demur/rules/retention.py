"""What is left of a run once its text is dropped."""

from collections.abc import Mapping
from typing import Any

from demur.rules.vocabulary import DIMENSION_COLUMNS

DROPPED = "The text was dropped."
MOST_DAYS = 36_500

# A list of what stays, so that a field added later is dropped unless it is named here.
_KEPT = frozenset(
    {
        *("id", "outcome", "reason_code", "started_at", "confidence", "latency_ms", "cost_usd"),
        *DIMENSION_COLUMNS,
        *("conversation_id", "user_id", "task_id", "retry_of", "golden_id", "golden_set", "tags"),
    }
)


def without_text(posted: Mapping[str, Any]) -> dict[str, Any]:
    """The ids, names and numbers of a posted run."""
    return {name: value for name, value in posted.items() if name in _KEPT}
