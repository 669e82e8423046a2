"""The verdict, and the order of a photo's problems."""

from dataclasses import replace
from importlib.metadata import version

import pytest
from msgspec import structs

from passframe.common.crop_plan import plan_crop
from passframe.common.detection import Detection
from passframe.common.profile import CHECK_NAMES
from passframe.common.report import Outcome
from passframe.services.analyzer import blind_spots, core, readiness
from passframe.services.analyzer.advice import NEEDS_LANDMARKS, Remedy
from passframe.services.analyzer.check import Reading
from passframe.services.analyzer.judge import Judge
from passframe.services.analyzer.messages import report_from_proto, report_to_proto
from passframe.services.analyzer.problems import ordered_problems
from passframe.services.analyzer.registry import CHECKS
from passframe.services.analyzer.sitter import Sitter
from tests.analyzer.made_up import concluded, detection, profile


@pytest.fixture
def report_on(monkeypatch):
    """Analyzes a made-up face by the checks of its geometry, and by a pose that reads as given."""

    def report(seen, lines="", lang="en", **angles):
        pose = replace(CHECKS["frontal_pose"], read=frontal_pose_of(angles or {"roll": 0}))
        names = ("single_face", "head_vertical_position", "head_width", "head_height")
        for module in (core, readiness):
            monkeypatch.setattr(module, "CHECKS", {name: CHECKS[name] for name in names} | {pose.name: pose})
        return core.analyze(seen, profile(lines), lang)

    return report


def frontal_pose_of(angles):
    def frontal_pose(sitter, rules):
        return angles

    frontal_pose.__module__ = CHECKS["frontal_pose"].read.__module__  # which names its group
    return frontal_pose


def fault(check, measure, bands=-3):
    """The check's finding when a measure lies so many bands inside its lower bound, or else its upper."""
    limit, band = profile().rule(check, measure)
    step = bands * (band or 0.1)
    return concluded(check, **{measure: limit.high - step if limit.min is None else limit.min + step})


@pytest.mark.parametrize(
    ("face", "verdict", "problems"),
    [
        ({}, "pass", []),
        ({"head_width": 0.505}, "review", ["head_width"]),
        ({"head_width": 0.4}, "fail", ["head_width"]),
        ({"head_width": 0.505, "head_height": 0.5}, "fail", ["head_height", "head_width"]),
        ({"confidence": 0.3}, "review", ["single_face"]),
    ],
)
def test_the_worst_finding_gives_the_verdict(report_on, face, verdict, problems):
    report = report_on(detection(**face))

    assert (report.verdict, [finding.check for finding in report.problems]) == (verdict, problems)


def test_a_waived_check_has_no_say(report_on):
    report = report_on(detection(head_width=0.4), 'waived = ["head_width"]')

    waived = report.finding("head_width")
    assert (report.verdict, report.problems) == ("pass", [])
    assert (waived.outcome, waived.required, waived.advice_code) == ("not_assessed", False, "waived")


def test_a_report_without_findings_is_no_pass(report_on):
    assert replace(report_on(detection()), findings=()).verdict == "review"


def test_no_face_is_one_problem():
    seen = detection()

    made = core.analyze(Detection(seen.source, seen.frame), profile())
    report = report_from_proto(report_to_proto(made, with_landmarks=True))

    assert tuple(finding.check for finding in report.findings) == CHECK_NAMES
    assert [(f.check, f.outcome, f.value, f.advice_code) for f in report.problems] == [
        ("single_face", "fail", 0, "no_face")
    ]
    assert (report.verdict, report.face, report.finding("gaze").outcome) == ("fail", None, "not_assessed")


@pytest.mark.parametrize(("head_width", "outcome"), [(0.62, "not_assessed"), (0.4, "fail")])
def test_a_blind_spot_withholds_a_pass_and_not_a_fail(report_on, head_width, outcome):
    assert (
        report_on(detection(head_width=head_width, landmarks=None)).finding("head_width").outcome == outcome
    )


@pytest.mark.parametrize(
    ("need", "inside", "outside"),
    [
        (blind_spots.EYES, {"centre": 141 / 780}, {"centre": 139 / 780}),
        (blind_spots.EYES, {"centre": 639 / 780, "eye_line": 0.001}, {"centre": 641 / 780}),
        (blind_spots.EYES, {"eye_line": 0.999}, {"eye_line": 1.001}),
        (blind_spots.MOUTH, {"eye_line": 0.759, "centre": 81 / 780}, {"eye_line": 0.761}),
        (blind_spots.MOUTH, {"centre": 699 / 780}, {"centre": 701 / 780}),
        (blind_spots.MOUTH, {}, {"centre": 79 / 780}),
        (blind_spots.SCALP, {"eye_line": 0.281, "centre": 0.999}, {"eye_line": 0.279}),
    ],
)
def test_a_part_must_lie_inside_the_photo(need, inside, outside):
    assert need(Sitter.of(detection(**inside))) is None
    assert need(Sitter.of(detection(**outside))).code == "head_outside_photo"


def test_a_part_must_have_been_seen_with_enough_pixels():
    faces = [{"eye_distance": 20}, {"eye_distance": 19.9}, {"confidence": 0.01}, {"confidence": 0}]

    reasons = [blind_spots.EYES(Sitter.of(detection(**face))) for face in faces]

    assert [why and why.code for why in reasons] == [None, "face_too_small", None, "face_not_seen"]


def test_a_report_has_one_pose(report_on):
    angles = {"yaw": Reading(), "pitch": Reading(-7.5, estimate=-1.7), "roll": 2}

    pose = report_on(detection(), **angles).face.pose

    assert (pose.yaw, pose.pitch, pose.roll) == (0, -7.5, 2)
    assert report_on(detection(landmarks=None), **angles).face.pose.pitch == 0


