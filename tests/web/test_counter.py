"""A clerk's slips and hurry at the counter, in a real browser."""

import io
import re

import numpy as np
import pytest
from PIL import Image

import passframe
from tests.servers import eventually
from tests.support import astronaut, encoded, hopper, shared
from tests.web.support import as_file, downloaded, press, says, text_of, upload


def click_at(page, x, y):
    """At a pixel of the photo, however far it is zoomed."""
    script = """(picture, [x, y]) => {
        const point = new DOMPoint(x, y).matrixTransform(picture.getScreenCTM());
        return [point.x, point.y];
    }"""
    page.mouse.click(*page.locator("#stage svg").evaluate(script, [x, y]))


def mark(page, *eyes):
    with page.expect_response(re.compile("check.*eyes=")) as waiting:
        for eye in eyes:
            click_at(page, *eye)
    says(page.locator("#findings"), "rests on the eyes that you marked")
    return waiting.value.json()


def test_a_babys_age_is_named_in_the_verdict_and_does_not_carry_over(page, expect):
    page.locator("#age").select_option(label="Baby under 1")
    upload(page, encoded(hopper()))
    says(page.locator("#verdict"), "Baby under 1")

    upload(page, encoded(astronaut()))
    expect(page.locator('.advice [data-checks~="neutral_expression"]')).to_be_visible()
    assert "Baby" not in text_of(page.locator("#verdict"))
    assert page.locator("#age").input_value() == "icao"

    press(page, "Use “Baby under 1” again")
    says(page.locator("#verdict"), "Baby under 1")


def test_the_page_says_whether_a_photo_is_fine_fine_once_cropped_or_to_retake(page):
    loose = shared("data/london/neutral_front/007_03.jpg").read_bytes()
    press(page, "Use the camera")
    page.wait_for_selector("#live-overlay svg")
    press(page, "Take the photo")
    says(page.locator("#verdict"), "Needs a retake")

    upload(page, loose)
    says(page.locator("#verdict"), "Fine once cropped")
    upload(page, downloaded(page, "Crop")[1])
    says(page.locator("#verdict"), "Fine as it is")


def test_three_downloads_asked_for_at_once_all_arrive(page):
    waiting, names = [], set()
    upload(page, encoded(hopper()))
    page.route(re.compile("api/(crop|export)"), lambda route: waiting.append(route))
    page.on("download", lambda download: names.add(download.suggested_filename))
    for button in ("Crop", "Print sheet", "Record"):
        press(page, button)
    eventually(lambda: page.title() and len(waiting) == 3)
    for route in waiting:
        route.continue_()

    eventually(lambda: page.title() and len(names) == 3)
    assert names == {"applicant-icao.jpg", "applicant-icao-sheet.jpg", "applicant-icao.dg2"}
    eventually(lambda: text_of(page.locator("#download-notes")).count("Saved") == 3)


def test_a_dicom_record_is_written_only_under_a_patient_id(page, expect):
    upload(page, encoded(hopper()))
    page.get_by_label("Record format").select_option("dicom")
    press(page, "Record")
    expect(page.get_by_label("Patient id")).to_be_focused()

    page.get_by_label("Patient id").fill("P-1906")
    assert b"P-1906" in downloaded(page, "Record")[1]


def test_eyes_marked_left_first_on_an_upside_down_photo_give_an_upright_crop(page):
    turned = encoded(np.ascontiguousarray(hopper()[::-1, ::-1]))
    eyes = passframe.check(turned).face.eyes
    upload(page, turned)
    press(page, "Mark the eyes")
    mark(page, *sorted([eyes.image_left, eyes.image_right]))

    assert abs(passframe.check(downloaded(page, "Crop")[1]).face.pose.roll) < 3


