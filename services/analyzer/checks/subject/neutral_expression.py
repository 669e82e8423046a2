"""No smile, with the lips open or closed."""

from passframe.common.profile import Profile
from passframe.services.analyzer.advice import NEEDS_LANDMARKS, Advice
from passframe.services.analyzer.blind_spots import MOUTH
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.checks.subject.ensemble import Ensemble
from passframe.services.analyzer.checks.subject.features import (
    face_gradients,
    mesh_activations,
    mesh_shape,
    mouth_gradients,
)
from passframe.services.analyzer.checks.subject.readers import Probe
from passframe.services.analyzer.sitter import Sitter

_SMILING = Advice("smiling", "Smiling", "Relax your face, and do not smile.")

SMILE: Ensemble[Sitter] = Ensemble(
    "smile",
    {
        "mesh_shape": Probe(mesh_shape, penalty=0.003),
        "mesh_network": Probe(mesh_activations, penalty=0.2),
        "face_gradients": Probe(face_gradients, penalty=0.3),
        "mouth_gradients": Probe(mouth_gradients, penalty=0.2),
    },
    levels=(0.0, 1.0),
)


@check("Expression", Part.MOUTH, {"smile": _SMILING}, needs=(MOUTH,), causes=("face_covered",))
def neutral_expression(sitter: Sitter, profile: Profile) -> Readings:
    smile = SMILE.estimate(sitter, landmarks=bool(sitter.face.landmarks))
    return {"smile": smile.reading} if smile else NEEDS_LANDMARKS
