import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from benchmarks.guarantee import SCENARIOS, simulate
from verimill.auditing.statistics import Tally, fewest_labels, interval, more_labels, p_value, passing

seeded = settings(derandomize=True, deadline=None, max_examples=60)


@seeded
@given(st.integers(0, 500), st.integers(0, 50), st.floats(0.5, 0.999))
def test_interval_and_test_are_the_exact_ones(right, wrong, target):
    labels = max(1, right + wrong)
    assert interval(right, labels) == pytest.approx(tuple(binomtest(right, labels).proportion_ci()), abs=1e-8)
    exact = binomtest(right, labels, target, alternative="greater").pvalue
    assert p_value(Tally(labels, labels, right), target) == pytest.approx(exact, abs=1e-9)


@seeded
@given(st.floats(1e-9, 0.9999), st.integers(0, 2))
def test_fewest_labels_is_where_passing_starts(target, wrong):
    labels = fewest_labels(target, wrong)
    assert passing([Tally(labels, labels, labels - wrong)], target)
    assert not passing([Tally(labels, labels - 1, labels - 1 - wrong)], target)


def test_testing_stops_at_the_first_failure():
    ladder = [Tally(100, 100, 100), Tally(200, 200, 198), Tally(300, 300, 270), Tally(2000, 2000, 1970)]
    assert list(passing(ladder, 0.9)) == [0, 1]


@pytest.mark.parametrize("first", [Tally(5, 0, 0), Tally(5, 5, 5), Tally(30, 30, 29)])
def test_a_gate_with_few_labels_does_not_block_the_others(first):
    assert list(passing([first, Tally(300, 300, 295)], 0.9)) == [1]


def test_more_labels_would_be_enough():
    assert more_labels([Tally(1000, 10, 10)], 0.95) == 49
    assert more_labels([Tally(500, 10, 10), Tally(1000, 20, 12)], 0.9) == 38
    assert more_labels([Tally(1000, 100, 80)], 0.9) is None


@pytest.mark.parametrize("labels", [60, 400])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_guarantee_holds(scenario, labels):
    outcome = simulate(SCENARIOS[scenario], labels, trials=1500)
    assert outcome.missed <= 0.05
    assert outcome.outside <= 0.05


def test_the_simulation_has_power_and_can_catch_a_bad_rule():
    assert simulate(SCENARIOS["tiny first gate"], 200, trials=300).chosen > 0.9
    assert simulate(SCENARIOS["all just below"], 200, trials=300).naive_missed > 0.5
