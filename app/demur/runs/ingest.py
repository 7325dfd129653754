"""Writing runs: store, revise and delete.

Every new run is stored by `store_runs`, whether it comes from the REST API, OTLP, an import, a
restore, an eval, the verification gate or the demo.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from demur import grading
from demur.errors import InvalidInputError, Problem, TooLargeError
from demur.formats.json_records import Record
from demur.grading.topic_days import move_to_topics
from demur.queries.topics import forget_in_topics
from demur.rules.redaction import has_placeholder
from demur.rules.retention import without_text
from demur.rules.transcript import read_transcript
from demur.runs.lookup import find_run
from demur.runs.preparation import PreparedRun, Preparer
from demur.runs.retries import runs_on_a_cycle
from demur.settings import Settings
from demur.storage import search
from demur.storage.bodies import (
    ENCODED_BODY,
    Body,
    insert_bodies,
    load_bodies,
    replace_bodies,
    stored_redactor,
)
from demur.storage.bulk import insert_values
from demur.storage.compression import EncodedBody, compact_json, decode_body
from demur.storage.dialect import in_list, in_list_parameter
from demur.storage.prompts import releasing_prompts
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import run_bodies, run_tags, runs

# What was posted, whether its text has since been dropped, and how it was redacted.
StoredBody = tuple[dict[str, Any], bool, str | None]

_STORED = (
    sa.select(runs.c.external_id, runs.c.text_dropped_at, run_bodies.c.redaction, *ENCODED_BODY)
    .join_from(runs, run_bodies)
    .where(
        runs.c.project_id == sa.bindparam("project"), in_list_parameter(runs.c.external_id, "names")
    )
)


@dataclass(frozen=True)
class Rejection:
    index: int | None
    error: str


@dataclass
class Receipt:
    """`ids` are those of the accepted and the duplicate runs, in the order posted."""

    accepted: int = 0
    duplicates: int = 0
    rejected: list[Rejection] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Batch:
    """The valid runs of one request, and the problems with the others."""

    runs: list[PreparedRun]
    problems: Sequence[Problem] = ()
    # Whether to store the valid runs even if there are problems.
    partial: bool = False


@dataclass
class StoredBatch:
    """`ids` are of the new and the duplicate runs. `run_keys` has the new runs' keys, by id."""

    ids: list[str]
    run_keys: dict[str, int]
    problems: list[Problem]

    def receipt(self, *, partial: bool = False) -> Receipt:
        """Raises the problems, unless `partial`."""
        problems = sorted(self.problems, key=lambda problem: problem.index or 0)
        if problems and not partial:
            raise InvalidInputError(*problems)
        rejected = [
            Rejection(index, "; ".join(str(problem.at(None, problem.line)) for problem in its))
            for index, its in groupby(problems, key=lambda problem: problem.index)
        ]
        return Receipt(len(self.run_keys), len(self.ids) - len(self.run_keys), rejected, self.ids)


def ingest(
    project: ProjectStore, records: Sequence[Record], settings: Settings, *, partial: bool = False
) -> Receipt:
    """Validate and store records in a transaction of their own. Returns after the commit."""
    check_count(records, settings)
    prepared_runs, problems = Preparer(project.settings(), settings.max_nesting).all(records)
    with project.write(create=True) as tx:
        [stored] = store_runs(tx, Batch(prepared_runs, problems, partial))
        return stored.receipt(partial=partial)


def store_runs(tx: Tx, *batches: Batch) -> list[StoredBatch]:
    """Store and grade the new runs of each batch. Their keys grow in the order given.

    A batch with a problem stores nothing, unless it is partial. No batch may repeat or retry a run
    of an earlier batch in the same call.
    """
    existing = stored_bodies(tx, [run.id for batch in batches for run in batch.runs])
    checked, new_runs = [], []
    for batch in batches:
        new, ids, conflicts = deduplicate(tx, batch.runs, existing)
        problems = [*batch.problems, *conflicts]
        if problems and not batch.partial:
            new, ids = [], []
        checked.append((new, ids, problems))
        new_runs += new

    keys = {}
    if new_runs:
        rows = grading.insert_runs(tx, [run.row for run in new_runs])
        keys = {row["external_id"]: row["id"] for row in rows}
        by_key = {keys[run.id]: run for run in new_runs}
        insert_bodies(tx, _encoded(by_key), _redactions(tx, by_key, {}))
        _insert_tags_and_terms(tx, by_key)
        grading.grade_new_runs(tx, rows)
    return [
        StoredBatch(ids, {run.id: keys[run.id] for run in new}, problems)
        for new, ids, problems in checked
    ]


def check_count(records: Sequence[Record], settings: Settings) -> None:
    if len(records) > settings.max_runs_per_request:
        raise TooLargeError(
            f"The request has {len(records):,} runs, and the limit is "
            f"{settings.max_runs_per_request:,}. Send them in parts, or raise "
            "DEMUR_MAX_RUNS_PER_REQUEST."
        )


