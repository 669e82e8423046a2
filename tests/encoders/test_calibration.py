from dataclasses import replace
from statistics import NormalDist
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from passframe.services.matcher.calibration import Calibration
from passframe.services.matcher.comparing import DecisionRule
from passframe.services.matcher.requests import Search
from passframe.services.matcher.results import Decision

TRUTH = NormalDist(1.4, 0.05)
STRANGERS = np.random.default_rng(0).normal(TRUTH.mean, TRUTH.stdev, 200_000)
FITTED = Calibration.fit([STRANGERS])


@pytest.mark.parametrize("rate", [0.3, 1e-2, 2e-3, 3e-4])
def test_measured_rates_are_the_true_ones(rate):
    distance = TRUTH.inv_cdf(rate)

    assert FITTED.false_match_rate(distance) == pytest.approx(rate, rel=0.25)
    assert not FITTED.extrapolated(distance)


@pytest.mark.parametrize("rate", [1e-6, 1e-9])
def test_the_tail_says_that_it_extrapolates_and_errs_high(rate):
    distance = TRUTH.inv_cdf(rate)

    assert rate < FITTED.false_match_rate(distance) < 1000 * rate
    assert FITTED.extrapolated(distance)


def test_a_small_collection_of_lookalikes_moves_the_whole_curve():
    wary = Calibration.fit([STRANGERS, STRANGERS[:2000] - 0.1])

    assert wary.false_match_rate(TRUTH.inv_cdf(1e-3) - 0.1) == pytest.approx(1e-3, rel=0.5)


@given(st.floats(0, 1e6), st.floats(0, 1))
def test_a_farther_pair_is_never_rarer(distance, step):
    assert (
        0
        <= FITTED.false_match_rate(distance)
        <= FITTED.false_match_rate(distance + step) * (1 + 1e-9)
        <= 1.001
    )


def rule(comparisons, calibration=FITTED, **rates):
    return DecisionRule(SimpleNamespace(name="", calibration=calibration), Search(**rates), 1, comparisons)


@pytest.mark.parametrize("size", [1, 10])
def test_strangers_raise_alarms_and_reviews_at_the_asked_rates(size):
    nearest = np.random.default_rng(1).normal(TRUTH.mean, TRUTH.stdev, (4000, size)).min(axis=1)

    decisions = np.array(
        [rule(size, false_alarm_rate=0.03, review_rate=0.1).decide(each) for each in nearest]
    )

    assert np.mean(decisions == Decision.MATCH) == pytest.approx(0.03, abs=0.012)
    assert np.mean(decisions != Decision.NO_MATCH) == pytest.approx(0.1, abs=0.025)


def test_identical_templates_match_in_any_gallery_but_show_no_rate_finer_than_was_counted():
    found = rule(10**9).compare(0.0)

    assert (found.decision, found.extrapolated) == (Decision.MATCH, True)
    assert found.false_match_rate == pytest.approx(1e-4)  # 20 of the 200,000 pairs


def test_only_a_face_in_a_crowded_part_of_the_space_has_its_distances_stretched():
    calibration = Calibration(crowding=(1.0, 0.0, -0.1))
    crowded, sparse = np.array([0.3, 5]), np.array([-0.3, 5])

    assert [calibration.stretch(crowded), calibration.stretch(sparse)] == pytest.approx([np.exp(0.2), 1])
    assert calibration.stretch(crowded, sparse) == pytest.approx(np.exp(0.1))
    near = TRUTH.inv_cdf(1e-4)
    assert replace(rule(1), stretch=1.2).decide(near) is not rule(1).decide(near) is Decision.MATCH


def test_the_distance_at_a_rate_has_that_rate():
    assert FITTED.false_match_rate(FITTED.distance_at(1e-6)) == pytest.approx(1e-6, rel=0.15)


@pytest.mark.parametrize("distance", [0.0, 100.0])
def test_without_a_calibration_or_a_gallery_nothing_is_decided(distance):
    assert rule(1, Calibration()).compare(distance).decision is Decision.REVIEW
