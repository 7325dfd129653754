"""Keys and people, made directly in the store."""

from functools import cache

from demur.accounts import keys, people
from demur.accounts.secrets import hash_password
from demur.accounts.sign_ins import start_sign_in
from demur.accounts.switch import changing_accounts

PASSWORD = "correct horse battery"
_hashed = cache(hash_password)


def new_key(store, role, name=None, project="default"):
    with store.project(project).write(create=True) as tx:
        return keys.create_key(tx, keys.NewKey(name=name or f"{role} key", role=role))


def new_person(store, role, email=None, project="default"):
    """Adds a person, and gives the token of a sign-in of theirs."""
    with changing_accounts(store) as session:
        account = people.add_account(session, email or f"{role}@example.com")
        account.password_hash, account.is_owner = _hashed(PASSWORD), role == "owner"
        people.set_role(session, account, project, None if role == "owner" else role)
        return start_sign_in(session, account, "a browser")
