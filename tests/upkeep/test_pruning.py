import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from itertools import islice

import pytest
import sqlalchemy as sa

from demur.rules.instants import now
from demur.server import _background_tasks
from demur.settings import Settings
from demur.storage import tables
from demur.storage.store import Store
from demur.upkeep import expiry, leftovers
from demur.upkeep.prune import Pruning, PruningTask
from tests.support.api import item, ok, problems, refusal
from tests.support.history import WORD, make_history
from tests.support.kept import all_that_is_kept, compressed_pieces, file_bytes
from tests.support.needs import sqlite_unless_thorough, thorough
from tests.support.recount import assert_consistent
from tests.support.spans import TRACE, llm, send, span
from tests.support.team import new_person
from tests.upgrades.answers import opened


def ago(days):
    return now() - timedelta(days=days)


def aged(name, days, **fields):
    return refusal(name, started_at=ago(days).isoformat(), **fields)


def keep(api, text=0, runs=0, **params):
    days = {"drop_text_after_days": text, "delete_after_days": runs}
    ok(api.patch("/settings", days, params=params))


def with_text(api, **params):
    return api.ids(q="gold", **params)


@pytest.fixture
def prune(demur, store):
    database = store.engine.url.render_as_string(hide_password=False)
    return lambda *arguments: demur("prune", "--database", database, *arguments)


@pytest.fixture
def small_steps(monkeypatch):
    monkeypatch.setattr(expiry, "_RUNS_A_TRANSACTION", 2)
    monkeypatch.setattr(expiry, "_RUNS_A_QUERY", 4)
    monkeypatch.setattr(leftovers, "_ROWS_A_TRANSACTION", 1)


def test_each_project_is_pruned_by_its_own_settings(api, store, prune):
    api.add_items(item("g"))
    for project in ("default", "kept"):
        api.add_runs(aged("new", 29.9), aged("old", 30.1), aged("oldest", 90.1), project=project)
    keep(api, text=30, runs=90)
    counts = {
        "default": {"runs_deleted": 1, "texts_dropped": 1, "stray_spans": 0},
        "kept": {"runs_deleted": 0, "texts_dropped": 0, "stray_spans": 0},
    }

    assert json.loads(prune("--dry-run", "--json").stdout)["projects"] == counts
    assert "default: would delete 1 run" in prune("--dry-run").stdout
    assert len(with_text(api)) == 3
    assert json.loads(prune("--json").stdout)["projects"] == counts

    assert (api.ids(), with_text(api)) == (["new", "old"], ["new"])
    assert api.verdicts() == {"false_refusal": 2}
    assert len(with_text(api, project="kept")) == 3
    assert "dropped the text of 0 runs" in prune("--project", "default").stdout
    assert_consistent(store)


@sqlite_unless_thorough
def test_days_on_the_command_line_hold_for_one_project_and_one_time(api, prune):
    api.add_runs(aged("old", 10), aged("oldest", 100))
    keep(api, runs=50)
    assert "--project" in prune("--delete-after-days", 5).stderr
    assert "no project named" in prune("--project", "typo").stderr
    assert prune("--project", "default", "--delete-after-days", -1).exit_code == 2
    prune("--project", "default", "--drop-text-after-days", 20, "--delete-after-days", 0)
    assert (api.ids(), with_text(api)) == (["old", "oldest"], ["old"])
    settings = ok(api.get("/settings"))
    assert (settings["drop_text_after_days"], settings["delete_after_days"]) == (0, 50)


@sqlite_unless_thorough
def test_the_settings_take_only_days(api):
    for bad in (-1, 1.5, True, 10**9, "soon"):
        assert problems(api.patch("/settings", {"delete_after_days": bad}))
    form = {"drop_text_after_days": "30", "delete_after_days": ""}
    assert api.http.post("/settings/privacy", data=form).is_success
    assert 'name="drop_text_after_days" value="30"' in api.page("/settings/privacy")
    assert ok(api.get("/settings"))["delete_after_days"] == 0


@pytest.mark.usefixtures("small_steps")
def test_a_pass_can_stop_anywhere_and_obeys_a_change_of_mind(api, store):
    same_moment = aged("", 50)
    api.add_runs(*(same_moment | {"id": n} for n in range(11)))
    keep(api, text=30)
    steps = Pruning(store).steps()
    list(islice(steps, 2))
    keep(api)
    list(steps)
    assert len(with_text(api)) == 9
    keep(api, text=30)
    list(islice(Pruning(store).steps(), 3))
    assert_consistent(store)
    assert Pruning(store).finish().projects["default"]["texts_dropped"] == 6
    assert (len(api.ids()), with_text(api)) == (11, [])


