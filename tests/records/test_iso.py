"""ISO/IEC 19794-5 and 39794-5: round trips, known bytes, and ICAO's own ASN.1 modules as the oracle."""

from typing import get_args

import asn1tools
import pytest
from hypothesis import given
from hypothesis import strategies as st

import passframe
from passframe.common import records
from passframe.common.record import PROCESSING, Angles, Declared, EyeColour, FeaturePoint, HairColour, Subject
from passframe.common.records import iso39794
from passframe.common.records.tlv import Node, element, integer, nested
from tests.records.samples import ISO_FORMATS, portrait_file, thumbnail
from tests.support import encoded, shared

IMAGE = encoded(thumbnail())
SIDES = st.integers(1, 65_535)
PLACES = st.integers(0, 65_535)
POINTS = st.builds(
    FeaturePoint, st.sampled_from(["2.1", "2.14", "9.15", "12.1", "12.2", "12.4"]), PLACES, PLACES
)
STEPS = st.sets(st.sampled_from(PROCESSING[:11])).map(
    lambda steps: tuple(sorted(steps, key=PROCESSING.index))
)


def maybe(*values):
    return st.sampled_from([None, *values])


def declarations(codecs, degrees, subject, **more):
    angle = st.none() | degrees
    return st.builds(
        Declared,
        codec=st.sampled_from(codecs),
        width=SIDES,
        height=SIDES,
        colour_space=maybe("rgb24", "yuv422", "grey8"),
        pose=st.builds(Angles, yaw=angle, pitch=angle, roll=angle),
        points=st.lists(POINTS, max_size=5).map(tuple),
        subject=st.builds(Subject, **subject),
        **more,
    )


CODECS = ["jpeg", "jpeg2000", "jpeg2000-lossless"]
EVEN_DEGREES = st.integers(-89, 90).map(lambda half: 2 * half)
TYPES = st.sampled_from(["basic", "full_frontal", "token"])
STATURE = {"height_cm": st.none() | st.integers(1, 255)}
PERSON = {
    "gender": maybe("male", "female", "unknown"),
    "eye_colour": maybe("black", "blue", "brown", "grey", "green", "multi", "pink", "unknown"),
    "hair_colour": maybe("bald", "black", "blonde", "brown", "grey", "white", "red", "unknown"),
}
EDITION_2005 = declarations(CODECS[:2], EVEN_DEGREES, PERSON, image_type=TYPES)
# For each format, everything that it has fields and codes for.
DECLARATIONS = {
    "iso19794": EDITION_2005,
    "dg2": EDITION_2005,
    "iso19794-2011": declarations(CODECS, EVEN_DEGREES, PERSON | STATURE, image_type=TYPES, processing=STEPS),
    "dg2-39794": declarations(
        CODECS,
        st.integers(-180, 180),
        {
            "gender": maybe("male", "female", "other"),
            "eye_colour": maybe(*get_args(EyeColour)),
            "hair_colour": maybe(*get_args(HairColour)),
            **STATURE,
        },
        processing=STEPS,
        **dict.fromkeys(("eye_distance", "head_width", "head_height"), st.none() | PLACES),
    ),
}


@pytest.fixture(scope="module")
def oracle():
    return asn1tools.compile_files(sorted(map(str, shared("samples/asn1").glob("*.asn"))), "der")


def decoded(oracle, block):
    """It must encode to the same bytes too, because decoding skips whatever it does not know."""
    tree = oracle.decode("FaceImageDataBlock", block, check_constraints=True)
    assert oracle.encode("FaceImageDataBlock", tree) == block
    return tree["representationBlocks"][0]


def code(choice):
    return choice[1]["fallback"]


@pytest.mark.parametrize("kind", ISO_FORMATS)
@given(data=st.data(), tail=st.sampled_from([0, 1, 300, 70_000]))
def test_what_is_written_reads_back(kind, data, tail):
    declared, image = data.draw(DECLARATIONS[kind]), IMAGE + bytes(tail)  # each length takes another form

    assert records.read(records.write(kind, declared, image)) == (kind, [(declared, image)])


@pytest.mark.parametrize(
    ("degrees", "byte"), [(None, 0), (0, 1), (2, 2), (5, 4), (180, 91), (-178, 92), (-5, 178), (-2, 180)]
)
def test_pose_byte_is_half_the_angle_plus_one(degrees, byte):
    record = records.write("iso19794", Declared(pose=Angles(pitch=degrees)), IMAGE)

    assert record[28:31] == bytes([0, byte, 0])


def test_2005_fields_lie_at_their_offsets():
    subject = Subject(gender="female", eye_colour="green", hair_colour="red")
    declared = Declared(
        codec="jpeg2000", width=240, height=320, image_type="token", colour_space="rgb24", subject=subject,
        points=(FeaturePoint("12.1", 149, 144),),
    )  # fmt: skip

    record = records.write("iso19794", declared, IMAGE)

    assert record[18:23].hex(" ") == "00 01 02 05 07"
    assert record[34:42].hex(" ") == "01 c1 00 95 00 90 00 00"
    assert record[42:49].hex(" ") == "02 01 00 f0 01 40 01"
    assert record[54:] == IMAGE


