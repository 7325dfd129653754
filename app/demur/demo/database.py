"""Building the demo's own database, in a separate file next to the real one."""

import os
import random
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

from demur.demo.coding_runs import add_coding_runs
from demur.demo.fixes import add_topics
from demur.demo.labels import review
from demur.demo.traffic import DAYS, Traffic, golden_items
from demur.formats.json_records import Record
from demur.golden.edits import import_items
from demur.rules.instants import now
from demur.runs.ingest import ingest
from demur.settings import DEFAULT_DATABASE, Settings
from demur.storage import flags
from demur.storage.engine import parse_url
from demur.storage.store import Store

_SEED = 7
_GUIDELINES = (
    "Judge the agent on the articles that it was shown. If they conflict, refusing is right. "
    "A hand-off to a colleague counts as a refusal."
)


def ensure_demo_database(real_database: str) -> str:
    """The address of the demo's SQLite file, which is built if it is not there."""
    url = parse_url(real_database)
    if url.get_backend_name() != "sqlite":
        url = parse_url(DEFAULT_DATABASE)
    real = Path(str(url.database))
    path = real.with_stem(f"{real.stem}-demo")
    if not path.exists():
        # Built under another name, so that an interrupted start leaves no half-filled demo.
        draft = path.with_name(f".{os.getpid()}-{path.name}")
        try:
            with closing(Store.open(f"sqlite:///{draft}")) as store:
                fill(store, now())
            draft.rename(path)
        finally:
            draft.unlink(missing_ok=True)
    return f"sqlite:///{path}"


def fill(store: Store, until: datetime) -> None:
    rng, project = random.Random(_SEED), store.project()
    traffic = Traffic(rng)
    with store.write() as session:
        flags.set_flag(session, flags.DEMO)
    first_day = until.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=DAYS)
    starts = [first_day + timedelta(days=number) for number in range(DAYS)]
    import_items(project, "help-centre", golden_items(starts), author="demo")
    invented = [each for day in enumerate(starts) for each in traffic.day(*day)]
    settings = Settings.model_construct(max_runs_per_request=len(invented))
    ingest(project, [Record(each.run) for each in invented], settings)
    with project.write() as tx:
        tx.project.guidelines = _GUIDELINES
        review(tx, starts, invented, rng)
        add_topics(tx, starts, invented)
    add_coding_runs(project, starts)
