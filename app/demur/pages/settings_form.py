"""Saving a form of settings without undoing what someone else saved since it was shown."""

import json
from typing import Any

from demur import grading
from demur.errors import ConflictError, InvalidInputError, validated
from demur.pages.view import Submitted, View
from demur.projects.manage import ProjectSettings, change_project
from demur.storage.tables import Project


def shown_settings(project: Project) -> str:
    """For the form's hidden field, `shown`.

    The form needs `autocomplete="off"`. Otherwise Back refills it with old values beside a fresh
    `shown`, and they pass for edits.
    """
    return ProjectSettings.model_validate(project).model_dump_json()


def save_edits(view: View, form: Submitted, fields: dict[str, Any]) -> None:
    """Only the fields that were edited are saved."""
    sent = validated(ProjectSettings, fields).model_dump(mode="json", include=set(fields))
    with view.project.write() as tx:
        tx.session.refresh(tx.project)
        current = json.loads(shown_settings(tx.project))
        shown = current | _read_shown(form)
        edits = {name: value for name, value in sent.items() if value != shown[name]}
        if any(current[name] not in (shown[name], value) for name, value in edits.items()):
            raise ConflictError(
                "Someone changed the same setting after you opened this page. "
                "Copy what you typed, and reload the page to see theirs."
            )
        change_project(tx, validated(ProjectSettings, edits))
    if "judge_grades_answers" in edits:
        grading.catch_up(view.project)


def _read_shown(form: Submitted) -> dict[str, Any]:
    try:
        return dict(json.loads(form["shown"] or "{}"))
    except (ValueError, TypeError):
        raise InvalidInputError.because("The form is damaged. Reload the page.") from None
