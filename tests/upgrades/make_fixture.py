"""Records a release in `released/`: its public names and, if its schema is new, its databases.

python -m tests.upgrades.make_fixture
"""

import json
import sys
import tempfile

import sqlalchemy as sa
from alembic.script import ScriptDirectory

from demur.storage.migrate import alembic_config
from demur.storage.tables import metadata
from tests.support.postgres import find_binaries, running_postgres
from tests.support.team import PASSWORD
from tests.upgrades import interface
from tests.upgrades.answers import ask, opened
from tests.upgrades.dumps import dump
from tests.upgrades.everything import QUESTIONS, fill


def main():
    interface.record(interface.describe())
    folder = interface.RELEASED / ScriptDirectory.from_config(alembic_config()).get_current_head()
    if folder.exists():
        print(f"Recorded the public names. {folder} exists, and is never made again.")
        return
    with tempfile.TemporaryDirectory() as directory, running_postgres(find_binaries()) as postgres:
        files = _files("sqlite", f"sqlite:///{directory}/demur.db")
        files |= _files("postgres", postgres.database())
    folder.mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    print(f"Recorded the public names, and wrote {folder}.")


def _files(kind, database):
    with opened(database) as api:
        keys = fill(api)
        if empty := _empty_tables(api.http.app.state.store):
            sys.exit(f"Give these tables a row in everything.py: {', '.join(empty)}")
        answers = {question: ask(api.using(keys["admin"]), question) for question in QUESTIONS}
    lines = [{"keys": keys, "email": "reviewer@example.com", "password": PASSWORD}]
    lines += [{"question": question, "answer": answer} for question, answer in answers.items()]
    written = (json.dumps(line, ensure_ascii=False, separators=(",", ":")) for line in lines)
    return {f"{kind}.sql": dump(database), f"{kind}.jsonl": "\n".join(written) + "\n"}


def _empty_tables(store):
    with store.read() as session:
        tables = metadata.tables.items()
        return [name for name, table in tables if not session.execute(sa.select(table)).first()]


if __name__ == "__main__":
    main()
