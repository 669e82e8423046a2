"""What goes into an exported record."""

import math
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import passframe
from passframe import PassframeError, Subject
from passframe.common.photo import decode
from passframe.common.profiles import load_profile, profile_names
from passframe.common.record import Declared
from passframe.common.records.fitting import fitted_record
from tests.records.samples import FORMATS, difference, pixels_of, portrait, portrait_file
from tests.support import encoded, hopper, shared
from training.datasets import samples


@cache
def exported(kind, profile="icao", **options):
    return passframe.export(portrait_file(), kind, profile, **options)


def reason_for(*arguments, **options):
    with pytest.raises(PassframeError) as caught:
        passframe.export(*arguments, **options)
    return caught.value.reason


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("codec", ["jpeg", "jpeg2000"])
def test_record_holds_the_profiles_crop_and_declares_it_truly(kind, codec):
    result = exported(kind, codec=codec)

    inspection = passframe.inspect(result.content)
    assert (inspection.format, len(inspection.images)) == (kind, 1)
    (image,) = inspection.images
    assert image == result.image
    assert (image.declared.codec, image.held.format, image.mismatches) == (codec, codec.upper(), ())
    assert kind == "dicom" or image.declared.subject == Subject()  # DICOM must name a patient and a study
    assert (
        difference(pixels_of(result.content), decode(passframe.crop(portrait_file()).content)[1].pixels) < 6
    )


@pytest.mark.parametrize("kind", ["iso19794", "dicom"])
def test_lossless_keeps_every_pixel_of_the_crop(kind):
    crop = passframe.crop(portrait_file(), format="PNG").content

    assert np.array_equal(
        pixels_of(exported(kind, codec="jpeg2000-lossless").content), decode(crop)[1].pixels
    )


@pytest.mark.parametrize("kind", ["iso19794-2011", "dg2", "dg2-39794"])
def test_eye_points_lie_where_the_eyes_are_found_afresh(detector, kind):
    result = exported(kind)

    eyes = detector.detect(result.content).face.eyes
    points = {point.code: (point.x, point.y) for point in result.image.declared.points}
    assert math.dist(points["12.1"], eyes.image_right) < 3  # the subject's own left eye
    assert math.dist(points["12.2"], eyes.image_left) < 3


def test_token_has_its_fixed_size_and_eye_positions():
    declared = exported("dg2", "token").image.declared

    assert (declared.image_type, declared.width, declared.height) == ("token", 240, 320)
    assert [(point.x, point.y) for point in declared.points] == [(149, 144), (90, 144)]


@pytest.mark.parametrize(("profile", "image_type"), [("icao", "full_frontal"), ("us", "basic")])
def test_only_a_crop_of_icaos_shape_is_declared_full_frontal(profile, image_type):
    assert exported("dg2", profile).image.declared.image_type == image_type


@pytest.mark.parametrize(("tilt", "pan"), [("30", "30"), ("-30", "-30")])
def test_pose_has_isos_signs(tilt, pan):
    """The set counts up and image-left as positive; ISO counts down and image-right."""
    shared("data/pointing04")
    sample = samples("pointing04", "train", tilt_deg=tilt, pan_deg=pan)[0]

    pose = passframe.export(sample.path, "dg2-39794", "token").image.declared.pose

    assert pose.pitch * int(tilt) < 0
    assert pose.yaw * int(pan) < 0


def test_pose_that_was_not_measured_is_left_unspecified():
    pose = exported("dg2", "token", engine="cascade").image.declared.pose

    assert (pose.yaw, pose.pitch, pose.roll) == (None, None, 0)


@pytest.mark.parametrize("kind", ["dg2", "dg2-39794"])
def test_dg2_fills_a_chips_usual_room_by_default(kind):
    assert 17_500 < len(exported(kind).content) <= 18_000


@pytest.mark.parametrize("profile", [name for name in profile_names() if "-" not in name])
def test_every_documents_crop_fits_a_chip_with_its_shape_and_resolution(profile):
    result = passframe.export(portrait_file(), "dg2", profile, pad=True)

    rules, held = load_profile(profile), result.image.held
    assert len(result.content) <= 18_000
    assert held.width / held.height == pytest.approx(rules.crop.width / rules.crop.height, abs=0.002)
    assert result.report.finding("eye_distance").outcome == "pass"