def deduplicate(
    tx: Tx, prepared_runs: list[PreparedRun], stored: Mapping[str, StoredBody]
) -> tuple[list[PreparedRun], list[str], list[Problem]]:
    """Returns the new runs, the ids of new and duplicate runs, and the other runs' problems."""
    new = {run.id: run for run in reversed(prepared_runs) if run.id not in stored}
    cyclic = runs_on_a_cycle(tx, {name: run.row["retry_of"] for name, run in new.items()})
    accepted, ids, problems = [], [], []
    for prepared in prepared_runs:
        first = new.get(prepared.id)
        earlier = (first.body, False, None) if first else stored[prepared.id]
        if first is not prepared and (fields := _differences(tx, earlier, prepared)):
            cause = f"{prepared.id!r} is already the id of a run with another {', '.join(fields)}"
            problems.append(prepared.problem(cause, "id"))
        elif prepared.id in cyclic:
            problems.append(
                prepared.problem("makes a cycle: it leads back to this run", "retry_of")
            )
        else:
            ids.append(prepared.id)
            if first is prepared:
                accepted.append(prepared)
    return accepted, ids, problems


def stored_bodies(tx: Tx, names: list[str]) -> dict[str, StoredBody]:
    rows = tx.rows(_STORED, project=tx.project.id, names=names)
    return {r.external_id: (decode_body(r), bool(r.text_dropped_at), r.redaction) for r in rows}


def _differences(tx: Tx, earlier: StoredBody, prepared: PreparedRun) -> list[str]:
    stored, is_dropped, redaction = earlier
    posted = without_text(prepared.body) if is_dropped else prepared.body
    if stored == posted:
        return []
    if "trace_url" in posted.keys() - stored.keys() and "trace_url" in stored.get("metadata", ()):
        stored = _with_trace_url(stored)
    # Redaction may have been turned on or off since the run was first posted.
    redactor = tx.project.redactor() | stored_redactor(redaction)
    if redactor.run(stored) == redactor.run(posted):
        return []
    return [name for name in stored | posted if stored.get(name) != posted.get(name)]


def _with_trace_url(body: dict[str, Any]) -> dict[str, Any]:
    """A run that was stored before `trace_url` was a field, as it would be stored now."""
    metadata = dict(body["metadata"])
    moved = body | {"trace_url": metadata.pop("trace_url"), "metadata": metadata}
    return {name: value for name, value in moved.items() if name != "metadata" or metadata}


def revise_runs(tx: Tx, by_key: Mapping[int, PreparedRun]) -> None:
    """Replace the bodies of stored runs whose traces have received more spans."""
    before = load_bodies(tx, by_key)
    by_key = {key: run for key, run in by_key.items() if run.body != before[key].posted}
    if not by_key:
        return
    search.remove(tx, {key: before[key].transcript for key in by_key})
    tx.session.execute(sa.delete(run_tags).where(in_list(tx.session, run_tags.c.run_id, by_key)))
    replace_bodies(tx, _encoded(by_key), _redactions(tx, by_key, before))
    _insert_tags_and_terms(tx, by_key)
    asked = {key: read_transcript(run.body).input for key, run in by_key.items()}
    if reworded := [key for key in by_key if asked[key] != before[key].transcript.input]:
        forget_in_topics(tx, reworded)
        move_to_topics(tx, dict.fromkeys(reworded))
    grading.revise(tx, {key: run.row for key, run in by_key.items()})


def delete_run(tx: Tx, run_id: str) -> None:
    delete_runs(tx, [find_run(tx, run_id).id])


def delete_runs(tx: Tx, run_keys: Collection[int]) -> None:
    """Foreign keys delete each run's body, tags, labels and draws."""
    search.remove(tx, {key: body.transcript for key, body in load_bodies(tx, run_keys).items()})
    forget_in_topics(tx, run_keys)
    with releasing_prompts(tx, run_keys):
        grading.delete_runs(tx, run_keys)


def _encoded(by_key: Mapping[int, PreparedRun]) -> dict[int, EncodedBody]:
    return {key: run.encoded for key, run in by_key.items()}


def _redactions(
    tx: Tx, by_key: Mapping[int, PreparedRun], before: Mapping[int, Body]
) -> dict[int, str]:
    """The settings that each run was redacted with, if they may have changed it."""
    redactions, current = {}, tx.project.redactor()
    for key, run in by_key.items():
        # A trace's earlier spans were redacted when they arrived.
        redactor = current | before[key].redactor if key in before else current
        if redactor and has_placeholder(run.encoded.text):
            redactions[key] = compact_json(redactor.settings())
    return redactions


def _insert_tags_and_terms(tx: Tx, by_key: Mapping[int, PreparedRun]) -> None:
    tagged = [(key, run.body["tags"]) for key, run in by_key.items() if "tags" in run.body]
    tags = [(key, tag) for key, its in tagged for tag in set(its)]
    insert_values(tx, run_tags.name, ("run_id", "tag"), tags)
    search.add(tx, {key: run.terms for key, run in by_key.items()})
