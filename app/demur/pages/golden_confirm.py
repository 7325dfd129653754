"""Saying what an edit to golden items will change, and waiting for a second press."""

import hashlib
from collections.abc import Mapping

from fastapi.responses import HTMLResponse

from demur.golden.impact import impact_of
from demur.golden.periods import digest
from demur.pages.rendering import fragment, is_htmx, page
from demur.pages.view import Submitted, View
from demur.rules.golden_item import Timeline


def ask_first(
    view: View,
    form: Submitted,
    set_name: str,
    timelines: Mapping[str, Timeline],
    action: str,
    warning: str = "",
    forgetting: int | None = None,
) -> HTMLResponse | None:
    """The question to show. None if this very edit was confirmed, or there is nothing to say."""
    edit = digest(*timelines.values()) + action + warning
    token = hashlib.blake2b(edit.encode(), digest_size=8).hexdigest()
    if form["confirmed"] == token:
        return None
    with view.project.read() as tx:
        impact = impact_of(tx, set_name, timelines, forgetting)
    if not (impact.changed or impact.untried or warning):
        return None
    values = {"impact": impact, "token": token, "action": action, "warning": warning}
    if is_htmx(view.request):
        return fragment(view, "golden/confirm.html", **values)
    return page(view, "golden/confirm_page.html", form=form, **values)
