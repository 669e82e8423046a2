"""The limits of the Subject checks and of `proportions`, from people whom no member was trained on."""

import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from passframe.common.arrays import Floats
from passframe.common.profiles import builtin_profile
from passframe.services.analyzer.checks.subject.pose_prior import pose_priors
from passframe.services.analyzer.judge import Judge
from passframe.services.analyzer.registry import CHECKS
from training.limits.bands import Fields, Side, fit_limit, upper_tail
from training.subject.cases import CALIBRATION, Case, cases

_PROFILE = builtin_profile("icao")
_POSED = ("london", "congress_pairs", "us_congress")
_PEOPLE = (*_POSED, "fairface")
_FAILING_SMILE = 1.2  # a closed smile reads up to about this, and issuers differ on those: a person decides


class Good(NamedTuple):
    """The photos that a measure must pass."""

    truth: str  # which is 0 for them
    datasets: tuple[str, ...]
    held: float  # the share to hold even so: more where good and faulty faces overlap
    side: Side = "max"

    def includes(self, case: Case) -> bool:
        return not case.fault and case.sample.dataset in self.datasets and case.truth.get(self.truth) == 0


# On a snapshot nobody can see a glance of a few degrees, or tell narrow eyes from a squint.
_GOOD = {
    "eyes_open.lid_gap": Good("left_eye", _POSED, 0.002, "min"),
    "gaze.angle": Good("gaze_across", _POSED, 0.005),
    "mouth_closed.lip_gap": Good("mouth", _PEOPLE, 0.007),
    "neutral_expression.smile": Good("smile", _PEOPLE, 0.01),
    "neutral_expression.frown": Good("frown", _PEOPLE, 0.006),
    "neutral_expression.raised_brows": Good("raised_brows", _PEOPLE, 0.01),
    "proportions.stretch": Good("stretch", _PEOPLE, 0.014),
    "proportions.nearness": Good("nearness", _PEOPLE, 0.006),
}
_POSE_HELD = {"yaw": 0.005, "pitch": 0.025}


def limits() -> dict[str, Fields]:
    photos = list(cases(*CALIBRATION))
    readings = {name: _readings(name, filter(good.includes, photos)) for name, good in _GOOD.items()}
    readings["proportions.stretch"] = np.abs(np.log(readings["proportions.stretch"]))
    # Only these faults lie clear of the good photos. Narrow eyes, rare in posed sets, need half of that gap.
    shut = (case for case in photos if case.truth.get("left_eye"))
    faulty = {"eyes_open.lid_gap": _readings("eyes_open.lid_gap", shut)}
    fitted = {
        name: fit_limit(good.side, readings[name], faulty.get(name, ()), held=good.held, of="good faces")
        for name, good in _GOOD.items()
    }
    smile, stretch = "neutral_expression.smile", "proportions.stretch"
    fitted[smile] |= _smile_band(upper_tail(readings[smile], _GOOD[smile].held))
    fitted[stretch] |= _both_ways(math.exp(upper_tail(readings[stretch], _GOOD[stretch].held)))
    return fitted | {f"frontal_pose.{angle}": _pose_band(angle, held) for angle, held in _POSE_HELD.items()}


def _readings(name: str, photos: Iterable[Case]) -> Floats:
    check, measure = name.split(".")
    findings = (Judge(_PROFILE).finding(CHECKS[check], case.sitter) for case in photos)
    return np.array([one.value for finding in findings for one in finding.measures if one.name == measure])


def _smile_band(review: float) -> Fields:
    return {"max": (review + _FAILING_SMILE) / 2, "band": (_FAILING_SMILE - review) / 2}


def _both_ways(review: float) -> Fields:
    """Review starts at this ratio and at its inverse."""
    band = (review - 1) / 4
    return {"min": 1 / review - band, "max": review + band, "band": band}


def _pose_band(angle: str, held: float) -> Fields:
    prior, limit = pose_priors()[angle], getattr(_PROFILE.pose, angle)
    reading = NormalDist(0, math.hypot(prior.facing_spread, prior.error)).inv_cdf(1 - held / 2)
    band = np.clip(
        limit - prior.posterior_mean(reading), limit / 10, limit / 3
    )  # the most that a rule allows
    source = (
        f"The band holds at most about {100 * held:g} % of sitters who face the camera, by the fitted prior."
    )
    return {"band": float(band), "source": source}