def test_the_smaller_of_two_faces_is_cropped_once_marked_and_the_marks_come_off(page, expect):
    pair = encoded(np.hstack([hopper()[:512], astronaut()]))
    eyes = passframe.check(astronaut()).face.eyes
    upload(page, pair)
    press(page, "Mark the eyes")
    mark(page, *((x + 512, y) for x, y in (eyes.image_left, eyes.image_right)))
    crop = downloaded(page, "Crop")[1]

    says(page.locator("#download-notes"), "Saved")
    assert "biggest" not in text_of(page.locator("#download-notes"))
    assert passframe.verify(crop, astronaut())
    with page.expect_response(re.compile("check")) as waiting:
        press(page, "Remove the marks")
    assert waiting.value.json()["face"]["eyes"]["image_left"]["x"] < 512
    expect(page.get_by_text("rests on the eyes")).to_have_count(0)


def test_marking_zooms_in_to_the_pixel(page):
    upload(page, encoded(np.full((1500, 1200, 3), 180, np.uint8)))
    whole = page.locator("#stage image").bounding_box()["width"]
    for _ in range(4):
        press(page, "Zoom in")

    assert page.locator("#stage image").bounding_box()["width"] > 5 * whole
    eyes = mark(page, (540, 750), (660, 750))["face"]["eyes"]
    assert eyes["image_left"] == pytest.approx({"x": 540, "y": 750}, abs=0.7)
    assert eyes["image_right"] == pytest.approx({"x": 660, "y": 750}, abs=0.7)


def test_a_file_that_is_removed_after_its_check_is_still_cropped(page, tmp_path):
    photo = tmp_path / "on-a-card.jpg"
    photo.write_bytes(encoded(hopper()))
    page.set_input_files("#file", photo)
    page.wait_for_selector("#verdict .banner")
    photo.unlink()

    assert Image.open(io.BytesIO(downloaded(page, "Crop")[1])).format == "JPEG"


def test_several_files_wait_their_turn_and_one_that_has_gone_says_so(page, tmp_path):
    files = [tmp_path / name for name in ("first.jpg", "gone.jpg", "last.jpg")]
    for file in files:
        file.write_bytes(encoded(hopper()))
    page.set_input_files("#file", files)
    says(page.locator("#file-name"), "first.jpg")
    says(page.locator("#waiting-files"), "2 more files are waiting")
    files[1].unlink()

    press(page, "Next photo")
    says(page.locator("#verdict"), "moved or removed")
    press(page, "Next photo")
    says(page.locator("#file-name"), "last.jpg")
    assert not text_of(page.locator("#waiting-files"))


def test_a_retake_pushes_no_waiting_file_out(page, tmp_path):
    files = [tmp_path / name for name in ("first.jpg", "waiting.jpg", "retake.jpg")]
    for file in files:
        file.write_bytes(encoded(hopper()))
    page.set_input_files("#file", files[:2])
    page.set_input_files("#file", files[2])
    says(page.locator("#file-name"), "retake.jpg")

    press(page, "Next photo")

    says(page.locator("#file-name"), "waiting.jpg")


def test_a_file_over_the_limit_is_refused_unsent(page):
    page.route("**/api/setup*", lambda route: route.fulfill(json=route.fetch().json() | {"max_bytes": 1000}))
    page.reload()
    page.wait_for_selector("#drop")
    page.set_input_files("#file", as_file(bytes(1001)))

    says(page.locator("#verdict"), "over the limit")


def test_a_camera_that_has_stopped_takes_no_photo(page, expect):
    press(page, "Use the camera")
    page.wait_for_selector("#live-overlay svg")
    page.locator("#video").evaluate(
        "video => { video.srcObject.getTracks()[0].stop(); document.getElementById('capture').click(); }"
    )

    says(page.locator("#verdict"), "The camera has stopped")
    expect(page.locator("#downloads")).to_be_hidden()


def test_each_camera_shot_has_its_own_name(page):
    names = set()
    for _ in range(2):
        press(page, "Use the camera")
        press(page, "Take the photo")
        names.add(downloaded(page, "Crop")[0])

    assert len(names) == 2
