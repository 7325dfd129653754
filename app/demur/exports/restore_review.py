"""Restoring what reviewers did: their links, the draws of the queue, and their labels."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from demur import grading
from demur.errors import InvalidInputError, NotFoundError, Problem
from demur.exports.lines import DrawLine, LabelLine, RunLine
from demur.formats.json_records import Record
from demur.review.golden_links import link
from demur.rules.vocabulary import UNSURE, Selection
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import draws, labels, retractions, runs, second_reviews

# A draw has no id of its own, but one run is not drawn twice in a microsecond.
_DrawName = tuple[int, datetime]

_COMPARED_FIELDS = ("run_id", "reviewer", "verdict", "reason_code", "adjudication")


def problem(record: Record, cause: str, field: str) -> Problem:
    return Problem(cause, field, record.index, record.line)


def restore_second_reviews(tx: Tx, new: Mapping[int, RunLine]) -> None:
    chosen = [{"run_id": key} for key, line in new.items() if line.second_review]
    tx.execute_many(sa.insert(second_reviews), chosen)


def missing_links(tx: Tx, lines: Mapping[int, RunLine]) -> list[int]:
    """The runs that the lines link to a golden item, and that have no link here."""
    given = in_list(tx.session, runs.c.id, [key for key, line in lines.items() if line.link])
    query = sa.select(runs.c.id).where(given, runs.c.linked_item_id.is_(None))
    return tx.values(query.order_by(runs.c.id))


def restore_link(tx: Tx, record: Record, line: RunLine, problems: list[Problem]) -> None:
    try:
        if its := line.link:
            link(tx, line.posted["id"], its.golden_set, its.id, remember=its.remember)
            this = sa.update(runs).filter_by(
                project_id=tx.project.id, external_id=line.posted["id"]
            )
            tx.session.execute(this.values(linked_at=its.at))
    except NotFoundError as error:
        problems.append(problem(record, str(error), "link"))


def count_new_draws(tx: Tx, lines: Sequence[tuple[Record, DrawLine]]) -> int:
    run_keys = keys_of_runs(tx, (line.run_id for _, line in lines))
    known = _draw_keys(tx, run_keys.values())
    return sum((run_keys.get(line.run_id), line.drawn_at) not in known for _, line in lines)


def count_new_labels(tx: Tx, lines: Sequence[tuple[Record, LabelLine]]) -> int:
    names = {line.id for _, line in lines}
    return len(names - _stored_labels(tx, names).keys())


def missing_retractions(tx: Tx, lines: Iterable[LabelLine]) -> list[dict[str, Any]]:
    by_id = {line.id: line for line in lines if line.retracted_at}
    not_retracted = (
        sa.select(labels.c.id, labels.c.external_id)
        .outerjoin(retractions)
        .where(labels.c.project_id == tx.project.id, retractions.c.label_id.is_(None))
        .where(in_list(tx.session, labels.c.external_id, by_id))
    )
    return [
        {
            "label_id": key,
            "retracted_by": by_id[name].retracted_by or by_id[name].reviewer,
            "created_at": by_id[name].retracted_at,
        }
        for key, name in tx.rows(not_retracted)
    ]


def restore_draws(tx: Tx, lines: Sequence[tuple[Record, DrawLine]], problems: list[Problem]) -> int:
    run_keys = keys_of_runs(
        tx, (name for _, line in lines for name in (line.run_id, line.last_run_id))
    )
    known = _draw_keys(tx, run_keys.values())
    new: dict[_DrawName, dict[str, Any]] = {}
    for record, line in lines:
        try:
            its = {name: _run_key(run_keys, line, name) for name in ("run_id", "last_run_id")}
        except InvalidInputError as error:
            problems += record.locate(error)
            continue
        if (name := (its["run_id"], line.drawn_at)) not in known:
            new[name] = line.model_dump() | its | {"project_id": tx.project.id}
            if line.filters.get("topic"):
                # Here the id would name another topic, and the draw would stand for its runs.
                new[name]["filters"] = line.filters | {"topic": ["(not restored)"]}
    tx.execute_many(sa.insert(draws), list(new.values()))
    return len(new)


def restore_labels(
    tx: Tx, lines: Sequence[tuple[Record, LabelLine]], problems: list[Problem]
) -> int:
    run_keys = keys_of_runs(tx, (line.run_id for _, line in lines))
    drawn = _draw_keys(tx, run_keys.values())
    known = _stored_labels(tx, (line.id for _, line in lines))
    new, accepted = [], []
    for record, line in lines:
        try:
            row = _label_row(tx, line, _run_key(run_keys, line, "run_id"), drawn)
            if line.id not in known:
                known[line.id] = row
                new.append(row)
            elif any(known[line.id][name] != row[name] for name in _COMPARED_FIELDS):
                raise InvalidInputError.because("already belongs to a different label", "id")
            accepted.append(line)
        except InvalidInputError as error:
            problems += record.locate(error)
    tx.execute_many(sa.insert(labels), new)
    tx.execute_many(sa.insert(retractions), missing_retractions(tx, accepted))
    grading.regrade_in_turns(tx, {run_keys[line.run_id] for line in accepted})
    return len(new)


def _label_row(
    tx: Tx, line: LabelLine, run_key: int, drawn: Mapping[_DrawName, int]
) -> dict[str, Any]:
    if line.adjudication and line.verdict == UNSURE:
        raise InvalidInputError.because("an adjudication cannot be `unsure`", "verdict")
    draw_key = drawn.get((run_key, line.draw.drawn_at)) if line.draw else None
    if draw_key is None and (line.draw or line.selection == Selection.DRAWN):
        cause = "is not in the project: restore an export of runs, which carries the draws"
        raise InvalidInputError.because(cause, "draw")
    return {name: value for name, value in line if name in labels.c and name != "id"} | {
        "project_id": tx.project.id,
        "external_id": line.id,
        "run_id": run_key,
        "note": tx.project.redactor().value(line.note),
        "draw_id": draw_key,
    }


def keys_of_runs(tx: Tx, names: Iterable[str]) -> dict[str, int]:
    named = in_list(tx.session, runs.c.external_id, set(names))
    query = sa.select(runs.c.external_id, runs.c.id).where(
        runs.c.project_id == tx.project.id, named
    )
    return dict(tx.rows(query))


def _run_key(run_keys: Mapping[str, int], line: DrawLine | LabelLine, field: str) -> int:
    if (name := getattr(line, field)) not in run_keys:
        raise InvalidInputError.because(f"there is no run {name!r}: it must come first", field)
    return run_keys[name]


def _draw_keys(tx: Tx, run_keys: Iterable[int]) -> dict[_DrawName, int]:
    of_runs = in_list(tx.session, draws.c.run_id, run_keys)
    rows = tx.rows(sa.select(*draws.c["id", "run_id", "drawn_at"]).where(of_runs))
    return {(row.run_id, row.drawn_at): row.id for row in rows}


def _stored_labels(tx: Tx, names: Iterable[str]) -> dict[str, dict[str, Any]]:
    named = in_list(tx.session, labels.c.external_id, names)
    rows = tx.rows(sa.select(labels).where(labels.c.project_id == tx.project.id, named))
    return {row.external_id: row._asdict() for row in rows}
