"""How often the estimates' 95% intervals hold the truth, in simulated review.

uv run python benchmarks/estimates.py [TRIALS [STORED_TRIALS]]

The first table is of the arithmetic alone. In the second the runs are posted to a demur on SQLite,
drawn by its queue and read by its queries, which is far slower.
"""

import random
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from fastapi.testclient import TestClient

from demur.metrics.estimates.draws import Drawn, DrawSeries, inclusion_probability
from demur.metrics.estimates.estimator import ESTIMATED_RATES, Estimate, Strata, estimate
from demur.metrics.figures import FigureTable
from demur.review.labels import NewLabel, add_label
from demur.review.pools import Kind
from demur.review.queue import Queue
from demur.rules.filters import RunFilters
from demur.rules.rates import FORMULAS, Tally
from demur.rules.roles import Caller
from demur.rules.support import Side
from demur.rules.vocabulary import Verdict
from demur.server import create_app
from demur.settings import Settings

_BAD = (Verdict.FALSE_REFUSAL, Verdict.MISSED_REFUSAL, Verdict.WRONG_ANSWER)
_REVIEWER = Caller("reviewer", is_owner=True)


@dataclass
class Run:
    # Runs that arrive together share an id here: no draw can tell them apart.
    id: int
    agent: str
    side: Side
    truth: Verdict
    how: str | None = None
    judged_at: int | None = None


