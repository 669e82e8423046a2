"""How readings become findings."""

import math
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from passframe.common.language import translator
from passframe.common.limit import Limit
from passframe.common.report import Finding, Measure, Member, Outcome
from passframe.common.rules import DEFAULTS
from passframe.services.analyzer.advice import NEEDS_LANDMARKS, Advice
from passframe.services.analyzer.check import Reading
from passframe.services.analyzer.judge import Judge, outcome_of, score_of
from passframe.services.analyzer.registry import CHECKS, checks_in, declared_checks
from tests.analyzer.made_up import concluded, detection, finding, profile

# Limits of the tests' own, so that a refit of the defaults changes nothing here.
POSE = profile(
    "[limits.frontal_pose]\n"
    "yaw = { min = -5, max = 5, band = 1 }\n"
    "pitch = { min = -5, max = 5, band = 1 }\n"
    "roll = { min = -8, max = 8, band = 1 }"
)


def pose(**readings):
    return concluded("frontal_pose", POSE, **readings)


@pytest.mark.parametrize(
    ("margin", "band", "score"),
    [(0, 2, 50), (2, 2, 75), (-2, 2, 25), (6, 2, 87.5), (0, 0, 100), (-1e-9, 0, 0), (math.inf, 2, 100)],
)
def test_a_score_counts_the_margin_in_bands(margin, band, score):
    assert score_of(margin, band) == score


@given(st.floats(-1e3, 1e3), st.floats(1e-3, 1e3), st.floats(1e-3, 1e3))
def test_a_wider_margin_always_scores_higher(margin, more, band):
    assert 0 < score_of(margin, band) < score_of(margin + more, band) < 100


@pytest.mark.parametrize(
    ("score", "outcome"), [(75, "pass"), (74.99, "review"), (25, "review"), (24.99, "fail")]
)
def test_the_score_gives_the_outcome(score, outcome):
    assert outcome_of(score) == outcome


def test_a_pass_has_no_advice():
    roll = Measure("roll", 5.0, "deg", Limit(-8, 8), Outcome.PASS, 87.5, 1.0)

    assert pose(roll=5) == Finding(
        "frontal_pose",
        Outcome.PASS,
        87.5,
        5,
        "deg",
        Limit(-8, 8),
        measures=(roll,),
        title="Head pose",
        part="pose",
    )


def test_the_worst_measure_decides_and_each_keeps_its_own_advice():
    found = pose(yaw=-7, pitch=9, roll=7.5)

    assert (found.outcome, found.value, found.advice_code, found.remedy) == (
        "fail",
        9,
        "lower_chin",
        "retake",
    )
    assert (found.advice, found.fault) == (found.measure("pitch").advice, "Chin up")
    assert [(m.name, m.outcome, m.advice_code) for m in found.measures] == [
        ("yaw", "fail", "turn_left"),
        ("pitch", "fail", "lower_chin"),
        ("roll", "review", "tilt_right"),
    ]


@pytest.mark.parametrize(("roll", "outcome"), [(0, "not_assessed"), (8, "review"), (20, "fail")])
@pytest.mark.parametrize("unread", [math.nan, math.inf, Reading()])
def test_a_measure_that_was_not_read_is_no_pass_and_hides_no_fault(unread, roll, outcome):
    found = pose(yaw=unread, roll=roll)

    yaw = found.measure("yaw")
    assert found.outcome == outcome
    assert (yaw.value, yaw.score, yaw.outcome, yaw.advice_code) == (
        None,
        None,
        "not_assessed",
        "not_measured",
    )


def test_a_check_that_reads_nothing_says_why():
    found = Judge(POSE).conclude(CHECKS["gaze"], NEEDS_LANDMARKS)

    assert (found.outcome, found.score, found.required, found.measures) == ("not_assessed", None, True, ())
    assert (found.advice, found.advice_code, found.remedy) == (
        NEEDS_LANDMARKS.text,
        "needs_landmarks",
        "inspect",
    )


def test_a_reading_is_reported_as_read_and_judged_by_its_estimate():
    pitch = pose(pitch=Reading(8.8, uncertainty=4.3, estimate=2.9)).measure("pitch")

    assert (pitch.outcome, pitch.value, pitch.uncertainty, pitch.estimate) == ("pass", 8.8, 4.3, 2.9)
    assert pose(pitch=Reading(1, estimate=-9)).advice_code == "raise_chin"


@pytest.mark.parametrize(("band", "used", "outcome"), [(0.5, 1, "pass"), (3, 3, "review")])
def test_a_reading_can_widen_the_band_but_not_narrow_it(band, used, outcome):
    yaw = pose(yaw=Reading(3, band=band)).measure("yaw")

    assert (yaw.band, yaw.outcome) == (used, outcome)


