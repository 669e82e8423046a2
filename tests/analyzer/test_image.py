import cv2
import numpy as np
import pytest

import passframe
from passframe.common.detection import DetectOptions
from passframe.common.face import Eyes
from passframe.common.photo import decode
from passframe.common.report import Outcome
from passframe.services.analyzer.registry import checks_in
from tests.analyzer.studio import finding, finding_in, portrait, spoiled
from tests.support import encoded, hopper, shared
from training.faults.canvas import LEVELS, scaled, toned
from training.faults.fault import trained_on
from training.faults.image import FAULTS
from training.photography import CHECKS as PHOTOGRAPHY

CHECKS = checks_in("image")


@pytest.mark.parametrize("quality", [75, 85, 95])
def test_an_ordinary_jpeg_passes(quality, detector):
    detection = detector.detect(encoded(portrait()[0], quality=quality))

    assert {finding_in(check, detection).outcome for check in CHECKS} == {Outcome.PASS}


@pytest.mark.parametrize("fault", trained_on(FAULTS), ids=lambda fault: fault.way)
def test_a_fault_of_the_image_is_named(fault):
    assert spoiled(fault).outcome in (Outcome.REVIEW, Outcome.FAIL)


def test_sharpness_falls_with_blur_and_ignores_exposure():
    pixels = portrait()[0]
    values = [finding("sharpness", cv2.GaussianBlur(pixels, (0, 0), blur)).value for blur in (0.1, 1, 2)]

    assert values == sorted(values, reverse=True)
    assert finding("sharpness", toned(pixels, LEVELS * 0.5)).value == pytest.approx(values[0], rel=0.15)


@pytest.mark.parametrize("eye_distance", [60, 81, 120, 159])
@pytest.mark.parametrize(("blur", "outcome"), [(0.001, Outcome.PASS), (0.025, Outcome.FAIL)])
def test_sharpness_is_the_same_at_any_size_from_the_token_images_up(eye_distance, blur, outcome, detector):
    whole = decode(shared("data/london/neutral_front/002_03.jpg").read_bytes())[1].pixels
    own_distance = detector.detect(whole).face.eyes.distance
    pixels = cv2.GaussianBlur(whole, (0, 0), blur * own_distance)

    found = finding("sharpness", scaled(pixels, eye_distance / own_distance))

    assert found.outcome is outcome
    assert found.value == pytest.approx(finding("sharpness", pixels).value, abs=0.02)


@pytest.mark.parametrize("block", [2, 3, 5, 8])
def test_blocks_of_any_size_are_pixelation(block):
    blocky = scaled(scaled(portrait()[0], 1 / block), block, cv2.INTER_NEAREST)

    assert finding("pixelation", blocky).outcome is Outcome.FAIL


def test_a_coarse_jpeg_still_fails_as_a_png():
    coarse = decode(encoded(portrait()[0], quality=10))[1].pixels

    assert finding("compression", encoded(coarse, "PNG")).outcome is Outcome.FAIL


def test_a_chips_own_coding_is_not_taken_for_coarse_jpeg():
    record = passframe.export(shared("data/london/neutral_front/143_03.jpg"), "dg2", "uk")

    assert finding("compression", record.content).outcome is Outcome.PASS


def test_spectacles_and_wrinkles_are_not_ink():
    assert finding("ink_or_crease", hopper()[150:]).outcome is Outcome.PASS


def test_a_specimen_chip_portrait_passes_everything(detector):
    detection = detector.detect(shared("samples/jp2/silver_face.jp2").read_bytes())

    assert {finding_in(check, detection).outcome for check in PHOTOGRAPHY} == {Outcome.PASS}


def test_germanys_tightly_cropped_and_vivid_specimen_fails_nothing(detector):
    detection = detector.detect(shared("samples/jp2/bsi2008_mustermann_face.jp2").read_bytes())

    assert Outcome.FAIL not in {finding_in(check, detection).outcome for check in PHOTOGRAPHY}


@pytest.mark.parametrize("level", [0, 255])
@pytest.mark.parametrize("side", [24, 400])
def test_a_blank_picture_with_marked_eyes_gets_answers_and_is_not_sharp(level, side, detector):
    eyes = Eyes.marked((0.3 * side, 0.4 * side), (0.7 * side, 0.4 * side))
    detection = detector.detect(np.full((side, side, 3), level, np.uint8), DetectOptions(eyes=eyes))

    outcomes = {check: finding_in(check, detection).outcome for check in PHOTOGRAPHY}

    assert outcomes["sharpness"] is outcomes["exposure"] is outcomes["contrast"] is Outcome.FAIL
