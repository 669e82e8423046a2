"""The detection error trade-off (DET) of a score on which higher is better."""

import numpy as np
from numpy.typing import ArrayLike

from passframe.common.arrays import Floats


def det_curve(good: ArrayLike, bad: ArrayLike) -> tuple[Floats, Floats]:
    """At each threshold: the share of bad cases accepted, and of good cases rejected."""
    good_scores = np.sort(good)
    bad_scores = np.sort(bad)
    thresholds = np.append(np.union1d(good_scores, bad_scores), np.inf)
    accepted = 1 - np.searchsorted(bad_scores, thresholds) / len(bad_scores)
    rejected = np.searchsorted(good_scores, thresholds) / len(good_scores)
    return accepted, rejected


def equal_error_rate(good: ArrayLike, bad: ArrayLike) -> float:
    """The rate at which as large a share of good cases is rejected as of bad cases is accepted."""
    accepted, rejected = det_curve(good, bad)
    return float(np.interp(0, rejected - accepted, accepted))
