"""A passport photo that every light, background and image check passes, to spoil in tests."""

from functools import cache

import cv2
import numpy as np

from passframe.common.profiles import builtin_profile
from passframe.services.analyzer.judge import Judge
from passframe.services.analyzer.registry import CHECKS
from passframe.services.analyzer.sitter import Sitter
from tests.support import astronaut
from training.clean import DETECTOR
from training.faults.canvas import blended, noisy, person_matte


@cache
def portrait():
    """Eileen Collins before a plain grey wall, and her detection. Grain stands in for fine detail."""
    pixels = cv2.resize(astronaut()[:240, 125:325], None, fx=2.2, fy=2.2, interpolation=cv2.INTER_LANCZOS4)
    pixels = cv2.addWeighted(pixels, 1.5, cv2.GaussianBlur(pixels, (0, 0), 1.2), -0.5, 0)
    pixels = noisy(pixels, np.random.default_rng(0), 5)
    pixels = blended(pixels, 215, 1 - person_matte(pixels, DETECTOR.detect(pixels)))
    return pixels, DETECTOR.detect(pixels)


def finding(check, photo, profile="icao"):
    return finding_in(check, DETECTOR.detect(photo), profile)


def finding_in(check, detection, profile="icao"):
    return Judge(builtin_profile(profile)).finding(CHECKS[check], Sitter.of(detection))


def spoiled(fault):
    return finding(fault.check, fault.apply(*portrait(), "test"))
