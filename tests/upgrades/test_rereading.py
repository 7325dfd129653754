"""The upgrade to one reader of chat messages."""

from unittest.mock import patch

from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory

from demur import grading
from demur.rules.transcript import Transcript
from demur.storage import jobs
from demur.storage.migrate import alembic_config
from tests.support.api import item, ok, refusal
from tests.support.recount import assert_consistent


def test_a_run_is_found_and_matched_by_what_is_read_now(api, store):
    def found(words):
        return [run["id"] for run in ok(api.get("/runs", q=words))["items"]]

    api.add_items(item("g"))
    messages = [{"from": "human", "value": "Can I pay in gold?"}]
    with patch("demur.runs.preparation.read_transcript", lambda _: Transcript("Misread")):
        api.add_runs({"id": "old", "messages": messages, "outcome": "refused"})
    api.add_runs(refusal("plain", "And silver?"))
    assert (found("misread"), api.verdict("old")) == (["old"], None)

    with store.write() as session:
        connection = session.connection()
        scripts = ScriptDirectory.from_config(alembic_config(connection)).walk_revisions()
        script = next(each for each in scripts if each.path.endswith("reread_messages.py"))
        with Operations.context(MigrationContext.configure(connection)):
            script.module.upgrade()
    while jobs.do_next(store, grading.JOB_HANDLERS):
        pass

    assert [found("misread"), found("gold"), found("silver")] == [[], ["old"], ["plain"]]
    assert api.verdict("old") == "false_refusal"
    assert_consistent(store)
