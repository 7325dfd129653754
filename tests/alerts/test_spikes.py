"""The spike rule with its defaults, on simulated traffic of 1,000 runs a day."""

import pytest

from benchmarks.spikes import firings
from demur.alerts.definitions import PRESETS
from demur.alerts.signals import spike_signal
from demur.rules.rates import Rate

PRESET = PRESETS["refusal_spike"]


@pytest.mark.parametrize("rate", [0.01, 0.05, 0.2])
def test_a_steady_agent_sets_it_off_at_most_once_in_100_days(rate):
    assert len(list(firings(1, [rate] * 100))) <= 1


@pytest.mark.parametrize("rate", [0.05, 0.1, 0.3])
def test_a_doubled_rate_is_caught_within_the_day_and_only_once(rate):
    for seed in range(10):
        assert list(firings(seed, [rate, *[2 * rate] * 3])) == [1]


def test_a_handful_of_runs_decides_nothing():
    signal = spike_signal(Rate.of(10, 10), Rate.of(0, 5000), PRESET.threshold, PRESET.min_runs)
    assert (signal.fires, signal.resolves) == (False, False)


def test_repeats_of_a_golden_item_are_no_new_evidence():
    usual = Rate.of(300, 3000)
    assert spike_signal(Rate.of(120, 600), usual, 1.5, 50).fires
    assert not spike_signal(Rate.of(120, 600, repeats=540), usual, 1.5, 50).fires
