"""Judges a distance against how near the rest of the gallery lies: adaptive score normalisation.

Faces crowd in some parts of template space, such as one studio's or one ethnic group's. So each search fits a
normal curve to the distances of its own further neighbours, and reads from that curve how many impostors
should come as near as the candidate did. The nearest few are skipped, since they may be duplicates.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from passframe.common.arrays import Floats
from passframe.services.matcher.distance import Neighbour, cross_distances

# These were chosen on LFW's training and calibration people, in galleries of 20 to 10,000.
MIN_PEOPLE = 20  # with fewer, an encoder's own calibration misses fewer duplicates
_MOST_SKIPPED = 20
_MOST_FITTED = 60
_FEWEST_FITTED = 15
# By judgement: impostors lie about as far from each other as from a probe, and copies far nearer.
_COPY_SHARE = 0.5
_LEAST_COUNT = 1e-300


class ImpostorFit(NamedTuple):
    """The normal curve that a face's distances to other people follow, at its near end."""

    mean: float
    deviation: float
    people: int

    def averaged(self, other: "ImpostorFit") -> "ImpostorFit":
        """The probe's and the candidate's together, so that a face which is near everyone counts for less."""
        return ImpostorFit((self.mean + other.mean) / 2, (self.deviation + other.deviation) / 2, self.people)

    def score(self, distance: float) -> float:
        """The logarithm, to base 10, of how many impostors the curve puts within `distance`."""
        share = math.erfc((self.mean - distance) / (self.deviation * math.sqrt(2))) / 2
        return math.log10(max(self.people * share, _LEAST_COUNT))


def depth(people: int) -> int:
    """How many neighbours a fit wants, in a gallery of this size."""
    return int(_fitted_ranks(people).stop)


def without_copies(neighbours: Sequence[Neighbour], same_face: float) -> list[Neighbour]:
    """Each face once, and not the probe's own, so that a face that is enrolled many times makes no crowd.

    Templates within `same_face` of each other are taken for one face.
    """
    apart = [neighbour for neighbour in neighbours if neighbour.distance > same_face]
    if not apart:
        return []
    templates = np.array([neighbour.template for neighbour in apart], np.float64)
    from_probe = np.array([neighbour.distance for neighbour in apart])
    reach = np.maximum(same_face, _COPY_SHARE * from_probe)
    alike = cross_distances(templates, templates) <= reach[:, None]
    copies = np.tril(alike, -1).any(axis=1)
    return [neighbour for neighbour, copy in zip(apart, copies, strict=True) if not copy]


def fit_impostors(neighbours: Sequence[Neighbour], people: int) -> ImpostorFit | None:
    """From the nearest of `people` different faces, in order. None if they are too few to go by."""
    ranks = _fitted_ranks(people)
    found = np.array([neighbour.distance for neighbour in neighbours[ranks]])
    if len(found) < _FEWEST_FITTED:
        return None
    quantiles = _normal_quantiles(people)[: len(found)]
    centred = quantiles - quantiles.mean()
    deviation = float(centred @ found / (centred @ centred))
    if not deviation > 0:
        return None
    return ImpostorFit(float(found.mean() - deviation * quantiles.mean()), deviation, people)


def _fitted_ranks(people: int) -> slice:
    """A small gallery can skip only a few, or the whole of a small group would be skipped."""
    skipped = min(math.isqrt(people) // 3, _MOST_SKIPPED)
    return slice(skipped, min(skipped + _MOST_FITTED, max(people // 3, MIN_PEOPLE)))


@lru_cache(maxsize=64)
def _normal_quantiles(people: int) -> Floats:
    """Where the fitted ranks would lie in a standard normal sample."""
    ranks = range(people)[_fitted_ranks(people)]
    return np.array([NormalDist().inv_cdf((rank + 1) / (people + 1)) for rank in ranks])
