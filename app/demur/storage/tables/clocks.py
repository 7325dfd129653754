"""`time_is_doubtful`, in SQL."""

from demur.rules.instants import MICROSECOND, MOST_AHEAD, MOST_BEHIND


def doubtful_time_sql(prefix: str = "") -> str:
    """An index holds these very numbers, so changing either takes a migration."""
    started, received = f"{prefix}started_at", f"{prefix}received_at"
    ahead, behind = MOST_AHEAD // MICROSECOND, MOST_BEHIND // MICROSECOND
    return f"({started} - {received} > {ahead} OR {received} - {started} > {behind})"
