import sqlalchemy as sa

from demur.accounts.keys import list_keys, revoke_key
from demur.storage.tables import metadata
from tests.support.api import ok, refusal
from tests.support.team import PASSWORD, new_key, new_person


def test_the_first_key_turns_sign_in_on_for_good(api, store):
    assert api.ids() == []
    key = new_key(store, "viewer")
    assert (api.get("/runs").status_code, api.using(key).ids()) == (401, [])
    with store.project().write() as tx:
        revoke_key(tx, list_keys(tx)[0].id)
    assert api.get("/runs").status_code == api.using(key).get("/runs").status_code == 401


def test_a_key_works_in_its_own_project_by_default_and_makes_no_other(api, store):
    admin = api.using(new_key(store, "admin", project="mine"))
    admin.add_runs(refusal("r"))
    assert admin.ids(project="mine") == ["r"]
    assert admin.post("/runs", refusal("r"), params={"project": "new"}).status_code == 403
    assert [project["name"] for project in ok(admin.get("/projects"))["items"]] == ["mine"]


def test_only_an_admins_key_may_label_under_another_name(api, store):
    api.add_runs(refusal("r"))
    callers = [
        api.using(new_key(store, "admin")),
        api.using(new_key(store, "reviewer")),
        api.signed_in(new_person(store, "admin")),
    ]
    names = [each.label("r", "unsure", reviewer="someone")["reviewer"] for each in callers]
    assert names == ["someone", "reviewer key", "admin@example.com"]


def test_a_reviewer_may_not_adjudicate_or_retract_for_others(api, store):
    api.add_runs(refusal("r"))
    theirs = api.label("r", "true_refusal", reviewer="someone")
    batch = ok(api.post("/bulk-labels", {"run_ids": ["r"], "verdict": "unsure"}))
    reviewer = api.using(new_key(store, "reviewer"))
    refused = [
        reviewer.post("/runs/r/labels", {"verdict": "true_refusal", "adjudication": True}),
        reviewer.post("/queue/next", {"kind": "disputes"}),
        reviewer.http.get("/review?kind=disputes"),
        reviewer.delete(f"/labels/{theirs['id']}"),
        reviewer.delete(f"/bulk-labels/{batch['id']}"),
    ]
    assert [reply.status_code for reply in refused] == [403] * 5
    ok(reviewer.delete(f"/labels/{reviewer.label('r', 'unsure')['id']}"))


def test_two_keys_are_never_one_reviewer(api, store):
    api.add_runs(refusal("r"))
    twins = [api.using(new_key(store, "reviewer", "bot")) for _ in range(2)]
    assert [twin.label("r", "unsure")["reviewer"] for twin in twins] == ["bot", "bot (2)"]


def test_no_secret_is_stored(store):
    secrets = [new_key(store, "admin"), new_person(store, "admin"), PASSWORD]
    with store.read() as session:
        stored = str([session.execute(sa.select(table)).all() for table in metadata.sorted_tables])
    assert "$argon2id$" in stored
    assert [secret for secret in secrets if secret in stored] == []


def test_with_sign_in_any_host_and_any_proxy_will_do(api, store):
    headers = {"Host": "demur.example.com", "X-Forwarded-For": "203.0.113.9"}
    ok(api.using(new_key(store, "ingest")).post("/runs", refusal("r"), headers=headers))
