"""Turns the distance between two faces into an estimated false match rate."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import Self

import msgspec
import numpy as np

from passframe.common.arrays import Floats

MIN_PAIRS = 10  # below a distance, for its rate to count as measured

_LOG_RATES = (-0.3, -0.6, *np.arange(-1, -7.1, -0.5).tolist())


class Calibration(msgspec.Struct, frozen=True):
    """With no points, nothing is known, and every rate is 1."""

    distances: tuple[float, ...] = ()  # rising
    log_rates: tuple[float, ...] = ()  # base 10, of the false match rate counted at each
    # Weights for a template, then an offset: the logarithm of how much nearer than usual its impostors lie.
    crowding: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        rising = (np.diff(self.distances) > 0).all() and (np.diff(self.log_rates) > 0).all()
        if len(self.distances) != len(self.log_rates) or len(self.distances) == 1 or not rising:
            raise ValueError("the calibration's distances and rates must rise together")

    @classmethod
    def fit(cls, strangers: Sequence[Floats]) -> Self:
        """From the distances between different people in several collections, trusting the worst.

        One camera's photos resemble each other, and a small collection shows that only at high rates. So
        past its last measured rate, the curve keeps its offset and falls as the largest collection's does.
        """
        largest = max(strangers, key=len)
        distances, log_rates, offset = [], [], 0.0
        for log_rate in _LOG_RATES:
            rate = 10**log_rate
            if len(largest) * rate < MIN_PAIRS:
                break
            base = float(np.quantile(largest, rate))
            worst = min(float(np.quantile(each, rate)) for each in strangers if len(each) * rate >= MIN_PAIRS)
            offset = max(offset, base - worst)
            distances.append(base - offset)
            log_rates.append(log_rate)
        return cls(tuple(distances[::-1]), tuple(log_rates[::-1]))

    def stretch(self, *templates: Floats) -> float:
        """The factor on these faces' distances that gives a crowded group the error rates of the rest."""
        if not self.crowding:
            return 1.0
        nearer = np.array(templates) @ np.array(self.crowding[:-1]) + self.crowding[-1]
        return math.exp(nearer.clip(0).mean())

    def false_match_rate(self, distance: float) -> float:
        """The share of pairs of different people that lie this close or closer."""
        if not self.distances:
            return 1.0
        nearest, farthest = self.distances[0], self.distances[-1]
        if distance > farthest:
            return min(math.pow(10, self.log_rates[-1]) * self._fall(farthest - distance), 1.0)
        if distance >= nearest:
            return math.pow(10, np.interp(distance, self.distances, self.log_rates))
        # An exponential tail, which is heavier than a normal one. The ratio ends it at identical templates.
        tail = self._fall(nearest - distance) * distance / nearest
        return math.pow(10, self.log_rates[0]) * tail

    def extrapolated(self, distance: float) -> bool:
        """Whether too few calibration pairs lay this close for the rate to have been counted."""
        return not self.distances or distance < self.distances[0]

    def evidenced_rate(self, distance: float) -> float:
        """The false match rate to show: none lower than calibration could count."""
        return self.false_match_rate(max((distance, *self.distances[:1])))

    def distance_at(self, rate: float) -> float:
        """The distance that has this false match rate, to a thousandth of the calibrated range."""
        steps = np.linspace(0, self.distances[-1], 1000)
        return float(steps[max(bisect_right(steps, rate, key=self.false_match_rate) - 1, 0)])

    def _fall(self, step: float) -> float:
        """The factor by which the rate falls over `step`, at the slope of the lowest measured decade."""
        last = min(2, len(self.distances) - 1)
        slope = (self.log_rates[last] - self.log_rates[0]) / (self.distances[last] - self.distances[0])
        return math.pow(10, min(-slope * step, 1))
