"""Counted shares, with their confidence intervals."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


@dataclass(frozen=True)
class Rate:
    """`count` events in `total` trials."""

    count: int
    total: int

    @classmethod
    def of(cls, events: Iterable[object]) -> "Rate":
        """The share of true values."""
        happened = [bool(event) for event in events]
        return cls(sum(happened), len(happened))

    @property
    def share(self) -> float | None:
        """From 0 to 1; None with no trials."""
        return self.count / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95 % score interval, which stays honest for few trials and for no events."""
        if not self.total:
            return 0.0, 1.0
        padded_total = self.total + _Z**2
        centre = (self.count + _Z**2 / 2) / padded_total
        variance = self.count * (self.total - self.count) / self.total + _Z**2 / 4
        half_width = _Z * math.sqrt(variance) / padded_total
        low = centre - half_width if self.count > 0 else 0.0
        high = centre + half_width if self.count < self.total else 1.0
        return low, high

    def __str__(self) -> str:
        if self.share is None:
            return "no photos"
        low, high = self.interval
        return f"{100 * self.share:.1f} % ({self.count} of {self.total}; {100 * low:.1f} to {100 * high:.1f})"


def rates_by_group(trials: Iterable[tuple[Iterable[str], object]]) -> dict[str, Rate]:
    """Each group's rate, in name order. A trial is the groups that it belongs to, and whether it happened."""
    events = defaultdict(list)
    for groups, happened in trials:
        for group in groups:
            events[group].append(happened)
    return {group: Rate.of(events[group]) for group in sorted(events)}
