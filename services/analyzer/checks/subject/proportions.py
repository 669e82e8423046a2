"""The face must have its natural shape: not stretched, and not swollen by a camera that is too near."""

import math
from dataclasses import replace

from passframe.common.profile import Profile
from passframe.common.report import Outcome
from passframe.services.analyzer.advice import Advice, Remedy
from passframe.services.analyzer.blind_spots import EYES, MOUTH
from passframe.services.analyzer.check import Part, Reading, Readings, check
from passframe.services.analyzer.checks.subject.ensemble import Ensemble
from passframe.services.analyzer.checks.subject.features import (
    both_irises,
    face_gradients,
    mesh_activations,
    mesh_shape,
)
from passframe.services.analyzer.checks.subject.readers import Probe
from passframe.services.analyzer.sitter import Sitter

_STRETCHED = Advice(
    "stretched",
    "Photo stretched",
    "The photo looks stretched or squashed. Send the original, without changing its shape.",
    Remedy.RESEND,
)
_TOO_NEAR = Advice(
    "camera_too_near",
    "Camera too near",
    "The camera was too near, which distorts your face. Have the photo taken from at least a metre away.",
)

# The logarithm of how much wider the photo was made, for its height.
STRETCH: Ensemble[Sitter] = Ensemble(
    "stretch",
    {
        "mesh_shape": Probe(mesh_shape, penalty=0.001),
        "mesh_network": Probe(mesh_activations, penalty=0.3),
        "gradients": Probe(face_gradients, penalty=0.5),
    },
)
# One over the camera's distance in metres, less a studio camera's. Perspective grows in step with it.
NEARNESS: Ensemble[Sitter] = Ensemble(
    "nearness",
    {
        "mesh_shape": Probe(mesh_shape, penalty=0.001),
        "mesh_network": Probe(mesh_activations, penalty=0.3),
        "iris_network": Probe(both_irises, penalty=0.5),
    },
)


@check(
    "Proportions",
    Part.FACE,
    {"stretch": _STRETCHED, "nearness": _TOO_NEAR},
    needs=(EYES, MOUTH),
    causes=("turn_left", "turn_right", "raise_chin", "lower_chin", "mouth_open", "face_covered"),
)
def proportions(sitter: Sitter, profile: Profile) -> Readings:
    landmarks = sitter.face.landmarks is not None
    return {
        "stretch": _as_ratio(STRETCH.read(sitter, landmarks=landmarks)),
        # A narrow face with a large nose looks much the same, so a person must decide.
        "nearness": replace(NEARNESS.read(sitter, landmarks=landmarks), worst=Outcome.REVIEW),
    }


def _as_ratio(logarithm: Reading) -> Reading:
    """Near 1, a ratio errs by as much as its logarithm does."""
    members = {name: (math.exp(value), weight) for name, (value, weight) in logarithm.members.items()}
    return replace(logarithm, value=math.exp(logarithm.value), members=members)
