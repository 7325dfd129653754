"""The demo's topics and fixes. Its questions' subjects are known, so no model is needed."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa

from demur.demo.traffic import PUBLISHED, Invented
from demur.grading.topic_days import move_to_topics
from demur.rules.vocabulary import Outcome
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import Topic, runs


def add_topics(tx: Tx, days: Sequence[datetime], invented: Sequence[Invented]) -> None:
    by_subject = defaultdict(list)
    for each in invented:
        if each.run["outcome"] == Outcome.REFUSED and "eval_id" not in each.run:
            by_subject[each.subject].append(each.run)
    for subject, refusals in by_subject.items():
        typical = min(refusals, key=lambda run: (run["input"].islower(), len(run["input"])))
        key = tx.value(sa.select(runs.c.id).where(_named(tx, [typical["id"]])))
        topic = Topic(project_id=tx.project.id, title_run_id=key)
        if article := PUBLISHED.get(subject):
            topic.status, topic.note = "fixed", article["note"]
            topic.fixed_at = topic.edited_at = days[article["day"]]
        tx.session.add(topic)
        tx.session.flush()
        members = _named(tx, [run["id"] for run in refusals])
        move_to_topics(tx, dict.fromkeys(tx.values(sa.select(runs.c.id).where(members)), topic.id))


def _named(tx: Tx, names: list[str]) -> sa.ColumnElement[bool]:
    return (runs.c.project_id == tx.project.id) & in_list(tx.session, runs.c.external_id, names)
