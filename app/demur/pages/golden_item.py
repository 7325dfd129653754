"""The screen of one golden item: its periods, its wordings and its history."""

from datetime import datetime
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from demur.errors import ConflictError, InvalidInputError, validated
from demur.golden import edits, items, wordings
from demur.golden.periods import Periods, change_periods, read_periods
from demur.pages.golden_confirm import ask_first
from demur.pages.rendering import as_text, page, redirect
from demur.pages.view import AdminView, CurrentView, Form, ReviewerView, Submitted, View
from demur.queries.counts import tally
from demur.rules.display import counted
from demur.rules.fields import Slug
from demur.rules.golden_item import (
    Item,
    Timeline,
    add_period,
    distinct_wordings,
    edit_period,
    period_ends,
    period_name,
)
from demur.rules.instants import parse_instant
from demur.web.access import CallerName

router = APIRouter(prefix="/golden")


@router.get("/{name}/new")
def new_item_screen(view: ReviewerView, name: Slug) -> HTMLResponse:
    return page(view, "golden/item.html", name=name, item=None, periods=None)


@router.post("/{name}/new")
def add_item(view: ReviewerView, author: CallerName, form: Form, name: Slug) -> Response:
    start = _date(view, form, "effective_from") if form["applies"] == "from_date" else None
    item = validated(Item, _edited(form, None) | form.filled("id") | {"effective_from": start})
    with view.project.read() as tx:
        plan = edits.plan_import(tx, name, [item])
    edits.check_new(name, plan.summary)
    if question := ask_first(view, form, name, plan.changed, "Add it"):
        return question
    return _show(view, name, edits.add_item(view.project, name, item, author), saved="item")


@router.get("/{name}/items/{item_id:text}")
def item_screen(view: CurrentView, name: str, item_id: str, period: str = "") -> HTMLResponse:
    with view.project.read() as tx:
        periods = read_periods(tx, name, item_id)
        remembered = wordings.list_remembered(tx, items.item_key(tx, name, item_id))
        timeline = periods.timeline
        rows = []
        for start, end in period_ends(timeline).items():
            within = {"golden_set": [name], "golden_id": [item_id], "start": start, "end": end}
            matched = tally(tx, view.filters.replace(**within)).runs
            rows.append((period_name(start), timeline[start], end, matched))
    chosen, item, *_ = next((row for row in rows if row[0] == period), rows[-1])
    values = {"periods": periods, "rows": rows, "chosen": chosen, "remembered": remembered}
    return page(view, "golden/item.html", name=name, item=item, **values)


@router.post("/{name}/items/{item_id:text}/edit")
def edit_item(
    view: ReviewerView, author: CallerName, form: Form, name: str, item_id: str
) -> Response:
    periods = _periods(view, name, item_id)
    before = periods.in_force
    old = _chosen(before, form)
    item = _edited_item(view, form, old or next(reversed(periods.timeline.values())))
    if form["stamp"] != periods.stamp and before.get(item.effective_from) == item:
        return _show(view, name, item_id, saved="item")  # The form was sent twice.
    periods.check_unchanged(form["stamp"])
    if old is None:
        raise _period_is_gone()
    warning = ""
    if form["applies"] == "always":
        after: Timeline = {None: item}
        warning = f"This replaces all {len(before)} periods with one." if len(before) > 1 else ""
    elif form["applies"] == "from_date":
        after = add_period(before, item)
    else:
        after = edit_period(before, old.effective_from, item)
    if question := ask_first(view, form, name, {item_id: after}, "Save anyway", warning):
        return question
    change_periods(view.project, name, item_id, after, periods.stamp, author)
    period = period_name(item.effective_from)
    return _show(view, name, item_id, saved="same" if after == before else "item", period=period)


@router.post("/{name}/items/{item_id:text}/remove-period")
def remove_period(
    view: ReviewerView, author: CallerName, form: Form, name: str, item_id: str
) -> Response:
    periods = _periods(view, name, item_id)
    if old := _chosen(periods.in_force, form):
        periods.check_unchanged(form["stamp"])
        after = {start: item for start, item in periods.in_force.items() if item != old}
        if not after:
            raise ConflictError("This is the item’s only period. Delete the item instead.")
        is_first = old.effective_from == next(iter(periods.in_force))
        warning = f"{'No period' if is_first else 'The period before it'} will cover its runs."
        if question := ask_first(view, form, name, {item_id: after}, "Remove the period", warning):
            return question
        change_periods(view.project, name, item_id, after, periods.stamp, author)
    elif periods.is_deleted or not _was_just_removed(periods, form["period"]):
        raise _period_is_gone()
    return _show(view, name, item_id, saved="removed")


