"""How far reviewers agree with each other."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    runs: int
    observed: float
    kappa: float | None


@dataclass(frozen=True)
class Agreement:
    """Over the runs on which two or more reviewers voted."""

    runs: int
    observed: float | None
    alpha: float | None
    pairs: list[Pair]


def measure_agreement(votes_by_run: Iterable[Mapping[str, str]]) -> Agreement:
    shared = [votes for votes in votes_by_run if len(votes) > 1]
    by_pair = defaultdict(list)
    for votes in shared:
        for a, b in combinations(sorted(votes), 2):
            by_pair[a, b].append((votes[a], votes[b]))
    units = [Counter(votes.values()) for votes in shared]
    return Agreement(
        runs=len(units),
        observed=sum(map(_share_of_pairs_alike, units)) / len(units) if units else None,
        alpha=krippendorffs_alpha(units),
        pairs=[
            Pair(a, b, len(both), sum(x == y for x, y in both) / len(both), cohens_kappa(both))
            for (a, b), both in sorted(by_pair.items())
        ],
    )


def cohens_kappa(pairs: Sequence[tuple[str, str]]) -> float | None:
    """None where both always gave the one same verdict: chance would agree just as well."""
    firsts, seconds = (Counter(side) for side in zip(*pairs, strict=True))
    by_chance = sum(count * seconds[verdict] for verdict, count in firsts.items())
    alike, total = sum(a == b for a, b in pairs), len(pairs)
    return (alike * total - by_chance) / (total**2 - by_chance) if by_chance < total**2 else None


def krippendorffs_alpha(units: Sequence[Counter[str]]) -> float | None:
    """For nominal data. None where only one verdict was ever given."""
    overall = sum(units, Counter())
    if len(overall) < 2:
        return None
    unlike = sum(unit.total() * (1 - _share_of_pairs_alike(unit)) for unit in units)
    return 1 - unlike / overall.total() / (1 - _share_of_pairs_alike(overall))


def _share_of_pairs_alike(votes: Counter[str]) -> float:
    return sum(n * (n - 1) for n in votes.values()) / (votes.total() * (votes.total() - 1))
