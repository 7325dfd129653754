import random
from collections import Counter
from dataclasses import astuple

import pytest

from benchmarks.estimates import SCENARIOS, StoredWorld, World, coverage
from demur.metrics.estimates.estimator import Strata, estimate
from demur.rules.rates import FORMULAS, Rate
from demur.rules.support import Side


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_intervals_of_the_estimates_hold_the_truth_at_least_93_times_in_100(scenario):
    results = coverage(scenario, trials=200)
    assert {name: held for name, (held, _) in results.items() if held < 0.93} == {}
    # An interval from 0 to 1 would always hold it.
    assert max(width for _, width in results.values()) < 0.6


def test_the_real_queries_give_the_estimates_that_are_simulated(api):
    world = StoredWorld(random.Random(0), api.http)
    world.traffic("tested", 10, false=0.1, golden=True)
    world.traffic("big", 60, false=0.2, missed=0.2)
    world.pick_bad_cases(0.1)
    world.draw(8, 8)
    world.traffic("small", 20, false=0.5)
    world.draw(4, 4, "small")
    world.pick_bad_cases(0.1)
    world.draw(4, 4)
    world.traffic("big", 2, false=0.5)
    simulated = World.estimates(world)
    for name, found in world.estimates().items():
        assert astuple(found) == pytest.approx(astuple(simulated[name])), name


@pytest.mark.parametrize(("right", "labels"), [(0.5, 5), (0.68, 20), (0.95, 20), (0.8, 100)])
def test_the_interval_from_a_sample_of_ungraded_answers_holds_the_truth(right, labels):
    rng, held = random.Random(0), 0
    for _ in range(300):
        truths = rng.choices(["correct_answer", "wrong_answer"], [right, 1 - right], k=300)
        strata = Strata()
        for verdict in truths[:labels]:
            strata.ungraded.add_drawn(verdict, [300 / labels])
        strata.ungraded.add_unjudged(300 - labels, labels / 300)
        counts = Counter(correct_answer=200, wrong_answer=100, ungraded_answer=300 - labels)
        counts.update(truths[:labels])
        for verdict, count in counts.items():
            strata.sides[Side.ANSWERS].add_known(verdict, count)
        measured = Rate.of(600 - counts["wrong_answer"], 600)
        found = estimate(FORMULAS["answer_precision"], strata, measured)
        held += found.low <= (200 + truths.count("correct_answer")) / 600 <= found.high
        assert found.high - found.low < 0.45
    assert held >= 0.93 * 300
