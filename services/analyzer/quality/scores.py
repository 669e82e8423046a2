"""Each component's mapping from its native value to 0-100. The constants are those of OFIQ 1.0.3."""

import math
from collections.abc import Callable


def _sigmoid(value: float, centre: float, width: float) -> float:
    return (1 + math.tanh((value - centre) / (2 * width))) / 2  # the logistic, without overflow


def _unhidden(share: float) -> float:
    return 100 * (1 - share)


def _frontal(degrees: float) -> float:
    return 100 * max(math.cos(math.radians(degrees)), 0) ** 2


def _uncovered(share: float) -> float:
    at_none, here, at_most = (_sigmoid(point, 0.02, 0.1) for point in (0, share, 0.95))
    return 100 * (at_most - here) / (at_most - at_none)


_MAPPINGS: dict[str, Callable[[float], float]] = {
    "BackgroundUniformity": lambda x: 190 * (1 - _sigmoid(x, 10, 100)),
    "IlluminationUniformity": lambda x: 100 * x**0.3,
    "LuminanceMean": lambda x: 100 * _sigmoid(x, 0.2, 0.05) * (1 - _sigmoid(x, 0.8, 0.05)),
    "LuminanceVariance": lambda x: 100 * math.sin(60 * math.pi * x / (60 * x + 1)),
    "UnderExposurePrevention": lambda x: 120 * (0.832 - _sigmoid(x, 0.92, 0.05)),
    "OverExposurePrevention": lambda x: 1 / (x + 0.01),
    "DynamicRange": lambda x: 12.5 * x,
    "NaturalColour": lambda x: 200 * (1 - _sigmoid(x, 0, 10)),
    "SingleFacePresent": _unhidden,
    "EyesOpen": lambda x: 100 * _sigmoid(x, 0.02, 0.01),
    "MouthClosed": lambda x: 100 * (1 - _sigmoid(x, 0.2, 0.06)),
    "EyesVisible": _unhidden,
    "MouthOcclusionPrevention": _unhidden,
    "FaceOcclusionPrevention": _unhidden,
    "InterEyeDistance": lambda x: 100 * _sigmoid(x, 70, 20),
    "HeadSize": lambda x: 200 * (1 - _sigmoid(abs(x - 0.45), 0, 0.05)),
    "LeftwardCropOfTheFaceImage": lambda x: 100 * _sigmoid(x, 0.9, 0.1),
    "RightwardCropOfTheFaceImage": lambda x: 100 * _sigmoid(x, 0.9, 0.1),
    "MarginAboveOfTheFaceImage": lambda x: 100 * _sigmoid(x, 1.4, 0.1),
    "MarginBelowOfTheFaceImage": lambda x: 100 * _sigmoid(x, 1.8, 0.1),
    "HeadPoseYaw": _frontal,
    "HeadPosePitch": _frontal,
    "HeadPoseRoll": _frontal,
    "NoHeadCoverings": _uncovered,
}


def component_score(name: str, value: float) -> int:
    """Rounded, then held within 0 to 100, as the standard prescribes."""
    rounded = math.floor(_MAPPINGS[name](value) + 0.5)
    return min(max(rounded, 0), 100)
