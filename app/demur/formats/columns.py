"""Deciding which column feeds which field."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain

from demur.errors import InvalidInputError
from demur.formats.cells import header_key

# For each field, the headers that mean it, best first.
Aliases = Mapping[str, Sequence[str]]


def parse_overrides(pairs: Iterable[str]) -> dict[str, str]:
    """`FIELD=COLUMN`. With no column, the field is read from none."""
    overrides = {}
    for pair in pairs:
        field, equals, column = pair.partition("=")
        if not equals:
            raise InvalidInputError.because(f"{pair!r} must have the form FIELD=COLUMN", "map")
        overrides[field.strip()] = column.strip()
    return overrides


def header_matcher(aliases: Aliases, overrides: Mapping[str, str]) -> Callable[[str], bool]:
    """Return a function that tells whether a cell is a known column name."""
    names = chain(*aliases.values(), overrides.values())
    known = set(map(header_key, names)) - {""}
    return lambda cell: header_key(cell) in known


def map_columns(
    columns: Sequence[str], aliases: Aliases, overrides: Mapping[str, str]
) -> dict[str, str]:
    """Field to column. No column feeds two fields unless the overrides say so."""
    mapping = {}
    for field, wanted in overrides.items():
        if field not in aliases:
            cause = f"{field!r} is not a field; the fields are {', '.join(aliases)}"
            raise InvalidInputError.because(cause, "map")
        if wanted:
            mapping[field] = _column_named(wanted, columns)
    free = {header_key(c): c for c in reversed(columns) if c not in mapping.values()}
    for field, names in aliases.items():
        keys = (key for key in map(header_key, names) if key in free)
        if field not in overrides and (key := next(keys, None)):
            mapping[field] = free.pop(key)
    return mapping


def _column_named(wanted: str, columns: Sequence[str]) -> str:
    if wanted in columns:
        return wanted
    for column in columns:
        if header_key(column) == header_key(wanted):
            return column
    cause = f"there is no column {wanted!r}; the columns are {', '.join(columns[:30])}"
    raise InvalidInputError.because(cause, "map")
