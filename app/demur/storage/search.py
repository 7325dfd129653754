"""The word index over runs: FTS5 on SQLite, a tsvector on Postgres, the same terms in both."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import TSQUERY

from demur.rules.search_terms import index_terms, query_terms
from demur.rules.transcript import Transcript
from demur.storage.bulk import insert_values
from demur.storage.dialect import among, is_postgres
from demur.storage.store import Tx

# Made by hand in the migrations, since the two databases share no definition of it.
_index = sa.table(
    "run_search", sa.column("rowid"), sa.column("run_id", sa.BigInteger), sa.column("terms")
)


def add(tx: Tx, terms: Mapping[int, Sequence[str]]) -> None:
    """An entry may hold several terms, with spaces between them."""
    key = "run_id" if is_postgres(tx.session) else "rowid"
    rows = [(run_id, " ".join(terms[run_id])) for run_id in sorted(terms)]
    insert_values(tx, "run_search", (key, "terms"), rows)


def remove(tx: Tx, transcripts: Mapping[int, Transcript]) -> None:
    """The transcripts must be those that were added: SQLite's index keeps no copy of them."""
    if is_postgres(tx.session):
        chosen = among(tx.session, _index.c.run_id, transcripts)
        tx.session.execute(sa.delete(_index).where(chosen))
    else:
        statement = (
            "INSERT INTO run_search (run_search, rowid, terms) VALUES ('delete', :id, :terms)"
        )
        terms = {run_id: index_terms(run) for run_id, run in transcripts.items()}
        tx.execute_many(sa.text(statement), _entries(terms))


def matches(tx: Tx, run_id: sa.ColumnElement[int], query: str) -> sa.ColumnElement[bool]:
    found = matching_keys(tx, query)
    return sa.true() if found is None else run_id.in_(found)


def matching_keys(tx: Tx, query: str) -> sa.Select[Any] | None:
    """Of the runs of every project. None if the query has no terms, and so rules nothing out."""
    terms = query_terms(query)
    if not terms:
        return None
    if is_postgres(tx.session):
        wanted = sa.cast(" & ".join(f"'{term}'" for term in terms), TSQUERY)
        return sa.select(_index.c.run_id).where(_index.c.terms.op("@@")(wanted))
    found = sa.literal_column("run_search").op("MATCH")(" ".join(f'"{term}"' for term in terms))
    return sa.select(_index.c.rowid).where(found)


def _entries(terms: Mapping[int, list[str]]) -> list[dict[str, Any]]:
    return [{"id": run_id, "terms": " ".join(terms[run_id])} for run_id in sorted(terms)]
