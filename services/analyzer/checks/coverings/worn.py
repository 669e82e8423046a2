"""The eight checks of what is worn, which all rest on `evidence`."""

from dataclasses import replace

from passframe.common.profile import Profile
from passframe.common.report import Outcome
from passframe.services.analyzer.advice import Advice
from passframe.services.analyzer.blind_spots import EYES, MOUTH, SCALP
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.checks.coverings.evidence import evidence
from passframe.services.analyzer.checks.coverings.hem import hem
from passframe.services.analyzer.sitter import Sitter

_HAIR = Advice("hair_over_eyes", "Hair over the eyes", "Move your hair away from your eyes.")
_GLASSES = Advice("glasses", "Glasses", "Take your glasses off: this document does not allow them.")
_DARK = Advice("dark_lenses", "Dark lenses", "Take off your sunglasses or tinted glasses.")
_GLARE = Advice(
    "lens_glare", "Glare on the lenses", "Light reflects off your glasses. Take them off, or move the light."
)
_HEAVY = Advice("heavy_frames", "Heavy frames", "Your frames are too heavy. Take your glasses off.")
_RIM = Advice(
    "frame_over_eyes",
    "Frame over an eye",
    "The frame crosses your eye. Straighten your glasses, or take them off.",
)
_HAT = Advice(
    "head_covering",
    "Head covered",
    "Take off any hat or cap. A religious or medical covering is allowed "
    "if your face shows from the chin to the forehead.",
)
_MASK = Advice(
    "face_covered", "Face covered", "Show your whole face, with no mask, hand or object in front of it."
)


@check("Hair", Part.EYES, {"evidence": _HAIR}, needs=(EYES,))
def hair_over_eyes(sitter: Sitter, profile: Profile) -> Readings:
    """A fringe that ends above the lids is allowed."""
    return {"evidence": evidence("hair_over_eyes", sitter)}


@check("Glasses", Part.EYES, {"evidence": _GLASSES}, needs=(EYES,))
def glasses(sitter: Sitter, profile: Profile) -> Readings:
    """Of any kind, where the profile forbids them."""
    reading = evidence("glasses", sitter)
    return {"evidence": replace(reading, worst=Outcome.PASS) if profile.glasses_allowed else reading}


@check("Lens tint", Part.EYES, {"evidence": _DARK}, needs=(EYES,), causes=("too_dark", "glasses"))
def dark_lenses(sitter: Sitter, profile: Profile) -> Readings:
    """Sunglasses, and lenses tinted enough to dim the eyes."""
    return {"evidence": evidence("dark_lenses", sitter)}


@check("Lens reflections", Part.EYES, {"evidence": _GLARE}, needs=(EYES,), causes=("glasses",))
def lens_flash(sitter: Sitter, profile: Profile) -> Readings:
    """A reflection on a lens, at or near the eye."""
    return {"evidence": evidence("lens_flash", sitter)}


@check("Frame thickness", Part.EYES, {"evidence": _HEAVY}, needs=(EYES,), causes=("glasses", "dark_lenses"))
def heavy_frames(sitter: Sitter, profile: Profile) -> Readings:
    """Rims of about 5 mm or more."""
    return {"evidence": evidence("heavy_frames", sitter)}


@check("Frame position", Part.EYES, {"evidence": _RIM}, needs=(EYES,), causes=("glasses", "dark_lenses"))
def frame_over_eyes(sitter: Sitter, profile: Profile) -> Readings:
    """A rim that crosses an eye."""
    return {"evidence": evidence("frame_over_eyes", sitter)}


@check("Head covering", Part.CROWN, {"evidence": _HAT, "hem": _HAT}, needs=(SCALP,), worst=Outcome.REVIEW)
def head_covering(sitter: Sitter, profile: Profile) -> Readings:
    """A hat, cap, band or scarf. It may be religious or medical, so a person decides."""
    return {"evidence": evidence("head_covering", sitter), "hem": hem(sitter)}


@check("Face in view", Part.FACE, {"evidence": _MASK}, needs=(EYES, MOUTH))
def face_covered(sitter: Sitter, profile: Profile) -> Readings:
    """A mask, a veil, a hand or an object between the brows and the chin."""
    return {"evidence": evidence("face_covered", sitter)}
