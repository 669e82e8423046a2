import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from passframe.evaluation.det import det_curve, equal_error_rate
from passframe.evaluation.rates import Rate, rates_by_group


@given(st.integers(0, 500), st.integers(0, 5000))
def test_the_interval_is_scipys_wilson_interval(count, others):
    total = max(count + others, 1)
    expected = binomtest(count, total).proportion_ci(method="wilson")

    assert Rate(count, total).interval == pytest.approx((expected.low, expected.high), abs=1e-12)


def test_no_trials_give_no_share_and_the_widest_interval():
    rate = Rate.of([])

    assert (rate.share, rate.interval, str(rate)) == (None, (0, 1), "no photos")


def test_a_rate_reads_with_its_counts_and_interval():
    assert str(Rate.of([True, False, False, False] * 5)) == "25.0 % (5 of 20; 11.2 to 46.9)"


def test_a_trial_counts_in_each_of_its_groups():
    trials = [(["women", "over 60"], True), (["women"], False), ([], True)]

    assert rates_by_group(trials) == {"over 60": Rate(1, 1), "women": Rate(1, 2)}


def test_the_det_curve_runs_from_accepting_all_to_rejecting_all():
    accepted, rejected = det_curve(good=[2, 4], bad=[1, 3])

    assert accepted.tolist() == [1, 0.5, 0.5, 0, 0]
    assert rejected.tolist() == [0, 0, 0.5, 0.5, 1]


@pytest.mark.parametrize(("bad", "rate"), [([0, 1], 0), ([1, 3], 0.5), ([5, 6], 1)])
def test_the_equal_error_rate_follows_the_overlap(bad, rate):
    assert equal_error_rate([2, 4], bad) == rate
