"""The owner's screens: people, their roles, and projects."""

from contextlib import suppress

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from demur.accounts import invitations, people
from demur.accounts.secrets import hash_password
from demur.accounts.sign_ins import end_sign_ins
from demur.accounts.switch import changing_accounts
from demur.errors import ConflictError, InvalidInputError, NotFoundError, validated
from demur.pages.rendering import page, redirect
from demur.pages.sign_in import enter
from demur.pages.view import CurrentView, Form, View
from demur.projects import lifecycle
from demur.projects.manage import create_project
from demur.rules.fields import Named
from demur.rules.roles import PEOPLES_ROLES, Role
from demur.web.access import OWNER_ONLY

router = APIRouter(prefix="/settings", dependencies=[OWNER_ONLY])

_OWNER, _NO_ROLE = "owner", "none"


@router.get("/people")
def people_screen(view: CurrentView) -> HTMLResponse:
    return _people_page(view)


@router.post("/people/first")
def become_owner(view: CurrentView, form: Form) -> Response:
    password_hash = hash_password(form["password"])
    with changing_accounts(view.project.store) as session:
        account = invitations.make_first_owner(session, form["email"], password_hash)
    return enter(view.request, account, view.links.to("/settings/people"))


@router.post("/people/invite")
def invite(view: CurrentView, form: Form) -> HTMLResponse:
    if view.caller.is_solo:
        raise ConflictError("An invitation turns sign-in on. Make your own account first.")
    with changing_accounts(view.project.store) as session:
        account = people.add_account(session, form["email"])
        people.set_role(session, account, view.project.name, _role(form["role"]))
        link = invitations.new_link(session, account)
    return _people_page(view, (account.email, link))


@router.post("/people/reset")
def reset_password(view: CurrentView, form: Form) -> HTMLResponse:
    with changing_accounts(view.project.store) as session:
        link = invitations.new_link(session, people.find_account(session, form["email"]))
    return _people_page(view, (form["email"], link))


@router.post("/people/role")
def change_role(view: CurrentView, form: Form) -> Response:
    with changing_accounts(view.project.store) as session:
        account = people.find_account(session, form["email"])
        held = people.roles_of(session, account.id).get(view.project.name, _NO_ROLE)
        held = _OWNER if account.is_owner else held
        if form["was"] and held not in (form["was"], form["role"]):
            raise ConflictError(f"{account.email}’s role has changed meanwhile. Reload the page.")
        people.set_owner(session, account, form["role"] == _OWNER)
        if not account.is_owner:
            people.set_role(session, account, view.project.name, _role(form["role"]))
    return redirect(view.request, view.links.to("/settings/people", saved=1))


@router.post("/people/sign-out")
def sign_person_out(view: CurrentView, form: Form) -> Response:
    with changing_accounts(view.project.store) as session:
        end_sign_ins(session, people.find_account(session, form["email"]).id)
    return redirect(view.request, view.links.to("/settings/people", saved=1))


@router.post("/people/remove")
def remove_person(view: CurrentView, form: Form) -> Response:
    with suppress(NotFoundError), changing_accounts(view.project.store) as session:
        people.remove_account(session, people.find_account(session, form["email"]))
    return redirect(view.request, view.links.to("/settings/people", saved=1))


@router.get("/projects")
def projects_screen(view: CurrentView) -> HTMLResponse:
    return page(view, "settings/projects.html")


@router.post("/projects")
def add_project(view: CurrentView, form: Form) -> Response:
    name = validated(Named, form.filled("name")).name
    lifecycle.require_free_name(view.project.store, name)
    create_project(view.project.store, name)
    return redirect(view.request, view.links.to("/settings/projects", project=name))


@router.post("/projects/rename")
def rename_project(view: CurrentView, form: Form) -> Response:
    name = validated(Named, form.filled("name")).name
    lifecycle.rename_project(view.project, name)
    return redirect(view.request, view.links.to("/settings/projects", project=name, saved=1))


@router.post("/projects/delete")
def delete_project(view: CurrentView, form: Form) -> Response:
    if form["confirmation"].strip() != view.project.name:
        raise InvalidInputError.because(f"Type {view.project.name} to delete this project.")
    with suppress(NotFoundError):
        lifecycle.delete_project(view.project)
    return redirect(view.request, view.links.to("/settings/projects", project=None))


def _people_page(view: View, link: tuple[str, str] | None = None) -> HTMLResponse:
    with view.project.store.read() as session:
        found = people.list_people(session)
    values = {"people": found, "link": link, "days": invitations.LINK_DAYS, "roles": PEOPLES_ROLES}
    return page(view, "settings/people.html", **values)


def _role(name: str) -> Role | None:
    if name not in (*PEOPLES_ROLES, _NO_ROLE):
        raise InvalidInputError.because(f"must be one of {', '.join(PEOPLES_ROLES)}", "role")
    return None if name == _NO_ROLE else Role(name)
