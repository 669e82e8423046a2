"""Fits the prior of a head's angle to the fused readings of people who were in no member's training."""

import math

import numpy as np
from scipy.stats import norm

from passframe.common.arrays import Floats
from passframe.services.analyzer.checks.subject.pose_prior import PosePrior
from training.subject.tables import Table

_SHARES = np.linspace(0.5, 0.999, 500)


def fit_prior(table: Table, readings: Floats) -> PosePrior:
    """London's sitters were asked to face the camera, and each sat twice. FairFace's were asked nothing.

    What a sitter's two photos share is taken for build, and what differs for pose.
    """
    studio = (table.dataset == "london") & ~table.synthesised & (table.copy == 0)
    pairs = np.array([readings[studio & (table.person == one)] for one in np.unique(table.person[studio])])
    facing = float(np.mean(np.diff(pairs) ** 2) / 2)
    total = float(np.mean(pairs**2))
    snapshots = float(np.mean(readings[(table.dataset == "fairface") & ~table.synthesised] ** 2))
    error = total - facing
    return PosePrior(
        _facing_share(pairs.ravel(), math.sqrt(total), math.sqrt(snapshots)),
        math.sqrt(facing),
        math.sqrt(snapshots - error),
        math.sqrt(error),
    )


def _facing_share(readings: Floats, facing: float, astray: float) -> float:
    """Its posterior mean: the likeliest share may be all, and then no turned head could be held."""
    mixtures = np.outer(_SHARES, norm.pdf(readings, 0, facing)) + np.outer(
        1 - _SHARES, norm.pdf(readings, 0, astray)
    )
    evidence = np.log(mixtures).sum(axis=1)
    return float(np.average(_SHARES, weights=np.exp(evidence - evidence.max())))
