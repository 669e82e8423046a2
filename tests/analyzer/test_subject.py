import gc
import weakref
from dataclasses import replace

import cv2
import msgspec
import numpy as np
import pytest

from passframe.common.profile import PoseLimits
from passframe.common.profiles import builtin_profile
from passframe.common.report import Outcome
from passframe.services.analyzer.judge import Judge
from passframe.services.analyzer.registry import checks_in
from passframe.services.analyzer.sitter import Sitter
from tests.support import astronaut, hopper, shared
from training.clean import clean_photos
from training.datasets import samples
from training.faults import brows, eyes, head
from training.faults.fault import trained_on
from training.faults.subject import FAULTS
from training.subject.cases import without_landmarks

CHECKS = checks_in("subject")
ICAO = builtin_profile("icao")


@pytest.fixture(scope="module")
def clean(detector):
    """Grace Hopper faces the camera with her mouth closed. She wears glasses, and is in no training set."""
    return hopper(), detector.detect(hopper())


@pytest.fixture(scope="module")
def judge(detector):
    def findings(photo, profile=ICAO, landmarks=True):
        sitter = Sitter.of(detector.detect(photo))
        sitter = sitter if landmarks else without_landmarks(sitter, np.random.default_rng(0))
        return {name: Judge(profile).finding(check, sitter) for name, check in CHECKS.items()}

    return findings


@pytest.fixture(scope="module")
def studio():
    shared("data/london")
    return next(clean_photos("calibration"))


def measure(finding, name):
    return next(one for one in finding.measures if one.name == name)


def flagged(findings):
    return {name for name, finding in findings.items() if finding.outcome is not Outcome.PASS}


