"""Restoring a JSONL export, a batch of its lines at a time. A repeat changes nothing."""

from collections import defaultdict
from collections.abc import Sequence, Sized
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from demur import grading
from demur.errors import InvalidInputError, Problem, UnknownProjectError
from demur.exports import restore_review
from demur.exports.assessments import missing_assessments, save_assessments
from demur.exports.dropped import as_stored, dropped_arrival, restore_dropped
from demur.exports.gate import restore_gates
from demur.exports.grades import missing_grades, save_grades
from demur.exports.lines import (
    DrawLine,
    ItemLine,
    LabelLine,
    ProjectLine,
    RunLine,
    TopicLine,
    read_line,
)
from demur.exports.redaction import restore_redaction
from demur.exports.topics import count_topic_edits, restore_topics
from demur.formats.export_lines import is_exported
from demur.formats.json_records import Record
from demur.golden.edits import save_items
from demur.golden.items import item_fields, item_key, versions
from demur.projects.manage import ProjectSettings, change_project
from demur.rules.golden_item import Item, Timeline, revise
from demur.rules.redaction import Redactor
from demur.runs.ingest import (
    Batch,
    Receipt,
    StoredBatch,
    check_count,
    deduplicate,
    store_runs,
    stored_bodies,
)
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
    # What the runs and labels that were already here gain, such as a link or a retraction.
    updates: int = 0


_Lines = defaultdict[type, list[tuple[Record, Any]]]


def restore(
    project: ProjectStore,
    records: Sequence[Record],
    settings: Settings,
    *,
    partial: bool = False,
    dry_run: bool = False,
) -> Restored:
    """Batches come in the order of the file. Any bad line fails its batch, unless `partial`."""
    check_count([r for r in records if is_exported(r.value) and r.value["type"] == "run"], settings)
    lines, prepared_runs, problems = _read(project, records, settings.max_nesting)
    if dry_run:
        return _preview(project, lines, prepared_runs, problems, partial=partial)
    with project.write(create=True) as tx:
        updates = _count_updates(tx, lines)
        _restore_settings(tx, lines[ProjectLine], problems)
        items = _restore_items(tx, lines[ItemLine], problems)
        # Partial, so that the problems of later lines are found too. Raising rolls it all back.
        [stored] = store_runs(tx, Batch(as_stored(tx, prepared_runs), partial=True))
        _complete_runs(tx, lines[RunLine], stored, problems)
        draws = restore_review.restore_draws(tx, lines[DrawLine], problems)
        labels = restore_review.restore_labels(tx, lines[LabelLine], problems)
        restore_topics(tx, [line for _, line in lines[TopicLine]])
        receipt = replace(stored, problems=problems + stored.problems).receipt(partial=partial)
    grading.catch_up(project)
    with project.read() as tx:
        matched = count_matched(tx, receipt.ids)
    counts: dict[str, Any] = {
        "golden_items": items,
        "draws": draws,
        "labels": labels,
        "updates": updates,
    }
    return Restored(**vars(receipt), **counts, matched=matched)


def _preview(
    project: ProjectStore,
    lines: _Lines,
    prepared_runs: list[PreparedRun],
    problems: list[Problem],
    *,
    partial: bool,
) -> Restored:
    """What a line refers to is not looked for: it may be in an earlier batch, also not stored."""
    try:
        with project.read() as tx:
            existing = stored_bodies(tx, [run.id for run in prepared_runs])
            new, ids, conflicts = deduplicate(tx, as_stored(tx, prepared_runs), existing)
            counts: dict[str, Any] = {
                "golden_items": len(_new_items(tx, lines[ItemLine], problems)),
                "draws": restore_review.count_new_draws(tx, lines[DrawLine]),
                "labels": restore_review.count_new_labels(tx, lines[LabelLine]),
                "updates": _count_updates(tx, lines),
            }
    except UnknownProjectError:
        new, ids, conflicts = prepared_runs, [run.id for run in prepared_runs], []
        kinds = {"golden_items": ItemLine, "draws": DrawLine, "labels": LabelLine}
        counts = {name: len(lines[kind]) for name, kind in kinds.items()}
    checked = StoredBatch(ids, {run.id: 0 for run in new}, problems + conflicts)
    return Restored(**vars(checked.receipt(partial=partial)), **counts)


def _count_updates(tx: Tx, lines: _Lines) -> int:
    here = {key: line for key, (_, line) in _by_run_key(tx, lines[RunLine]).items()}
    missing: list[Sized] = [
        *missing_assessments(tx, here).values(),
        missing_grades(tx, here),
        restore_review.missing_links(tx, here),
        restore_review.missing_retractions(tx, (line for _, line in lines[LabelLine])),
    ]
    return sum(map(len, missing)) + count_topic_edits(tx, [line for _, line in lines[TopicLine]])


def _complete_runs(
    tx: Tx, lines: list[tuple[Record, RunLine]], stored: StoredBatch, problems: list[Problem]
) -> None:
    """Add the rest of what their lines hold, to the new runs and to those that were here."""
    refused = {problem.index for problem in stored.problems}
    found = _by_run_key(tx, [each for each in lines if each[0].index not in refused])
    every = {key: line for key, (_, line) in found.items()}
    new = {key: every[key] for key in stored.run_keys.values()}
    restore_redaction(tx, new)
    restore_gates(tx, new)
    restore_dropped(tx, new)
    restore_review.restore_second_reviews(tx, new)
    for key in restore_review.missing_links(tx, every):
        restore_review.restore_link(tx, *found[key], problems)
    save_assessments(tx, missing_assessments(tx, every))
    save_grades(tx, missing_grades(tx, every))


def _by_run_key(tx: Tx, lines: list[tuple[Record, RunLine]]) -> dict[int, tuple[Record, RunLine]]:
    """The lines of the runs that are stored. If a run has several, the first is used."""
    keys = restore_review.keys_of_runs(tx, (line.posted["id"] for _, line in lines))
    return {key: each for each in reversed(lines) if (key := keys.get(each[1].posted["id"]))}


def _read(
    project: ProjectStore, records: Sequence[Record], max_nesting: int
) -> tuple[_Lines, list[PreparedRun], list[Problem]]:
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


def _new_items(
    tx: Tx, lines: list[tuple[Record, ItemLine]], problems: list[Problem]
) -> list[tuple[ItemLine, Timeline]]:
    known = _timelines(tx, {line.id for _, line in lines})
    new = []
    for record, line in lines:
        timeline = revise({}, (item.model_copy(update={"id": line.id}) for item in line.versions))
        if (line.golden_set, line.id) not in known:
            known[line.golden_set, line.id] = timeline
            new.append((line, timeline))
        elif known[line.golden_set, line.id] != timeline:
            cause = f"{line.id!r} is already in {line.golden_set!r}, and says something else"
            problems.append(restore_review.problem(record, cause, "id"))
    return new


def _restore_items(tx: Tx, lines: list[tuple[Record, ItemLine]], problems: list[Problem]) -> int:
    new = _new_items(tx, lines, problems)
    batches: defaultdict[tuple[str, str], list[Item]] = defaultdict(list)
    for line, timeline in new:
        batches[line.golden_set, line.author] += timeline.values()
    for (set_name, author), items in batches.items():
        save_items(tx, set_name, items, author)
    for line, _ in new:
        _restore_source(tx, line)
    return len(new)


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
