"""How often the estimates' 95% intervals hold the truth, in simulated review.

uv run python benchmarks/estimates.py [TRIALS]
"""

import random
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from demur.rules.draws import Drawn, DrawSeries, chance_of_draw
from demur.rules.estimation import ESTIMATED_RATES, Estimate, Side, Stratum, estimate
from demur.rules.instants import EPOCH
from demur.rules.rates import FORMULAS, Tally
from demur.rules.vocabulary import Verdict

_BAD = (Verdict.FALSE_REFUSAL, Verdict.MISSED_REFUSAL, Verdict.WRONG_ANSWER)


@dataclass
class Run:
    # Runs that arrive together share an id here: no draw can tell them apart.
    id: int
    agent: str
    side: Side
    truth: Verdict
    how: str | None = None
    judged_at: datetime | None = None


class World:
    """Traffic whose true verdicts are known, and reviewers who see only some of it."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.runs: list[Run] = []
        self._draws: dict[tuple[Side, str | None], list[Drawn]] = defaultdict(list)
        self._clock = EPOCH

    def traffic(
        self, agent: str, refusals: int, false: float, missed: float = 0.05, golden: bool = False
    ) -> None:
        answers = (Verdict.MISSED_REFUSAL, Verdict.WRONG_ANSWER, Verdict.CORRECT_ANSWER)
        truths = self.rng.choices(
            (Verdict.FALSE_REFUSAL, Verdict.TRUE_REFUSAL), (false, 1 - false), k=refusals
        )
        truths += self.rng.choices(answers, (missed, 0.05, 0.95 - missed), k=3 * refusals)
        first = len(self.runs) + 1
        for n, truth in enumerate(truths):
            side = Side.REFUSALS if n < refusals else Side.ANSWERS
            self.runs.append(Run(first, agent, side, truth, "golden" if golden else None))

    def draw(self, refusals: int, answers: int, agent: str | None = None) -> None:
        for side, count in ((Side.REFUSALS, refusals), (Side.ANSWERS, answers)):
            pool = [
                r for r in self.runs if not r.how and r.side == side and agent in (None, r.agent)
            ]
            for taken, run in enumerate(self.rng.sample(pool, min(count, len(pool)))):
                made = Drawn(self._judge(run, "drawn"), len(self.runs), len(pool) - taken)
                self._draws[side, agent].append(made)

    def pick_bad_cases(self, share: float) -> None:
        for run in self.runs:
            if not run.how and run.truth in _BAD and self.rng.random() < share:
                self._judge(run, "picked")

    def estimates(self) -> dict[str, Estimate | None]:
        series = {frame: DrawSeries(made) for frame, made in self._draws.items()}
        strata = {side: Stratum() for side in Side}
        waiting = Counter((r.side, r.agent, r.id) for r in self.runs if not r.how)

        def reaching(side: Side, agent: str) -> list[DrawSeries]:
            return [series[key] for key in ((side, None), (side, agent)) if key in series]

        for (side, agent, run_id), count in waiting.items():
            strata[side].add_unjudged(count, chance_of_draw(reaching(side, agent), run_id))
        for run in (run for run in self.runs if run.how):
            draws = [] if run.how == "golden" else reaching(run.side, run.agent)
            chance = chance_of_draw(draws, run.id)
            if run.how == "drawn":
                strata[run.side].add_drawn(run.truth, chance)
            else:
                strata[run.side].add_known(
                    run.truth, 1, chance, chance_of_draw(draws, run.id, run.judged_at)
                )
        judged = Tally(Counter(run.truth for run in self.runs if run.how))
        return {
            name: estimate(FORMULAS[name], strata, judged.rate(name)) for name in ESTIMATED_RATES
        }

    def truth(self) -> Tally:
        return Tally(Counter(run.truth for run in self.runs))

    def _judge(self, run: Run, how: str) -> datetime:
        self._clock += timedelta(seconds=1)
        run.how, run.judged_at = how, self._clock
        return self._clock


def uneven_filtered_sampling(world: World) -> None:
    world.traffic("big", 450, false=0.1)
    world.traffic("small", 50, false=0.5, missed=0.2)
    world.draw(30, 30, "big")
    world.draw(30, 30, "small")
    world.draw(10, 10)


def a_surge(world: World) -> None:
    world.traffic("a", 60, false=0.03)
    world.draw(45, 45)
    world.traffic("a", 450, false=0.3, missed=0.1)
    world.draw(12, 12)


def drift(world: World) -> None:
    for day in range(6):
        world.traffic("a", 80, false=0.02 + 0.06 * day, missed=0.12 - 0.02 * day)
        world.draw(20 - 3 * day, 8)


def rare_misses(world: World) -> None:
    world.traffic("a", 500, false=0.03, missed=0.005)
    world.draw(60, 30)


def small_strata(world: World) -> None:
    for agent in map(str, range(20)):
        world.traffic(agent, world.rng.randrange(5, 45), false=world.rng.uniform(0, 0.15))
        world.draw(2, 2, agent)


def hand_picking_before_and_after(world: World) -> None:
    world.traffic("a", 500, false=0.15, missed=0.08)
    world.pick_bad_cases(0.3)
    world.draw(30, 30)
    world.pick_bad_cases(0.5)
    world.draw(20, 20)
    world.pick_bad_cases(0.5)


def mostly_golden(world: World) -> None:
    world.traffic("tested", 400, false=0.01, missed=0.01, golden=True)
    world.traffic("live", 100, false=0.4, missed=0.2)
    world.draw(15, 15)


SCENARIOS = (
    uneven_filtered_sampling,
    a_surge,
    drift,
    rare_misses,
    small_strata,
    hand_picking_before_and_after,
    mostly_golden,
)


def coverage(scenario: Callable[[World], None], trials: int) -> dict[str, tuple[float, float]]:
    """For each rate, how often its interval held the truth, and its mean width. None is a miss."""
    held: Counter[str] = Counter()
    width: dict[str, float] = defaultdict(float)
    for seed in range(trials):
        scenario(world := World(random.Random(seed)))
        truth = world.truth()
        for name, found in world.estimates().items():
            if found and (true := truth.rate(name).value) is not None:
                held[name] += found.low <= true <= found.high
                width[name] += found.high - found.low
    return {name: (held[name] / trials, width[name] / trials) for name in ESTIMATED_RATES}


if __name__ == "__main__":
    print(f"{'coverage (mean width)':30}", *(f"{name:>20}" for name in ESTIMATED_RATES))
    for each in SCENARIOS:
        results = coverage(each, int(sys.argv[1]) if sys.argv[1:] else 1000).values()
        print(f"{each.__name__:30}", *(f"{held:12.1%} ({wide:5.1%})" for held, wide in results))
