"""One score for a photo: how little its defects will add to the distance between photos of its person.

`python -m training.quality` learns what each defect costs.
"""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import msgspec

from passframe.common.quality import Component
from passframe.common.report import Report

WEIGHTS_FILE = Path(__file__).parent / "data" / "weights.json"

# Framing, roll and the wall are left out, since the matcher aligns the face and sees nothing else.
_COMPONENTS = (
    "IlluminationUniformity",
    "OverExposurePrevention",
    "DynamicRange",
    "EyesOpen",
    "MouthClosed",
    "EyesVisible",
    "MouthOcclusionPrevention",
    "InterEyeDistance",
    "HeadPoseYaw",
    "HeadPosePitch",
    "NoHeadCoverings",
)
# These stand in for the components that were left out, and for those that follow the skin's tone.
_CHECKS = ("sharpness", "compression", "pixelation", "exposure", "contrast")


def defects(components: Sequence[Component], report: Report) -> dict[str, float]:
    """Each from 0 to 1, squared, so that slight ones cost next to nothing. What was not assessed is 1."""
    scores: dict[str, float | None] = {c.name: c.score for c in components if c.name in _COMPONENTS}
    scores |= {check: report.finding(check).score for check in _CHECKS}
    return {name: (1 - (score or 0) / 100) ** 2 for name, score in scores.items()}


def overall_score(found: dict[str, float]) -> int:
    cost = sum(weight * found[name] for name, weight in _weights().items())
    return round(100 * math.exp(-cost))


@cache
def _weights() -> dict[str, float]:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=dict[str, float])
