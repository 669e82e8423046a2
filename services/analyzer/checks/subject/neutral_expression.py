"""No smile, with the lips open or closed; no frown; and no raised brows."""

from dataclasses import replace

from passframe.common.profile import Profile
from passframe.common.report import Outcome
from passframe.services.analyzer.advice import Advice
from passframe.services.analyzer.blind_spots import EYES, MOUTH
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.checks.subject.ensemble import Ensemble
from passframe.services.analyzer.checks.subject.features import (
    both_irises,
    brow_gradients,
    face_gradients,
    furrows,
    mesh_activations,
    mesh_shape,
    mouth_gradients,
)
from passframe.services.analyzer.checks.subject.readers import Probe, Reader
from passframe.services.analyzer.sitter import Sitter

_SMILING = Advice("smiling", "Smiling", "Relax your face, and do not smile.")
_FROWNING = Advice("frowning", "Frowning", "Relax your forehead, and do not frown.")
_BROWS_RAISED = Advice("brows_raised", "Eyebrows raised", "Relax your forehead, and lower your eyebrows.")

_INDEX = (0.0, 1.0)
_BROW_MEMBERS: dict[str, Reader[Sitter]] = {
    "mesh_shape": Probe(mesh_shape, penalty=0.003),
    "mesh_network": Probe(mesh_activations, penalty=0.2),
    "iris_network": Probe(both_irises, penalty=0.2),
    "gradients": Probe(brow_gradients, penalty=0.2),
    "furrows": Probe(furrows, penalty=0.02),
}

SMILE: Ensemble[Sitter] = Ensemble(
    "smile",
    {
        "mesh_shape": Probe(mesh_shape, penalty=0.003),
        "mesh_network": Probe(mesh_activations, penalty=0.2),
        "face_gradients": Probe(face_gradients, penalty=0.3),
        "mouth_gradients": Probe(mouth_gradients, penalty=0.2),
    },
    _INDEX,
)
FROWN = Ensemble("frown", _BROW_MEMBERS, _INDEX)
RAISED_BROWS = Ensemble("raised_brows", _BROW_MEMBERS, _INDEX)


@check(
    "Expression",
    Part.MOUTH,
    {"smile": _SMILING, "frown": _FROWNING, "raised_brows": _BROWS_RAISED},
    needs=(EYES, MOUTH),
    causes=("face_covered", "dark_lenses", "hair_over_eyes", "head_covering", "stretched"),
)
def neutral_expression(sitter: Sitter, profile: Profile) -> Readings:
    landmarks = sitter.face.landmarks is not None
    smile, frown, raised = (one.read(sitter, landmarks=landmarks) for one in (SMILE, FROWN, RAISED_BROWS))
    # Some faces have lines or high brows at rest, and one photo cannot show which.
    return {
        "smile": smile,
        "frown": replace(frown, worst=Outcome.REVIEW),
        "raised_brows": replace(raised, worst=Outcome.REVIEW),
    }
