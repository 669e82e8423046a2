from dataclasses import replace

import numpy as np
import pytest

from passframe.common.detection import Frame
from passframe.common.geometry import Transform
from passframe.common.report import Outcome
from passframe.services.analyzer.registry import checks_in
from tests.analyzer.studio import finding, finding_in, portrait, spoiled
from training.faults.background import FAULTS
from training.faults.canvas import before_wall
from training.faults.fault import trained_on
from training.faults.harmless import HARMLESS

CHECKS = checks_in("background")


@pytest.mark.parametrize("paint", [(255, 255, 255), (188, 188, 190), (236, 228, 208), (200, 216, 232)])
def test_white_grey_cream_and_pale_blue_walls_pass(paint, detector):
    detection = detector.detect(before_wall(*portrait(), paint))

    assert {finding_in(check, detection).outcome for check in CHECKS} == {Outcome.PASS}


@pytest.mark.parametrize("fault", trained_on(FAULTS), ids=lambda fault: fault.way)
def test_a_fault_of_the_wall_is_named(fault):
    assert spoiled(fault).outcome in (Outcome.REVIEW, Outcome.FAIL)


@pytest.mark.parametrize(
    ("paint", "outcome"), [(245, Outcome.PASS), (180, Outcome.FAIL), ((190, 215, 245), Outcome.FAIL)]
)
def test_a_profile_that_asks_for_white_gets_white(paint, outcome):
    assert finding("background_colour", before_wall(*portrait(), paint), "us").outcome is outcome


@pytest.mark.parametrize("seed", range(8))
def test_loose_hair_never_fails_the_wall(seed):
    tousled = HARMLESS["loose hair"](*portrait(), np.random.default_rng(seed))

    assert finding("background_uniform", tousled).outcome in (Outcome.PASS, Outcome.REVIEW)


def test_only_the_wall_inside_the_frame_is_judged(detector):
    pixels = portrait()[0].copy()
    pixels[:300, :30] = (200, 30, 30)
    whole = detector.detect(pixels)
    trimmed = replace(whole, frame=Frame(400, 528, Transform(1, -40), is_crop=True))

    assert finding_in("background_uniform", whole).outcome is Outcome.FAIL
    assert finding_in("background_uniform", trimmed).outcome is Outcome.PASS


@pytest.mark.parametrize("check", CHECKS)
def test_a_frame_that_shows_no_wall_is_not_assessed(check):
    inside_the_face = replace(portrait()[1], frame=Frame(120, 120, Transform(1, -160 - 200j)))

    assert finding_in(check, inside_the_face).outcome is Outcome.NOT_ASSESSED


def test_without_a_person_mask_colour_is_still_judged_and_clutter_goes_to_review(detector):
    def unmasked(pixels):
        detection = detector.detect(pixels)
        return replace(detection, scene=replace(detection.scene, person=None))

    striped = next(fault for fault in FAULTS if fault.way == "stripes").apply(*portrait(), "test")

    assert finding_in("background_colour", unmasked(portrait()[0])).outcome is Outcome.PASS
    assert finding_in("background_colour", unmasked(before_wall(*portrait(), 60))).outcome is Outcome.FAIL
    assert finding_in("background_uniform", unmasked(striped)).outcome is Outcome.REVIEW
