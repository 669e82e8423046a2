"""Crops and print sheets."""

import io

import cv2
import numpy as np
import pytest
from PIL import Image

import passframe
from passframe.common.errors import BadInputError
from passframe.common.profiles import builtin_profile, parse_profile, profile_names
from passframe.services.analyzer.registry import checks_in
from tests.support import astronaut, encoded, shared

CHECKS = checks_in("frame")
# 130 px between the eyes, with room all round.
ROOMY = np.pad(
    cv2.resize(astronaut(), None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC),
    ((300, 0), (0, 0), (0, 0)),
    "edge",
)
TIGHT = astronaut()[60:190, 170:280]


@pytest.mark.parametrize("name", profile_names())
def test_a_profiles_crop_passes_its_own_geometry_and_prints_true(name):
    rules = builtin_profile(name).crop

    crop = passframe.crop(ROOMY, name)

    report, image = passframe.check(crop.content, name), Image.open(io.BytesIO(crop.content))
    assert set(CHECKS).isdisjoint(report.problem_checks)
    assert image.size in ((rules.width, rules.height), rules.small_size)
    if rules.print_mm:
        assert np.divide(image.size, image.info["dpi"]) * 25.4 == pytest.approx(rules.print_mm, abs=0.1)


def test_35_by_45_mm_is_827_by_1063_at_600_dpi():
    crop = passframe.crop(shared("data/london/neutral_front/002_03.jpg"), "schengen")

    assert (crop.width, crop.height, crop.dpi) == (827, 1063, 600)


def test_the_token_has_the_standards_eye_positions(detector):
    eyes = detector.detect(passframe.crop(ROOMY, "token").content).face.eyes

    assert [*eyes.image_left, *eyes.image_right] == pytest.approx([89.5, 144, 149.5, 144], abs=1.5)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_crop_carries_no_camera_metadata(kind):
    exif = Image.Exif()
    exif[0x010F] = "SecretCam"
    exif.get_ifd(0x8825)[2] = (51.0, 30.0, 0.0)

    crop = passframe.crop(encoded(ROOMY, exif=exif, comment="Secret", xmp=b"Secret"), format=kind)

    assert b"Secret" not in crop.content
    assert not Image.open(io.BytesIO(crop.content)).getexif()


def test_a_photo_without_the_margin_is_refused_or_padded_openly():
    with pytest.raises(BadInputError, match="lacks the margin"):
        passframe.crop(TIGHT)

    assert any("grey padding" in warning for warning in passframe.crop(TIGHT, pad=True).warnings)
    assert passframe.check(TIGHT, crop=True).finding("image_format").outcome == "fail"


def test_enlarging_is_said_and_gains_no_resolution():
    small = cv2.resize(ROOMY, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)

    assert any("enlarged" in warning for warning in passframe.crop(small).warnings)
    assert not any("enlarged" in warning for warning in passframe.crop(ROOMY).warnings)
    assert passframe.check(small, crop=True).finding("eye_distance").outcome == "fail"


@pytest.mark.parametrize("limits", [(5_000, 22_000), (95_000, 200_000)])
def test_the_file_is_fitted_between_floor_and_ceiling(tmp_path, limits):
    (own := tmp_path / "own.toml").write_text(
        'extends = "icao"\nfile.bytes = {{ min = {}, max = {} }}'.format(*limits)
    )

    assert limits[0] <= len(passframe.crop(ROOMY, own).content) <= limits[1]


def test_a_size_that_cannot_be_reached_is_an_error(tmp_path):
    (own := tmp_path / "own.toml").write_text('extends = "icao"\nfile.bytes = { max = 900 }')

    with pytest.raises(BadInputError, match="bytes at best"):
        passframe.crop(ROOMY, own)


@pytest.mark.parametrize(("name", "copies"), [("schengen", 6), ("us", 2), ("canada", 2)])
def test_a_print_sheet_holds_whole_copies_at_true_size(name, copies):
    crop, sheet = passframe.crop(ROOMY, name), passframe.crop(ROOMY, name, sheet=True)

    assert sorted(np.array([sheet.width, sheet.height]) / sheet.dpi) == pytest.approx([4, 6], abs=0.01)
    inked = (np.asarray(Image.open(io.BytesIO(sheet.content))).min(axis=2) < 245).astype(np.uint8)
    boxes = cv2.connectedComponentsWithStats(cv2.erode(inked, np.ones((7, 7))))[2][1:]
    assert sum(abs(width + 6 - crop.width) < 8 for _, _, width, _, _ in boxes) == copies


@pytest.mark.parametrize(
    "crop",
    ["width=1500\nheight=1500\nprint_mm=[10,10]", "width=1200\nheight=600\nprint_mm=[100,100]"],
    ids=["too fine", "too long"],
)
def test_a_sheet_that_cannot_be_printed_is_refused(crop):
    profile = parse_profile(f'extends="icao"\n[crop]\neye_line=0.4\nhead_height=0.7\n{crop}')

    with pytest.raises(BadInputError) as caught:
        passframe.crop(ROOMY, profile, sheet=True, pad=True)

    assert caught.value.reason == "BAD_PROFILE"


def test_a_record_declares_no_eye_that_its_crop_leaves_out():
    profile = parse_profile('extends="icao"\n[crop]\nwidth=64\nheight=1200\neye_line=0.4\nhead_height=0.7')

    assert passframe.export(ROOMY, profile=profile, format="dg2", pad=True).image.declared.points == ()
