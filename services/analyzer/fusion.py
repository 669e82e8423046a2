"""Fuses several members' readings into one estimate (Storer et al., section 2.2).

Each reading is put on the scale of the quantity that the check reports, and the estimate is their
weighted mean. `training.fusion` learns the scales and weights on people whom no member was trained on.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import msgspec

Seen = TypeVar("Seen")
# By name. A member answers None where it cannot measure.
Members: TypeAlias = Mapping[str, Callable[[Seen], float | None]]


class Vote(msgspec.Struct, frozen=True):
    """How one member's reading counts."""

    gain: float
    offset: float
    weight: float


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float
    parts: dict[str, tuple[float, float]]  # each member's own estimate and its weight


class Fusion(msgspec.Struct, frozen=True):
    votes: dict[str, Vote]  # the weights add up to 1; a member without a vote is never run
    error: float  # of the estimate, when every member measures

    def estimate(self, members: Members[Seen], seen: Seen) -> Estimate | None:
        """Members that cannot measure drop out: the rest share their weight, and the error widens."""
        values = {}
        for name, vote in self.votes.items():
            reading = members[name](seen)
            if reading is not None and math.isfinite(reading):
                values[name] = vote.gain * float(reading) + vote.offset
        if not values:
            return None
        share = sum(self.votes[name].weight for name in values)
        parts = {name: (value, self.votes[name].weight / share) for name, value in values.items()}
        mean = sum(value * weight for value, weight in parts.values())
        return Estimate(mean, self.error / math.sqrt(share), parts)
