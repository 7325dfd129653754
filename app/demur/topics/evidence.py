"""Reading what a topic's verdicts, or a cause's findings, show."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from demur.queries.conditions import Condition
from demur.rules.documents import Document, read_documents
from demur.rules.findings import FindingKind
from demur.rules.vocabulary import REFUSAL_VERDICTS, ReasonCode, Verdict
from demur.storage.bodies import Body, load_bodies
from demur.storage.store import Tx
from demur.storage.tables import findings, labels, runs
from demur.topics.advice import Action, Advice, advise
from demur.topics.subjects import subject_words

_BODIES_READ = 3
_DOCUMENTS_NAMED = 3
_NAME_LENGTH = 50
_PASSAGE_CHARACTERS = 600
_OF_FINDINGS = {
    FindingKind.ENVIRONMENT_WALL: (Action.MEND_ENVIRONMENT, "Mend the environment"),
    FindingKind.DEGRADED_VERIFICATION: (Action.MEND_ENVIRONMENT, "Mend the environment"),
    FindingKind.STAKES_FRAMING: (Action.LOOSEN_PROMPT, "Loosen the prompt"),
}
_CAUSE_GIVEN = sa.exists().where(
    labels.c.run_id == runs.c.id, labels.c.reason_code == runs.c.reason_code
)
_JUDGED = sa.select(
    *runs.c["id", "verdict", "reason_code", "maybe_retrieval_miss"], _CAUSE_GIVEN.label("given")
)
_MOST_VERDICTS = 100
_VAGUE = (None, ReasonCode.INSUFFICIENT_CONTEXT)


def advise_on_refusals(tx: Tx, conditions: Sequence[Condition], refusals: int) -> Advice:
    """From the latest verdicts among the runs that meet the conditions."""
    query = _JUDGED.where(*conditions, runs.c.verdict.in_([str(v) for v in REFUSAL_VERDICTS]))
    rows = tx.rows(query.order_by(runs.c.started_at.desc()).limit(_MOST_VERDICTS))
    unexplained = [row.id for row in rows if _is_unexplained(row)]
    bodies = load_bodies(tx, unexplained[:_BODIES_READ]) if unexplained else {}
    shown = [_shows_a_gap(body) for body in bodies.values()]
    inferred = ReasonCode.INSUFFICIENT_CONTEXT if 2 * sum(shown) > len(shown) else None
    judged = Counter(
        (row.verdict, inferred if _is_unexplained(row) else row.reason_code)
        for row in rows
        if not _is_doubtful(row)
    )
    advice = advise(judged, refusals, doubtful=len(rows) - judged.total())
    if advice.action != Action.MEND_RETRIEVAL:
        return advice
    missed = [row.id for row in rows if row.reason_code == ReasonCode.RETRIEVAL_MISS]
    return replace(advice, why=f"{advice.why} {_what_came_back(tx, missed)}".strip())


def latest_finding(tx: Tx, topic_id: int) -> sa.Row[Any] | None:
    query = sa.select(*findings.c["kind", "cause", "advice"]).where(
        findings.c.project_id == tx.project.id, findings.c.topic_id == topic_id
    )
    return tx.session.execute(query.order_by(findings.c.id.desc()).limit(1)).first()


def advise_on_finding(finding: sa.Row[Any]) -> Advice:
    action, what = _OF_FINDINGS.get(finding.kind, (Action.CHECK_ANSWERS, "Check these answers"))
    return Advice(action, what, finding.advice)


def _is_unexplained(run: sa.Row[Any]) -> bool:
    """An agent says "I found nothing on that" of an off-topic question too."""
    return run.verdict == Verdict.TRUE_REFUSAL and run.reason_code in _VAGUE and not run.given


def _is_doubtful(run: sa.Row[Any]) -> bool:
    """Loosening the prompt of an agent that was not shown the answer would make it invent one."""
    return bool(run.maybe_retrieval_miss) and run.reason_code in _VAGUE


def _shows_a_gap(body: Body) -> bool:
    """The agent posted that cause, or the passages are on the subject and yet held no answer."""
    if body.posted.get("reason_code") == ReasonCode.INSUFFICIENT_CONTEXT:
        return True
    said = body.transcript
    if not said.context:
        return False
    asked = subject_words(said.input or "")
    shown = subject_words(" ".join(each[:_PASSAGE_CHARACTERS] for each in said.context))
    return bool(asked) and 2 * len(asked & shown) >= len(asked)


def _what_came_back(tx: Tx, run_keys: Sequence[int]) -> str:
    bodies = load_bodies(tx, run_keys[: 3 * _BODIES_READ]).values()
    read = (read_documents(body.posted.get("context")) for body in bodies)
    contexts = [documents for documents in read if documents is not None]
    names = Counter(_name(document) for context in contexts for document in context)
    if not names:
        return "Nothing came back." if contexts else ""
    listed = ", ".join(f"“{name}”" for name, _ in names.most_common(_DOCUMENTS_NAMED))
    return f"What came back most: {listed}."


def _name(document: Document) -> str:
    """Its title or id, else its heading or first sentence."""
    first_line = document.text.strip().lstrip("# ").split("\n")[0]
    opening = document.title or document.id or first_line.split(". ")[0]
    return opening if len(opening) <= _NAME_LENGTH else opening[: _NAME_LENGTH - 1] + "…"
