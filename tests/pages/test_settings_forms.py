import pytest
import sqlalchemy as sa

from demur.storage.tables import metadata
from tests.support.api import item, ok, refusal
from tests.support.team import new_key, new_person


def send(api, path, project=None, **fields):
    params = {"project": project} if project else None
    return api.http.post(path, data=fields, params=params, headers={"hx-request": "true"})


def names(api):
    return [project["name"] for project in ok(api.get("/projects"))["items"]]


def test_names_that_differ_only_in_case_are_one_project(api):
    ok(send(api, "/settings/projects", name="Shop"))
    assert "already a project named 'Shop'" in send(api, "/settings/projects", name="shop").text
    api.add_runs(refusal("a"), project="SHOP")
    assert (names(api), api.ids(project="Shop")) == (["Shop", "default"], ["a"])


def test_a_renamed_project_keeps_its_runs_and_keys(api, store):
    api.add_runs(refusal("a"), project="shop")
    key = api.using(new_key(store, "viewer", project="shop"))
    owner = api.signed_in(new_person(store, "owner"))
    assert send(owner, "/settings/projects/rename", "shop", name="Default").status_code == 409
    assert send(owner, "/settings/projects/rename", "default", name="x").status_code == 409
    ok(send(owner, "/settings/projects/rename", "shop", name="Store"))
    assert (names(owner), key.ids()) == (["Store", "default"], ["a"])


def test_deleting_a_project_leaves_none_of_its_rows_and_all_of_the_others(api, store):
    def fill(project):
        api.add_items(item("g"), project=project)
        api.add_runs(refusal("a"), refusal("b", "Eh?", tags=["t"]), project=project)
        drawn = api.lease(project=project)
        label = {"verdict": "true_refusal"}
        ok(api.post(f"/runs/{drawn}/labels", label, params={"project": project}))

    def rows():
        with store.read() as session:
            count = sa.select(sa.func.count())
            return {t.name: session.scalar(count.select_from(t)) for t in metadata.sorted_tables}

    fill("default")
    before = rows()
    fill("shop")
    assert send(api, "/settings/projects/delete", "shop", confirmation="x").status_code == 422
    for _ in range(2):
        ok(send(api, "/settings/projects/delete", "shop", confirmation="shop"))
    assert send(api, "/settings/projects/delete", confirmation="default").status_code == 409
    assert (rows(), api.ids(q="gold")) == (before, ["a"])


def test_a_stale_form_does_not_overwrite_a_role(api, store):
    owner = api.signed_in(new_person(store, "owner"))
    new_person(store, "viewer")
    form = {"email": "viewer@example.com", "was": "viewer"}
    for _ in range(2):
        ok(send(owner, "/settings/people/role", role="admin", **form))
    assert "changed meanwhile" in send(owner, "/settings/people/role", role="none", **form).text


def test_forms_that_add_or_delete_are_safe_to_send_twice(api):
    def twice(path, **fields):
        return [send(api, path, **fields).is_success for _ in range(2)]

    hook = {"name": "team", "kind": "slack", "url": "https://hooks.example.com/x"}
    assert twice("/settings/alerts/destinations", **hook) == [True, False]
    [destination] = ok(api.get("/alerts/destinations"))["items"]
    assert all(twice("/settings/alerts/rules", kind="backlog", destination_id=destination["id"]))
    [rule] = ok(api.get("/alerts/rules"))["items"]
    assert all(twice("/settings/alerts/rules/delete", id=rule["id"]))
    assert all(twice("/settings/alerts/destinations/delete", id=destination["id"]))
    api.add_runs(refusal("a"))
    assert all(twice("/runs/a/delete"))


@pytest.mark.parametrize("kind", ["sqlite"])
def test_a_page_names_a_field_by_its_label(api):
    assert send(api, "/settings/gate", gate_attempts="11").text.splitlines() == [
        "Checks: needs at least one",
        "Attempts: must be at most 10",
    ]
    bands = send(api, "/settings", healthy_from="50", too_aggressive_under="60")
    assert bands.text == "Too aggressive under: must not be above “Healthy from”"
