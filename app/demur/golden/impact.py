"""How many verdicts an edit would change, worked out before anything is written."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count

import sqlalchemy as sa

from demur.golden.sets import look_up_set
from demur.golden.version_rows import item_keys
from demur.grading.candidates import Proposal, match_runs
from demur.grading.changes import runs_touched_by
from demur.grading.matching import Candidate, GoldenMatch, reference_digest
from demur.grading.regrade import load_runs
from demur.grading.verdicts import Expectation
from demur.grading.wordings import runs_asking
from demur.rules.golden_item import Timeline, period_ends
from demur.rules.text import question_key
from demur.rules.vocabulary import Outcome, VerdictSource
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import golden_wordings, runs

# Someone is waiting for the count, and grading an answer takes a millisecond or more.
_MOST_RUNS = 5000
_RUNS_AT_ONCE = 500
_BELOW_PEOPLE = (None, VerdictSource.GOLDEN, VerdictSource.JUDGE)


@dataclass
class Impact:
    # Runs by their verdict before and after. None is no verdict.
    changes: Counter[tuple[str | None, str | None]] = field(default_factory=Counter)
    # Runs that would change, were they not settled by a reviewer or a test.
    overruled: int = 0
    # Runs that will be graded again too, but are too many to try first.
    untried: int = 0

    @property
    def changed(self) -> int:
        return self.changes.total()


def impact_of(
    tx: Tx,
    set_name: str,
    timelines: Mapping[str, Timeline],
    forgetting: int | None = None,
    *,
    will_link: bool = False,
) -> Impact:
    """An empty timeline deletes its item. `forgetting` is the key of a remembered wording."""
    golden_set = look_up_set(tx, set_name)
    keys = item_keys(tx, golden_set.id if golden_set else 0, timelines)
    versions = _versions(tx, set_name, timelines, keys, forgetting)
    proposal = Proposal(set(keys.values()), versions, will_link)
    named = sa.select(runs.c.id).where(
        runs.c.project_id == tx.project.id, in_list(tx.session, runs.c.golden_ref, timelines)
    )
    asking = runs_asking(tx, {key for _, its in proposal.versions for key in its})
    touched = sorted({*runs_touched_by(tx, keys.values()), *tx.values(named), *asking})
    tried = touched[-_MOST_RUNS:]
    impact = Impact(untried=len(touched) - len(tried))
    for at in range(0, len(tried), _RUNS_AT_ONCE):
        _try(tx, tried[at : at + _RUNS_AT_ONCE], proposal, impact)
    return impact


def _versions(
    tx: Tx,
    set_name: str,
    timelines: Mapping[str, Timeline],
    keys: Mapping[str, int],
    forgetting: int | None,
) -> list[tuple[Candidate, set[int]]]:
    remembered: dict[int, set[int]] = {}
    query = sa.select(*golden_wordings.c["item_id", "question_key"]).where(
        in_list(tx.session, golden_wordings.c.item_id, keys.values()),
        golden_wordings.c.run_id.is_not(None),
    )
    for key, asked in tx.rows(query):
        if asked != forgetting:
            remembered.setdefault(key, set()).add(asked)
    versions, unused = [], count(-1, -1)
    for name, timeline in timelines.items():
        key = keys.get(name) or next(unused)
        for start, end in period_ends(timeline).items():
            it = timeline[start]
            expected = Expectation(it.answerable, it.answers, it.evidence, it.grading, it.question)
            version = Candidate(
                key, set_name, name, it.question, it.context, expected, start, end, it.wordings
            )
            written = set(map(question_key, (it.question, *it.wordings)))
            versions.append((version, written | remembered.get(key, set())))
    return versions


def _try(tx: Tx, run_keys: list[int], proposal: Proposal, impact: Impact) -> None:
    rows = [r for r in load_runs(tx, run_keys) if not r["superseded"] and not r["text_dropped_at"]]
    outcomes = {run["id"]: Outcome(run["outcome"]) for run in rows}
    after = match_runs(tx, rows, outcomes, fill_inputs=False, proposal=proposal)
    judged = [run for run in rows if run["verdict_source"] == VerdictSource.JUDGE]
    before = match_runs(tx, judged, outcomes, fill_inputs=False)
    for run in rows:
        new = after[run["id"]]
        # The judge's grade is of one reference, and goes with it.
        loses_grade = run["id"] in before and _differ(before[run["id"]], new)
        if new.judgement.verdict == run["golden_verdict"] and not loses_grade:
            continue
        if run["verdict_source"] in _BELOW_PEOPLE and not run["disputed"]:
            if run["verdict"] != new.judgement.verdict:
                impact.changes[run["verdict"], new.judgement.verdict] += 1
        else:
            impact.overruled += 1


def _differ(old: GoldenMatch, new: GoldenMatch) -> bool:
    return reference_digest(old) != reference_digest(new)
