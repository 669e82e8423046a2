import math

import numpy as np
import pytest

from passframe.evaluation.det import equal_error_rate
from passframe.services.analyzer.fusion import Fusion, Vote
from training.fusion import fuse_classifiers, fuse_measures, fused

FUSION = Fusion({"heavy": Vote(2, 1, 0.75), "light": Vote(1, 0, 0.25)}, error=1.0)


def test_the_estimate_is_the_weighted_mean_and_explains_itself():
    estimate = FUSION.estimate({"heavy": lambda x: x, "light": lambda x: -x}, 4)

    assert (estimate.value, estimate.error) == (0.75 * 9 - 0.25 * 4, 1)
    assert estimate.parts == {"heavy": (9, 0.75), "light": (-4, 0.25)}


@pytest.mark.parametrize("nothing", [None, math.nan])
def test_a_member_that_cannot_measure_drops_out_and_widens_the_error(nothing):
    estimate = FUSION.estimate({"heavy": lambda _: nothing, "light": lambda x: x}, 4)

    assert (estimate.value, estimate.error, estimate.parts) == (4, 2, {"light": (4, 1)})


def test_no_member_no_estimate():
    assert FUSION.estimate({"heavy": lambda _: None, "light": lambda _: None}, 4) is None


def test_a_member_without_a_vote_is_not_run():
    members = {"heavy": float, "light": float, "idle": lambda _: pytest.fail("it ran")}

    assert list(FUSION.estimate(members, 4).parts) == ["heavy", "light"]


def readings_of(truth, unit):
    noise = np.random.default_rng(0).normal(0, unit, (3, len(truth)))
    return {"sharp": 3 * (truth + noise[0]) + 7, "blunt": -(truth + 2 * noise[1]), "blind": noise[2]}


def test_independent_measures_are_weighted_by_their_precision():
    truth = np.linspace(-20, 20, 4000)
    readings = readings_of(truth, 1)

    fusion = fuse_measures(readings, truth)

    weights = {name: vote.weight for name, vote in fusion.votes.items()}
    assert weights == pytest.approx({"sharp": 0.8, "blunt": 0.2}, abs=0.02)
    assert fusion.error == pytest.approx(math.sqrt(0.8), abs=0.03)
    assert fused(fusion, readings) == pytest.approx(truth, abs=4)


def test_fused_classifiers_beat_the_best_of_them():
    faulty = np.arange(6000) % 3 == 0
    readings = readings_of(faulty.astype(float), 0.4)

    fusion = fuse_classifiers(readings, faulty, levels=(5, 1))

    values = fused(fusion, readings)
    assert set(fusion.votes) == {"sharp", "blunt"}
    assert (values[~faulty].mean(), values[faulty].mean()) == pytest.approx((5, 1))
    best = equal_error_rate(-readings["sharp"][~faulty], -readings["sharp"][faulty])
    assert equal_error_rate(values[~faulty], values[faulty]) < best
