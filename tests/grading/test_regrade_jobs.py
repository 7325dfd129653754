import pytest

from demur import grading
from demur.grading import regrade_jobs
from demur.grading.regrade import regrade_batch
from demur.storage import jobs
from tests.support.api import item, ok, refusal

_RUNS = [refusal(f"r{n}") for n in range(5)]


@pytest.fixture(autouse=True)
def two_runs_a_transaction(monkeypatch):
    monkeypatch.setattr(regrade_jobs, "_FIRST_BATCH", 2)
    monkeypatch.setattr(regrade_jobs, "_SECONDS_A_TRANSACTION", 0)


@pytest.fixture
def batches(monkeypatch):
    """The transaction of each batch that is graded."""
    seen = []

    def recording(tx, keys):
        seen.append(tx.session)
        return regrade_batch(tx, keys)

    monkeypatch.setattr(regrade_jobs, "regrade_batch", recording)
    return seen


def verdicts(api):
    return {api.verdict(run["id"]) for run in _RUNS}


def test_a_post_is_graded_over_several_transactions_before_its_reply(api, batches):
    api.add_items(item("g"))
    api.add_runs(*_RUNS)
    assert (len(set(batches)), verdicts(api)) == (3, {"false_refusal"})


def test_an_import_waits_for_a_job_that_stops_early(api, batches):
    api.add_runs(*_RUNS)
    api.add_items(item("g"))
    assert (len(set(batches)), verdicts(api)) == (3, {"false_refusal"})


def test_a_link_and_a_bulk_label_reach_every_run(api):
    api.add_items(item("g", "Other words?"))
    api.add_runs(*_RUNS)
    linked = ok(api.http.put("/api/v1/runs/r4/golden-item", json={"id": "g"}))
    assert {linked["verdict"]} == verdicts(api) == {"false_refusal"}
    ok(api.post("/bulk-labels", {"verdict": "true_refusal", "run_ids": api.ids()}))
    assert verdicts(api) == {"true_refusal"}


def test_a_post_stands_if_its_grading_fails_after_the_commit(api, store, monkeypatch):
    def fail(*_):
        raise RuntimeError

    api.add_items(item("g"))
    with monkeypatch.context() as patched:
        patched.setattr(jobs, "_finish", fail)
        api.add_runs(*_RUNS)
    grading.catch_up(store.project())
    assert verdicts(api) == {"false_refusal"}
