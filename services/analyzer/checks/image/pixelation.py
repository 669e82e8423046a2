"""An enlargement: either its pixels show as a grid, or it was smoothed and has no detail to fill them."""

import math

import cv2
import numpy as np

from passframe.common.arrays import Pixels
from passframe.common.profile import Profile
from passframe.services.analyzer.advice import Advice, Remedy
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.checks.image.grid import WINDOW, patches, periodicity, steps
from passframe.services.analyzer.sitter import Sitter

_GRID = Advice(
    "pixelated",
    "Pixelated",
    "The photo is pixelated. Send the original at its full resolution, not an enlargement.",
    Remedy.RESEND,
)
_SMOOTH = Advice(
    "too_little_detail",
    "Too little detail",
    "Your face has too little detail. Send the original at its full resolution, not an enlargement.",
    Remedy.RESEND,
)

_STRONGEST = 40  # levels; a cap, so that one bold edge cannot pass for a grid
# Cycles in an eye distance. A photo with under 52 px between the eyes has nothing in the fine band.
_MIDDLE_BAND, _FINE_BAND = (10, 18), (26, 34)

_CYCLES = np.hypot(np.fft.fftfreq(len(WINDOW))[:, None], np.fft.rfftfreq(len(WINDOW)))
_WAVES = np.arange(WINDOW.size).reshape(WINDOW.shape)[:, : _CYCLES.shape[1]].take(_CYCLES.argsort(axis=None))
_WAVE_CYCLES = np.sort(_CYCLES, axis=None)


@check(
    "Pixelation",
    Part.FRAME,
    {"grid": _GRID, "finest_detail": _SMOOTH},
    causes=("low_resolution", "over_compressed"),
)
def pixelation(sitter: Sitter, profile: Profile) -> Readings:
    both_ways = patches(sitter)  # stripes and spectacles repeat in one direction only
    share = min(periodicity(np.minimum(steps(patch), _STRONGEST)) for patch in both_ways)
    eye_distance = sitter.face.eyes.distance * sitter.closeup.transform.scale
    # A chip's JPEG 2000 drops that band by design, and `eye_distance` speaks for a face too small to hold it.
    if sitter.detection.source.format == "JPEG2000" or eye_distance < 2 * _FINE_BAND[1]:
        return {"grid": share}
    return {"grid": share, "finest_detail": _finest(both_ways[0][1:-1, 1:-1], eye_distance)}


def _finest(patch: Pixels, eye_distance: float) -> float:
    spectrum = cv2.dft((patch - np.float32(cv2.mean(patch)[0])) * WINDOW, flags=cv2.DFT_COMPLEX_OUTPUT)

    def power(band: tuple[int, int]) -> float:
        first, last = _WAVE_CYCLES.searchsorted(np.divide(band, eye_distance))
        waves = spectrum.view(np.complex64).take(_WAVES[first:last])
        return float(np.vdot(waves, waves).real) / max(len(waves), 1) + 1

    return 10 * math.log10(power(_FINE_BAND) / power(_MIDDLE_BAND))
