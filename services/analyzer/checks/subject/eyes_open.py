"""Both eyes must be open, and the worse one decides (Storer et al., section 2.2.2)."""

import math

import numpy as np

from passframe.common.arrays import Pixels
from passframe.common.boosting import Pool
from passframe.common.profile import Profile
from passframe.services.analyzer.advice import Advice
from passframe.services.analyzer.blind_spots import EYES
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.checks.subject.ensemble import Ensemble
from passframe.services.analyzer.checks.subject.features import eye_gradients, iris_activations
from passframe.services.analyzer.checks.subject.iris_finder import find_iris
from passframe.services.analyzer.checks.subject.patches import Eye, shrunk
from passframe.services.analyzer.checks.subject.readers import Boost, Network, Probe, Reader
from passframe.services.analyzer.sitter import Sitter

_CLOSED = Advice("eyes_closed", "Eyes closed", "Keep both eyes open.")


def lid_gap(eye: Eye) -> float | None:
    """Over the eye's width."""
    if eye.sitter.face.landmarks is None:
        return None
    lids = eye.sitter.face.landmarks.lids[eye.side]
    return float(np.hypot(*(lids[11:14] - lids[3:6]).T).max()) / math.dist(lids[0], lids[8])


def _small(eye: Eye) -> Pixels:
    return shrunk(eye.patch, 2)


EYE: Ensemble[Eye] = Ensemble(
    "eye",
    {
        "boosted_haar": Boost(_small, Pool.HAAR),
        "boosted_orientations": Boost(_small, Pool.ORIENTATIONS),
        "boosted_comparisons": Boost(_small, Pool.COMPARISONS),
        "lid_gap": Reader(lid_gap),
        "iris_finder": Reader(lambda eye: find_iris(eye.patch).strength),
        "iris_network": Probe(iris_activations, penalty=0.1),
        "gradients": Probe(eye_gradients, penalty=0.02),
        "lids_network": Network(lambda eye: eye.patch[..., None]),
    },
    levels=(0.32, 0.05),  # the lid gap of ordinary open eyes, and of clearly shut ones
)


@check(
    "Eyes",
    Part.EYES,
    {"lid_gap": _CLOSED},
    needs=(EYES,),
    causes=("dark_lenses", "hair_over_eyes", "lens_glare", "smiling"),
)
def eyes_open(sitter: Sitter, profile: Profile) -> Readings:
    both = (EYE.read(eye, landmarks=bool(sitter.face.landmarks)) for eye in Eye.pair(sitter))
    return {"lid_gap": min(both, key=lambda eye: eye.value)}
