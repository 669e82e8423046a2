"""The quality components and the overall score."""

import csv
import json

import cv2
import numpy as np
import pytest

import passframe
from passframe.common.quality import COMPONENT_NAMES
from passframe.services.analyzer.quality.scores import component_score
from tests.support import astronaut, encoded, hopper, run, shared

# Native values and their scores, from OFIQ's conformance table.
OFIQ = {
    "BackgroundUniformity": [(71.593742, 67), (243.065285, 17)],
    "IlluminationUniformity": [(0.148789, 56), (0.828283, 95)],
    "LuminanceMean": [(0.296339, 87), (0.103973, 13)],
    "LuminanceVariance": [(0.014962, 100), (0.059640, 63)],
    "UnderExposurePrevention": [(0.351960, 100)],
    "DynamicRange": [(6.912061, 86), (5.560847, 70)],
    "NaturalColour": [(4.809711, 76), (100, 0)],
    "SingleFacePresent": [(0.720493, 28)],
    "EyesOpen": [(0.023125, 58), (0.070220, 99)],
    "MouthClosed": [(0.002205, 96), (0.083904, 87)],
    "EyesVisible": [(0.546489, 45)],
    "FaceOcclusionPrevention": [(0.737660, 26)],
    "MarginAboveOfTheFaceImage": [(1.545541, 81)],
    "MarginBelowOfTheFaceImage": [(1.726251, 32)],
    "HeadPoseRoll": [(27.373343, 79), (-16.291553, 92)],
}


@pytest.mark.parametrize("name", OFIQ)
def test_native_values_map_to_ofiqs_scores(name):
    assert [(value, component_score(name, value)) for value, _ in OFIQ[name]] == OFIQ[name]


@pytest.mark.parametrize(
    ("name", "value", "score"),
    [
        ("InterEyeDistance", 70, 50),
        ("HeadSize", 0.45, 100),
        ("HeadSize", 0.35, 24),
        ("HeadSize", 0.55, 24),
        ("LeftwardCropOfTheFaceImage", 0.9, 50),
        ("OverExposurePrevention", 0.09, 10),
        ("NoHeadCoverings", 0.1, 56),
        ("NoHeadCoverings", 1, 0),
        ("HeadPoseYaw", 120, 0),
        ("BackgroundUniformity", 1e9, 0),
    ],
)
def test_the_other_mappings_follow_their_formulas(name, value, score):
    assert component_score(name, value) == score


@pytest.fixture(scope="module")
def clean():
    return passframe.quality(hopper())


def test_margins_are_measured_from_the_eyes_to_each_edge(clean):
    eyes = passframe.check(hopper()).face.eyes
    cut = passframe.quality(hopper()[:, 100:])

    def value(quality, side):
        return quality.component(f"{side}CropOfTheFaceImage").value

    assert value(clean, "Leftward") == pytest.approx(eyes.image_left.x / eyes.distance)
    assert value(clean, "Leftward") - value(cut, "Leftward") == pytest.approx(100 / eyes.distance, abs=0.05)
    assert value(cut, "Rightward") == pytest.approx(value(clean, "Rightward"), abs=0.08)
    heights = sum(clean.component(f"Margin{side}OfTheFaceImage").value for side in ("Above", "Below"))
    assert clean.component("HeadSize").value == pytest.approx(1 / heights)


def side_lit():
    return (hopper() * np.interp(np.arange(512), (230, 300), (0.35, 1))[:, None]).astype(np.uint8)


@pytest.mark.parametrize(
    ("name", "spoiled"),
    [
        ("LuminanceMean", lambda: hopper() // 3),
        ("DynamicRange", lambda: hopper() // 3),
        ("UnderExposurePrevention", lambda: hopper() // 4),
        ("OverExposurePrevention", lambda: cv2.convertScaleAbs(hopper(), alpha=1.8, beta=60)),
        ("IlluminationUniformity", side_lit),
        ("NaturalColour", lambda: np.ascontiguousarray(hopper()[..., ::-1])),
        ("InterEyeDistance", lambda: np.ascontiguousarray(hopper()[::2, ::2])),
        ("SingleFacePresent", lambda: np.hstack([hopper(), hopper()])),
        (
            "HeadPoseRoll",
            lambda: cv2.warpAffine(hopper(), cv2.getRotationMatrix2D((256, 200), 30, 1), (512, 600)),
        ),
    ],
)
def test_each_defect_lowers_its_component(clean, name, spoiled):
    assert passframe.quality(spoiled()).component(name).score < clean.component(name).score - 15


def test_a_cap_a_smile_and_a_cluttered_wall_score_below_a_studio_portrait(clean):
    studio = passframe.quality(shared("data/london/neutral_front/007_03.jpg"))
    smiling = passframe.quality(astronaut())

    assert clean.component("NoHeadCoverings").score < 50 < studio.component("NoHeadCoverings").score
    assert smiling.component("MouthClosed").value > 2 * studio.component("MouthClosed").value
    assert smiling.component("BackgroundUniformity").score < studio.component("BackgroundUniformity").score


@pytest.mark.parametrize(
    "spoiled", [lambda: cv2.GaussianBlur(hopper(), (0, 0), 6), lambda: encoded(hopper()[::3, ::3], quality=6)]
)
def test_lost_detail_lowers_the_overall_score(clean, spoiled):
    assert 0 <= passframe.quality(spoiled()).overall < clean.overall - 5 <= 95


def test_what_cannot_be_measured_has_no_score():
    blank = passframe.quality(np.full((200, 200, 3), 180, np.uint8))
    cascade = passframe.quality(hopper(), engine="cascade")

    assert (blank.face_found, blank.overall) == (False, None)
    assert {(component.value, component.score) for component in blank.components} == {(None, None)}
    assert (cascade.overall, cascade.component("EyesOpen").score) == (None, None)
    assert cascade.component("InterEyeDistance").score > 50


def test_the_command_gives_each_file_a_row_in_ofiqs_columns(tmp_path):
    photo, broken, table = tmp_path / "a;b.jpg", tmp_path / "broken.jpg", tmp_path / "out.csv"
    photo.write_bytes(encoded(hopper()))
    broken.write_bytes(b"no photo")
    result = run("quality", photo, broken, "--json", "--csv", table)

    scored, refused = map(json.loads, result.stdout.splitlines())
    good, bad = csv.DictReader(table.read_text("utf-8").splitlines(), delimiter=";")
    assert result.exit_code == 2
    assert list(good)[:49] == ["Filename", *COMPONENT_NAMES, *(f"{name}.scalar" for name in COMPONENT_NAMES)]
    assert (good["Filename"], int(good["overall"])) == (str(photo), scored["overall"])
    for component in scored["components"]:
        assert float(good[component["name"]]) == pytest.approx(component["value"], abs=1e-6)
        assert int(good[component["name"] + ".scalar"]) == component["score"]
    assert (bad["EyesOpen"], bad["EyesOpen.scalar"]) == ("", "-1")
    assert bad["error"].startswith(refused["error"]["reason"])
