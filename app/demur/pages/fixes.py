"""The To fix screen: one ranked list of topics and findings' causes, and a page for each."""

import hashlib
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from demur import grading
from demur.errors import ConflictError, InvalidInputError, validated
from demur.findings.backlog import read_backlog
from demur.findings.listing import are_only_in_evals, list_findings
from demur.golden.sets import set_names
from demur.metrics.facets import read_facets
from demur.pages.rendering import page, redirect
from demur.pages.view import CurrentView, Form, ReviewerView
from demur.queries.conditions import default_source
from demur.rules.fields import Slug, read_cursor
from demur.rules.instants import now, parse_instant, to_microseconds
from demur.storage.tables import Topic
from demur.topics.counts import read_last_seen
from demur.topics.edits import TopicChanges, change_topic, find_topic, merge_topics
from demur.topics.evidence import latest_finding
from demur.topics.guards import guard_fix, read_outdated_items, read_questions
from demur.topics.questions import titles_to_merge_with
from demur.topics.ranking import Ranking

router = APIRouter(prefix="/fixes")

_ROWS_A_PAGE = 20
_FINDINGS_A_PAGE = 25


class _GoldenSetChoice(BaseModel):
    set: Slug


@router.get("")
def fixes_screen(view: CurrentView, cursor: str | None = None) -> HTMLResponse:
    start = read_cursor(cursor)
    end = start + _ROWS_A_PAGE
    with view.project.read() as tx:
        view = view.narrowed(source=default_source(tx, view.filters))
        ranking = Ranking(tx, view.filters)
        shown = ranking.page(start, end)
        # A fix that worked sinks down the list, so the latest ones are shown under its first page.
        followed = [key for key in ranking.latest_fixes() if key not in shown and not start]
        found = ranking.listed(ranking.rows(shown))
        return page(
            view,
            "fixes/list.html",
            found=found,
            followed=ranking.rows(followed),
            next=end if end < found.total else None,
            facets=read_facets(tx),
            backlog=read_backlog(tx),
            in_evals=are_only_in_evals(tx, view.filters),
        )


@router.get("/{topic_id}")
def topic_screen(view: CurrentView, topic_id: str, cursor: str | None = None) -> HTMLResponse:
    with view.project.read() as tx:
        view = view.narrowed(source=default_source(tx, view.filters))
        topic = find_topic(tx, topic_id)
        ranking = Ranking(tx, view.filters, only=topic.id)
        (row,) = ranking.rows([topic.id])
        values: dict[str, Any] = {"found": None, "others": {}, "outdated": {}}
        if not topic.cause_digest:
            values["questions"] = read_questions(tx, topic, view.filters)
            values["outdated"] = read_outdated_items(tx, topic)
            values |= {"others": titles_to_merge_with(tx, topic), "sets": set_names(tx)}
        elif finding := latest_finding(tx, topic.id):
            of_kind = view.filters.replace(finding=[finding.kind])
            values["found"] = list_findings(
                tx, of_kind, cause=finding.cause, limit=_FINDINGS_A_PAGE, cursor=cursor
            )
        values |= {
            "row": row,
            "period": ranking.listed([]),
            "stamps": _stamps(topic),
            "own_title": topic.title,
            "last_seen": read_last_seen(tx, topic, view.filters),
            "today": now(),
        }
    return page(view, "fixes/topic.html", **values)


@router.post("/{topic_id}")
def save_topic(view: ReviewerView, topic_id: str, form: Form) -> Response:
    with view.project.write() as tx:
        topic = find_topic(tx, topic_id)
        fields: dict[str, Any] = {
            name: form[name].strip() or None
            for name in ("title", "note", "status")
            if name in form.fields
        }
        if form["status"] == "fixed":
            fields["fixed_at"] = _moment_of_fix(topic, form["fixed_on"], view.zone)
        before = _stamps(topic)
        after = _stamps(change_topic(tx, topic.id, validated(TopicChanges, fields)))
        for part, stamp in before.items():
            if (shown := form[f"shown_{part}"]) and stamp not in (shown, after[part]):
                raise ConflictError(
                    f"Someone changed this {part} after you opened the page. "
                    "Copy what you typed, and reload the page to see theirs."
                )
    return redirect(view.request, view.links.filtered(f"/fixes/{topic.id}"))


@router.post("/{topic_id}/merge")
def merge_topic(view: ReviewerView, topic_id: str, form: Form) -> Response:
    with view.project.write() as tx:
        kept = merge_topics(tx, topic_id, form.number("into"))
    return redirect(view.request, view.links.filtered(f"/fixes/{kept.id}"))


@router.post("/{topic_id}/golden")
def add_to_golden_set(view: ReviewerView, topic_id: str, form: Form) -> Response:
    name = validated(_GoldenSetChoice, {"set": form["set"].strip()}).set
    run_keys, item_keys = (
        [int(key) for key in form.ticked(prefix) if key.isdecimal() and len(key) < 19]
        for prefix in ("run-", "item-")
    )
    with view.project.write() as tx:
        topic = find_topic(tx, topic_id)
        guard_fix(tx, topic, run_keys, item_keys, name, form.lines("evidence"), view.caller.name)
    grading.catch_up(view.project)
    return redirect(view.request, view.links.filtered(f"/fixes/{topic.id}", added=1))


def _moment_of_fix(topic: Topic, day: str, zone: ZoneInfo) -> datetime:
    """Today means now, so that this morning's refusals do not count against the fix."""
    try:
        start = parse_instant(day, zone) if day else now()
    except ValueError as error:
        raise InvalidInputError.because(str(error), "fixed_on") from None
    known = (moment for moment in (topic.fixed_at, now()) if moment)
    return next((each for each in known if f"{each.astimezone(zone):%Y-%m-%d}" == day), start)


def _stamps(topic: Topic) -> dict[str, str]:
    """Each form sends one back, so that an old page cannot wipe a colleague's edit."""
    fix = (topic.status, topic.fixed_at and to_microseconds(topic.fixed_at), topic.note)
    return {
        part: hashlib.blake2b(repr((topic.id, state)).encode(), digest_size=8).hexdigest()
        for part, state in (("fix", fix), ("title", topic.title))
    }
