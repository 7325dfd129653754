"""What a judge's suggestions do for the estimate of refusal accuracy, in simulated review.

uv run python -m benchmarks.suggestions [TRIALS [SAMPLES]]

The first table is of the arithmetic alone. In the second the runs are posted to a demur on SQLite
and drawn by its queue, and its queries read each sample with each judge's suggestions in turn.
"""

import random
import sys
from collections.abc import Iterator
from statistics import mean

import sqlalchemy as sa

from benchmarks.estimates import StoredWorld, world_of
from demur import grading
from demur.metrics.estimates.estimator import Estimate, Strata, estimate
from demur.rules.rates import FORMULAS, Tally
from demur.rules.support import Counts, Side
from demur.rules.vocabulary import JudgeTask, Verdict
from demur.storage.store import ProjectStore
from demur.storage.tables import labels, runs
from demur.storage.tables.judge import SuggestionState, suggestions

TRUE, FALSE = Verdict.TRUE_REFUSAL, Verdict.FALSE_REFUSAL
REFUSALS, LABELS = 2000, 200
_TRIALS_A_DRAW = 50
# How often each judge calls a refusal right: when it was, and when it was not.
JUDGES = {
    "right 90% of the time": (0.9, 0.1),
    "right 99% of the time": (0.99, 0.01),
    "useless": (0.5, 0.5),
    "biased: passes most false refusals": (0.99, 0.8),
    "biased: fails most true refusals": (0.3, 0.05),
}

# The truth, the estimate without suggestions, and that with each judge's.
Trial = tuple[float, Estimate, dict[str, Estimate]]


def suggest(rng: random.Random, judge: str, truths: list[Verdict]) -> list[Verdict]:
    return [TRUE if rng.random() < JUDGES[judge][truth == FALSE] else FALSE for truth in truths]


def arithmetic_trial(seed: int, false: float) -> Trial:
    rng = random.Random(seed)
    truths = rng.choices((FALSE, TRUE), (false, 1 - false), k=REFUSALS)

    def estimated(suggested: list[Verdict] | list[None]) -> Estimate:
        strata = Strata()
        for truth, suggestion in zip(truths[:LABELS], suggested, strict=False):
            strata.sides[Side.REFUSALS].add_drawn(truth, [REFUSALS / LABELS], suggestion)
        for suggestion in set(suggested):
            count = suggested[LABELS:].count(suggestion)  # type: ignore[arg-type]
            strata.sides[Side.REFUSALS].add_unjudged(count, LABELS / REFUSALS, suggestion)
        measured = Tally(Counts(truths[:LABELS])).rate("refusal_accuracy")
        found = estimate(FORMULAS["refusal_accuracy"], strata, measured)
        assert found
        return found

    by_judge = {judge: estimated(suggest(rng, judge, truths)) for judge in JUDGES}
    return truths.count(TRUE) / REFUSALS, estimated([None] * REFUSALS), by_judge


def stored_trials(false: float, count: int) -> Iterator[Trial]:
    """Drawing is slow, so trials share a draw. Each gives every run a new truth, and relabels."""
    for seed in range(0, count, _TRIALS_A_DRAW):
        with world_of(seed, stored=True) as world:
            assert isinstance(world, StoredWorld)
            world.traffic("a", REFUSALS, false, answers_each=0)
            world.draw(LABELS, 0)
            for _ in range(min(_TRIALS_A_DRAW, count - seed)):
                yield stored_trial(world, false)


def stored_trial(world: StoredWorld, false: float) -> Trial:
    truths = world.rng.choices((FALSE, TRUE), (false, 1 - false), k=REFUSALS)
    with world.project.write() as tx:
        drawn = tx.rows(sa.select(runs.c.id, runs.c.external_id).join(labels))
        relabel = sa.update(labels).where(labels.c.run_id == sa.bindparam("key"))
        tx.execute_many(relabel, [{"key": key, "verdict": truths[int(n)]} for key, n in drawn])
        grading.regrade(tx, [key for key, _ in drawn])

    def estimated(suggested: list[Verdict]) -> Estimate:
        store_suggestions(world.project, {str(n): each for n, each in enumerate(suggested)})
        found = world.estimates()["refusal_accuracy"]
        assert found
        return found

    by_judge = {judge: estimated(suggest(world.rng, judge, truths)) for judge in JUDGES}
    return truths.count(TRUE) / REFUSALS, estimated([]), by_judge


def store_suggestions(project: ProjectStore, by_run_id: dict[str, Verdict]) -> None:
    """In place of all others, as the judge's worker would have left them."""
    with project.write() as tx:
        tx.session.execute(sa.delete(suggestions))
        given = {"model": "judge", "subject": JudgeTask.REFUSAL, "state": SuggestionState.GIVEN}
        given |= {"project_id": tx.project.id, "revision": 1}  # type: ignore[dict-item]
        keys = dict(tx.rows(sa.select(runs.c.external_id, runs.c.id)))
        rows = [given | {"run_id": keys[name], "opinion": its} for name, its in by_run_id.items()]
        tx.execute_many(sa.insert(suggestions), rows)


def results(trials: list[Trial]) -> Iterator[tuple[str, float, float]]:
    """For each judge: the coverage, and the mean width over that without suggestions."""
    plain = mean(without.high - without.low for _, without, _ in trials)
    for judge in JUDGES:
        found = [(truth, by_judge[judge]) for truth, _, by_judge in trials]
        coverage = mean(each.low <= truth <= each.high for truth, each in found)
        yield judge, coverage, mean(each.high - each.low for _, each in found) / plain


def print_table(title: str, false: float, trials: list[Trial]) -> None:
    print(f"{title}, true accuracy {1 - false:.0%}, {len(trials)} trials")
    for judge, coverage, width in results(trials):
        print(f"  {judge:36} coverage {coverage:6.1%}  width {width - 1:+6.1%}", flush=True)


if __name__ == "__main__":
    arithmetic, stored = (*map(int, sys.argv[1:]), *(1000, 200)[len(sys.argv) - 1 :])
    for share in (0.3, 0.2, 0.1, 0.05) if arithmetic else ():
        print_table("Arithmetic", share, [arithmetic_trial(n, share) for n in range(arithmetic)])
    if stored:
        print_table("Real queries", 0.2, list(stored_trials(0.2, stored)))