@pytest.mark.usefixtures("small_steps")
def test_replicas_share_the_work_while_ingest_goes_on(api, store):
    api.add_items(item("g"))
    api.add_runs(*(aged(n, 40 + n) for n in range(20)))
    keep(api, text=30, runs=50)
    with closing(Store(store.engine)) as replica, ThreadPoolExecutor() as pool:
        passes = [pool.submit(Pruning(each).finish) for each in (store, replica)]
        for n in range(5):
            api.add_runs(refusal(f"new-{n}"))
        counts = [each.result().projects["default"] for each in passes]
    assert [sum(c[name] for c in counts) for name in ("runs_deleted", "texts_dropped")] == [10, 10]
    assert (api.verdicts(), len(with_text(api))) == ({"false_refusal": 15}, 5)
    assert_consistent(store)


@sqlite_unless_thorough
def test_the_server_prunes_by_itself_now_and_then(api, store):
    assert isinstance(_background_tasks(store, Settings())["pruning"], PruningTask)
    waited = []
    task = PruningTask(store, lambda: sum(waited))

    def runs_after(seconds):
        waited.append(seconds)
        while task():
            pass
        return api.ids()

    keep(api, runs=30)
    api.add_runs(aged("first", 31))
    assert (runs_after(0), runs_after(60)) == (["first"], [])
    api.add_runs(aged("second", 31))
    assert (runs_after(5 * 3600), runs_after(3600)) == (["second"], [])


@pytest.mark.usefixtures("small_steps")
def test_leftovers_go_and_what_is_still_needed_stays(api, store):
    send(api, llm(1))
    for trace in "123":
        send(api, span(2, None, trace=trace * 32))
    keep(api)
    new_person(store, "viewer")
    with store.write() as session:
        session.execute(sa.update(tables.spans).values(received_at=ago(8)))
        recent = sa.update(tables.spans).where(tables.spans.c.trace_id == "3" * 32)
        session.execute(recent.values(received_at=ago(6)))
        account, project = (
            session.scalar(sa.select(t.c.id)) for t in (tables.accounts, tables.projects)
        )
        hook = tables.AlertDestination(project_id=project, name="x", kind="webhook", url="")
        session.add(hook)
        session.flush()
        message = {"destination_id": hook.id, "message_id": "m", "message": {}}
        session.add_all(
            [
                tables.SignIn(account_id=account, digest="d", browser="", expires_at=ago(1)),
                *(tables.JoinLink(digest=str(days), expires_at=ago(days)) for days in (1, -1)),
                *(
                    tables.SignInAttempt(email_digest="d", address="a", created_at=ago(days))
                    for days in (2, 0)
                ),
                tables.AlertDelivery(**message, created_at=ago(91)),
                tables.AlertDelivery(**message, created_at=ago(89)),
                tables.AlertDelivery(**message, created_at=ago(91), due_at=ago(-1)),
            ]
        )

    foreseen, pruned = (Pruning(store, dry_run=dry).finish() for dry in (True, False))

    assert (foreseen.projects, foreseen.leftovers) == (pruned.projects, pruned.leftovers)
    assert list(pruned.leftovers.values()) == [1, 1, 1, 1]
    assert pruned.projects["default"]["stray_spans"] == 2
    with store.read() as session:
        assert set(session.scalars(sa.select(tables.spans.c.trace_id))) == {TRACE, "3" * 32}
    shorter = Pruning(store, "default", {"drop_text_after_days": 5}).finish()
    assert shorter.projects["default"]["stray_spans"] == 1


@pytest.mark.parametrize("limit", ["text", thorough("runs")])
def test_the_words_leave_the_sqlite_files_while_a_server_has_them_open(sqlite, limit):
    with opened(sqlite) as api:
        store = api.http.app.state.store
        make_history(api, store)
        api.add_runs(refusal("today", "Is quetzal taken?"))
        # The index keeps only the part of a word that differs from the word before it.
        assert WORD[1:] in all_that_is_kept(store)
        pieces = compressed_pieces(store)
        assert any(piece in file_bytes(store) for piece in pieces)
        keep(api, **{limit: 1})
        Pruning(store).finish()
        kept = all_that_is_kept(store)
        assert (WORD[1:] in kept, "quetzal" in kept) == (False, True)
        assert not any(piece in file_bytes(store) for piece in pieces)
        assert api.ids(q="quetzal") == ["today"]