def test_a_report_says_what_made_it_and_crosses_the_wire_whole(report_on):
    seen, lines = (
        replace(detection(head_width=0.4), photo_sha256="ab" * 32),
        'version = 7\nwaived = ["head_height"]',
    )
    angles = {"yaw": Reading(), "pitch": Reading(0, 4, 2, 0, {"mesh": (1, 1)})}
    sent = report_on(seen, lines, "es", **angles)

    message = report_to_proto(sent, with_landmarks=False)
    report = report_from_proto(message)

    assert (report.findings, report.problem_checks) == (sent.findings, ("head_width", "frontal_pose"))
    assert (report.profile, report.profile_version, report.lang) == ("custom", 7, "es")
    assert (report.release, report.photo_sha256) == (version("passframe"), "ab" * 32)
    assert (report.rules_sha256, report.source, report.frame) == (
        profile(lines).rules_sha256,
        seen.source,
        seen.frame,
    )
    assert (message.verdict, report.face.eyes) == (3, seen.face.eyes)


@pytest.mark.parametrize("number", [0, 9])
def test_an_unknown_outcome_is_never_read_as_a_pass(report_on, number):
    message = report_to_proto(report_on(detection()), with_landmarks=False)
    message.findings[0].outcome = number

    assert report_from_proto(message).verdict == "review"


def order(*findings):
    """The same whichever way round they come."""
    assert ordered_problems(findings) == ordered_problems(findings[::-1])
    return ordered_problems(findings)


def test_a_retake_comes_before_another_file_a_crop_and_what_was_not_assessed():
    unseen = Judge(profile()).unassessed(CHECKS["gaze"], replace(NEEDS_LANDMARKS, remedy=Remedy.RETAKE))
    small, marked = fault("head_width", "width", -30), fault("ink_or_crease", "evidence")
    smile = fault("neutral_expression", "smile", 0)

    assert smile.outcome == "review"
    assert order(unseen, small, marked, smile) == (
        "neutral_expression",
        "ink_or_crease",
        "head_width",
        "gaze",
    )


def test_among_retakes_the_worst_leads():
    doubt, bad, worse = (
        fault(check, "evidence", bands)
        for check, bands in (("hair_over_eyes", 0), ("lens_flash", -2), ("face_covered", -4))
    )

    assert order(doubt, bad, worse) == ("face_covered", "lens_flash", "hair_over_eyes")


def test_a_cause_comes_before_its_symptom_though_it_is_slighter():
    dark, wall = fault("exposure", "highlights", 0), fault("background_colour", "lightness", -9)
    bright = structs.replace(dark, measures=(structs.replace(dark.measures[0], advice_code="too_bright"),))
    hair = fault("hair_over_eyes", "evidence", -2)

    assert order(dark, wall, hair) == ("exposure", "background_colour", "hair_over_eyes")
    assert order(bright, wall, hair) == ("background_colour", "hair_over_eyes", "exposure")


def test_faults_that_cause_each_other_are_each_told_once(monkeypatch):
    hair, glare = fault("hair_over_eyes", "evidence"), fault("lens_flash", "evidence", 0)
    for one, other in ((hair, glare), (glare, hair)):
        monkeypatch.setitem(CHECKS, one.check, replace(CHECKS[one.check], causes=(other.advice_code,)))

    assert sorted(order(hair, glare)) == ["hair_over_eyes", "lens_flash"]
    assert structs.replace(hair, outcome=Outcome.PASS).check not in order(
        structs.replace(hair, outcome=Outcome.PASS), glare
    )


@pytest.mark.parametrize(
    ("face", "angles", "expected"),
    [
        ({}, {}, "as_is"),
        ({"head_width": 0.45, "head_height": 0.54}, {}, "once_cropped"),
        ({}, {"roll": 8}, "review"),
        ({}, {"roll": Reading(90, advice=replace(NEEDS_LANDMARKS, remedy=Remedy.RESEND))}, "resend"),
        ({}, {"roll": 30}, "retake"),
    ],
)
@pytest.mark.parametrize("cropped", [False, True])
def test_readiness_is_the_same_in_either_frame(report_on, face, angles, expected, cropped):
    seen = detection(**face)
    frame = plan_crop(seen.face, seen.source, profile()) if cropped else seen.frame

    assert report_on(replace(seen, frame=frame), **angles).readiness == expected


def test_a_page_with_a_print_on_it_is_never_ready_as_it_is(report_on):
    seen = detection()

    assert (
        report_on(replace(seen, source=replace(seen.source, scanned_print=seen.frame))).readiness
        == "once_cropped"
    )


@pytest.mark.parametrize(("roll", "remedy"), [(0, "crop"), (30, "retake")])
def test_no_retake_is_asked_for_where_the_crop_passes(report_on, monkeypatch, roll, remedy):
    def head_width(sitter, rules):
        return {"width": 0.6 if sitter.detection.frame.is_crop else 0.9}

    head_width.__module__ = CHECKS["head_width"].read.__module__
    monkeypatch.setitem(CHECKS, "head_width", replace(CHECKS["head_width"], read=head_width))

    report = report_on(detection(), 'waived = ["head_height"]', roll=roll)

    remedies = [report.finding(check).remedy for check in ("head_width", "head_height", "single_face")]
    assert remedies == [remedy, "inspect", ""]


@pytest.mark.parametrize("marked", [False, True])
def test_a_report_says_whether_the_eyes_were_marked(report_on, marked):
    assert report_on(detection(marked=marked)).marked_eyes is marked
