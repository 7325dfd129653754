"""Ids for imported runs, chosen so that importing a file again creates no duplicates."""

import hashlib
import json
from collections.abc import Callable
from typing import Any


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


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
