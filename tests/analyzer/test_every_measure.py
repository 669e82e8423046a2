"""No measure of light, background or image is idle: each catches some plain fault, at its default limit.

A measure that is no longer read, reads a constant, or has a limit that nothing reaches fails here.
"""

from functools import cache

import cv2
import numpy as np
import pytest

import passframe
from passframe.services.analyzer.registry import checks_in
from tests.analyzer.studio import portrait
from tests.support import encoded
from training.faults import background, image, light
from training.faults.canvas import LEVELS, before_wall, noisy, person_matte, saturated, to_pixels, toned

CHECKS = checks_in("light", "background", "image")
MEASURES = [(name, measure) for name, check in CHECKS.items() for measure in check.measures]
MEASURES.remove(("compression", "banding"))  # past its limit it gives way to `blocks`, which then decides


def spoiled_photos():
    """The synthesised faults, and some blunt ones for the measures that those seldom reach."""
    pixels, detection = portrait()
    for fault in light.FAULTS + background.FAULTS + image.FAULTS:
        yield fault.apply(pixels, detection, "test")
    for curve in (LEVELS * 0.25, LEVELS * 2, LEVELS * 0.08 + 150, (LEVELS - 170) * 4 + 128):
        yield toned(pixels, curve)
    yield saturated(pixels, 0)
    yield np.ascontiguousarray(pixels[..., [1, 0, 2]])
    yield before_wall(pixels, detection, (40, 70, 200))
    speckle = noisy(np.full((176, 147, 3), 190, np.uint8), np.random.default_rng(0), 40)
    yield before_wall(pixels, detection, cv2.resize(speckle, pixels.shape[1::-1]))
    yield encoded(np.dstack([pixels, to_pixels(255 * person_matte(pixels, detection))]), "PNG")
    yield encoded(pixels, quality=10)
    yield encoded(pixels, "JPEG2000", quality_mode="rates", quality_layers=[400])


def held(photo):
    findings = (finding for finding in passframe.check(photo).findings if finding.check in CHECKS)
    return {(f.check, m.name) for f in findings for m in f.measures if m.outcome in ("review", "fail")}


@cache
def caught():
    return set().union(*map(held, spoiled_photos()))


def test_the_clean_portrait_is_held_by_none():
    assert held(portrait()[0]) == set()


@pytest.mark.parametrize(("check", "measure"), MEASURES)
def test_a_measure_catches_some_fault(check, measure):
    assert (check, measure) in caught()
