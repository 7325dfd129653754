"""The word index over runs: FTS5 on SQLite, a tsvector on Postgres, the same terms in both."""

from collections.abc import Mapping, Sequence
from heapq import nlargest
from itertools import pairwise
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import TSQUERY

from demur.rules.transcript import Transcript
from demur.storage.bulk import insert_values
from demur.storage.dialect import in_list, is_postgres
from demur.storage.search_terms import index_terms, query_terms
from demur.storage.store import Tx

# Made by hand in the migrations, since the two databases share no definition of it.
_index = sa.table(
    "run_search",
    *(sa.column(key, sa.BigInteger) for key in ("rowid", "run_id")),
    sa.column("terms"),
)
# Starting a new range query takes about as long as reading this many keys.
_MIN_GAP, _MAX_GAPS = 2000, 30


def add(tx: Tx, terms: Mapping[int, Sequence[str]]) -> None:
    """An entry may hold several terms, with spaces between them."""
    key = "run_id" if is_postgres(tx.session) else "rowid"
    rows = [(run_key, " ".join(terms[run_key])) for run_key in sorted(terms)]
    insert_values(tx, "run_search", (key, "terms"), rows)


def remove(tx: Tx, transcripts: Mapping[int, Transcript]) -> None:
    """The transcripts must be those that were added: SQLite's index keeps no copy of them."""
    if is_postgres(tx.session):
        chosen = in_list(tx.session, _index.c.run_id, transcripts)
        tx.session.execute(sa.delete(_index).where(chosen))
    else:
        statement = (
            "INSERT INTO run_search (run_search, rowid, terms) VALUES ('delete', :id, :terms)"
        )
        rows = [
            {"id": key, "terms": " ".join(index_terms(transcripts[key]))}
            for key in sorted(transcripts)
        ]
        tx.execute_many(sa.text(statement), rows)


def matching_keys(tx: Tx, query: str) -> sa.Select[Any] | None:
    """The keys of matching runs in every project. None if the query has no terms."""
    terms = query_terms(query)
    if not terms:
        return None
    if is_postgres(tx.session):
        wanted = sa.cast(" & ".join(f"'{term}'" for term in terms), TSQUERY)
        return sa.select(_index.c.run_id).where(_index.c.terms.op("@@")(wanted))
    found = sa.literal_column("run_search").op("MATCH")(" ".join(f'"{term}"' for term in terms))
    return sa.select(_index.c.rowid).where(found)


def found_among(tx: Tx, found: sa.Select[Any], keys: Sequence[int]) -> set[int]:
    """Which of `keys` are in `found`, a query from `matching_keys`.

    SQLite's index would start afresh for each key, but it can skip to a range. Runs that are near
    in time mostly have keys in a few ranges: one for each time that some of them arrived.
    """
    key = found.selected_columns[0]
    if is_postgres(tx.session):
        return set(tx.values(found.where(in_list(tx.session, key, keys))))
    matched: set[int] = set()
    for near in _clusters(sorted(keys)):
        # `+ 0` stops SQLite from searching the index once for each key.
        listed = in_list(tx.session, key + 0, near)
        matched.update(tx.values(found.where(key.between(near[0], near[-1]), listed)))
    return matched


def _clusters(keys: Sequence[int]) -> list[Sequence[int]]:
    gaps = ((keys[at] - keys[at - 1], at) for at in range(1, len(keys)))
    cuts = sorted(at for gap, at in nlargest(_MAX_GAPS, gaps) if gap > _MIN_GAP)
    return [keys[start:end] for start, end in pairwise([0, *cuts, len(keys)])]
