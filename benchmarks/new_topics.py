"""How often the new-topic rule fires on steady traffic, and whether it catches a new topic."""

import random
from collections import Counter
from collections.abc import Iterator

from demur.alerts.definitions import PRESETS
from demur.alerts.signals import BASELINE_DAYS, AlertKind, Share, new_topic_signal

DAYS, SEEDS = 60, 10
NEW_TOPIC, NEW_FROM_DAY, NEW_A_DAY = -1, 30, 4
_PRESET = PRESETS[AlertKind.NEW_TOPIC]
_WINDOW_DAYS = _PRESET.window_hours // 24


def firings(seed: int, refusals_a_day: int, topics: int) -> Iterator[tuple[int, int]]:
    """Each day and topic on which the rule fires, looking daily. Topics follow Zipf's law."""
    rng, weights = random.Random(seed), [1 / rank for rank in range(1, topics + 1)]
    days = [rng.choices(range(topics), weights, k=refusals_a_day) for _ in range(DAYS)]
    for day in days[NEW_FROM_DAY:]:
        day += [NEW_TOPIC] * NEW_A_DAY
    firing: set[int] = set()
    for start in range(1, DAYS - _WINDOW_DAYS + 1):
        periods = days[start : start + _WINDOW_DAYS], days[max(start - BASELINE_DAYS, 0) : start]
        counts = [Counter(topic for day in period for topic in day) for period in periods]
        runs = [3 * each.total() for each in counts]
        for topic in counts[0].keys() | firing:
            recent, earlier = map(Share, (each[topic] for each in counts), runs)
            signal = new_topic_signal(topic, recent, earlier, _PRESET.min_runs, len(counts[0]))
            if signal.fires and topic not in firing:
                firing.add(topic)
                yield start + _WINDOW_DAYS, topic
            elif signal.resolves:
                firing.discard(topic)


def main() -> None:
    for refusals_a_day, topics in ((45, 77), (1000, 1000)):
        fired = [each for seed in range(SEEDS) for each in firings(seed, refusals_a_day, topics)]
        false_alarms = sum(topic != NEW_TOPIC for _, topic in fired)
        caught = fired.count((NEW_FROM_DAY + _WINDOW_DAYS, NEW_TOPIC))
        print(
            f"{refusals_a_day} refusals a day on {topics} topics: {false_alarms} false alarms in "
            f"{SEEDS * DAYS} days; the new topic caught on its third day in {caught} of {SEEDS}"
        )


if __name__ == "__main__":
    main()
