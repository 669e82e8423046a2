"""DICOM against dicom3tools' validator and dcmtk, both ways."""

import io
import subprocess
from datetime import date

import numpy as np
import pydicom
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import passframe
from passframe import PassframeError, Subject
from passframe.common import records
from passframe.common.photo import decode
from passframe.common.record import Declared
from tests.records.samples import dicom_of, difference, pixels_of, portrait_file, thumbnail
from tests.support import encoded, hopper, program, shared

NAMES = ["Hopper^Grace", "Müller-Łącka^Zoë", "Yamada^Tarou=山田^太郎=やまだ^たろう", "قباني^نزار"]


def run(name, *arguments):
    command = [program(name), *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    assert done.returncode == 0, done.stdout
    return done.stdout


def shown_by_dcmtk(file):
    run("dcmj2pnm", file, file.with_suffix(".pnm"))
    return np.asarray(Image.open(file.with_suffix(".pnm")).convert("RGB"))


def wrapped(subject):
    declared = Declared(codec="jpeg", width=24, height=32, subject=subject)
    return records.write("dicom", declared, encoded(thumbnail()))


@pytest.mark.parametrize("codec", ["jpeg", "jpeg2000", "jpeg2000-lossless", "uncompressed"])
@pytest.mark.parametrize("name", [None, NAMES[2]])
def test_validator_finds_no_error_in_an_export(tmp_path, codec, name):
    subject = name and Subject(name=name, id="Å-1", gender="male", birth_date="1980-02-29")
    passframe.export(portrait_file(), "dicom", codec=codec, subject=subject).save(tmp_path / "a.dcm")

    lines = run("dciodvfy", tmp_path / "a.dcm").splitlines()

    assert "VLPhotographicImage" in lines
    assert not [line for line in lines if "Error" in line]
    assert "=VLPhotographicImageStorage" in run("dcmdump", tmp_path / "a.dcm")


@pytest.mark.parametrize("name", NAMES)
def test_names_in_any_script_are_valid_and_reach_dcmtk(tmp_path, name):
    (file := tmp_path / "a.dcm").write_bytes(wrapped(Subject(name=name)))

    assert "Error" not in run("dciodvfy", file)
    assert f"[{name}]" in run("dcmdump", "+U8", "+L", "+P", "PatientName", file)


def test_dcmtk_decodes_our_pixels(tmp_path):
    result = passframe.export(portrait_file(), "dicom")
    result.save(tmp_path / "a.dcm")

    assert difference(shown_by_dcmtk(tmp_path / "a.dcm"), pixels_of(result.content)) < 1


@pytest.mark.parametrize("codec", ["jpeg2000", "jpeg2000-lossless"])
def test_pydicom_decodes_our_jpeg_2000(codec):
    content = passframe.export(portrait_file(), "dicom", codec=codec).content

    assert np.array_equal(pydicom.dcmread(io.BytesIO(content)).pixel_array, pixels_of(content))


@pytest.mark.parametrize(
    ("flags", "kind", "options"),
    [
        (["-vlp"], "JPEG", {}),
        (["-sc"], "JPEG", {"subsampling": "4:4:4"}),
        (["-nsc"], "JPEG", {"progressive": True}),
        (["-vlp", "-i", "BMP"], "BMP", {}),
    ],
)
def test_img2dcm_output_is_checked_like_its_photo(tmp_path, flags, kind, options):
    (photo := tmp_path / "photo").write_bytes(encoded(hopper(), kind, **options))

    run("img2dcm", *flags, photo, tmp_path / "a")

    assert np.array_equal(pixels_of((tmp_path / "a").read_bytes()), decode(photo.read_bytes())[1].pixels)
    assert passframe.check(tmp_path / "a").finding("single_face").outcome == "pass"


@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize(
    "command",
    [
        "dcmconv +ti",  # implicit VR
        "dcmconv +tb",  # big endian
        "dcmconv +td",  # deflated
        "dcmconv -F +ti",  # with no preamble
        "dcmconv -F +te",
        "dcmcrle",
        "dcmcjpeg +e1",  # lossless
        "dcmcjpeg +eb",  # baseline
        "dcmcjpeg +eb +cr",  # baseline, with no colour transform
    ],
)
def test_every_transfer_syntax_shows_what_dcmtk_shows(tmp_path, command, grey):
    pixels = thumbnail()[..., 1] if grey else thumbnail()
    (tmp_path / "a").write_bytes(dicom_of(pixels, "MONOCHROME2" if grey else "RGB"))

    run(*command.split(), tmp_path / "a", tmp_path / "b")

    assert difference(pixels_of((tmp_path / "b").read_bytes()), shown_by_dcmtk(tmp_path / "b")) < 1


@pytest.mark.parametrize("command", ["dcmcjpeg", "dcmcjpls", "dcmcrle"])
def test_luma_and_chroma_in_a_lossless_syntax_show_their_colours(tmp_path, command):
    stored = np.asarray(Image.fromarray(thumbnail()).convert("YCbCr"))
    (tmp_path / "a").write_bytes(dicom_of(stored, "YBR_FULL"))

    run(command, tmp_path / "a", tmp_path / "b")

    assert difference(pixels_of((tmp_path / "b").read_bytes()), thumbnail()) < 1.5


def test_syntax_that_cannot_be_decoded_is_named():
    video = dicom_of(thumbnail(), "RGB").replace(
        b"\x14\x001.2.840.10008.1.2.1\0", b"\x18\x001.2.840.10008.1.2.4.100\0"
    )

    with pytest.raises(PassframeError, match="MPEG2") as caught:
        passframe.check(video)

    assert caught.value.reason == "UNSUPPORTED_RECORD"


@pytest.mark.parametrize(
    ("stored", "kind", "attributes", "shown"),
    [
        (np.uint8([[0, 55]]), "MONOCHROME1", {}, [255, 200]),
        (np.uint16([[1024, 4095]]), "MONOCHROME2", {"BitsStored": 12}, [64, 255]),
        (np.int16([[-32768, 0]]), "MONOCHROME2", {}, [0, 128]),
        (np.uint16([[100, 900]]), "MONOCHROME2", {"WindowCenter": 500, "WindowWidth": 200}, [0, 255]),
        (np.uint8([[[90, 128, 128], [10, 128, 128]]]), "YBR_FULL", {}, [90, 10]),
        (np.uint16([[[0x4000] * 3, [0xFFFF] * 3]]), "RGB", {}, [64, 255]),
    ],
)
def test_stored_values_show_as_a_viewer_would_show_them(stored, kind, attributes, shown):
    assert pixels_of(dicom_of(stored, kind, **attributes)).tolist() == [[[value] * 3 for value in shown]]


def test_colour_planes_are_interleaved():
    planes = thumbnail().transpose(2, 0, 1).tobytes()

    assert np.array_equal(
        pixels_of(dicom_of(thumbnail(), "RGB", PlanarConfiguration=1, PixelData=planes)), thumbnail()
    )


@pytest.mark.parametrize("command", ["dcmconv", "dcmcrle", "dcmcjpeg +e1"])
def test_first_frame_is_used(tmp_path, command):
    (tmp_path / "a").write_bytes(dicom_of(np.stack([thumbnail(), 255 - thumbnail()]), "RGB"))

    run(*command.split(), tmp_path / "a", tmp_path / "b")

    assert np.array_equal(pixels_of((tmp_path / "b").read_bytes()), thumbnail())


@pytest.mark.parametrize("command", ["dcmconv", "dcmcjpeg +e1"])
def test_icc_profile_is_applied_as_in_a_photo(tmp_path, command):
    with Image.open(shared("samples/colour/adobe_rgb_xmp_test.jpg")) as image:
        profile = image.info["icc_profile"]
    (tmp_path / "a").write_bytes(dicom_of(thumbnail(), "RGB", ICCProfile=profile))

    run(*command.split(), tmp_path / "a", tmp_path / "b")

    expected = pixels_of(encoded(thumbnail(), "PNG", icc_profile=profile))
    assert (
        difference(pixels_of((tmp_path / "b").read_bytes()), expected) < 1 < difference(thumbnail(), expected)
    )


def test_palette_is_applied():
    tables = {"Red": [0xFFFF, 0], "Green": [0, 0x8000], "Blue": [0, 0xFFFF]}
    attributes = {f"{c}PaletteColorLookupTableData": np.uint16(t).tobytes() for c, t in tables.items()}
    attributes |= {f"{colour}PaletteColorLookupTableDescriptor": [2, 0, 16] for colour in tables}

    shown = pixels_of(dicom_of(np.uint8([[0, 1]]), "PALETTE COLOR", **attributes))

    assert shown.tolist() == [[[255, 0, 0], [0, 128, 255]]]


WORDS = st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=7)


