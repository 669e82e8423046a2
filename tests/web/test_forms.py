"""A multipart form does what a raw body and a query do."""

import pytest
from urllib3 import encode_multipart_formdata

from passframe.common.photo import MAX_BYTES
from tests.records.samples import portrait_file
from tests.support import encoded, hopper
from tests.web.support import ask

PHOTO = ("é.jpg", encoded(hopper()), "image/jpeg")


def post(served, path, *fields, cut=None, headers=None):
    body, content_type = encode_multipart_formdata(fields)
    return ask(served, "POST", path, body[:cut], {"content-type": content_type} | (headers or {}))


@pytest.mark.parametrize("name", ["photo", "file"])
def test_a_form_gives_the_raw_bodys_report(served, name):
    raw = ask(served, "POST", "/api/check?profile=uk&crop=true&lang=fr", PHOTO[1])

    form = post(served, "/api/check?crop=true", ("profile", "uk"), (name, PHOTO), ("lang", "fr"))

    assert (form.status, form.json) == (200, raw.json)


def test_a_form_enrols_under_its_id(served):
    photo = ("photo", ("a.jpg", portrait_file()))

    assert post(served, "/api/enroll", photo, ("id", "Zoë 5%"), ("unless_duplicate", "false")).status == 200
    assert ask(served, "DELETE", "/api/person", headers={"passframe-id": "Zo%C3%AB%205%25"}).json["deleted"]
    assert post(served, "/api/enroll", photo, ("id", "a"), headers={"passframe-id": "b"}).reason == "BAD_ID"


@pytest.mark.parametrize(
    ("fields", "cut", "reason", "cause"),
    [
        ([("profile", "uk")], None, "BAD_FORM", "no file"),
        ([("photo", PHOTO), ("other", PHOTO)], None, "BAD_FORM", "more than one file"),
        ([("photo", PHOTO)], -200, "BAD_FORM", "cut short"),
        ([("photo", PHOTO[1])], None, "BAD_FORM", "no file name"),
        ([("photo", PHOTO), ("profil", "uk")], None, "BAD_QUERY", "profil"),
        ([("photo", PHOTO), ("crop", "on")], None, "BAD_QUERY", "crop"),
        ([("photo", PHOTO), ("profile", "us")], None, "BAD_QUERY", "twice"),
    ],
)
def test_a_bad_form_is_refused_with_its_cause(served, fields, cut, reason, cause):
    answer = post(served, "/api/check?profile=uk", *fields, cut=cut)

    assert (answer.status, answer.reason) == (400, reason)
    assert cause in answer.json["error"]["cause"]


@pytest.mark.parametrize(("excess", "reason"), [(0, "UNREADABLE_IMAGE"), (1, "IMAGE_TOO_LARGE")])
def test_the_limit_is_the_photos_and_not_the_forms(served, excess, reason):
    assert post(served, "/api/check", ("photo", ("a", bytes(MAX_BYTES + excess)))).reason == reason


@pytest.mark.parametrize("profile", ["icao", "token"])
def test_auto_judges_the_crop_of_a_loose_photo(served, profile):
    auto, crop = (
        ask(served, "POST", f"/api/check?profile={profile}&crop={how}", portrait_file())
        for how in ("auto", "1")
    )

    assert auto.json["crop"] == crop.json["crop"] is not None
    assert auto.json["problems"] == crop.json["problems"]
