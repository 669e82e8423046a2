"""A print on a scanner's glass is judged as the print, and a portrait is never taken for one."""

from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

import passframe
from passframe.common.photo import decode
from passframe.common.profiles import builtin_profile
from passframe.overlay import draw_overlay
from passframe.services.detector import scanned_print
from tests.records.samples import portrait
from tests.support import encoded, shared
from training.scanner import Scanner

SMALL_PAGE = (90, 110)  # mm; it keeps these tests quick


@cache
def a_print():
    return decode(passframe.crop(portrait(), "schengen").content)[1].pixels


@cache
def on_white():
    """The same print with all but the head and the body as white as a scanner's lid."""
    mask = Image.new("L", (827, 1063))
    ImageDraw.Draw(mask).ellipse((110, 60, 720, 940), 255)
    ImageDraw.Draw(mask).polygon([(0, 1063), (0, 960), (300, 820), (530, 820), (827, 960), (827, 1063)], 255)
    dim = Image.fromarray(np.minimum(a_print(), 220))
    return np.asarray(Image.composite(dim, Image.new("RGB", mask.size, "white"), mask))


def error_mm(detector, scanner, picture):
    scan, corners = scanner.scan(picture)
    return abs(detector.detect(scan).source.scanned_print.outline - corners).max() / scanner.dpi * 25.4


@pytest.mark.parametrize(
    "setting",
    [
        {},
        {"skew": 5, "kind": "PDF"},
        {"skew": -3, "border_mm": 3, "lid": 240, "worn": True},
        {"skew": 2, "border_mm": 2, "lid": 253, "worn": True, "dpi": 600},
        {"border_mm": 3, "lid": 20},
        {"place": (0, 0)},
        {"place": (1, 1)},
        {"skew": 92},
        {"skew": 178},
        {"page_mm": (40, 50), "place": (0.5, 0.5)},
    ],
    ids=str,
)
def test_the_picture_is_found_however_the_print_lies(detector, setting):
    assert error_mm(detector, Scanner(**{"page_mm": SMALL_PAGE} | setting), a_print()) < 0.35


@pytest.mark.parametrize("setting", [{"skew": 3}, {"lid": 235, "border_mm": 2}], ids=str)
def test_a_print_whose_wall_is_as_white_as_the_paper_is_found_by_its_body(detector, setting):
    assert error_mm(detector, Scanner(page_mm=SMALL_PAGE, **setting), on_white()) < 0.7


def test_a_body_narrower_than_its_white_print_gets_the_usual_size(detector):
    narrow = on_white().copy()
    narrow[900:, :60] = narrow[900:, -60:] = 255

    assert error_mm(detector, Scanner(page_mm=SMALL_PAGE), narrow) < 1


@pytest.mark.parametrize("dpi", [72, 300, 600])
@pytest.mark.parametrize("room", [0, 400])
def test_a_portrait_on_a_white_wall_is_no_scan(detector, dpi, room):
    photo = np.pad(on_white(), ((room, 0), (room, room), (0, 0)), constant_values=255)[:, :, :3]
    if room:  # a real body slopes out of the frame
        photo = np.asarray(Image.fromarray(photo).crop((0, 0, photo.shape[1], room + 950)))

    assert detector.detect(encoded(photo, dpi=(dpi, dpi))).source.scanned_print is None


def test_a_scan_has_its_prints_verdict_and_crop_on_a_whole_a4_page():
    picture = passframe.crop(shared("data/london/neutral_front/044_03.jpg"), "schengen").content
    scan, _ = Scanner(skew=4, border_mm=2, kind="PDF").scan(decode(picture)[1].pixels)

    own, report = (passframe.check(file, "schengen") for file in (picture, scan))
    crop = passframe.crop(scan, "schengen")

    assert (own.verdict, report.verdict, crop.verdict) == ("pass",) * 3
    assert report.face.pose.roll == pytest.approx(own.face.pose.roll, abs=0.5)
    assert decode(crop.content)[1].pixels[[0, 0], [0, -1]].max() < 245  # no paper in its corners


@pytest.mark.parametrize(
    ("border", "colour", "dpi"), [(60, "white", 600), (200, "red", 72), ((40, 40, 40, 200), "white", 300)]
)
def test_a_border_that_an_app_added_fails_until_it_is_cropped_off(border, colour, dpi):
    photo = encoded(ImageOps.expand(Image.fromarray(a_print()), border, colour), dpi=(dpi, dpi))

    whole, cropped = (passframe.check(photo, "schengen", crop=crop) for crop in (False, True))

    assert whole.verdict == "fail"
    assert whole.finding("image_format").advice_code == "border"
    assert cropped.finding("image_format").outcome == "pass"


@pytest.mark.parametrize(
    "setting",
    [
        {"page_mm": (45, 55), "place": (0.5, 0.5), "skew": 1},
        {"page_mm": (45, 55), "place": (0.3, 0.5)},
        {"page_mm": (55, 70), "place": (0.5, 0.5)},
        {"page_mm": (45, 55), "place": (0.5, 0.5), "kind": "PDF"},
    ],
    ids=str,
)
def test_a_small_page_is_no_border(detector, setting):
    source = detector.detect(Scanner(**setting).scan(a_print())[0]).source

    assert source.scanned_print
    assert not source.has_border


def test_of_several_prints_on_a_page_one_is_judged_alone():
    sheet = passframe.crop(portrait(), "schengen", sheet=True).content

    report = passframe.check(sheet, "schengen")

    assert report.frame.width == pytest.approx(827, abs=8)
    assert report.finding("single_face").outcome == "pass"


def test_a_coarse_scan_is_told_to_scan_finer_and_not_to_move_closer():
    scan, _ = Scanner(dpi=150, page_mm=SMALL_PAGE).scan(a_print())

    assert passframe.check(scan).finding("eye_distance").advice_code == "low_scan_resolution"
    assert any("600 dpi" in warning for warning in passframe.crop(scan).warnings)


def test_the_overlay_of_a_scan_shows_the_print_and_not_the_page():
    scan, _ = Scanner(page_mm=SMALL_PAGE).scan(a_print())

    overlay = draw_overlay(scan, passframe.check(scan), builtin_profile("icao"))

    assert (np.asarray(overlay)[:1200].min(axis=2) > 250).mean() < 0.45


def test_a_finished_photo_is_not_even_searched_for_a_print(detector, monkeypatch):
    monkeypatch.delattr(scanned_print, "_outlines")  # the search would double the cost of a check

    assert detector.detect(encoded(on_white(), dpi=(600, 600))).source.scanned_print is None


def test_padding_is_grey_and_not_the_page():
    scan, _ = Scanner(skew=5, page_mm=SMALL_PAGE).scan(a_print())

    crop = passframe.crop(scan, "us", pad=True)

    pixels = decode(crop.content)[1].pixels.astype(int)
    assert (abs(pixels - 128).max(axis=2) <= 2).mean() == pytest.approx(crop.frame.missing, abs=0.02)
