"""How often the spike rule cries wolf, and how often it catches a doubled refusal rate."""

import random
from collections.abc import Iterator
from itertools import accumulate

from demur.alerts.definitions import PRESETS
from demur.alerts.signals import BASELINE_DAYS, AlertKind, spike_signal
from demur.rules.rates import Rate

DAY = 1000
_PRESET = PRESETS[AlertKind.REFUSAL_SPIKE]


def firings(seed: int, daily_rates: list[float], look_every: int = 10) -> Iterator[int]:
    """The days on which the rule fires, with its defaults. Earlier days were like the first."""
    rng, span, is_firing = random.Random(seed), (BASELINE_DAYS + 1) * DAY, False
    rates = [daily_rates[0]] * (BASELINE_DAYS + 1) + daily_rates
    refused = [0, *accumulate(int(rng.random() < rate) for rate in rates for _ in range(DAY))]
    for at in range(span + look_every, len(refused), look_every):
        recent = Rate.of(refused[at] - refused[at - DAY], DAY)
        usual = Rate.of(refused[at - DAY] - refused[at - span], span - DAY)
        signal = spike_signal(recent, usual, _PRESET.threshold or 0, _PRESET.min_runs)
        if signal.fires and not is_firing:
            yield (at - span - 1) // DAY
        is_firing = not signal.resolves if is_firing else signal.fires


def main() -> None:
    print("rate  false alarms in 500 days  doublings caught within the day, of 100")
    for rate in (0.01, 0.02, 0.05, 0.2):
        false_alarms = len(list(firings(0, [rate] * 500)))
        caught = sum(1 in firings(seed, [rate, 2 * rate]) for seed in range(100))
        print(f"{rate:4.0%}  {false_alarms:24}  {caught:39}")


if __name__ == "__main__":
    main()
