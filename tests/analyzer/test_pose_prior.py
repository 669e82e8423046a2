from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from passframe.common.profiles import builtin_profile
from passframe.common.report import Outcome
from passframe.services.analyzer.check import Reading
from passframe.services.analyzer.checks.subject.ensemble import Ensemble
from passframe.services.analyzer.checks.subject.frontal_pose import frontal_pose
from passframe.services.analyzer.checks.subject.pose_prior import PosePrior
from passframe.services.analyzer.judge import Judge
from training.subject.priors import fit_prior


@given(st.floats(0, 90), st.floats(0.01, 5), st.floats(1, 8))
def test_shrinking_keeps_an_angles_order_and_side(reading, step, error):
    posterior = PosePrior(0.9, 2.5, 12, error).posterior_mean

    assert 0 <= posterior(reading) <= reading
    assert posterior(reading) < posterior(reading + step)
    assert posterior(-reading) == -posterior(reading)


def test_only_small_angles_shrink():
    posterior = PosePrior(0.9, 2.5, 20, 4).posterior_mean

    assert posterior(5) < 2
    assert posterior(30) == pytest.approx(30, rel=0.05)


def test_the_fit_tells_build_from_pose():
    rng, people = np.random.default_rng(0), 1000
    sittings = rng.normal(0, 4, (people, 1)) + rng.normal(0, 2, (people, 2))
    snapshots = rng.normal(0, 4, 2 * people) + rng.normal(0, 10, 2 * people)
    table = SimpleNamespace(
        dataset=np.repeat(["london", "fairface"], 2 * people),
        person=np.arange(4 * people) // 2,
        copy=np.zeros(4 * people),
        synthesised=np.zeros(4 * people, bool),
    )

    prior = fit_prior(table, np.append(sittings, snapshots))

    assert (prior.error, prior.facing_spread, prior.astray_spread) == pytest.approx((4, 2, 10), rel=0.08)
    assert prior.facing_share > 0.97


@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize(
    ("axis", "degrees", "outcome"),
    [
        ("yaw", 6.5, Outcome.PASS),
        ("yaw", 8.5, Outcome.REVIEW),
        ("yaw", 10, Outcome.REVIEW),
        ("yaw", 12, Outcome.FAIL),
        ("pitch", 9.5, Outcome.PASS),
        ("pitch", 12, Outcome.REVIEW),
        ("pitch", 14.5, Outcome.REVIEW),
        ("pitch", 17.5, Outcome.FAIL),
    ],
)
def test_a_reading_passes_goes_to_review_or_fails(monkeypatch, axis, degrees, outcome, sign):
    def read(ensemble, sitter, landmarks):
        return Reading(sign * degrees if ensemble.name == axis else 0.0)

    monkeypatch.setattr(Ensemble, "read", read)
    sitter = SimpleNamespace(face=SimpleNamespace(pose=SimpleNamespace(roll=0.0), landmarks=object()))

    finding = Judge(builtin_profile("icao")).finding(frontal_pose, sitter)

    assert finding.outcome is outcome
    assert next(one.value for one in finding.measures if one.name == axis) == sign * degrees
