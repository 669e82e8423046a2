"""One answer says what to do with a photo, whichever way it was judged."""

import csv
from functools import cache

import pytest
from PIL import Image, ImageFilter

import passframe
from passframe.common.photo import decode
from passframe.services.analyzer.messages import report_from_proto, report_to_proto
from tests.support import encoded, hopper, run, shared
from training.scanner import Scanner


@cache
def loose():
    return Image.open(shared("data/london/neutral_front/044_03.jpg"))


@cache
def finished():
    return passframe.crop(loose().filename, "schengen").content


PHOTOS = {
    "finished": (finished, "as_is"),
    "loose": (lambda: encoded(loose()), "once_cropped"),
    "scanned": (lambda: Scanner(page_mm=(90, 110)).scan(decode(finished())[1].pixels)[0], "once_cropped"),
    "on its side": (lambda: encoded(loose().rotate(90)), "resend"),
    "blurred": (lambda: encoded(loose().filter(ImageFilter.GaussianBlur(8))), "retake"),
    "too tight": (lambda: encoded(loose().crop((400, 300, 950, 1007))), "retake"),
    "faceless": (lambda: encoded(Image.new("RGB", (99, 99))), "retake"),
}


@pytest.mark.parametrize("name", PHOTOS)
def test_the_answer_is_the_same_as_it_is_and_as_cropped(name):
    make, readiness = PHOTOS[name]

    reports = [passframe.check(make(), "schengen", crop=crop) for crop in (False, True)]

    assert [report.readiness for report in reports] == [readiness] * 2
    assert report_from_proto(report_to_proto(reports[0], False)).readiness == readiness


def test_what_cannot_be_measured_needs_a_person():
    assert passframe.check(encoded(loose()), "schengen", engine="cascade").readiness == "review"


@pytest.mark.parametrize(("profile", "eyes"), [("uk", None), ("uk-infant", "227,202,313,207")])
def test_a_report_says_when_it_rests_on_a_childs_rules_or_on_marks(tmp_path, profile, eyes):
    (tmp_path / "a.jpg").write_bytes(encoded(hopper()))
    marks = ["--eyes", eyes] if eyes else []

    result = run("check", tmp_path / "a.jpg", "--profile", profile, *marks, "--csv", tmp_path / "rows.csv")

    with (tmp_path / "rows.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["readiness"], row["child_rules"], row["marked_eyes"]) == ("retake", *[str(bool(eyes))] * 2)
    assert ("rules for a child, eyes marked" in result.stdout) is bool(eyes)
