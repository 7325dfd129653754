"""A project's settings: review, the gate, personal data, retention and API keys."""

from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from demur.accounts import keys
from demur.embeddings.backlog import read_status
from demur.embeddings.encoders import describe_model
from demur.errors import ConflictError, InvalidInputError, NotFoundError, validated
from demur.pages.rendering import fragment, page, redirect
from demur.pages.settings_form import save_edits, shown_settings
from demur.pages.view import AdminView, Form, Submitted, View
from demur.privacy.erasure import Subject, erase
from demur.rules.redaction import Sensitive
from demur.rules.roles import Role
from demur.web.dependencies import CurrentSettings

router = APIRouter(prefix="/settings")

_PERCENTAGES = (
    *("healthy_from", "too_aggressive_under"),
    *("answers_share", "golden_share", "second_review_share"),
)


@router.get("")
def settings_screen(view: AdminView, server: CurrentSettings) -> HTMLResponse:
    judge = server.judge_model if server.judge_url else None
    with view.project.read() as tx:
        model = {"embeddings": read_status(tx, server), "embedding_source": describe_model(server)}
    return _form_page(view, "settings/project.html", judge=judge, **model)


@router.post("")
def save_settings(view: AdminView, form: Form) -> Response:
    shares = {name: _share(form, name) for name in _PERCENTAGES if form[name]}
    typed = {"guidelines": form["guidelines"].strip(), "daily_target": form["daily_target"] or 0}
    ticked = {"judge_grades_answers": bool(form["judge_grades_answers"])}
    return _save(view, form, "/settings", shares | typed | ticked)


@router.get("/privacy")
def privacy_screen(view: AdminView) -> HTMLResponse:
    return _form_page(view, "settings/privacy.html", kinds=list(Sensitive))


@router.post("/privacy")
def save_privacy(view: AdminView, form: Form) -> Response:
    fields = {"redact": form.ticked("redact:"), "redact_patterns": form.lines("redact_patterns")}
    days = {name: form[name] or 0 for name in ("drop_text_after_days", "delete_after_days")}
    return _save(view, form, "/settings/privacy", fields | days)


@router.post("/erase")
def erase_subject(view: AdminView, form: Form) -> HTMLResponse:
    erased = erase(view.project, validated(Subject, {form["by"]: form["identifier"]}))
    return fragment(view, "settings/erased.html", erased=erased)


@router.get("/keys")
def keys_screen(view: AdminView) -> HTMLResponse:
    return _keys_page(view)


@router.post("/keys")
def create_key(view: AdminView, form: Form) -> HTMLResponse:
    if view.caller.is_solo:
        raise ConflictError(
            "A key turns sign-in on, which would lock you out. Make an account first."
        )
    with view.project.write() as tx:
        new = validated(keys.NewKey, form.filled("name", "role"))
        if any(key.name == new.name for key in keys.list_keys(tx)):
            raise ConflictError(f"There is already a key named {new.name!r}.")
        secret = keys.create_key(tx, new)
    return _keys_page(view, secret)


@router.post("/keys/revoke")
def revoke_key(view: AdminView, form: Form) -> Response:
    with view.project.write() as tx, suppress(NotFoundError):
        keys.revoke_key(tx, form.number("key"))
    return redirect(view.request, view.links.to("/settings/keys"))


def _keys_page(view: View, secret: str | None = None) -> HTMLResponse:
    with view.project.read() as tx:
        listed = keys.list_keys(tx)
    return page(view, "settings/keys.html", keys=listed, secret=secret, roles=list(Role))


def _share(form: Submitted, name: str) -> float:
    try:
        return round(float(form[name]) / 100, 6)
    except ValueError:
        raise InvalidInputError.because("must be a percentage", name) from None


def _form_page(view: View, template: str, **values: Any) -> HTMLResponse:
    with view.project.read() as tx:
        return page(view, template, settings=tx.project, shown=shown_settings(tx.project), **values)


def _save(view: View, form: Submitted, path: str, fields: dict[str, Any]) -> Response:
    save_edits(view, form, fields)
    return redirect(view.request, view.links.to(path, saved=1))


@router.get("/gate")
def gate_screen(view: AdminView, settings: CurrentSettings) -> HTMLResponse:
    return _form_page(view, "settings/gate.html", has_judge=bool(settings.judge_url))


@router.post("/gate")
def save_gate(view: AdminView, form: Form) -> Response:
    fields = {"gate_checks": form.ticked("check:"), "gate_attempts": form["gate_attempts"]}
    return _save(view, form, "/settings/gate", fields)