def tilted(pixels, detection, roll):
    line = detection.face.eyes
    turn = cv2.getRotationMatrix2D(line.midpoint, line.roll - roll, 1)
    return cv2.warpAffine(pixels, turn, pixels.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


@pytest.mark.parametrize(
    "change",
    [
        lambda pixels: pixels,
        lambda pixels: pixels[:, ::-1].copy(),
        lambda pixels: pixels[..., [1, 1, 1]].copy(),
        lambda pixels: pixels // 2,
        lambda pixels: cv2.resize(pixels, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC),
    ],
    ids=["as it is", "mirrored", "grey", "dark", "large"],
)
def test_a_good_portrait_passes_them_all(judge, change):
    findings = judge(change(hopper()))

    assert len(findings) == 6
    assert flagged(findings) == set()


def test_a_toothy_smile_fails_and_the_open_mouth_is_named(judge):
    findings = judge(astronaut())

    assert findings["neutral_expression"].outcome is Outcome.FAIL
    assert "mouth_closed" in flagged(findings)
    assert findings["eyes_open"].outcome is findings["frontal_pose"].outcome is Outcome.PASS


@pytest.mark.parametrize("fault", trained_on(FAULTS), ids=lambda fault: fault.way)
def test_a_synthesised_fault_is_named_with_advice(judge, clean, fault):
    finding = judge(fault.apply(*clean, seed="test"))[fault.check]

    assert finding.outcome in (Outcome.REVIEW, Outcome.FAIL)
    assert finding.advice


@pytest.mark.parametrize(
    ("way", "code"),
    [(brows.frowning, "frowning"), (brows.raised, "brows_raised"), (brows.frightened, "brows_raised")],
)
def test_moved_brows_go_to_a_person_and_never_fail(judge, studio, way, code):
    moved = brows.move_brows(studio.pixels, studio.detection.face, way, np.random.default_rng(0))

    finding = judge(moved)["neutral_expression"]

    assert (finding.outcome, finding.advice_code) == (Outcome.REVIEW, code)


@pytest.mark.parametrize(("ratio", "passes"), [(0.75, False), (0.96, True), (1.04, True), (1.3, False)])
def test_a_stretch_is_read_and_held_either_way(judge, studio, ratio, passes):
    finding = judge(head.stretched(studio.pixels, ratio))["proportions"]

    assert measure(finding, "stretch").value == pytest.approx(ratio, rel=0.1)
    assert (finding.outcome is Outcome.PASS) is passes
    assert finding.advice_code == ("" if passes else "stretched")


@pytest.mark.parametrize(("cm", "outcome"), [(20, Outcome.REVIEW), (150, Outcome.PASS)])
def test_a_near_camera_goes_to_a_person(judge, studio, cm, outcome):
    finding = judge(head.retaken(studio.pixels, studio.detection.face, distance_cm=cm))["proportions"]

    assert measure(finding, "nearness").outcome is outcome


def test_a_real_selfie_is_held_from_15_cm_and_passes_from_60(judge):
    near, far = (
        judge(shared(f"data/debruine_cc0/{cm}cm.jpg").read_bytes())["proportions"] for cm in (15, 60)
    )

    assert measure(near, "nearness").outcome is Outcome.REVIEW
    assert far.outcome is Outcome.PASS


@pytest.mark.parametrize("axis", ["yaw", "pitch"])
def test_a_small_turn_is_reported_as_read(judge, studio, axis):
    one_way, other_way = (
        measure(
            judge(head.retaken(studio.pixels, studio.detection.face, **{axis: degrees}))["frontal_pose"], axis
        )
        for degrees in (-5, 5)
    )

    assert other_way.value - one_way.value == pytest.approx(10, abs=3.5)
    assert abs(other_way.estimate) < abs(other_way.value)


@pytest.mark.parametrize("side", [0, 1])
def test_the_worse_eye_decides(judge, clean, side):
    wink = eyes.shut(clean[0], clean[1].face, eyes.lid_painted, [side], np.random.default_rng(0))
    finding = judge(wink)["eyes_open"]

    assert finding.value < finding.limit.min


@pytest.mark.parametrize("side", [-1, 1])
def test_a_sideways_glance_reads_larger_as_it_grows(judge, clean, side):
    slight, clear, wide = (
        judge(eyes.turn(clean[0], clean[1].face, eyes.eyeball_warped, np.array([side * degrees, 0])))["gaze"]
        for degrees in (3, 12, 20)
    )

    assert slight.value < clear.value < wide.value
    assert clear.value == pytest.approx(12, abs=5)
    assert (slight.outcome, wide.outcome) == (Outcome.PASS, Outcome.FAIL)


def test_gaze_is_not_assessed_when_the_lids_meet(clean):
    face = clean[1].face
    lids = face.landmarks.lids.copy()
    lids[:, 9:] = lids[:, 1:8]
    shut = replace(clean[1], face=replace(face, landmarks=replace(face.landmarks, lids=lids)))

    assert Judge(ICAO).finding(CHECKS["gaze"], Sitter.of(shut)).outcome is Outcome.NOT_ASSESSED


@pytest.mark.parametrize(
    ("roll", "outcome", "advice"),
    [
        (5, Outcome.PASS, ""),
        (8, Outcome.REVIEW, "your right shoulder"),
        (12, Outcome.FAIL, "your right shoulder"),
        (-12, Outcome.FAIL, "your left shoulder"),
    ],
)
def test_roll_is_held_to_the_limit_and_the_advice_undoes_it(judge, clean, roll, outcome, advice):
    finding = judge(tilted(*clean, roll))["frontal_pose"]

    assert finding.outcome is outcome
    assert advice in finding.advice


def test_the_profile_sets_the_pose_limits(judge, clean):
    lenient = msgspec.structs.replace(ICAO, pose=PoseLimits(yaw=15, pitch=15, roll=15))

    assert judge(tilted(*clean, 12), lenient)["frontal_pose"].outcome is Outcome.PASS


@pytest.mark.parametrize(
    ("turns", "advice"),
    [(1, "quarter turn clockwise"), (2, "upside down"), (3, "quarter turn anticlockwise")],
)
def test_a_turned_photo_fails_with_the_way_to_turn_it(judge, turns, advice):
    finding = judge(np.rot90(hopper(), turns).copy())["frontal_pose"]  # anticlockwise

    assert finding.outcome is Outcome.FAIL
    assert advice in finding.advice


@pytest.mark.parametrize(
    ("pan", "tilt", "advice"),
    [("30", "0", "your left"), ("-30", "0", "your right"), ("0", "30", "Lower"), ("0", "-30", "Raise")],
)
def test_a_turned_head_fails_with_the_way_back(judge, pan, tilt, advice):
    shared("data/pointing04")  # a positive pan is towards the image's left: the sitter's own right

    finding = judge(samples("pointing04", "test", pan_deg=pan, tilt_deg=tilt)[0].read())["frontal_pose"]

    assert finding.outcome is Outcome.FAIL
    assert advice in finding.advice


def test_every_finding_explains_at_least_two_members(judge):
    for finding in judge(hopper()).values():
        assert len(finding.members) >= 2
        assert sum(member.weight for member in finding.members) == pytest.approx(1)
        assert all(0 <= member.score <= 100 for member in finding.members)


def test_without_landmarks_pixels_still_find_faults_and_vouch_for_no_angle(judge, clean):
    shut = eyes.shut(clean[0], clean[1].face, eyes.lid_painted, [0, 1], np.random.default_rng(0))

    good = judge(hopper(), landmarks=False)

    assert good["gaze"].outcome is Outcome.NOT_ASSESSED
    assert good["frontal_pose"].outcome is Outcome.REVIEW
    assert Outcome.FAIL not in {finding.outcome for finding in good.values()}
    assert judge(shut, landmarks=False)["eyes_open"].outcome is Outcome.FAIL
    assert {"mouth_closed", "neutral_expression"} <= flagged(judge(astronaut(), landmarks=False))


def test_the_checks_keep_no_photo_alive(clean):
    sitter = Sitter.of(clean[1])
    for check in CHECKS.values():
        Judge(ICAO).finding(check, sitter)
    watched = weakref.ref(sitter)

    del sitter
    gc.collect()

    assert watched() is None


@pytest.mark.parametrize("name", ["bsi2008_mustermann_face", "nl2006_meulendijk_face", "silver_face"])
def test_no_issuers_specimen_fails(judge, name):
    """Their slight smiles are why only a broad one fails: this keeps that choice, and measures nothing."""
    findings = judge(shared(f"samples/jp2/{name}.jp2").read_bytes())

    assert Outcome.FAIL not in {finding.outcome for finding in findings.values()}