class World:
    """Traffic whose true verdicts are known, and reviewers who see only some of it."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.runs: list[Run] = []
        self._draws: dict[tuple[Side, str | None], list[Drawn]] = defaultdict(list)
        self._clock = 0

    def traffic(
        self,
        agent: str,
        refusals: int,
        false: float,
        missed: float = 0.05,
        golden: bool = False,
        answers_each: int = 3,
    ) -> None:
        answers = (Verdict.MISSED_REFUSAL, Verdict.WRONG_ANSWER, Verdict.CORRECT_ANSWER)
        truths = self.rng.choices(
            (Verdict.FALSE_REFUSAL, Verdict.TRUE_REFUSAL), (false, 1 - false), k=refusals
        )
        truths += self.rng.choices(
            answers, (missed, 0.05, 0.95 - missed), k=answers_each * refusals
        )
        first = len(self.runs) + 1
        for n, truth in enumerate(truths):
            side = Side.REFUSALS if n < refusals else Side.ANSWERS
            self.runs.append(Run(first, agent, side, truth, "golden" if golden else None))

    def draw(self, refusals: int, answers: int, agent: str | None = None) -> None:
        for side, count in ((Side.REFUSALS, refusals), (Side.ANSWERS, answers)):
            pool = [
                r for r in self.runs if not r.how and r.side == side and agent in (None, r.agent)
            ]
            for taken, run in enumerate(self._drawn_from(pool, min(count, len(pool)), agent)):
                made = (self._judge(run, "drawn"), len(self.runs), len(pool) - taken)
                self._draws[side, agent].append(made)

    def pick_bad_cases(self, share: float) -> None:
        bad = [run for run in self.runs if not run.how and run.truth in _BAD]
        self._pick([run for run in bad if self.rng.random() < share])

    def estimates(self) -> dict[str, Estimate | None]:
        series = {frame: DrawSeries(made) for frame, made in self._draws.items()}
        strata = Strata()
        waiting = Counter((r.side, r.agent, r.id) for r in self.runs if not r.how)

        def reaching(side: Side, agent: str) -> list[DrawSeries]:
            return [series[key] for key in ((side, None), (side, agent)) if key in series]

        for (side, agent, run_id), count in waiting.items():
            strata.sides[side].add_unjudged(
                count, inclusion_probability(reaching(side, agent), run_id)
            )
        for run in (run for run in self.runs if run.how):
            draws = [] if run.how == "golden" else reaching(run.side, run.agent)
            chance = inclusion_probability(draws, run.id)
            if run.how == "drawn":
                strata.sides[run.side].add_drawn(run.truth, [1 / chance])
            else:
                strata.sides[run.side].add_known(
                    run.truth, 1, chance, inclusion_probability(draws, run.id, run.judged_at)
                )
        judged = Tally(Counter(run.truth for run in self.runs if run.how))
        return {
            name: estimate(FORMULAS[name], strata, judged.rate(name)) for name in ESTIMATED_RATES
        }

    def truth(self) -> Tally:
        return Tally(Counter(run.truth for run in self.runs))

    def _drawn_from(self, pool: list[Run], count: int, agent: str | None) -> list[Run]:
        return self.rng.sample(pool, count)

    def _pick(self, runs: list[Run]) -> None:
        for run in runs:
            self._judge(run, "picked")

    def _judge(self, run: Run, how: str) -> int:
        self._clock += 1
        run.how, run.judged_at = how, self._clock
        return self._clock


class StoredWorld(World):
    """The same, in a real demur."""

    def __init__(self, rng: random.Random, http: TestClient) -> None:
        super().__init__(rng)
        self._http, self.project = http, http.app.state.store.project()  # type: ignore[attr-defined]
        self._names: dict[int, str] = {}
        random.seed(rng.random())  # For the queue.

    def traffic(
        self,
        agent: str,
        refusals: int,
        false: float,
        missed: float = 0.05,
        golden: bool = False,
        answers_each: int = 3,
    ) -> None:
        first = len(self.runs)
        super().traffic(agent, refusals, false, missed, golden, answers_each)
        posted, items = [], []
        for n, run in enumerate(self.runs[first:], first):
            self._names[id(run)] = str(n)
            outcome = "refused" if run.side == Side.REFUSALS else "answered"
            output = "Paris" if run.truth == Verdict.CORRECT_ANSWER else "Rome"
            posted.append(
                {"id": n, "agent": agent, "input": f"Q{n}", "output": output, "outcome": outcome}
            )
            answerable = run.truth not in (Verdict.TRUE_REFUSAL, Verdict.MISSED_REFUSAL)
            item = {"id": n, "question": f"Q{n}", "answerable": answerable, "grading": "exact"}
            items.append(item | {"answers": ["Paris"] * answerable})
        if golden:
            self._http.post("/api/v1/golden-sets/main/items", json=items).raise_for_status()
        self._http.post("/api/v1/runs", json=posted).raise_for_status()

    def estimates(self) -> dict[str, Estimate | None]:
        with self.project.read() as tx:
            return dict(FigureTable(tx, RunFilters()).fields()["estimates"])

    def _drawn_from(self, pool: list[Run], count: int, agent: str | None) -> list[Run]:
        drawn = []
        with self.project.write() as tx:
            for _ in range(count):
                filters = RunFilters(agent=[agent] if agent else [])
                queue = Queue(tx, _REVIEWER.name, Kind(pool[0].side), filters)
                name = queue.next_turn(timedelta(minutes=1)).run_id or ""
                drawn.append(self.runs[int(name)])
                add_label(tx, name, _label(drawn[-1]), _REVIEWER)
        return drawn

    def _pick(self, runs: list[Run]) -> None:
        super()._pick(runs)
        with self.project.write() as tx:
            for run in runs:
                add_label(tx, self._names[id(run)], _label(run), _REVIEWER)


def _label(run: Run) -> NewLabel:
    return NewLabel.model_validate({"verdict": run.truth})


@contextmanager
def world_of(seed: int, stored: bool) -> Iterator[World]:
    if not stored:
        yield World(random.Random(seed))
        return
    with tempfile.TemporaryDirectory() as folder:
        app = create_app(Settings(database=f"sqlite:///{folder}/demur.db", embedding_model="none"))
        with TestClient(app, base_url="http://localhost") as http:
            yield StoredWorld(random.Random(seed), http)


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


def coverage(
    scenario: Callable[[World], None], trials: int, stored: bool = False
) -> dict[str, tuple[float, float]]:
    """For each rate, how often its interval held the truth, and its mean width. None is a miss."""
    held: Counter[str] = Counter()
    width: dict[str, float] = defaultdict(float)
    for seed in range(trials):
        with world_of(seed, stored) as world:
            scenario(world)
            truth, estimates = world.truth(), world.estimates()
        for name, found in estimates.items():
            if found and (true := truth.rate(name).value) is not None:
                held[name] += found.low <= true <= found.high
                width[name] += found.high - found.low
    return {name: (held[name] / trials, width[name] / trials) for name in ESTIMATED_RATES}


def print_table(title: str, trials: int, stored: bool) -> None:
    print(f"{title:30}", *(f"{name:>20}" for name in ESTIMATED_RATES))
    for each in SCENARIOS if trials else ():
        results = coverage(each, trials, stored).values()
        cells = (f"{held:12.1%} ({wide:5.1%})" for held, wide in results)
        print(f"{each.__name__:30}", *cells, flush=True)


if __name__ == "__main__":
    print_table("coverage (mean width)", int(sys.argv[1]) if sys.argv[1:] else 1000, stored=False)
    print_table("through the queries", int(sys.argv[2]) if sys.argv[2:] else 20, stored=True)
