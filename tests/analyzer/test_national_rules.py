"""Where a country's rules differ from ICAO's."""

import io
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from PIL import Image

import passframe
from passframe.common.detection import Frame
from passframe.common.geometry import Point
from passframe.common.profiles import builtin_profile, profile_names
from tests.analyzer.made_up import concluded, detection, finding, profile
from tests.support import encoded, shared

US, UK = profile(extends="us"), profile(extends="uk")


@cache
def sitter():
    return Image.open(shared("data/london/neutral_front/044_03.jpg"))


def cropped(seen):
    return replace(seen, frame=Frame(827, 1063, is_crop=True))


@pytest.mark.parametrize(("name", "height"), [("us", 0.72), ("uk", 0.62)])
def test_the_us_measures_the_head_to_the_top_of_the_hair(name, height):
    seen = detection((1000, 1000), head_height=0.62)
    crown = seen.face.head.crown
    face = replace(seen.face, head=replace(seen.face.head, top=Point(crown.x, crown.y - 100)))

    assert finding("head_height", replace(seen, face=face), profile(extends=name)).value == pytest.approx(
        height
    )


@pytest.mark.parametrize("blur", [1, 8])
def test_a_us_crop_is_within_both_its_size_and_its_compression_ratio(blur):
    crop = passframe.crop(encoded(sitter().reduce(blur).resize((2700, 2700))), "us")

    assert 3 * crop.width * crop.height / 20 <= len(crop.content) <= 240_000


@pytest.mark.parametrize(("name", "outcome"), [("us", "pass"), ("canada-infant", None), ("uk", "fail")])
def test_who_may_smile(name, outcome):
    rules = profile(extends=name)
    waived = "neutral_expression" in rules.waived

    assert (None if waived else concluded("neutral_expression", rules, smile=1.5).outcome) == outcome


@pytest.mark.parametrize(
    ("photo", "outcome"),
    [
        ({"byte_count": 10_000_000}, "pass"),
        ({"byte_count": 10_000_001}, "fail"),
        ({"byte_count": 51_199}, "fail"),
        ({"size": (599, 800)}, "fail"),
    ],
)
def test_the_uk_holds_the_uploaded_file_to_its_rules_while_judging_the_crop(photo, outcome):
    found = finding("image_format", cropped(detection(**photo)), UK)

    assert (found.outcome, found.remedy) == (outcome, "resend" if outcome == "fail" else "")
    assert (
        finding("image_format", cropped(detection(**photo)), profile(extends="us")).advice_code
        == "wrong_shape"
    )


@pytest.mark.parametrize(("head_height", "outcome"), [(0.4, "pass"), (0.7, "fail")])
def test_a_uk_photo_may_have_any_shape_until_it_is_cut_to_size(head_height, outcome):
    assert finding("image_format", detection((900, 1600), head_height=head_height), UK).outcome == outcome


@pytest.mark.parametrize(("kind", "outcome"), [("JPEG", "pass"), ("HEIF", "fail")])
def test_canadas_online_renewal_takes_the_cameras_jpeg(kind, outcome):
    seen = detection((3000, 4000), format=kind, byte_count=3_000_000)
    seen = replace(seen, frame=Frame(1200, 1800, is_crop=True))

    assert finding("image_format", seen, profile(extends="canada-online")).outcome == outcome


@pytest.mark.parametrize(("name", "outcomes"), [("canada", ["pass"] * 2), ("uk", ["fail", "not_assessed"])])
def test_canada_takes_a_black_and_white_print(name, outcomes):
    report = passframe.check(encoded(sitter().convert("L")), name)

    assert [report.finding(check).outcome for check in ("natural_colour", "red_eye")] == outcomes


@pytest.mark.parametrize(("axis", "most"), [("yaw", 20), ("pitch", 25), ("roll", 20)])
def test_china_allows_a_wide_turn(axis, most):
    china = profile(extends="china")

    assert [concluded("frontal_pose", china, **{axis: most + past}).outcome for past in (-3, 3)] == [
        "pass",
        "fail",
    ]


@pytest.mark.parametrize(
    ("name", "waived"), [("schengen-child", True), ("schengen-infant", True), ("schengen-junior", False)]
)
def test_a_german_child_under_six_may_be_off_centre_and_shut_its_eyes(name, waived):
    assert ({"head_horizontal_position", "eyes_open"} <= set(builtin_profile(name).waived)) is waived


@pytest.mark.parametrize("name", profile_names())
def test_a_childs_profile_names_its_ages_and_its_adult(name):
    rules, (adult, _, age) = builtin_profile(name), name.partition("-")

    assert (rules.for_children, rules.adult) == (
        (True, adult) if age in ("infant", "child", "junior") else (False, "")
    )


def test_the_rules_for_an_uploaded_file_do_not_hold_a_record():
    record = passframe.export(sitter().filename, "dg2", "india", pad=True)

    assert Image.open(io.BytesIO(passframe.crop(record.content, "india", pad=True).content)).size == (
        630,
        810,
    )
    assert passframe.check(record.content, "india").finding("image_format").outcome == "pass"


def test_a_removed_background_needs_a_review():
    pixels = np.array(sitter().convert("RGBA"))
    pixels[:150, :, 3] = 0

    found = passframe.check(encoded(pixels, "PNG", compress_level=1), crop=True).finding("background_uniform")

    assert (found.outcome, found.advice_code) == ("review", "background_removed")
