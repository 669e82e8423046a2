from dataclasses import replace

import cv2
import numpy as np
import pytest

from passframe.common.profiles import builtin_profile
from passframe.common.report import Outcome
from passframe.services.analyzer.judge import Judge, outcome_of
from passframe.services.analyzer.registry import checks_in
from passframe.services.analyzer.sitter import Sitter
from tests.support import astronaut, hopper, shared
from training.faults.coverings import FAULTS, Painting, eyewear, lookalikes
from training.faults.fault import trained_on

CHECKS = checks_in("coverings")
ALLOWS_GLASSES, FORBIDS_GLASSES = builtin_profile("icao"), builtin_profile("us")


@pytest.fixture(scope="module")
def clean(detector):
    """Eileen Collins, who is in none of the training sets, with about 85 px between the eyes."""
    pixels = cv2.resize(astronaut()[:260, 110:340], None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    return pixels, detector.detect(pixels)


def findings(detection, profile=FORBIDS_GLASSES):
    sitter = Sitter.of(detection)
    return {name: Judge(profile).finding(check, sitter) for name, check in CHECKS.items()}


def flagged(detection, profile=FORBIDS_GLASSES):
    return {name for name, found in findings(detection, profile).items() if found.outcome is not Outcome.PASS}


def without_landmarks(detection):
    return replace(detection, face=replace(detection.face, landmarks=None))


def test_an_uncovered_face_passes_all_eight(clean):
    assert len(findings(clean[1])) == 8
    assert flagged(clean[1]) == set()
    assert flagged(without_landmarks(clean[1])) == set()


@pytest.mark.parametrize("fault", trained_on(FAULTS), ids=lambda fault: fault.way)
def test_a_painted_fault_is_named_in_most_of_five_paintings(detector, clean, fault):
    """The error rates themselves are measured in benchmarks/accuracy."""
    paintings = (fault.apply(*clean, seed=seed) for seed in ("test", "a", "b", "c", "d"))

    assert sum(fault.check in flagged(detector.detect(painting)) for painting in paintings) >= 4


@pytest.mark.parametrize(
    ("check", "boxes", "colour"),
    [
        ("dark_lenses", [(-0.85, -0.2, -0.15, 0.25), (0.15, -0.2, 0.85, 0.25)], (10, 10, 10)),
        ("hair_over_eyes", [(x, -1.2, x + 0.04, 0.4) for x in np.arange(0.25, 0.8, 0.07)], (50, 30, 20)),
        ("head_covering", [(-1.2, -2.0, 1.2, -0.7)], (30, 50, 150)),
        ("face_covered", [(-0.9, 0.5, 0.9, 1.7)], (170, 210, 235)),
    ],
)
def test_plain_rectangles_are_named_with_or_without_landmarks(detector, clean, check, boxes, colour):
    pixels, to_photo = clean[0].copy(), clean[1].face.eyes.levelling().inverse
    for left, top, right, bottom in boxes:
        corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        cv2.fillConvexPoly(pixels, to_photo.points(corners).round().astype(np.int32), colour)
    detection = detector.detect(pixels)

    assert check in flagged(detection)
    assert check in flagged(without_landmarks(detection))


@pytest.mark.parametrize(
    "painter",
    [
        lookalikes.big_hair,
        lookalikes.closed_eyes,
        lookalikes.dark_skin,
        lookalikes.deep_set_eyes,
        lookalikes.eye_make_up,
        lookalikes.sideways_glance,
    ],
)
def test_a_sitters_own_looks_are_no_covering(detector, clean, painter):
    assert flagged(detector.detect(Painting(painter)(*clean, np.random.default_rng(0)))) == set()


def test_most_painted_beards_pass(detector, clean):
    """Some come out as coarse spots, more like cloth than hair."""
    beards = (Painting(lookalikes.beard)(*clean, np.random.default_rng(seed)) for seed in range(6))

    assert sum("face_covered" not in flagged(detector.detect(beard)) for beard in beards) >= 4


@pytest.mark.parametrize("sitter", ["037", "092"])
def test_a_real_beard_is_no_covering(detector, sitter):
    detection = detector.detect(shared(f"data/london/neutral_front/{sitter}_03.jpg").read_bytes())

    assert flagged(detection) == set()


def test_a_grey_photo_passes(detector, clean):
    grey = cv2.cvtColor(cv2.cvtColor(clean[0], cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)

    assert flagged(detector.detect(grey)) == set()


def test_thin_clear_glasses_fail_only_where_the_profile_forbids_them(detector, clean):
    detection = detector.detect(Painting(eyewear.shaded_glasses)(*clean, np.random.default_rng(0)))

    assert flagged(detection, ALLOWS_GLASSES) == set()
    assert flagged(detection, FORBIDS_GLASSES) == {"glasses"}
    assert findings(detection, FORBIDS_GLASSES)["glasses"].outcome is Outcome.FAIL


def test_allowed_glasses_pass_but_score_below_a_bare_face(detector, clean):
    worn, bare = (findings(seen, ALLOWS_GLASSES)["glasses"] for seen in (detector.detect(hopper()), clean[1]))

    assert (worn.outcome, worn.advice) == (Outcome.PASS, "")
    assert outcome_of(worn.score) is Outcome.PASS
    assert worn.score < bare.score


def test_a_real_cap_goes_to_review_and_never_fails(detector):
    finding = findings(detector.detect(hopper()))["head_covering"]

    assert finding.value > finding.limit.max
    assert finding.outcome is outcome_of(finding.score) is Outcome.REVIEW
    assert "religious" in finding.advice


@pytest.mark.parametrize("file", ["15cm.jpg", "30cm.jpg", "45cm.jpg", "60cm.jpg"])
def test_a_black_band_at_the_hairline_goes_to_review(detector, file):
    detection = detector.detect(shared(f"data/debruine_cc0/{file}").read_bytes())

    assert findings(detection)["head_covering"].outcome is Outcome.REVIEW


@pytest.mark.parametrize("sitter", ["062", "087"])
def test_black_hair_has_no_hem(detector, sitter):
    detection = detector.detect(shared(f"data/london/neutral_front/{sitter}_03.jpg").read_bytes())

    outcomes = {measure.name: measure.outcome for measure in findings(detection)["head_covering"].measures}

    assert outcomes["hem"] is Outcome.PASS


def test_a_finding_explains_the_members_that_measured(clean):
    both, alone = (findings(seen)["glasses"].members for seen in (clean[1], without_landmarks(clean[1])))

    assert {member.name for member in both} == {"pixel_network", "landmark_probe"}
    assert sum(member.weight for member in both) == pytest.approx(1)
    assert [(member.name, member.weight) for member in alone] == [("pixel_network", 1)]
