"""The lips must meet (Storer et al., section 2.2.3)."""

import math

import cv2
import numpy as np

from passframe.common.arrays import Pixels
from passframe.common.boosting import Pool
from passframe.common.face import LOWER_LIP, UPPER_LIP
from passframe.common.profile import Profile
from passframe.services.analyzer import blind_spots
from passframe.services.analyzer.advice import Advice
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.checks.subject.ensemble import Ensemble
from passframe.services.analyzer.checks.subject.features import mesh_activations, mouth_gradients
from passframe.services.analyzer.checks.subject.patches import cut, mouth_centre, mouth_patch, shrunk
from passframe.services.analyzer.checks.subject.readers import Boost, Eigen, Network, Probe, Reader
from passframe.services.analyzer.sitter import EYE_MIDPOINT, Sitter

_OPEN = Advice("mouth_open", "Mouth open", "Close your mouth, so that your lips meet.")

_CHIN = 152
# The paper's threshold of 64, as a share of mid-toned skin: a fixed level would take dark skin for a cavity.
_DARK = 0.4
_BLOB_WINDOW = (76, 40)


def lip_gap(sitter: Sitter) -> float | None:
    """ISO/IEC 29794-5 MouthClosed: the largest inner gap, over the distance from the eyes to the chin."""
    if (mesh := sitter.mesh) is None:
        return None
    return float((mesh[LOWER_LIP, 1] - mesh[UPPER_LIP, 1]).max()) / math.dist(EYE_MIDPOINT, mesh[_CHIN])


def dark_blob(sitter: Sitter) -> float:
    """The mean thickness, in pixels, of the thickest shadow that is central and compact."""
    value = cut(sitter.aligned.pixels, mouth_centre(sitter), _BLOB_WINDOW).max(axis=2)
    dark = (value < _DARK * np.median(value)).view(np.uint8)
    _, _, boxes, centres = cv2.connectedComponentsWithStats(dark)
    width, height, area = boxes[1:, 2:].T
    central = (np.abs(centres[1:] / _BLOB_WINDOW - 0.5) < 0.25).all(axis=1)
    return float((area / width)[central & (area > 0.4 * width * height)].max(initial=0))


def _small(sitter: Sitter) -> Pixels:
    return shrunk(mouth_patch(sitter)[8:-8, 8:-8], 2)


def _lips(sitter: Sitter) -> Pixels:
    """48×48 in colour. Only the width is halved, since a gap between the lips may be two rows high."""
    lips = cut(sitter.aligned.pixels, mouth_centre(sitter), (96, 48))
    return cv2.resize(lips, (48, 48), interpolation=cv2.INTER_AREA)


MOUTH: Ensemble[Sitter] = Ensemble(
    "mouth",
    {
        "eigenmouth": Eigen(_small),
        "dark_blob": Reader(dark_blob),
        "boosted_haar": Boost(_small, Pool.HAAR),
        "boosted_orientations": Boost(_small, Pool.ORIENTATIONS),
        "boosted_comparisons": Boost(_small, Pool.COMPARISONS),
        "lip_gap": Reader(lip_gap),
        "mesh_network": Probe(mesh_activations, penalty=0.05),
        "gradients": Probe(mouth_gradients, penalty=0.05),
        "lips_network": Network(_lips),
    },
    levels=(0.0, 0.07),  # the lip gap of closed mouths, and the mean of open ones
)


@check(
    "Mouth", Part.MOUTH, {"lip_gap": _OPEN}, needs=(blind_spots.MOUTH,), causes=("face_covered", "smiling")
)
def mouth_closed(sitter: Sitter, profile: Profile) -> Readings:
    return {"lip_gap": MOUTH.read(sitter, landmarks=bool(sitter.face.landmarks))}
