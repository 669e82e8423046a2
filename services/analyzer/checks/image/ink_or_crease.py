"""Pen marks, stamps and creases, on the face or the wall around it."""

import numpy as np

from passframe.common.profile import Profile
from passframe.services.analyzer.advice import Advice, Remedy
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.checks.image import marks
from passframe.services.analyzer.convolution import weights_in
from passframe.services.analyzer.sitter import Sitter

_MARKED = Advice(
    "marked_print",
    "Mark or crease",
    "The photo has a pen mark, a stamp or a crease. Send a clean, flat print, or the digital original.",
    Remedy.RESEND,
)
_NO_SURFACE = Advice(
    "no_surround",
    "Too little margin",
    "Too little of the photo lies around your face. Retake it from further back.",
)

_CELLS = 6  # a mark crosses several; one or two are more often a mole or an earring


@check("Marks and creases", Part.FRAME, {"evidence": _MARKED})
def ink_or_crease(sitter: Sitter, profile: Profile) -> Readings:
    surface = marks.surface(sitter.closeup, sitter.face.eyes)
    middle = marks.CELL // 2
    framed = sitter.in_frame(surface)[middle :: marks.CELL, middle :: marks.CELL]
    odds = marks.log_odds(weights_in(marks.FILE), surface.pixels)[framed]
    if len(odds) < _CELLS:
        return _NO_SURFACE
    return {"evidence": np.sort(odds)[-_CELLS:].mean()}
