"""Placing a batch of refusals: read, embed and cluster with no lock held, then write."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from demur.embeddings.clustering import LASTING_SIZE, Clusters, Vectors, cluster_questions
from demur.embeddings.encoders import Encoder
from demur.embeddings.vectors import read_questions, run_vectors
from demur.embeddings.worker import embed_runs
from demur.grading.topic_days import move_to_topics
from demur.queries.topics import IS_UNPLACED
from demur.storage.dialect import in_list
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import Topic, runs, topics
from demur.topics.edits import absorb
from demur.topics.questions import latest_members, members_of, read_subjects
from demur.topics.subjects import keywords

RUNS_AT_ONCE = 1000
_NO_SUBJECT = 0
_TOPICS_AT_ONCE = 20
_SAMPLE = 50
# Beyond this many, the oldest of the small topics take no more runs.
_MOST_CANDIDATES = 5000
# A young topic's title is looked at again as it passes these sizes.
_TITLE_REVIEWED_AT = (8, 32)
_IS_LASTING = (topics.c.size >= LASTING_SIZE) | topics.c.edited_at.is_not(None)


class _Group(NamedTuple):
    """Topics and new runs that are one topic from now on. With no `topic`, it is a new one."""

    topic: sa.Row[Any] | None
    absorbed: list[int]
    run_keys: list[int]
    size: int
    mean: Vectors


def place_refusals(project: ProjectStore, encoder: Encoder) -> None:
    with project.read() as tx:
        stale = _of_refusals(tx).where(topics.c.encoder.is_distinct_from(encoder.name))
        outdated = tx.rows(stale.limit(_TOPICS_AT_ONCE))
    for topic in outdated:
        _rebuild(project, topic, encoder)
    if len(outdated) == _TOPICS_AT_ONCE:
        return
    with project.read() as tx:
        waiting = _versions().where(runs.c.project_id == tx.project.id, IS_UNPLACED)
        batch = tx.rows(waiting.order_by(runs.c.id).limit(RUNS_AT_ONCE))
        subjects = read_subjects(tx, [run.id for run in batch])
    if not batch:
        return
    vectors = {key: its for key, its in _embed(project, encoder, subjects).items() if its.any()}
    with project.read() as tx:
        candidates = _candidates(tx, encoder)
    groups = _group(candidates, [run.id for run in batch], vectors, encoder)
    with project.write() as tx:
        keys, current = _unchanged(tx, batch), _candidates(tx, encoder)
        if len(keys) < len(batch) or current != candidates:
            groups = _group(current, keys, vectors, encoder)
        move_to_topics(tx, dict.fromkeys(keys, _NO_SUBJECT) | _save(tx, groups, vectors, encoder))


def _embed(
    project: ProjectStore, encoder: Encoder, subjects: Mapping[int, str]
) -> dict[int, Vectors]:
    """A subject is usually the whole question, whose vector is stored for suggestions anyway."""
    if not encoder.is_model:
        return dict(zip(subjects, encoder.embed([*map(keywords, subjects.values())]), strict=True))
    with project.read() as tx:
        questions = read_questions(tx, list(subjects))
    whole = [key for key, text in questions.items() if text.split() == subjects[key].split()]
    embed_runs(project, encoder, whole)
    with project.read() as tx:
        vectors = dict(zip(*run_vectors(tx, encoder, whole), strict=True))
    if others := [key for key in subjects if key not in vectors]:
        vectors.update(zip(others, encoder.embed([subjects[key] for key in others]), strict=True))
    return vectors


def _candidates(tx: Tx, encoder: Encoder) -> list[sa.Row[Any]]:
    query = _of_refusals(tx).where(topics.c.encoder == encoder.name, topics.c.size > 0)
    return tx.rows(query.order_by(_IS_LASTING.desc(), topics.c.id.desc()).limit(_MOST_CANDIDATES))


def _group(
    rows: Sequence[sa.Row[Any]], waiting: list[int], by_key: Mapping[int, Vectors], encoder: Encoder
) -> list[_Group]:
    """The topics that change. A waiting run with no vector is in none."""
    keys = np.array([key for key in waiting if key in by_key])
    if not len(keys):
        return []
    vectors = np.array([by_key[key] for key in keys])
    packed = np.frombuffer(b"".join(row.centroid for row in rows), np.float16)
    known = Clusters(
        packed.reshape(len(rows), vectors.shape[1]).astype(np.float32),
        np.array([row.size for row in rows], np.int64),
        np.array([row.edited_at is not None for row in rows], bool),
    )
    of_known, of_new = cluster_questions(known, vectors, by_meaning=encoder.is_model)
    groups = []
    for label in np.union1d(of_new, of_known[of_known != np.arange(len(rows))]).tolist():
        parts, new = np.flatnonzero(of_known == label), of_new == label
        size = int(known.sizes[parts].sum() + new.sum())
        mean = (known.sizes[parts] @ known.means[parts] + vectors[new].sum(axis=0)) / size
        topic = rows[label] if len(parts) else None
        absorbed = [rows[part].id for part in parts.tolist() if part != label]
        groups.append(_Group(topic, absorbed, keys[new].tolist(), size, mean))
    return groups


def _save(
    tx: Tx, groups: Sequence[_Group], vectors: Mapping[int, Vectors], encoder: Encoder
) -> dict[int, int]:
    """Create, merge and update topics. Returns the topic that each run is to join."""
    joined: list[sa.Row[Any] | Topic] = []
    for topic, absorbed, keys, size, mean in groups:
        values: dict[str, Any] = {"centroid": _packed(mean), "size": size, "encoder": encoder.name}
        if topic is None:
            typical = keys[np.argmax([vectors[key] @ mean for key in keys])]
            joined.append(Topic(project_id=tx.project.id, title_run_id=typical, **values))
            continue
        absorb(tx, topic.id, absorbed)
        if any(topic.size < mark <= size for mark in _TITLE_REVIEWED_AT):
            values["encoder"] = None
        _update(tx, topic.id, values)
        joined.append(topic)
    tx.session.add_all(each for each in joined if isinstance(each, Topic))
    tx.session.flush()
    return {key: to.id for to, its in zip(joined, groups, strict=True) for key in its.run_keys}


def _rebuild(project: ProjectStore, topic: sa.Row[Any], encoder: Encoder) -> None:
    """Work a topic's centroid and title out again from its newest questions."""
    with project.read() as tx:
        sample = {topic.title_run_id, *latest_members(tx, topic.id, _SAMPLE)} - {None}
        read = tx.rows(_versions().where(in_list(tx.session, runs.c.id, sample)))
        subjects = read_subjects(tx, sorted(run.id for run in read if run.topic_id == topic.id))
    values: dict[str, Any] = {"centroid": None, "title_run_id": None}
    if subjects:
        vectors = _embed(project, encoder, subjects)
        mean = np.mean(list(vectors.values()), axis=0)
        fits = {key: float(vectors[key] @ mean) for key in subjects}
        values |= {"centroid": _packed(mean), "title_run_id": _title_run(topic, fits)}
    with project.write() as tx:
        if len(_unchanged(tx, read)) < len(read):
            return
        if size := tx.value(sa.select(sa.func.count()).where(*members_of(tx, topic.id))):
            _update(
                tx, topic.id, values | {"encoder": encoder.name, "size": size if subjects else 0}
            )
        else:
            emptied = sa.func.coalesce(topics.c.merged_into, topics.c.id) == topic.id
            tx.session.execute(sa.delete(topics).where(emptied))


