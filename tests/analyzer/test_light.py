from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from skimage.color import rgb2lab

from passframe.common.photo import decode
from passframe.common.report import Outcome
from passframe.services.analyzer.colour import Levels, lab
from passframe.services.analyzer.registry import checks_in
from tests.analyzer.studio import finding, finding_in, portrait, spoiled
from tests.support import hopper, shared
from training.datasets import samples
from training.faults.canvas import LEVELS, along, before_wall, ramp, saturated, scaled, shaded, toned
from training.faults.fault import trained_on
from training.faults.harmless import HARMLESS
from training.faults.light import FAULTS

CHECKS = checks_in("light")


@pytest.mark.parametrize("check", CHECKS)
def test_a_well_lit_portrait_passes_with_or_without_landmarks(check):
    detection = portrait()[1]
    bare = replace(detection, face=replace(detection.face, landmarks=None))

    assert finding_in(check, detection).outcome is Outcome.PASS
    assert finding_in(check, bare).outcome is Outcome.PASS


# A steep gamma leaves this very light portrait at an ordinary level, so gamma has a test of its own.
@pytest.mark.parametrize(
    "fault", [f for f in trained_on(FAULTS) if f.way != "wrong gamma"], ids=lambda fault: fault.way
)
def test_a_fault_of_light_is_named(fault):
    assert spoiled(fault).outcome in (Outcome.REVIEW, Outcome.FAIL)


@pytest.mark.parametrize("gamma", [0.3, 7])
def test_a_gamma_that_bleaches_or_buries_the_face_fails(gamma):
    assert finding("exposure", toned(portrait()[0], 255 * (LEVELS / 255) ** gamma)).outcome is Outcome.FAIL


def test_the_advice_says_which_way_the_exposure_is_wrong():
    pixels = portrait()[0]

    assert "too dark" in finding("exposure", toned(pixels, LEVELS * 0.3)).advice
    assert "too bright" in finding("exposure", toned(pixels, LEVELS * 1.8)).advice


def test_dark_skin_is_not_taken_for_bad_light(detector):
    pixels, detection = portrait()
    darker = detector.detect(HARMLESS["darker skin"](pixels, detection, np.random.default_rng(0)))

    assert {finding_in(check, darker).outcome for check in CHECKS} == {Outcome.PASS}


def test_londons_black_sitters_pass_exposure_colour_and_shadow(detector):
    shared("data/london")
    sitters = samples("london", "train", ethnicity="black", view="front")
    checks = ("exposure", "contrast", "natural_colour", "face_shadow")

    outcomes = {
        finding_in(c, d).outcome for s in sitters for d in [detector.detect(s.read())] for c in checks
    }

    assert outcomes == {Outcome.PASS}


def test_black_and_white_fails_and_asks_for_colour():
    found = finding("natural_colour", saturated(portrait()[0], 0))

    assert found.outcome is Outcome.FAIL
    assert "full colour" in found.advice


@pytest.mark.parametrize("paint", [(236, 228, 208), (60, 110, 200), (240, 215, 80)])
def test_a_painted_wall_is_not_a_colour_cast(paint):
    assert finding("natural_colour", before_wall(*portrait(), paint)).outcome is Outcome.PASS


@pytest.mark.parametrize("side", [0, 180])
@pytest.mark.parametrize(("shade", "outcome"), [(0.08, Outcome.PASS), (0.5, Outcome.FAIL)])
def test_only_a_deep_shadow_fails_on_either_side(side, shade, outcome):
    pixels, detection = portrait()

    assert (
        finding("face_shadow", shaded(pixels, shade * ramp(along(pixels, detection, side), 0.2))).outcome
        is outcome
    )


@pytest.mark.parametrize("sitter", ["037", "092"])
def test_stubble_is_no_shadow_even_where_too_few_pixels_show_its_grain(sitter):
    pixels = decode(shared(f"data/london/neutral_front/{sitter}_03.jpg").read_bytes())[1].pixels

    assert finding("face_shadow", scaled(pixels, 0.27)).outcome is Outcome.PASS


def test_the_light_on_a_turned_head_is_not_assessed():
    detection = portrait()[1]
    turned = replace(detection.face, pose=replace(detection.face.pose, yaw=30))

    assert finding_in("face_shadow", replace(detection, face=turned)).outcome is Outcome.NOT_ASSESSED


def test_brown_eyes_in_a_vivid_print_are_not_red():
    assert finding("red_eye", hopper()).outcome is Outcome.PASS


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_lightness_agrees_with_scikit_image(rgb):
    # Its white is D65, which moves the lightness of pure colours by a few units.
    assert lab(rgb)[0] == pytest.approx(rgb2lab(np.array(rgb) / 255)[0], abs=3)


def test_srgb_red_has_its_published_d50_coordinates():
    assert lab((255, 0, 0)) == pytest.approx((54.29, 80.81, 69.89), abs=0.1)


@given(arrays(np.uint8, st.integers(1, 300)), st.floats(0.01, 0.99))
def test_a_level_has_its_share_of_the_values_below_it(values, share):
    level = Levels(values).at(share)

    assert np.mean(values < level) - 1e-5 <= share <= np.mean(values <= level) + 1e-5
