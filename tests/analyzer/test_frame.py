"""The checks that a country's profile consists of, on both sides of every limit."""

from dataclasses import replace

import pytest

from passframe.common.detection import Frame
from passframe.common.geometry import Box, Point, Transform
from tests.analyzer.made_up import detection, finding, profile

US = profile(extends="us")


def said(found):
    return found.outcome, found.advice_code


@pytest.mark.parametrize(
    ("check", "quantity", "low", "high", "band", "too_low", "too_high"),
    [
        ("head_vertical_position", "eye_line", 0.30, 0.50, 0.005, "eyes_too_high", "eyes_too_low"),
        ("head_horizontal_position", "centre", 0.45, 0.55, 0.005, "face_too_far_left", "face_too_far_right"),
        ("head_width", "head_width", 0.50, 0.75, 0.012, "head_too_small", "head_too_large"),
        ("head_height", "head_height", 0.60, 0.90, 0.015, "head_too_small", "head_too_large"),
    ],
)
@pytest.mark.parametrize(
    ("bands", "outcome"), [(1.1, "pass"), (0.9, "review"), (-0.9, "review"), (-1.1, "fail")]
)
def test_a_placement_is_held_to_both_ends(
    check, quantity, low, high, band, too_low, too_high, bands, outcome
):
    for value, code in ((low + bands * band, too_low), (high - bands * band, too_high)):
        found = finding(check, detection(**{"eye_line": 0.5, quantity: value}))

        assert said(found) == (outcome, "" if outcome == "pass" else code)
        assert (found.value, found.unit) == (pytest.approx(value), "ratio")
        assert (found.limit.min, found.limit.max) == (low, high)


@pytest.mark.parametrize(
    ("overhang", "outcome"), [(-0.0002, "pass"), (0.0002, "review"), (0.014, "review"), (0.016, "fail")]
)
def test_a_head_of_the_right_size_can_lose_its_crown_or_chin(overhang, outcome):
    for eye_line in (0.37 - overhang, 0.63 + overhang):
        found = finding("head_height", detection(eye_line=eye_line))

        assert said(found) == (outcome, "" if outcome == "pass" else "head_cut_off")
        assert found.value == pytest.approx(0.74 if outcome == "pass" else overhang)


def test_placement_is_measured_in_the_crop():
    crop = Frame(390, 500, Transform(0.5, -0.25 - 20.25j), is_crop=True)
    seen = replace(detection(), frame=crop)

    values = [
        finding(check, seen).value
        for check in ("head_vertical_position", "head_horizontal_position", "head_width", "head_height")
    ]

    assert values == pytest.approx([0.40, 0.5, 0.62, 0.74])


@pytest.mark.parametrize(
    ("pixels", "outcome"), [(92, "pass"), (91.7, "review"), (88.3, "review"), (88.1, "fail")]
)
def test_eye_distance_has_a_band_of_two_percent(pixels, outcome):
    found = finding("eye_distance", detection(eye_distance=pixels))

    assert said(found) == (outcome, "" if outcome == "pass" else "low_resolution")
    assert found.measure("pixels").uncertainty == pytest.approx(0.02 * pixels)


def test_too_many_pixels_fail_where_a_profile_says_so():
    rules = profile("geometry.eye_distance = { max = 150 }")

    assert said(finding("eye_distance", detection(), rules)) == ("fail", "high_resolution")


@pytest.mark.parametrize(("scale", "pixels"), [(0.4, 80), (1.5, 200)])
def test_a_crop_can_lose_pixels_but_gains_none(scale, pixels):
    seen = replace(detection(), frame=Frame(400, 500, Transform(scale), is_crop=True))

    assert finding("eye_distance", seen).value == pytest.approx(pixels)


@pytest.mark.parametrize(
    ("others", "confidence", "expected"),
    [
        ((), 0.5, ("pass", "")),
        ((), 0.49, ("not_assessed", "face_unclear")),
        ((Box(700, 10, 60, 60),), 1, ("fail", "more_faces")),
        ((Box(700, 10, 60, 60),), 0.2, ("fail", "more_faces")),
        ((Box(760, 10, 60, 60),), 1, ("pass", "")),
    ],
)
def test_only_a_face_inside_the_frame_counts(others, confidence, expected):
    assert (
        said(finding("single_face", replace(detection(confidence=confidence), other_faces=others)))
        == expected
    )


@pytest.mark.parametrize(
    ("width", "outcome"), [(1477, "fail"), (1479, "pass"), (1560, "pass"), (1600, "pass"), (1601, "fail")]
)
def test_the_shape_may_be_a_pixel_out(width, outcome):
    found = finding("image_format", detection(size=(width, 1999)))

    assert said(found) == (outcome, "" if outcome == "pass" else "wrong_shape")
    assert found.value == width / 1999