@pytest.mark.parametrize(
    ("worst", "yaw", "outcome", "score"),
    [
        ("review", 8, "review", 25 + 12.5 * 2 / 3),
        ("review", 4, "pass", 75),
        ("review", 2, "pass", 87.5),
        ("pass", 8, "pass", 75 + 12.5 / 4),
        ("pass", 2, "pass", 75 + 87.5 / 4),
    ],
)
def test_a_worst_outcome_softens_the_score_and_leaves_the_value(worst, yaw, outcome, score):
    by_reading = pose(yaw=Reading(yaw, worst=Outcome(worst)))
    by_check = Judge(POSE).conclude(replace(CHECKS["frontal_pose"], worst=Outcome(worst)), {"yaw": yaw})

    assert by_check == by_reading
    assert (by_check.outcome, by_check.score, by_check.value) == (outcome, pytest.approx(score), yaw)
    assert (by_check.limit is None) is (worst == "pass")


def test_an_exact_measure_has_no_band_and_an_unread_one_none_either():
    faces, yaw = concluded("single_face", faces=1).measure("faces"), pose(yaw=Reading()).measure("yaw")

    assert (faces.outcome, faces.band, yaw.band) == ("pass", 0, 0)


def test_an_exact_rule_that_is_broken_is_worse_than_any_other():
    exact = profile("[limits.frontal_pose]\nyaw = { band = 1 }\nroll = { band = 0 }")

    assert concluded("frontal_pose", exact, yaw=90, roll=8.1).advice_code == "tilt_right"


def test_a_measure_with_no_limit_passes_and_shows_none():
    found = concluded("image_format", width=1)

    assert (found.outcome, found.limit) == ("pass", None)


def test_members_are_scored_alone_and_share_the_weight():
    fused = Reading(3, members={"mesh": (4, 0.75), "pixels": (-6, 0.25)})

    assert pose(yaw=fused, roll=0).members == (Member("mesh", 75, 0.75), Member("pixels", 25, 0.25))
    assert pose(yaw=fused, pitch=fused).members[1:3] == (
        Member("yaw_pixels", 25, 0.125),
        Member("pitch_mesh", 75, 0.375),
    )


def test_a_finding_holds_plain_numbers_whatever_a_check_reads():
    number = np.float32(1)
    found = pose(yaw=Reading(number, number, 2 * number, number, {"mesh": (number, number)}))

    assert msgspec.json.decode(msgspec.json.encode(found), type=Finding) == found


def test_a_readings_own_advice_is_filled_in():
    own = Advice("own", "Own", "Keep {what} {limit}.").filled(what="it")

    assert pose(roll=Reading(90, advice=own)).advice == "Keep it -8 to 8."


def test_all_that_a_person_reads_is_translated():
    judge = Judge(profile("file.bytes = { max = 9 }"), translator("fr"))

    found = judge.conclude(CHECKS["image_format"], {"bytes": 10})

    assert (found.title, found.fault) == ("Format et fichier", "Mauvaise taille de fichier")
    assert "au plus 9" in found.advice
    assert found.advice_code == "wrong_file_size"


@pytest.mark.parametrize("landmarks", [True, False])
def test_the_pose_is_held_to_the_profiles_own_angles(landmarks):
    seen = detection() if landmarks else detection(landmarks=None)

    found = finding("frontal_pose", seen, profile("pose = { yaw = 7, pitch = 9, roll = 11 }"))

    assert {m.name: m.limit for m in found.measures} == {
        "yaw": Limit(-7, 7),
        "pitch": Limit(-9, 9),
        "roll": Limit(-11, 11),
    }
    assert all(measure.uncertainty for measure in found.measures)


def test_a_face_without_landmarks_is_held_to_its_own_limits():
    rules = profile(extends="us")
    by_default = Judge(rules).conclude(CHECKS["glasses"], {"evidence": 0})
    assert by_default.limit == rules.rule("glasses", "evidence").limit

    for seen in (detection(), detection(landmarks=None)):
        rule = rules.rule("glasses", "evidence", landmarks=seen.face.landmarks is not None)

        assert finding("glasses", seen, rules).measure("evidence").limit == rule.limit


def test_a_check_without_its_line_of_limits_stops_the_start(monkeypatch):
    monkeypatch.setitem(DEFAULTS, "single_face", {})

    with pytest.raises(ValueError, match=r"single_face\.faces"):
        declared_checks()


def test_a_check_belongs_to_its_folders_group():
    assert {"exposure", "contrast", "sharpness"} & set(checks_in("light", "frame")) == {
        "exposure",
        "contrast",
    }
