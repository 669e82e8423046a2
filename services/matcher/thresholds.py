"""The scores that impostors' searches really reach, since no encoder's distances are quite normal."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import msgspec
import numpy as np

from passframe.common.arrays import Floats

THRESHOLDS_FILE = Path(__file__).parent / "data" / "thresholds.json"
# Decades of rate to a decade of score, below the measured rates, where look-alikes thicken the tail. At 0.7,
# twice the asked share of LFW's people got `match`.
_STEEPEST = 0.5
_COUNTED_SCORE = 1.0  # from ten impostors on, the curve runs through neighbours that were seen

# The median score of a member's second nearest neighbour, with the lightest and the heaviest tail that were
# measured: `resnet` and `eigenface`, in galleries of 100 to 10,000.
_LIGHT_TAIL, _HEAVY_TAIL = 0.33, 0.16
_DUPLICATE_SCORE = -1.5  # a member whose nearest neighbour scores lower is probably enrolled twice
_FEWEST_MEMBERS = 60  # the median of fewer is too noisy to tell the two apart


class Thresholds(msgspec.Struct, frozen=True):
    sizes: tuple[int, ...]  # people in the gallery, rising
    rates: tuple[float, ...]  # shares of those searches, rising
    scores: tuple[tuple[float, ...], ...]  # by size, then by rate

    def alarms(self, score: float, people: int) -> float:
        """The false alarms to expect in one search, at this score."""
        known = _scores_at(self, people)
        log_rates = np.log10(self.rates)
        if score < known[0]:
            slope = (log_rates[1] - log_rates[0]) / (known[1] - known[0])
            return math.pow(10, log_rates[0] + min(slope, _STEEPEST) * (score - known[0]))
        if score > _COUNTED_SCORE:
            return math.pow(10, score)
        return math.pow(10, np.interp(score, (*known, _COUNTED_SCORE), (*log_rates, _COUNTED_SCORE)))


@cache
def shipped_thresholds() -> dict[str, Thresholds]:
    """By the encoder's name, so that they also serve an earlier release's version of it."""
    return msgspec.json.decode(THRESHOLDS_FILE.read_bytes(), type=dict[str, Thresholds])


def self_calibrated(members: Sequence[tuple[float, float]]) -> Thresholds:
    """For an encoder that was never measured, from the scores of some members' two nearest neighbours.

    An old archive's duplicates fill the tail of the scores, so only their median is read.
    """
    seconds = [second for nearest, second in members if nearest > _DUPLICATE_SCORE]
    heaviness = 0.5
    if len(seconds) >= _FEWEST_MEMBERS:
        heaviness = float(np.interp(np.median(seconds), (_HEAVY_TAIL, _LIGHT_TAIL), (1, 0)))
    light, heavy = shipped_thresholds()["resnet"], shipped_thresholds()["eigenface"]
    scores = (1 - heaviness) * np.array(light.scores) + heaviness * np.array(heavy.scores)
    return Thresholds(light.sizes, light.rates, tuple(map(tuple, scores.tolist())))


@lru_cache(maxsize=64)
def _scores_at(thresholds: Thresholds, people: int) -> Floats:
    """Past the largest measured size its scores hold: the fit already allows for the size."""
    log_sizes = np.log(thresholds.sizes)
    by_rate = zip(*thresholds.scores, strict=True)
    return np.array([np.interp(math.log(people), log_sizes, scores) for scores in by_rate])
