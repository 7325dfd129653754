"""`demur user` and `demur key`."""

import sys

import click

from demur.accounts import invitations, keys, people
from demur.accounts.secrets import hash_password
from demur.accounts.switch import changing_accounts
from demur.cli import options
from demur.cli.options import option
from demur.cli.output import print_json
from demur.errors import validated
from demur.projects.manage import create_project
from demur.rules.roles import PEOPLES_ROLES, Role
from demur.settings import load_settings
from demur.storage.store import ProjectStore
from demur.storage.tables import DEFAULT_PROJECT

_PEOPLES_ROLES = click.Choice([role.value for role in PEOPLES_ROLES])


@click.group()
def user() -> None:
    """Manage people. The first account turns sign-in on."""


@user.command("add")
@click.argument("email")
@option("--role", required=True, type=_PEOPLES_ROLES, help="Their role in the project.")
@option("--owner", is_flag=True, help="Let them manage people and every project.")
@option("--password-stdin", is_flag=True, help="Read a password; else print an invitation link.")
@options.own_database
def add_user(
    project: ProjectStore, email: str, role: str, owner: bool, password_stdin: bool
) -> None:
    """Add a person. With no owner yet, an admin of the default project becomes one."""
    password = sys.stdin.readline().rstrip("\r\n") if password_stdin else None
    password_hash = None if password is None else hash_password(password)
    create_project(project.store, project.name)
    with changing_accounts(project.store) as session:
        is_first = (role, project.name) == (Role.ADMIN, DEFAULT_PROJECT) and not people.has_owner(
            session
        )
        account = people.add_account(session, email)
        account.is_owner, account.password_hash = owner or is_first, password_hash
        people.set_role(session, account, project.name, Role(role))
        link = None if password_hash else invitations.new_link(session, account)
    standing = "an owner" if account.is_owner else f"{role} in {project.name}"
    click.echo(f"Added {account.email} as {standing}.", err=bool(link))
    if link:
        click.echo(load_settings().address() + link)
    if not account.is_owner:
        _offer_set_up(project)


@user.command("role")
@click.argument("email")
@option(
    "--role", required=True, type=click.Choice([*_PEOPLES_ROLES.choices, "none"]), help="The role."
)
@options.own_database
def set_user_role(project: ProjectStore, email: str, role: str) -> None:
    """Give a person a role in the project, or take it away."""
    with changing_accounts(project.store) as session:
        account = people.find_account(session, email)
        people.set_role(session, account, project.name, None if role == "none" else Role(role))


@user.command("reset")
@click.argument("email")
@options.own_database
def reset_user(project: ProjectStore, email: str) -> None:
    """Print a one-time link with which a person sets a new password."""
    with changing_accounts(project.store) as session:
        link = invitations.new_link(session, people.find_account(session, email))
    click.echo(load_settings().address() + link)


@user.command("remove")
@click.argument("email")
@options.own_database
def remove_user(project: ProjectStore, email: str) -> None:
    """Remove a person, and end their sign-ins. Their labels stay."""
    with changing_accounts(project.store) as session:
        people.remove_account(session, people.find_account(session, email))


@user.command("list")
@options.as_json
@options.own_database
def list_users(project: ProjectStore, as_json: bool) -> None:
    """List people and their roles."""
    with project.store.read() as session:
        found = people.list_people(session)
    if as_json:
        return print_json(found)
    for person in found:
        roles = ", ".join(f"{role} in {name}" for name, role in person.roles.items())
        click.echo(f"{person.email}\t{'owner' if person.is_owner else roles or 'no role'}")
    return None


@click.group()
def key() -> None:
    """Manage API keys. The first key turns sign-in on."""


@key.command("create")
@click.argument("name")
@option("--role", required=True, type=click.Choice([role.value for role in Role]), help="Its role.")
@options.own_database
def create_key(project: ProjectStore, name: str, role: str) -> None:
    """Print a new key for the project, and nothing else. It cannot be shown again."""
    with project.write(create=True) as tx:
        secret = keys.create_key(tx, validated(keys.NewKey, {"name": name, "role": role}))
    click.echo(secret)


@key.command("list")
@options.as_json
@options.own_database
def list_keys(project: ProjectStore, as_json: bool) -> None:
    """List the project's keys."""
    with project.read() as tx:
        found = [
            each.model_dump(include={"id", "name", "role", "hint"}) for each in keys.list_keys(tx)
        ]
    if as_json:
        return print_json(found)
    for each in found:
        click.echo("{id}\t{name}\t{role}\t…{hint}".format(**each))
    return None


@key.command("revoke")
@click.argument("key_id", metavar="ID", type=int)
@options.own_database
def revoke_key(project: ProjectStore, key_id: int) -> None:
    """Revoke the key with this id, as `demur key list` gives it."""
    with project.write() as tx:
        keys.revoke_key(tx, key_id)


def _offer_set_up(project: ProjectStore) -> None:
    if link := invitations.set_up_link(project.store):
        click.echo(invitations.set_up_notice(load_settings().address() + link), err=True)
