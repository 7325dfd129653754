"""What makes an imported run the same run, so that importing a file again creates no duplicates.

A row of a table is known by its cells, however they are mapped. A run's id comes from its fields,
and must stay as it is: it is all that marks a run which has no record of its row.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from demur.formats.cells import header_key, unformatted

# Beside a run's fields in a batch: see `batches.Source`.
SOURCE = "demur_source"
MOST_READINGS = 8


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def headers_digest(columns: Iterable[str]) -> str:
    return digest(sorted(map(header_key, columns)))


def row_digest(row: Mapping[str, Any], given: Mapping[str, str]) -> str:
    """The same whatever the order and spelling of the headers, and whatever the cells' formats."""
    filled = ((name, value) for name, value in row.items() if value not in (None, ""))
    cells = [(header_key(name), json.dumps(unformatted(v), sort_keys=True)) for name, v in filled]
    return digest(sorted(cells), given)


def is_mostly(shared: int, rows: int) -> bool:
    """Whether so many shared rows make two files versions of one: all but a fifth, or but one."""
    return shared > 0 and rows - shared <= max(1, rows // 5)


def without_source(run: Any) -> Any:
    return {k: v for k, v in run.items() if k != SOURCE} if isinstance(run, dict) else run


def with_id(
    run: dict[str, Any], file_digest: str, times_seen: Callable[[str], int], *, is_eval: bool
) -> dict[str, Any]:
    """Give the run an id. It does not depend on the file's name, encoding or separators."""
    if is_eval:
        run = {"eval_id": f"import-{file_digest[:8]}"} | run
    if (given := run.get("id")) not in (None, ""):
        if is_eval:
            given = digest(given, run.get("agent"), run.get("model"), run["eval_id"])
        return run | {"id": str(given) if type(given) in (int, float) else given}
    # A dated row is the same run in any file, so a log that has grown can be imported again.
    # An undated row that is repeated in another file counts as a separate run.
    key = digest(run, None if "started_at" in run else file_digest)
    return run | {"id": digest(key, times_seen(key))}
