"""All that a database holds, decompressed, for tests that words are gone from it."""

from pathlib import Path

import sqlalchemy as sa

from demur.formats import zstd
from demur.storage.dialect import is_postgres
from demur.storage.tables import metadata

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def tables_holding(store, word):
    """Any value that is compressed is searched too, whichever column it is in."""
    return {name for name, text in _tables(store).items() if word in text}


def all_that_is_kept(store):
    """In lower case. On SQLite, the very bytes of its files as well."""
    return "".join(_tables(store).values()) + file_bytes(store).decode("latin-1").lower()


def file_bytes(store):
    if is_postgres(store.engine):
        return b""
    path = Path(store.engine.url.database)
    return b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*"))


def compressed_pieces(store):
    """A deleted row cannot be decompressed from a file, but these pieces of it can be looked for.

    Each is the end of a value, with its checksum.
    """
    values = (value for rows in _rows(store).values() for row in rows for value in row)
    return {value[-12:] for value in values if _is_compressed(value)}


def _rows(store):
    names = [*metadata.tables, *(["run_search"] if is_postgres(store.engine) else [])]
    with store.read() as session:
        return {name: session.execute(sa.text(f'SELECT * FROM "{name}"')).all() for name in names}


def _tables(store):
    tables = _rows(store)
    prefixes = {row.id: zstd.decompress(row.compressed) for row in tables["prompt"]}

    def readable(row):
        prefix = prefixes.get(getattr(row, "prompt_id", None))
        return [zstd.decompress(v, prefix).decode() if _is_compressed(v) else v for v in row]

    return {name: str([*map(readable, rows)]).lower() for name, rows in tables.items()}


def _is_compressed(value):
    return isinstance(value, bytes) and value.startswith(_ZSTD_MAGIC)
