"""Signing in and out, joining by a link, and one's own account."""

import re
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse

from demur.accounts import invitations, people, sign_ins
from demur.accounts.secrets import hash_password
from demur.accounts.switch import changing_accounts, is_sign_in_required
from demur.errors import ForbiddenError, InvalidInputError, ThrottledError, UnauthenticatedError
from demur.pages.links import Links
from demur.pages.rendering import is_htmx, open_page, page, redirect
from demur.pages.view import Form, UncheckedView
from demur.storage.tables import Account
from demur.web.access import CurrentCaller
from demur.web.authentication import set_sign_in_cookie
from demur.web.dependencies import CurrentStore

router = APIRouter()

# One slash and no backslash: browsers read "//host" and "/\host" as another site.
_OWN_PATH = re.compile(r"/(?!/)[!-\[\]-~]*")


async def _account_id(caller: CurrentCaller) -> int:
    if caller.account_id is None:
        raise ForbiddenError("Only a person who is signed in has an account.")
    return caller.account_id


AccountId = Annotated[int, Depends(_account_id)]


def enter(request: Request, account: Account, destination: str) -> Response:
    with changing_accounts(request.app.state.store) as session:
        token = sign_ins.start_sign_in(session, account, request.headers.get("user-agent", ""))
    response = redirect(request, destination)
    set_sign_in_cookie(request, response, token)
    return response


@router.get("/sign-in")
def sign_in_screen(request: Request, store: CurrentStore) -> Response:
    links = Links.of(request)
    if not is_sign_in_required(store):
        return redirect(request, links.to("/"))
    with store.read() as session:
        return open_page(links, "sign_in.html", email="", has_owner=people.has_owner(session))


@router.post("/sign-in")
def sign_in(request: Request, store: CurrentStore, form: Form) -> Response:
    links = Links.of(request)
    try:
        account = sign_ins.check_password(store, form["email"], form["password"], _address(request))
    except (UnauthenticatedError, ThrottledError) as error:
        return open_page(links, "sign_in.html", error, email=form["email"], has_owner=True)
    wanted = links.one("next")
    is_ours = _OWN_PATH.fullmatch(wanted) and wanted.startswith(f"{links.root}/")
    return enter(request, account, wanted if is_ours else links.to("/"))


@router.post("/sign-out")
def sign_out(view: UncheckedView, account_id: AccountId) -> Response:
    with view.project.store.write() as session:
        sign_ins.end_sign_ins(session, account_id, only=view.caller.sign_in_id)
    response = redirect(view.request, view.links.to("/sign-in", project=None))
    set_sign_in_cookie(view.request, response, None)
    return response


@router.get("/join/{token}")
def join_screen(request: Request, store: CurrentStore, token: str) -> HTMLResponse:
    with store.read() as session:
        account = invitations.invited_account(session, token)
    return open_page(Links.of(request), "join.html", account=account)


@router.post("/join/{token}")
def join(request: Request, store: CurrentStore, form: Form, token: str) -> Response:
    with changing_accounts(store) as session:
        # The link is checked first, so that a stranger cannot make demur hash passwords.
        invitations.invited_account(session, token)
        account = invitations.redeem(session, token, form["email"], hash_password(form["password"]))
    return enter(request, account, Links.of(request).to("/"))


@router.get("/account")
def account_screen(view: UncheckedView, account_id: AccountId) -> HTMLResponse:
    with view.project.store.read() as session:
        current = sign_ins.list_sign_ins(session, account_id)
    return page(view, "settings/account.html", sign_ins=current)


@router.post("/account/password", dependencies=[Depends(_account_id)])
def change_password(view: UncheckedView, form: Form) -> Response:
    store, email = view.project.store, view.caller.name
    try:
        sign_ins.check_password(store, email, form["current"], _address(view.request))
    except UnauthenticatedError:
        raise InvalidInputError.because("is wrong", "current password") from None
    password_hash = hash_password(form["password"])
    with changing_accounts(store) as session:
        people.set_password(session, account := people.find_account(session, email), password_hash)
    return enter(view.request, account, view.links.to("/account", saved=1))


@router.post("/account/sign-out")
def end_sign_in(view: UncheckedView, account_id: AccountId, form: Form) -> Response:
    with view.project.store.write() as session:
        sign_ins.end_sign_ins(session, account_id, only=form.number("sign_in"))
    if is_htmx(view.request):
        return HTMLResponse()
    return redirect(view.request, view.links.to("/account"))


def _address(request: Request) -> str:
    return request.client.host if request.client else ""
