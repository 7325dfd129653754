"""The word index over runs: FTS5 on SQLite, a tsvector on Postgres, the same terms in both.

SQLite's index cannot be changed to other terms in place. So during `reindexing`, a project's runs
up to `reindex_through` are in an old index, which is only read, and the rest are in the new one.
"""

from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from itertools import pairwise
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import TSQUERY
from sqlalchemy.orm import Session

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
_old_index = sa.table("run_search_old", sa.column("rowid", sa.BigInteger))
_REPLACING = (
    "ON CONFLICT (run_id) DO UPDATE SET terms = excluded.terms "
    "WHERE run_search.terms != excluded.terms"
)
# Starting a new range query takes about as long as reading this many keys.
_MIN_GAP, _MAX_GAPS = 2000, 30


def add(tx: Tx, terms: Mapping[int, Sequence[str]]) -> None:
    """An entry may hold several terms, with spaces between them."""
    rows = [(key, " ".join(terms[key])) for key in _in_current_index(tx, terms)]
    if is_postgres(tx.session):
        on_conflict = "" if tx.project.reindex_through is None else _REPLACING
        insert_values(tx, "run_search", ("run_id", "terms"), rows, on_conflict)
    else:
        insert_values(tx, "run_search", ("rowid", "terms"), rows)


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
            for key in _in_current_index(tx, transcripts)
        ]
        tx.execute_many(sa.text(statement), rows)


def drop_old_index(session: Session) -> None:
    session.execute(sa.text(f"DROP TABLE IF EXISTS {_old_index.name}"))


def _in_current_index(tx: Tx, keys: Iterable[int]) -> list[int]:
    last_old = 0 if is_postgres(tx.session) else tx.project.reindex_through or 0
    return sorted(key for key in keys if key > last_old)


def matching_keys(tx: Tx, query: str) -> sa.Select[Any] | None:
    """The keys of matching runs in every project. None if the query has no terms."""
    terms = query_terms(query)
    if not terms:
        return None
    if is_postgres(tx.session):
        wanted = sa.cast(" & ".join(f"'{term}'" for term in terms), TSQUERY)
        return sa.select(_index.c.run_id).where(_index.c.terms.op("@@")(wanted))
    if (last_old := tx.project.reindex_through) is None:
        return _match(_index, terms)
    old = _match(_old_index, terms).where(_old_index.c.rowid <= last_old)
    return sa.select(sa.union_all(_match(_index, terms), old).subquery())


def _match(index: sa.TableClause, terms: Sequence[str]) -> sa.Select[Any]:
    found = sa.literal_column(index.name).op("MATCH")(" ".join(f'"{term}"' for term in terms))
    return sa.select(index.c.rowid).where(found)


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