@given(
    st.builds(
        Subject,
        name=st.none() | st.tuples(WORDS, WORDS).map("^".join),
        id=WORDS,
        study_uid=st.just("1.2.3"),
        gender=st.sampled_from([None, "male", "female", "other"]),
        birth_date=st.none() | st.dates().map(str),
    )
)
def test_patient_reads_back(subject):
    assert records.read(wrapped(subject)).images[0].declared.subject == subject


@pytest.mark.parametrize(
    "fields",
    [{"name": "A\\B"}, {"name": "é" * 33}, {"name": "^" * 5}, {"id": "A\n"}, {"birth_date": "1981-02-29"}],
)
def test_patient_that_would_make_an_invalid_file_is_refused(fields):
    with pytest.raises(PassframeError) as caught:
        wrapped(Subject(**fields))

    assert caught.value.reason == "BAD_SUBJECT"


def attributes(subject):
    return pydicom.dcmread(io.BytesIO(wrapped(subject)))


def test_photos_without_an_id_never_share_a_patient():
    exports = [passframe.export(portrait_file(), "dicom", subject={"id": id}) for id in (None, " ")]

    one, other = (pydicom.dcmread(io.BytesIO(export.content)).PatientID for export in exports)

    assert len({one, other, ""}) == 3
    assert one in exports[0].warnings[-1]


