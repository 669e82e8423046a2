import numpy as np
import pytest

from passframe.common.rules import Bounds, rule_of
from training.limits.bands import fit_limit, upper_tail

GOOD = np.random.default_rng(0).normal(size=20_000)


def rule(side, good, faulty=(), **options):
    fields = fit_limit(side, good, faulty, of="photos", **options)
    return rule_of(Bounds(**{side: fields[side]}, band=fields["band"]))


@pytest.mark.parametrize("side", ["min", "max"])
def test_the_asked_share_of_good_photos_is_held(side):
    fitted = rule(side, GOOD, held=0.02)

    assert np.mean([not fitted.passes(value) for value in GOOD]) == pytest.approx(0.02, abs=0.001)


@pytest.mark.parametrize(("side", "sign"), [("min", -1), ("max", 1)])
def test_review_starts_in_the_middle_of_a_gap(side, sign):
    fitted = rule(side, np.linspace(-1, 1, 20_000), [sign * 5] * 10)

    assert fitted.passes(sign * 2.9)
    assert not fitted.passes(sign * 3.1)


def test_faults_among_the_good_photos_do_not_move_the_limit():
    assert rule("max", GOOD, GOOD + 1) == rule("max", GOOD)


def test_a_tail_is_extended_past_the_readings_and_ignores_a_wrong_label():
    readings = -np.log(np.linspace(0.0025, 0.9975, 200))

    assert upper_tail(readings, 0.001) == pytest.approx(-np.log(0.001), rel=0.05)
    assert upper_tail(np.append(readings, 1e6), 0.001) == pytest.approx(-np.log(0.001), rel=0.1)
