"""Errors in a page's own words. The API and the commands name fields and options instead."""

import re
from dataclasses import replace

from demur.errors import InvalidInputError, Problem

# Where a field's label is not just its name with spaces.
_LABELS = {
    "answers_share": "Answers",
    "daily_target": "Labels a day",
    "destination_id": "Send to",
    "gate_attempts": "Attempts",
    "gate_checks": "Checks",
    "golden_share": "Golden verdicts",
    "min_runs": "Runs needed",
    "q": "Search",
    "redact_patterns": "Patterns",
    "second_review_share": "Second review",
    "to": "Before",
    "tz": "Time zone",
    "url": "Address",
    "window_hours": "Window",
}
_REWORDINGS = (
    (r"^List should have at least 1 item after validation.*", "needs at least one"),
    (r"^List should have at most (\d+) items? after validation.*", r"can have at most \1"),
    (r"^String should have at least 1 character$|^Field required$", "is required"),
    (r"^String should have (at \w+ \d+ characters)", r"must have \1"),
    (r"^Input should be a valid integer.*", "must be a whole number"),
    (r"^Input should be a (valid|finite) number.*", "must be a number"),
    (r"^Input should be a valid boolean.*", "must be yes or no"),
    (r"^Input should be a valid string", "must be text"),
    (r"^Input should be greater than or equal to", "must be at least"),
    (r"^Input should be less than or equal to", "must be at most"),
    (r"^Input should be", "must be"),
    (r"set the date order \(--date-order.*", "choose the order of dates"),
    (r"--max-unpacked-bytes \(on a server, (\w+)\)", r"the server's \1"),
)
# "redact_patterns.2" is the third entry of a list.
_FIELD = re.compile(r"([a-z_]+)(?:\.(\d+))?")


def plain(error: object) -> str:
    """An error, a problem or a message, as a page should show it."""
    if isinstance(error, InvalidInputError):
        return str(InvalidInputError(*map(_reworded, error.problems)))
    return str(_reworded(error)) if isinstance(error, Problem) else _reword(str(error))


def _reworded(problem: Problem) -> Problem:
    field = problem.field
    # In a file, the field is a column, under the name that the file gives it.
    if problem.line is None and field and (parts := _FIELD.fullmatch(field)):
        field = _label(parts[1]) + (f", entry {int(parts[2]) + 1}" if parts[2] else "")
    return replace(problem, field=field, cause=_reword(problem.cause))


def _reword(message: str) -> str:
    for pattern, wording in _REWORDINGS:
        message = re.sub(pattern, wording, message)
    return re.sub(r"`([a-z]+(?:_[a-z]+)+|from|to)`", lambda name: f"“{_label(name[1])}”", message)


def _label(field: str) -> str:
    return _LABELS.get(field) or field.replace("_", " ").capitalize()
