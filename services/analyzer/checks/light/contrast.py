"""Washed out, or so hard that both ends of the scale are lost."""

import numpy as np

from passframe.common.profile import Profile
from passframe.services.analyzer.advice import Advice
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.sitter import Sitter

_FLAT = Advice(
    "washed_out",
    "Washed out",
    "The photo is washed out. Clean the lens, keep lamps from shining into it, and use no filter.",
)
_HARD = Advice("hard_contrast", "Hard contrast", "The contrast is too hard. Use softer light, and no filter.")


@check(
    "Contrast",
    Part.FACE,
    {"michelson": _FLAT, "dynamic_range": _FLAT, "span": _HARD},
    causes=("too_dark", "too_bright"),
)
def contrast(sitter: Sitter, profile: Profile) -> Readings:
    face = sitter.complexion
    shares = face.levels.shares[face.levels.shares > 0]
    return {
        "michelson": (face.white - face.black) / max(face.white + face.black, 1),
        "dynamic_range": float(-shares @ np.log2(shares)),
        "span": face.levels.at(0.95) - face.levels.at(0.05),
    }
