"""Sorting integers into ranges, in SQL.

The bounds are written straight into the statement, as balanced trees: there can be more of them
than a statement may have parameters, or than SQLite allows an expression depth.
"""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

TimeRange = tuple[int, int]


def range_number(column: str, bounds: Sequence[int]) -> sa.ColumnElement[int]:
    """N for a value from `bounds[N]` up to the next. The outer two bounds are not checked."""
    return step_function(column, bounds[1:-1], range(len(bounds) - 1))


def step_function(column: str, cuts: Sequence[int], values: Sequence[int]) -> sa.ColumnElement[int]:
    """`values[N]` where N of the cuts are at or under the column's value."""

    def choose(first: int, last: int) -> str:
        if last - first <= 1:
            return f"{values[first]:d}"
        middle = (first + last) // 2
        before, after = choose(first, middle), choose(middle, last)
        return f"CASE WHEN {column} < {cuts[middle - 1]:d} THEN {before} ELSE {after} END"

    return sa.literal_column(choose(0, len(values)), sa.Integer)


def within(column: str, spans: Sequence[TimeRange]) -> sa.ColumnElement[bool]:
    def any_of(some: Sequence[TimeRange]) -> str:
        if len(some) == 1:
            return f"({column} >= {some[0][0]:d} AND {column} < {some[0][1]:d})"
        middle = len(some) // 2
        return f"({any_of(some[:middle])} OR {any_of(some[middle:])})"

    return sa.and_(sa.text(any_of(spans)))


def group_by_positions(keys: Sequence[object]) -> list[sa.TextClause]:
    """`GROUP BY 1, 2, …`, which saves writing a long tree out twice."""
    return [sa.text(str(position)) for position in range(1, len(keys) + 1)]


def merged(spans: Iterable[TimeRange]) -> list[TimeRange]:
    """Merge the spans that touch. They must be sorted."""
    joined: list[TimeRange] = []
    for start, end in spans:
        joined.append((joined.pop()[0] if joined and joined[-1][1] == start else start, end))
    return joined
