"""What a reading of yaw or pitch says about the true angle, given how sitters hold their heads."""

import math
from functools import cache

import msgspec

from passframe.services.analyzer.checks.subject.ensemble import DATA

PRIORS_FILE = DATA / "pose_priors.json"


class PosePrior(msgspec.Struct, frozen=True):
    """Two normal distributions about frontal, in degrees. `training.subject.priors` fits them."""

    facing_share: float  # of sitters, who do face the camera
    facing_spread: float  # of their true angles
    astray_spread: float  # of everyone else's
    error: float  # of a reading; mostly a face's own build

    def posterior_mean(self, reading: float) -> float:
        """A small reading is mostly build, and shrinks. A large one can only be pose, and stays."""
        evidence, means = [], []
        for share, spread in (
            (self.facing_share, self.facing_spread),
            (1 - self.facing_share, self.astray_spread),
        ):
            total = math.hypot(spread, self.error)
            evidence.append(math.log(share / total) - (reading / total) ** 2 / 2)
            means.append(reading * (spread / total) ** 2)
        facing = (1 + math.tanh((evidence[0] - evidence[1]) / 2)) / 2
        return facing * means[0] + (1 - facing) * means[1]


@cache
def pose_priors() -> dict[str, PosePrior]:
    return msgspec.json.decode(PRIORS_FILE.read_bytes(), type=dict[str, PosePrior])
