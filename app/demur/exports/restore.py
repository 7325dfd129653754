"""Restoring a JSONL export, a batch of its lines at a time. A repeat changes nothing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from demur import grading
from demur.errors import InvalidInputError, Problem
from demur.exports import restore_review
from demur.exports.dropped import dropped_arrival, restore_dropped
from demur.exports.grades import restore_grades
from demur.exports.lines import DrawLine, ItemLine, LabelLine, ProjectLine, RunLine, read_line
from demur.exports.tested import restore_tested
from demur.formats.export_lines import is_exported
from demur.formats.json_records import Record
from demur.golden.edits import save_items
from demur.golden.items import item_fields, item_key, versions
from demur.projects.manage import ProjectSettings, change_project
from demur.rules.golden_item import Item, Timeline, revise
from demur.rules.redaction import Redactor
from demur.runs.ingest import Batch, Receipt, check_count, store_runs
from demur.runs.lookup import count_matched
from demur.runs.preparation import PreparedRun, Preparer
from demur.settings import Settings
from demur.storage.dialect import in_list
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import golden_items, golden_versions, runs


@dataclass
class Restored(Receipt):
    """`accepted`, `duplicates`, `matched` and `ids` are about runs. The others count new rows."""

    golden_items: int = 0
    draws: int = 0
    labels: int = 0
    matched: int = 0


def restore(
    project: ProjectStore, records: Sequence[Record], settings: Settings, *, partial: bool = False
) -> Restored:
    """Batches come in the order of the file. Any bad line fails its batch, unless `partial`."""
    check_count([r for r in records if is_exported(r.value) and r.value["type"] == "run"], settings)
    lines, prepared_runs, problems = _read(project, records, settings.max_nesting)
    with project.write(create=True) as tx:
        _restore_settings(tx, lines[ProjectLine], problems)
        items = _restore_items(tx, lines[ItemLine], problems)
        # Partial, so that the problems of later lines are found too. Raising rolls it all back.
        [stored] = store_runs(tx, Batch(prepared_runs, partial=True))
        keys = stored.run_keys
        restore_tested(tx, lines[RunLine], keys)
        restore_dropped(tx, lines[RunLine], keys)
        restore_grades(tx, lines[RunLine], keys)
        restore_review.restore_choices(tx, lines[RunLine], keys, problems)
        draws = restore_review.restore_draws(tx, lines[DrawLine], problems)
        labels = restore_review.restore_labels(tx, lines[LabelLine], problems)
        receipt = replace(stored, problems=problems + stored.problems).receipt(partial=partial)
    grading.catch_up(project)
    with project.read() as tx:
        matched = count_matched(tx, receipt.ids)
    return Restored(
        **vars(receipt), golden_items=items, draws=draws, labels=labels, matched=matched
    )


def _read(
    project: ProjectStore, records: Sequence[Record], max_nesting: int
) -> tuple[defaultdict[type, list[tuple[Record, Any]]], list[PreparedRun], list[Problem]]:
    """The lines of each type, the runs among them ready to store, and what was unreadable."""
    configured = project.settings()
    preparer, redactor = Preparer(configured, max_nesting), configured.redactor()
    lines, prepared_runs, problems = defaultdict(list), [], []
    for record in records:
        try:
            line = read_line(record, max_nesting)
            if isinstance(line, RunLine):
                prepared_runs.append(_prepare_run(record, line, preparer, redactor))
                line.posted["id"] = prepared_runs[-1].id
            lines[type(line)].append((record, line))
        except InvalidInputError as error:
            problems += record.locate(error)
    return lines, prepared_runs, problems


def _prepare_run(
    record: Record, line: RunLine, preparer: Preparer, redactor: Redactor
) -> PreparedRun:
    if line.posted.get("id") in (None, ""):
        raise InvalidInputError.because("is required", "posted.id")
    if line.text_dropped:
        return dropped_arrival(record, line, line.text_dropped, preparer)
    # A run that was posted with no time started when it was first received.
    prepared = preparer.one(replace(record, value=line.posted), line.received_at)
    if line.derived is None or prepared.body.get("outcome"):
        return prepared
    detected = line.derived.model_dump()
    detected["outcome_evidence"] = redactor.value(line.derived.outcome_evidence)
    return replace(prepared, row={name: detected.get(name, v) for name, v in prepared.row.items()})


def _restore_settings(
    tx: Tx, lines: list[tuple[Record, ProjectLine]], problems: list[Problem]
) -> None:
    """A project that already has runs keeps its own settings."""
    if not lines or tx.value(sa.select(sa.exists().where(runs.c.project_id == tx.project.id))):
        return
    record, line = lines[-1]
    if line.too_aggressive_under > line.healthy_from:
        problems.append(
            restore_review.problem(record, "is above `healthy_from`", "too_aggressive_under")
        )
    else:
        change_project(
            tx, ProjectSettings(**line.model_dump(exclude={"grading_model"}, exclude_unset=True))
        )
        if line.grading_model:
            # With no date, any judge that is set up here takes its place.
            tx.project.grading_model, tx.project.grading_model_since = line.grading_model, None


def _restore_items(tx: Tx, lines: list[tuple[Record, ItemLine]], problems: list[Problem]) -> int:
    known = _timelines(tx, {line.id for _, line in lines})
    new: defaultdict[tuple[str, str], list[Item]] = defaultdict(list)
    added = []
    for record, line in lines:
        timeline = revise({}, (item.model_copy(update={"id": line.id}) for item in line.versions))
        if (line.golden_set, line.id) not in known:
            known[line.golden_set, line.id] = timeline
            new[line.golden_set, line.author] += timeline.values()
            added.append(line)
        elif known[line.golden_set, line.id] != timeline:
            cause = f"{line.id!r} is already in {line.golden_set!r}, and says something else"
            problems.append(restore_review.problem(record, cause, "id"))
    for (set_name, author), items in new.items():
        save_items(tx, set_name, items, author)
    for line in added:
        _restore_source(tx, line)
    return len(added)


def _restore_source(tx: Tx, line: ItemLine) -> None:
    """So that erasure still finds an item that was made from someone's run."""
    given = {"user_id": line.source_user_id, "conversation_id": line.source_conversation_id}
    if whose := tx.project.redactor().run({name: value for name, value in given.items() if value}):
        item = sa.update(golden_items).where(
            golden_items.c.id == item_key(tx, line.golden_set, line.id)
        )
        tx.session.execute(item.values({f"source_{name}": whose[name] for name in whose}))


def _timelines(tx: Tx, item_ids: set[str]) -> dict[tuple[str, str], Timeline]:
    named = in_list(tx.session, golden_items.c.external_id, item_ids)
    found: dict[tuple[str, str], Timeline] = {}
    for row in tx.rows(versions(tx).where(named, golden_versions.c.active)):
        timeline = found.setdefault((row.set_name, row.external_id), {})
        timeline[row.effective_from] = Item.model_construct(**item_fields(row))
    return found