@given(DECLARATIONS["dg2-39794"])
def test_any_block_is_der_under_the_official_modules(oracle, declared):
    identity = decoded(oracle, iso39794.write(declared, IMAGE)).get("identityMetadataBlock", {})

    names = {"multi-coloured": "multi", "knownColoured": "dyed"}
    found = [identity.get(key) and code(identity[key]) for key in ("gender", "eyeColour", "hairColour")]
    subject = declared.subject
    assert [names.get(name, name) for name in found] == [
        subject.gender,
        subject.eye_colour,
        subject.hair_colour,
    ]


def test_export_means_the_same_under_the_official_modules(oracle):
    result = passframe.export(portrait_file(), "dg2-39794", subject={"height_cm": 168})
    ours = result.image.declared

    theirs = decoded(oracle, Node.root(result.content).at(0x7F61, 0x7F60, 0x7F2E, 0xA1).value)

    image = theirs["imageRepresentation"][1][1]
    information, identity = image["imageInformation2DBlock"], theirs["identityMetadataBlock"]
    assert image["representationData2D"] == records.unwrap(result.content)
    assert information["imageDataFormat"] == ("code", "jpeg2000Lossy")
    assert code(information["faceImageKind2D"]) == "mrtd"
    assert information["imageSizeBlock"] == {"width": 413, "height": 531}
    assert information["imageFaceMeasurementsBlock"]["imageInterEyeDistance"] == ours.eye_distance
    assert identity["subjectHeight"] == 1680
    assert identity["poseAngleBlock"]["pitchAngleBlock"]["angleValue"] == ours.pose.pitch
    left, right = theirs["landmarkBlocks"]
    assert [code(mark["landmarkKind"][1][1]) for mark in (left, right)] == [
        "mpeg4PointCode-12-01",
        "mpeg4PointCode-12-02",
    ]
    assert left["landmarkCoordinates"][1][1] == {"x": ours.points[0].x, "y": ours.points[0].y}


def test_unknown_extensions_are_skipped_however_deep():
    declared = Declared(codec="jpeg", pose=Angles(yaw=-3))
    block = Node.root(iso39794.write(declared, IMAGE))
    extension = integer(0x80, 1)
    for _ in range(3_000):
        extension = element(0xBE, extension)

    extended = element(
        0x65,
        element(0xA0, block.at(0xA0).value),
        nested((0xA1, 0x30), block.at(0xA1, 0x30).value, extension),
        extension,
    )

    assert records.read(extended).images == [(declared, IMAGE)]


def test_dg2_may_hold_several_faces_and_padding():
    images = [IMAGE, encoded(thumbnail()[:16])]
    groups = [records.write(k, Declared(), i) for k, i in zip(("dg2", "dg2-39794"), images, strict=True)]
    templates = [element(0x7F60, Node.root(group).at(0x7F61, 0x7F60).value) for group in groups]

    content = nested((0x75, 0x7F61), integer(0x02, 2), *templates) + b"\xff" * 40

    assert [image.held.height for image in passframe.inspect(content).images] == [32, 16]
    assert records.unwrap(content) == IMAGE


@pytest.mark.parametrize(
    ("kind", "offset", "bit", "name"),
    [
        ("iso19794", 23, 10, "medical_condition"),
        ("iso19794-2011", 42, 9, "dark_glasses"),
        ("iso19794-2011", 42, 10, "head_covering"),
        ("iso19794-2011", 42, 11, "medical_condition"),
    ],
)
def test_each_edition_has_its_own_property_bits(kind, offset, bit, name):
    record = bytearray(records.write(kind, Declared(codec="jpeg"), encoded(thumbnail())))
    record[offset : offset + 3] = (1 | 1 << bit).to_bytes(3)

    assert records.read(bytes(record)).images[0].declared.properties == (name,)


@pytest.mark.parametrize("kind", ["iso19794", "dg2"])
def test_lengths_that_are_stated_short_lose_nothing_of_the_image(kind):
    image = encoded(thumbnail())
    record = bytearray(records.write(kind, Declared(codec="jpeg"), image))
    for field in (record.index(b"FAC\0") + offset for offset in (8, 14)):
        record[field : field + 4] = (int.from_bytes(record[field : field + 4]) - 8).to_bytes(4)

    assert records.unwrap(bytes(record) + bytes(20)) == image


def test_points_outside_the_image_are_a_mismatch():
    points = (FeaturePoint("12.1", 24, 5), FeaturePoint("12.2", 23, 31))

    (image,) = passframe.inspect(records.write("iso19794", Declared(points=points), IMAGE)).images

    assert image.mismatches == ("It declares feature points outside the image: 12.1.",)