@pytest.mark.parametrize(
    ("photo", "broken"),
    [
        ({"size": (600, 600), "byte_count": 240_000}, {}),
        ({"size": (1200, 1200), "byte_count": 216_000}, {}),
        ({"size": (1200, 1200), "byte_count": 215_999}, {"compression_ratio": "at most 20"}),
        ({"size": (599, 600)}, {"width": "600 to 1200 pixels"}),
        ({"size": (1200, 1201), "byte_count": 230_000}, {"height": "600 to 1200 pixels"}),
        ({"size": (800, 800), "byte_count": 240_001}, {"bytes": "at most 240000 bytes"}),
        ({"size": (800, 800), "format": "PNG"}, {"format_allowed": "is PNG. Save it as JPEG"}),
    ],
)
def test_each_rule_of_the_file_is_held(photo, broken):
    found = finding("image_format", detection(**photo), US)
    advice = {measure.name: measure.advice for measure in found.measures if measure.outcome != "pass"}

    assert found.outcome == ("fail" if broken else "pass")
    assert advice.keys() == broken.keys()
    assert all(words in advice[name] for name, words in broken.items())


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("", ("pass", "")),
        ("file.bytes = { max = 9 }", ("not_assessed", "needs_file")),
        ('file.formats = ["JPEG"]', ("not_assessed", "needs_file")),
        ('file = { formats = ["JPEG"], width = { min = 900 } }', ("fail", "wrong_width")),
    ],
)
def test_an_array_cannot_pass_a_rule_about_the_file(rule, expected):
    assert said(finding("image_format", detection(format="RAW", byte_count=0), profile(rule))) == expected


@pytest.mark.parametrize(
    ("name", "missing", "expected"),
    [("india", 0, ("pass", "")), ("india", 0.001, ("fail", "no_margin")), ("token", 0.3, ("pass", ""))],
)
def test_a_crop_needs_its_margin_and_not_the_originals_size(name, missing, expected):
    seen = replace(detection(format="PNG"), frame=Frame(240, 320, is_crop=True, missing=missing))

    assert said(finding("image_format", seen, profile(extends=name))) == expected


def with_source(seen, **facts):
    return replace(seen, source=replace(seen.source, **facts))


def scanned(seen):
    return with_source(seen, scanned_print=seen.frame)


@pytest.mark.parametrize(("head_top", "height"), [("crown", 0.74), ("hair", 0.79)])
def test_the_head_ends_at_the_crown_or_at_the_hair(head_top, height):
    seen = detection()
    head = replace(seen.face.head, top=Point(seen.face.head.crown.x, seen.face.head.crown.y - 50))
    haired = replace(seen, face=replace(seen.face, head=head))

    assert finding("head_height", haired, profile(f'head_top = "{head_top}"')).value == pytest.approx(height)


def test_a_head_that_just_touches_the_edge_has_no_overhang():
    found = finding("head_height", detection(size=(800, 1024), eye_line=0.375, head_height=0.75))

    assert [measure.name for measure in found.measures] == ["height"]


@pytest.mark.parametrize(("pixels", "code"), [(50, "low_scan_resolution"), (200, "high_resolution")])
def test_a_coarse_scan_is_to_be_scanned_again(pixels, code):
    rules = profile("geometry.eye_distance = { max = 150 }")

    assert finding("eye_distance", scanned(detection(eye_distance=pixels)), rules).advice_code == code


@pytest.mark.parametrize(("width", "outcome"), [(824, "pass"), (826, "fail")])
def test_a_print_may_be_cut_a_little_out_of_shape(width, outcome):
    assert finding("image_format", scanned(detection(size=(width, 1000)))).outcome == outcome


@pytest.mark.parametrize("width", [780, 800])
def test_a_shape_inside_its_limit_is_judged_as_read(width):
    assert finding("image_format", detection(size=(width, 1000))).measure("aspect").estimate is None


def test_the_rules_for_a_file_hold_neither_a_record_nor_a_print():
    seen, rules = detection(), profile("file.width = { min = 900 }")

    outcomes = [
        finding("image_format", one, rules).outcome
        for one in (seen, with_source(seen, record="dg2"), scanned(seen))
    ]

    assert outcomes == ["fail", "pass", "pass"]


@pytest.mark.parametrize(
    ("uncropped", "head_height", "form", "outcome"),
    [
        ("true", 0.49, lambda seen: seen, "pass"),
        ("true", 0.5, lambda seen: seen, "fail"),
        ("false", 0.49, lambda seen: seen, "fail"),
        ("true", 0.49, scanned, "fail"),
        ("true", 0.49, lambda seen: replace(seen, frame=replace(seen.frame, is_crop=True)), "fail"),
    ],
)
def test_an_uncropped_photo_may_have_any_shape(uncropped, head_height, form, outcome):
    rules = profile(f"file.uncropped = {uncropped}\ngeometry.head_height = {{ min = 0.5 }}")
    square = detection(size=(1024, 1024), eye_line=0.5, head_height=head_height)

    assert finding("image_format", form(square), rules).outcome == outcome


@pytest.mark.parametrize(
    ("uncropped", "is_crop", "format", "remedy"),
    [("false", False, "PNG", "crop"), ("true", True, "PNG", "resend"), ("true", True, "RAW", "")],
)
def test_a_crop_mends_nothing_where_the_photos_own_file_is_wanted(uncropped, is_crop, format, remedy):
    rules = profile(f"file = {{ uncropped = {uncropped}, width = {{ min = 900 }} }}")
    seen = replace(detection(format=format), frame=Frame(780, 1000, is_crop=is_crop))

    assert finding("image_format", seen, rules).remedy == remedy


@pytest.mark.parametrize(("byte_count", "outcome"), [(117_000, "pass"), (116_999, "fail")])
def test_the_compression_ratio_counts_three_bytes_a_pixel(byte_count, outcome):
    rules = profile("file.compression_ratio = { max = 20 }")

    assert finding("image_format", detection(byte_count=byte_count), rules).outcome == outcome