def test_a_photo_joins_an_order(tmp_path):
    order = Subject(
        id="A1", id_issuer="Hôpital", study_date="2026-03-04", study_uid="1.2.3", accession_number="N7"
    )
    (file := tmp_path / "a.dcm").write_bytes(wrapped(order))

    dataset = attributes(order)

    assert (dataset.IssuerOfPatientID, dataset.AccessionNumber) == ("Hôpital", "N7")
    assert (dataset.StudyDate, dataset.StudyInstanceUID) == ("20260304", "1.2.3")
    assert passframe.inspect(file).images[0].declared.subject == order


def test_only_a_new_study_is_dated_today():
    before = f"{date.today():%Y%m%d}"

    assert before <= attributes(Subject(id="A1")).StudyDate <= f"{date.today():%Y%m%d}"
    assert attributes(Subject(id="A1", study_uid="1.2.3")).StudyDate == ""


@pytest.mark.parametrize(
    ("field", "good", "bad"),
    [
        ("accession_number", "1" * 16, "1" * 17),
        ("study_uid", "1.0.3", "1.02.3"),
        ("study_uid", "1." + "2" * 62, "1." + "2" * 63),
        ("study_date", "2024-02-29", "2026-02-29"),
        ("id_issuer", "A/B", "A\\B"),
    ],
)
def test_the_study_fields_keep_to_the_standard(field, good, bad):
    assert (
        getattr(
            passframe.inspect(wrapped(Subject(id="A1", **{field: good}))).images[0].declared.subject, field
        )
        == good
    )
    with pytest.raises(PassframeError, match="DICOM cannot hold"):
        wrapped(Subject(id="A1", **{field: bad}))


def test_an_order_is_not_joined_under_a_made_up_id():
    with pytest.raises(PassframeError, match="no id was given"):
        wrapped(Subject(study_uid="1.2.3"))


def test_uncompressed_pixels_are_those_of_the_lossless_codec():
    plain, lossless = (
        passframe.export(portrait_file(), "dicom", codec=c) for c in ("uncompressed", "jpeg2000-lossless")
    )

    assert np.array_equal(pydicom.dcmread(io.BytesIO(plain.content)).pixel_array, pixels_of(lossless.content))
    with pytest.raises(PassframeError, match="not written uncompressed"):
        passframe.export(portrait_file(), "dg2", codec="uncompressed")