@router.post("/{name}/items/{item_id:text}/delete")
def remove_item(
    view: AdminView, author: CallerName, form: Form, name: str, item_id: str
) -> Response:
    periods = _periods(view, name, item_id)
    if not periods.is_deleted:
        periods.check_unchanged(form["stamp"])
        warning = "A deleted item grades nothing. Its history stays, and it can be brought back."
        if question := ask_first(view, form, name, {item_id: {}}, "Delete the item", warning):
            return question
        change_periods(view.project, name, item_id, {}, periods.stamp, author)
    return _show(view, name, item_id)


@router.post("/{name}/items/{item_id:text}/restore")
def restore_item(
    view: ReviewerView, author: CallerName, form: Form, name: str, item_id: str
) -> Response:
    periods = _periods(view, name, item_id)
    if periods.is_deleted:
        after = periods.timeline
        action = f"Bring back {counted(len(after), 'period')}"
        if question := ask_first(view, form, name, {item_id: after}, action):
            return question
        change_periods(view.project, name, item_id, after, periods.stamp, author)
    return _show(view, name, item_id, saved="restored")


@router.post("/{name}/items/{item_id:text}/correct")
def correct_item(view: ReviewerView, form: Form, name: str, item_id: str) -> Response:
    periods = _periods(view, name, item_id)
    if (old := _chosen(periods.in_force, form)) is None:
        raise _period_is_gone()
    item = old.model_copy(update={"answerable": form["answerable"] == "true"})
    after = periods.in_force | {old.effective_from: item}
    if question := ask_first(view, form, name, {item_id: after}, "Change it"):
        return question
    change_periods(view.project, name, item_id, after, periods.stamp, view.caller.name)
    return _show(view, name, item_id, saved="item", period=form["period"])


@router.post("/{name}/items/{item_id:text}/forget")
def forget_wording(view: ReviewerView, form: Form, name: str, item_id: str) -> Response:
    with view.project.read() as tx:
        key = items.item_key(tx, name, item_id)
        listed = {str(each.id): each for each in wordings.list_remembered(tx, key)}
        unchanged = {item_id: read_periods(tx, name, item_id).in_force}
    if wording := listed.get(form["wording"]):
        asked = wording.question_key
        if question := ask_first(view, form, name, unchanged, "Forget it", forgetting=asked):
            return question
        wordings.forget_remembered(view.project, key, asked)
    return _show(view, name, item_id, saved="forgotten")


def _periods(view: View, name: str, item_id: str) -> Periods:
    with view.project.read() as tx:
        return read_periods(tx, name, item_id)


def _chosen(timeline: Timeline, form: Submitted) -> Item | None:
    return next(
        (it for start, it in timeline.items() if period_name(start) == form["period"]), None
    )


def _was_just_removed(periods: Periods, period: str) -> bool:
    last = periods.history[0]
    return last.deleted and period_name(last.effective_from) == period


def _period_is_gone() -> ConflictError:
    return ConflictError("That period has been moved or removed. Reload the page.")


def _show(view: View, name: str, item_id: str, **params: str) -> Response:
    return redirect(view.request, view.links.to("/golden/{}/items/{}", name, item_id, **params))


def _edited_item(view: View, form: Submitted, old: Item) -> Item:
    start = None
    if form["applies"] == "from_date":
        start = _date(view, form, "effective_from")
    elif form["applies"] != "always" and form["begins"]:
        start = old.effective_from
        # A date box shows no time of day, so an untouched one keeps the exact start.
        if not start or start.astimezone(view.zone).date().isoformat() != form["begins"]:
            start = _date(view, form, "begins")
    item = validated(Item, dict(old) | _edited(form, old) | {"effective_from": start})
    item.wordings = distinct_wordings(item.wordings, [item.question])
    return item


def _edited(form: Submitted, old: Item | None) -> dict[str, Any]:
    """Leave out unchanged fields, because a text box cannot show a list exactly."""
    fields: dict[str, Any] = {name: form[name] for name in ("question", "answerable", "grading")}
    for name in ("wordings", "answers", "evidence", "tags", "context"):
        if old is None or form[name].strip() != as_text(getattr(old, name)).strip():
            fields[name] = form[name].strip() or None if name == "context" else form.lines(name)
    return fields


def _date(view: View, form: Submitted, name: str) -> datetime:
    try:
        return parse_instant(form[name], view.zone)
    except ValueError:
        raise InvalidInputError.because("Choose the date on which the period begins.") from None
