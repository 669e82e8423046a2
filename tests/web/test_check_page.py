"""Checking a photo, in a real browser."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image

import passframe
from tests.support import astronaut, encoded, hopper, shared
from tests.web.support import MARKUP, downloaded, fits_its_window, press, upload


def preview_of(page):
    url = page.locator("#stage image").get_attribute("href")
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))


def test_a_photo_gets_its_verdict_overlay_and_advice_with_failures_first(page, expect, served):
    photo, addresses = encoded(astronaut()), []
    page.on("request", lambda request: addresses.append(request.url))
    page.reload()
    page.wait_for_selector("#drop")
    upload(page, photo, MARKUP)

    report = passframe.check(photo)
    expect(page.locator("#verdict strong")).to_have_text("Fail")
    expect(page.locator(".advice p").first).to_have_text(report.problems[0].advice)
    outcomes = page.locator(".advice .badge").all_inner_texts()
    assert outcomes == sorted(outcomes, key=lambda word: word != "Fail")
    expect(page.locator('#stage [data-part="iris"]')).to_have_count(2)
    expect(page.locator("#file-name")).to_contain_text(MARKUP)
    expect(page.locator(".measures table")).to_be_hidden()
    page.locator(".measures > summary").press("Enter")
    expect(page.locator(".measures tbody tr:not(.measure):visible")).to_have_count(len(report.findings))
    page.locator(".measures tbody summary").first.click()
    expect(page.locator(".members:visible")).to_contain_text("weight")
    assert all(url.startswith((f"http://{served.address['web']}/", "data:")) for url in addresses)


def test_a_dropped_photo_is_judged_again_for_each_document_and_age(page, expect):
    script = """bytes => {
        const dragged = new DataTransfer();
        dragged.items.add(new File([new Uint8Array(bytes)], "a.jpg"));
        return dragged;
    }"""
    page.dispatch_event(
        "#drop", "drop", {"dataTransfer": page.evaluate_handle(script, list(encoded(hopper())))}
    )
    glasses = page.locator('.advice [data-checks~="glasses"]')
    expect(page.locator("#verdict strong")).to_have_text("Fail")
    expect(glasses).to_have_count(0)

    page.get_by_label("Document").select_option("us")
    expect(glasses).to_have_count(1)
    page.locator("#age").select_option(label="Baby under 1")
    expect(page.locator("#verdict")).to_contain_text("waives")


def test_the_crop_the_sheet_and_a_chip_record_download(page, expect):
    photo = encoded(hopper())
    upload(page, photo)

    assert downloaded(page, "Crop") == ("applicant-icao.jpg", passframe.crop(photo).content)
    expect(page.locator("#download-notes")).to_contain_text("The crop fails")
    assert downloaded(page, "Print sheet")[1] == passframe.crop(photo, sheet=True).content
    name, record = downloaded(page, "Record")
    assert name == "applicant-icao.dg2"
    assert passframe.check(record).face


def test_a_photo_without_margin_is_padded_only_when_the_clerk_says_so(page, expect):
    upload(page, encoded(hopper()[90:, 150:]))
    press(page, "Crop")
    expect(page.locator("#question")).to_contain_text("lacks the margin")

    assert downloaded(page, "Pad with grey")[1].startswith(b"\xff\xd8")


def test_records_and_turned_photos_show_upright(page):
    exif = Image.Exif()
    exif[0x0112] = 6
    files = {kind: passframe.export(hopper(), kind).content for kind in ("dg2", "dicom")}
    files["jp2"] = encoded(hopper(), "JPEG2000", quality_layers=[20])
    files["turned"] = encoded(np.ascontiguousarray(np.rot90(hopper())), exif=exif)
    for name, content in files.items():
        upload(page, content, name)
        source = passframe.check(content).source

        assert preview_of(page).size == (source.width, source.height), name
        assert source.height > source.width


def test_a_heic_photo_shows(page):
    upload(page, min(shared("samples/heic").glob("*.hei[cf]")).read_bytes(), "phone.heic")

    assert preview_of(page).format == "JPEG"


def test_a_bad_file_says_why_and_leaves_nothing_of_the_last_applicant(page, expect):
    upload(page, encoded(hopper()))
    upload(page, b"not a photo")

    expect(page.locator("#verdict")).to_contain_text("not an image")
    for gone in ("#stage", "#downloads", "#duplicates"):
        expect(page.locator(gone)).to_be_hidden()


def test_with_no_face_two_clicks_mark_the_eyes_and_the_check_goes_on(page, expect):
    upload(page, encoded(np.full((1500, 1200, 3), 180, np.uint8)))
    expect(page.locator("#verdict")).to_contain_text("No face was found")
    box = page.locator("#stage image").bounding_box()
    with page.expect_response(re.compile("eyes=")) as waiting:
        for across in (0.4, 0.6):
            page.mouse.click(box["x"] + across * box["width"], box["y"] + 0.45 * box["height"])

    eyes = waiting.value.json()["face"]["eyes"]
    assert eyes["image_left"] == pytest.approx({"x": 480, "y": 675}, abs=6)
    assert eyes["image_right"] == pytest.approx({"x": 720, "y": 675}, abs=6)
    assert downloaded(page, "Crop")[1].startswith(b"\xff\xd8")
    press(page, "Search for duplicates")
    expect(page.locator("#decision")).to_contain_text("Nobody else is enrolled yet")


def test_the_eyes_can_be_marked_with_the_keyboard(page):
    upload(page, encoded(np.full((400, 400, 3), 180, np.uint8)))
    with page.expect_response(re.compile("eyes=")) as waiting:
        for key in ["Shift+ArrowLeft", "Enter", "Shift+ArrowRight", "Shift+ArrowRight", "ArrowUp", "Enter"]:
            page.keyboard.press(key)

    eyes = waiting.value.json()["face"]["eyes"]
    assert eyes == {"image_left": {"x": 180, "y": 200}, "image_right": {"x": 220, "y": 198}}


def test_the_camera_guides_captures_and_then_stops(page, expect):
    press(page, "Use the camera")
    expect(page.locator("#verdict strong")).to_have_text("Not ready yet")
    expect(page.locator('#live-overlay [data-part="face"]')).to_have_count(1)
    track = page.locator("#video").evaluate_handle("video => video.srcObject.getTracks()[0]")
    press(page, "Take the photo")

    expect(page.locator("#verdict")).to_contain_text("The crop breaks")
    assert preview_of(page).size == (512, 600)
    assert track.evaluate("track => track.readyState") == "ended"


def test_on_a_phone_nothing_overflows_and_the_verdict_is_in_view(page, expect):
    page.set_viewport_size({"width": 360, "height": 640})
    upload(page, encoded(hopper()), "x" * 200)

    expect(page.locator("#verdict")).to_be_in_viewport()
    page.locator(".measures > summary").click()
    assert fits_its_window(page)


def test_the_page_follows_the_chosen_language_right_to_left(page, expect):
    page.set_viewport_size({"width": 360, "height": 640})
    page.get_by_label("Language").select_option("ar")
    expect(page.locator("#choose")).to_have_text("اختيار صورة")
    photo = encoded(hopper())
    upload(page, photo)

    expect(page.locator("html")).to_have_attribute("dir", "rtl")
    expect(page.locator(".advice")).to_contain_text(
        passframe.check(photo, lang="ar").finding("head_covering").advice
    )
    assert fits_its_window(page)
