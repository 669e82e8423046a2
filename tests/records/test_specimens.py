"""Public specimens read as their sources describe them."""

import hashlib

import pytest

import passframe
from passframe.common import records
from passframe.common.record import Angles, Declared, FeaturePoint, Held
from tests.support import hopper, shared

SILVER = Held("JPEG2000", 413, 531, 15_000)
FACES = {
    "dg2/icao_39794_silver_all_fields.dg2": ("dg2-39794", SILVER, "53e1cbbf9194c2ab"),
    "dg2/icao_39794_silver_mandatory.dg2": ("dg2-39794", SILVER, "53e1cbbf9194c2ab"),
    "records/gmrtd_39794_mandatory.bdb": ("iso39794", SILVER, "53e1cbbf9194c2ab"),
    "dg2/bsi2008_mustermann_19794.dg2": ("dg2", Held("JPEG2000", 413, 531, 14_999), "45f7dcc68564616f"),
    "dg2/nl2006_meulendijk_19794.dg2": ("dg2", Held("JPEG2000", 449, 598, 13_701), "082c0d22432da5ad"),
}
# The header of the mock device's Face.iso in mosip/mosip-mock-services. Its image shows a real person.
MOSIP_HEADER = bytes.fromhex(
    "46414300303330000001060f0001000000000105fe07e60c1c0d290d022205000000000150"
    "000100010000ff0000000000000000000000000000010200f001400000010001000105c6"
)


def specimen(name):
    return shared(f"samples/{name}").read_bytes()


def only_image(name):
    (image,) = passframe.inspect(specimen(name)).images
    return image


@pytest.mark.parametrize("name", FACES)
def test_specimen_holds_its_known_image(name):
    kind, held, digest = FACES[name]

    assert passframe.inspect(specimen(name)).format == kind
    assert only_image(name).held == held
    assert hashlib.sha256(records.unwrap(specimen(name))).hexdigest().startswith(digest)


@pytest.mark.parametrize("name", FACES)
def test_specimen_is_checked_like_the_photo_in_it(name):
    report = passframe.check(specimen(name))

    assert report.finding("single_face").outcome == "pass"
    alone = passframe.check(records.unwrap(specimen(name)))
    differing = {
        own.check for own, other in zip(report.findings, alone.findings, strict=True) if own != other
    }
    # The rules for a submitted file do not hold the image inside a record; its shape is still judged.
    assert differing == {"image_format"}
    assert report.finding("image_format").measures == (alone.finding("image_format").measure("aspect"),)


@pytest.mark.parametrize("name", FACES)
def test_specimen_matches_the_photo_in_it_and_no_stranger(name):
    own = passframe.verify(specimen(name), records.unwrap(specimen(name)))

    assert (own.decision, own.distance) == ("match", pytest.approx(0, abs=1e-3))
    assert passframe.verify(specimen(name), hopper()).decision != "match"


def test_all_fields_silver_declares_what_icao_put_in_it():
    image = only_image("dg2/icao_39794_silver_all_fields.dg2")
    declared, subject = image.declared, image.declared.subject

    assert (declared.width, declared.height, declared.eye_distance) == (572, 731, 150)
    assert (subject.gender, subject.eye_colour, subject.hair_colour) == ("female", "blue", "brown")
    assert declared.pose == Angles(yaw=2, pitch=3, roll=1)
    assert (declared.quality, declared.captured) == ((99,), "2024-01-20T13:23:09.908")
    assert declared.points == (FeaturePoint("2.11", 90, 22),)
    assert image.mismatches == ("It declares 572×731 pixels and holds 413×531.",)


def test_wrapping_the_silver_face_gives_the_mandatory_silver_file():
    silver = specimen("dg2/icao_39794_silver_mandatory.dg2")

    assert records.write("dg2-39794", Declared(codec="jpeg2000"), specimen("jp2/silver_face.jp2")) == silver
    assert records.read(silver).images[0].declared == Declared(codec="jpeg2000")


def test_german_specimen_misstates_its_size():
    image = only_image("dg2/bsi2008_mustermann_19794.dg2")

    assert (image.declared.image_type, image.declared.points) == ("full_frontal", ())
    assert image.mismatches == ("It declares 337×449 pixels and holds 413×531.",)


@pytest.mark.parametrize("name", ["dg2/bsi2008_mustermann_19794.dg2", "dg2/nl2006_meulendijk_19794.dg2"])
def test_our_dg2_frames_a_record_as_the_national_specimens_do(name):
    """Up to the face's own fields: the templates, the record's header and every length."""
    declared, image = records.read(specimen(name)).images[0]

    assert records.write("dg2", declared, image)[:58] == specimen(name)[:58]
    assert records.unwrap(specimen(name)[38:]) == image


def test_logo_record_misstates_its_codec_and_shows_no_face():
    name = "records/gmrtd_19794_2005_logo.fac"
    image = only_image(name)

    assert (image.declared.image_type, image.held) == ("token", Held("JPEG", 148, 70, 5145 - 46))
    assert image.mismatches == ("It declares JPEG2000 and holds JPEG.",)
    assert passframe.check(specimen(name)).finding("single_face").value == 0


def test_mosip_header_reads():
    image = specimen("jp2/silver_face.jp2").ljust(67_014, b"\0")

    contents = records.read(MOSIP_HEADER + image)

    ((declared, held),) = contents.images
    assert (contents.format, held) == ("iso19794-2011", image)
    assert (declared.captured, declared.quality, declared.points) == ("2022-12-28T13:41:13.546", (80,), ())
    assert (declared.image_type, declared.codec) == ("full_frontal", "jpeg2000-lossless")
    assert (declared.width, declared.height, declared.colour_space) == (240, 320, "rgb24")
