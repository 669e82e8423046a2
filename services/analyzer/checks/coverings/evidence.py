"""How strongly a photo shows each covering.

Two members are fused: a network of our own on the region's pixels, and a linear probe on the hidden
activations of the landmark networks. `python -m training.coverings` learns every number in `data/`.
"""

from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from passframe.common.arrays import Floats
from passframe.common.face import Landmarks
from passframe.common.profile import CheckName
from passframe.services.analyzer.check import Reading
from passframe.services.analyzer.checks.coverings import network
from passframe.services.analyzer.checks.coverings.regions import NAMES, REGIONS, Region
from passframe.services.analyzer.convolution import weights_in
from passframe.services.analyzer.fusion import Fusion, Members
from passframe.services.analyzer.sitter import Sitter

DATA = Path(__file__).parent / "data"
FUSIONS_FILE = DATA / "fusions.json"
_PROBES = DATA / "probes.npz"


class Fusions(msgspec.Struct, frozen=True):
    """Each gives an index that averages 0 on clear photos and 1 on faulty ones."""

    with_landmarks: dict[CheckName, Fusion]
    without_landmarks: dict[CheckName, Fusion]


# Each member answers for several checks at once, and is asked once for a photo.
_pixel_answers: WeakKeyDictionary[Sitter, dict[CheckName, float]] = WeakKeyDictionary()
_probe_answers: WeakKeyDictionary[Landmarks, list[float]] = WeakKeyDictionary()


def evidence(name: CheckName, sitter: Sitter) -> Reading:
    fusions = _fusions().with_landmarks if sitter.face.landmarks else _fusions().without_landmarks
    estimate = fusions[name].estimate(members_of(name), sitter)
    return Reading(estimate.value, estimate.error, members=estimate.parts) if estimate else Reading()


def members_of(name: CheckName) -> Members[Sitter]:
    return {
        "pixel_network": lambda sitter: _from_pixels(name, sitter),
        "landmark_probe": lambda sitter: _from_landmarks(name, sitter.face.landmarks),
    }


def probe_input(landmarks: Landmarks) -> Floats:
    """The eyes' activations are pooled so that neither side is special."""
    left, right = landmarks.eye_features
    return np.concatenate([landmarks.face_features, np.maximum(left, right), np.minimum(left, right)])


def _from_landmarks(name: CheckName, landmarks: Landmarks | None) -> float | None:
    if landmarks is None:
        return None
    if landmarks not in _probe_answers:
        probes = weights_in(_PROBES)
        _probe_answers[landmarks] = (probes["weights"] @ probe_input(landmarks) + probes["bias"]).tolist()
    return _probe_answers[landmarks][NAMES.index(name)]


def _from_pixels(name: CheckName, sitter: Sitter) -> float:
    answers = _pixel_answers.setdefault(sitter, {})
    if name not in answers:
        region = next(region for region in REGIONS if name in region.checks)
        answers.update(zip(region.checks, _look(region, sitter).tolist(), strict=True))
    return answers[name]


def _look(region: Region, sitter: Sitter) -> Floats:
    pixels = region.cut(sitter.closeup, sitter.face.eyes)
    return network.log_odds(
        weights_in(DATA / f"{region.name}.npz"), network.halves(pixels, region.half_width)
    )


@cache
def _fusions() -> Fusions:
    return msgspec.json.decode(FUSIONS_FILE.read_bytes(), type=Fusions)
