"""The upgrade to grading with three results."""

from contextlib import closing
from unittest.mock import patch

import pytest
import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory
from click.testing import CliRunner

from demur import grading
from demur.cli import main
from demur.grading.answers import grade_answer
from demur.privacy.text_removal import drop_text
from demur.rules.instants import now
from demur.storage import jobs
from demur.storage.migrate import alembic_config
from demur.storage.store import Store
from demur.storage.tables import runs
from tests.support.api import answer, item
from tests.support.recount import assert_consistent
from tests.upgrades.dumps import load
from tests.upgrades.test_old_databases import RELEASES


@pytest.fixture
def upgraded(api, store):
    """Runs that were graded word for word, and then the migration."""
    api.add_items(item("g", answers=["14 days"]))

    def as_released(output, references, _grading, *rest):
        return grade_answer(output, references, "verbatim", *rest)

    replies = {"reworded": "Two weeks.", "vague": "Soon.", "wrong": "9 days.", "old": "Two weeks."}
    with patch("demur.grading.verdicts.grade_answer", as_released):
        api.add_runs(*(answer(name, output=reply) for name, reply in replies.items()))
        with store.project().write() as tx:
            drop_text(tx, tx.values(sa.select(runs.c.id).where(runs.c.external_id == "old")), now())
    with store.write() as session:
        connection = session.connection()
        script = ScriptDirectory.from_config(alembic_config(connection)).get_revision("0008")
        with Operations.context(MigrationContext.configure(connection)):
            script.module.upgrade()


def test_the_background_worker_regrades_all_but_runs_without_text(upgraded, api, store):
    api.add_items(item("other", "An edit does not wait for the upgrade, does it?"))
    assert api.verdicts() == {"wrong_answer": 4}
    while jobs.do_next(store, grading.JOB_HANDLERS):
        pass
    assert [api.verdict(name) for name in ("reworded", "vague", "wrong", "old")] == [
        "correct_answer",
        "ungraded_answer",
        "wrong_answer",
        "wrong_answer",
    ]
    assert_consistent(store)


def test_a_check_with_no_server_finishes_the_regrading_first(upgraded, store):
    database = store.engine.url.render_as_string(hide_password=False)
    arguments = ["check", "--database", database, "--min-answer-precision", "0.25"]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize(
    "release", [each for each in RELEASES if each.name < "0008"], ids=lambda folder: folder.name
)
def test_a_database_from_before_grading_by_facts_has_its_answers_regraded(
    release, new_database, kind
):
    database = new_database(migrated=False)
    load(database, (release / f"{kind}.sql").read_text(encoding="utf-8"))
    with closing(Store.open(database)) as store:
        with patch("demur.grading.verdicts.grade_answer", wraps=grade_answer) as graded:
            grading.finish_upgrade(store.project())
        assert graded.called
        grading.catch_up(store.project())
        assert_consistent(store)