def _title_run(topic: sa.Row[Any], fits: dict[int, float]) -> int:
    """A title stays unless it is gone, or is less typical than most and nobody has acted on it."""
    title: int = topic.title_run_id
    if title in fits and (topic.edited_at or fits[title] >= np.median(list(fits.values()))):
        return title
    return max(fits, key=fits.__getitem__)


def _of_refusals(tx: Tx) -> sa.Select[Any]:
    return sa.select(topics).where(
        topics.c.project_id == tx.project.id,
        topics.c.merged_into.is_(None),
        topics.c.cause_digest.is_(None),
    )


def _versions() -> sa.Select[Any]:
    return sa.select(*runs.c["id", "revision", "text_dropped_at", "topic_id"])


def _unchanged(tx: Tx, read: Sequence[sa.Row[Any]]) -> list[int]:
    """Meanwhile a run may have been erased or revised, or placed by another replica."""
    query = _versions().where(in_list(tx.session, runs.c.id, (run.id for run in read)))
    current = set(tx.rows(query))
    return [run.id for run in read if run in current]


def _update(tx: Tx, topic_id: int, values: dict[str, Any]) -> None:
    tx.session.execute(sa.update(topics).where(topics.c.id == topic_id).values(values))


def _packed(mean: Vectors) -> bytes:
    return mean.astype(np.float16).tobytes()
