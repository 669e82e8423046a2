"""Faces as they come, with both engines."""

import cv2
import numpy as np
import pytest
from skimage import data

import passframe
from passframe.common.crop import CropOptions
from passframe.common.detection import DetectOptions, Engine
from passframe.common.errors import BadInputError
from passframe.common.geometry import Point, Transform
from passframe.common.photo import decode
from passframe.common.profiles import builtin_profile
from tests.support import astronaut, encoded, hopper, shared
from training.datasets import samples

PORTRAIT = cv2.resize(astronaut()[:280, 90:360], None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
PUPILS = np.array([(227, 202), (313, 207)])  # model-labelled
both_engines = pytest.mark.parametrize("engine", list(Engine))


def eye_error(face, pupils=PUPILS):
    eyes = np.array([face.eyes.image_left, face.eyes.image_right])
    return np.hypot(*(eyes - pupils).T).max() / np.hypot(*(pupils[0] - pupils[1]))


@both_engines
@pytest.mark.parametrize("degrees", [0, 23, -23, 90, 180, -90])
def test_a_tilted_or_turned_face_is_found_with_its_eyes_in_order(detector, engine, degrees):
    turn = Transform.placing(Point(270, 280), Point(300, 300), 1, degrees)
    turned = decode(PORTRAIT)[1].warp(turn, (600, 600), fill=128).pixels

    face = detector.detect(turned, DetectOptions(engine)).face

    assert eye_error(face, turn.points(PUPILS)) < (0.06 if engine is Engine.LANDMARKS else 0.15)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_photo_on_its_side_fails_pose_with_advice_to_turn_it(quarters):
    finding = passframe.check(np.rot90(PORTRAIT, quarters)).finding("frontal_pose")

    assert finding.outcome == "fail"
    assert "turn" in finding.advice.lower()


@pytest.mark.parametrize("as_file", [False, True])
def test_a_small_face_in_a_wide_frame_is_measured_finely(detector, as_file):
    wide = np.pad(PORTRAIT, ((900, 1200), (500, 3000), (0, 0)), constant_values=190)

    face = detector.detect(encoded(wide) if as_file else wide).face

    assert eye_error(face, np.add(PUPILS, (500, 900))) < 0.06


def test_a_face_that_fills_the_frame_is_found(detector):
    assert eye_error(detector.detect(PORTRAIT[130:360, 175:365]).face, PUPILS - (175, 130)) < 0.08


@both_engines
@pytest.mark.parametrize("scale", [1, 4])
def test_the_german_specimen_is_found_also_enlarged(detector, engine, scale):
    specimen = decode(shared("samples/jp2/bsi2008_mustermann_face.jp2").read_bytes())[1].pixels

    face = detector.detect(cv2.resize(specimen, None, fx=scale, fy=scale), DetectOptions(engine)).face

    assert face.eyes.distance / scale == pytest.approx(150, abs=15)


@both_engines
def test_a_second_face_a_quarter_the_size_fails_single_face(engine):
    both = PORTRAIT.copy()
    both[20:140, 430:530] = cv2.resize(PORTRAIT[:480, 70:470], (100, 120), interpolation=cv2.INTER_AREA)

    assert passframe.check(PORTRAIT, engine=engine).finding("single_face").outcome == "pass"
    finding = passframe.check(both, engine=engine).finding("single_face")
    assert (finding.outcome, finding.value) == ("fail", 2)


@pytest.mark.parametrize("profile", ["schengen", "us"])
@pytest.mark.parametrize("rows", ["top", "bottom"])
@pytest.mark.parametrize("columns", ["left", "right"])
def test_a_small_second_face_is_found_in_every_corner(detector, profile, rows, columns):
    options = CropOptions(builtin_profile(profile), pad=True)
    files = (shared(f"data/london/neutral_front/{number}_03.jpg") for number in ("002", "004"))
    photo, other = (detector.cut(file.read_bytes(), options)[1] for file in files)
    height, width = (side // 4 for side in photo.shape[:2])
    small = cv2.resize(other, (width, height), interpolation=cv2.INTER_AREA)
    down = np.s_[:height] if rows == "top" else np.s_[-height:]
    across = np.s_[:width] if columns == "left" else np.s_[-width:]
    photo[down, across] = small

    assert len(detector.detect(photo).rivals) == 1


@both_engines
@pytest.mark.parametrize("picture", ["chelsea", "coffee", "rocket", "colorwheel"])
def test_no_face_is_a_failing_result_and_nothing_passes(engine, picture):
    report = passframe.check(getattr(data, picture)(), engine=engine)

    assert (report.face, report.verdict) == (None, "fail")
    assert {finding.outcome for finding in report.findings} == {"fail", "not_assessed"}


def test_the_faceless_samples_show_no_face(detector):
    files = [
        file for name in ("colour", "heic", "mpo", "png") for file in shared(f"samples/{name}").iterdir()
    ]
    files += [*shared("samples/exif").glob("*_[16].jpg"), shared("samples/jp2/test-card-lossy-tiled.jp2")]

    assert [file.name for file in files if detector.detect(file.read_bytes()).face] == []


@both_engines
def test_marked_eyes_choose_the_face(engine):
    pair = np.hstack([PORTRAIT, hopper()[:560]])

    report = passframe.check(pair, eyes=PUPILS[::-1].tolist(), engine=engine)

    assert np.abs(PUPILS - [report.face.eyes.image_left, report.face.eyes.image_right]).max() < 5


@both_engines
def test_marked_eyes_on_no_face_give_a_crop_but_never_a_pass(engine):
    blank, eyes = np.full((600, 480, 3), 200, np.uint8), ((190, 260), (290, 260))

    assert passframe.crop(blank, "token", eyes=eyes, engine=engine).width == 240
    assert passframe.check(blank, eyes=eyes, engine=engine).finding("single_face").outcome == "not_assessed"


@pytest.mark.parametrize("eyes", [((1, 1), (3, 1)), ((-5, 9), (90, 9)), ((np.nan, 9), (90, 9)), (1, 2), "x"])
def test_impossible_eyes_are_refused(eyes):
    with pytest.raises(BadInputError) as caught:
        passframe.check(PORTRAIT, eyes=eyes)

    assert caught.value.reason == "BAD_EYES"


def test_the_cascade_engine_needs_no_model(tmp_path):
    assert passframe.check(PORTRAIT, engine="cascade", model_dir=tmp_path).face
    assert list(tmp_path.iterdir()) == []


def test_pose_has_the_documented_signs(detector):
    def pose(**labels):
        shared("data/pointing04")
        return detector.detect(samples("pointing04", **labels)[0].read()).face.pose

    assert pose(tilt_deg="0", pan_deg="-30").yaw > 10
    assert pose(tilt_deg="30", pan_deg="0").pitch > pose(tilt_deg="-30", pan_deg="0").pitch + 20