def test_tight_budget_takes_the_small_crop_and_a_wide_one_the_full():
    large = np.repeat(np.repeat(portrait(), 2, axis=0), 2, axis=1)

    sizes = [passframe.export(large, "dg2", max_bytes=budget).image.held.width for budget in (18_000, 60_000)]

    assert sizes == [413, 827]


@settings(max_examples=30)
@given(st.sampled_from(FORMATS), st.sampled_from(["jpeg", "jpeg2000"]), st.integers(3_000, 6_000))
def test_any_reachable_budget_is_kept_and_mostly_used(kind, codec, budget):
    image = Image.fromarray(hopper()).resize((150, 180))
    if kind == "cbeff":  # the same image takes a third more in base64, inside 500 bytes of XML
        budget = budget * 4 // 3 + 500

    record = fitted_record(kind, Declared(codec=codec, width=150, height=180), image, budget)

    assert 0.93 * budget < len(record) <= budget


@pytest.mark.parametrize("codec", ["jpeg", "jpeg2000", "jpeg2000-lossless"])
def test_budget_that_would_ruin_the_face_is_refused(codec):
    assert reason_for(portrait_file(), "dg2", codec=codec, max_bytes=3_000) == "FILE_SIZE_UNREACHABLE"


def test_compression_past_that_of_real_chips_is_warned_of():
    assert any("compressed" in warning for warning in exported("dg2", max_bytes=8_000).warnings)
    assert not any("compressed" in warning for warning in exported("dg2").warnings)


def test_failing_photo_is_written_with_its_verdict():
    result = passframe.export(np.asarray(Image.fromarray(portrait()).reduce(4)), "dg2")

    assert result.verdict == "fail"
    assert "fails the profile icao" in result.warnings[0]
    assert "eye_distance" in result.warnings[0]
    assert any("enlarged" in warning for warning in result.warnings)
    assert passframe.inspect(result.content).format == "dg2"


def test_field_that_the_format_lacks_is_warned_of():
    result = exported("dg2", subject=Subject(gender="female", eye_colour="hazel", name="Hopper^Grace"))

    assert result.image.declared.subject == Subject(gender="female")
    assert "no field or code for the given eye_colour, name" in result.warnings[-1]


def test_exporting_a_record_again_keeps_its_lossy_history_but_no_personal_field():
    first = exported("dicom", codec="jpeg2000-lossless", subject=Subject(name="Hopper^Grace"))

    again = passframe.export(first.content, "dicom", codec="jpeg2000-lossless", pad=True).image.declared

    assert (again.lossy, again.subject.name) == (True, None)
    assert again.subject.id != first.image.declared.subject.id


@pytest.mark.parametrize(("kind", "twice"), [("JPEG", True), ("PNG", False)])
def test_second_lossy_compression_is_declared(kind, twice):
    declared = passframe.export(encoded(hopper(), kind), "dg2-39794", "token").image.declared

    assert ("multiply_compressed" in declared.processing) == twice


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"format": "DG3"}, "UNKNOWN_FORMAT"),
        ({"codec": "png"}, "UNKNOWN_CODEC"),
        ({"max_bytes": 0}, "BAD_BUDGET"),
        ({"max_bytes": 2**32}, "BAD_BUDGET"),
        ({"subject": {"sex": "female"}}, "BAD_SUBJECT"),
        ({"subject": Subject(gender="F")}, "BAD_SUBJECT"),
        ({"subject": {"height_cm": 1680}}, "BAD_SUBJECT"),
        ({"subject": {"name": "M\udcfcller"}}, "BAD_SUBJECT"),
        ({"photo": np.full((200, 200, 3), 200, np.uint8)}, "NO_FACE"),
    ],
)
def test_bad_request_is_refused(options, reason):
    assert reason_for(**{"photo": portrait_file(), "format": "dg2"} | options) == reason
