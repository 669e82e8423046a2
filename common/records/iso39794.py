"""The ISO/IEC 39794-5 face image data block, in ICAO's profile for passports.

This software makes use of the Schema from ISO/IEC 39794-1 and ISO/IEC 39794-5 within modifications permitted
in the relevant ISO/IEC standard (see NOTICE). Tags are implicit: member [n] is 0x80 + n, or 0xA0 + n where
it has members of its own.
"""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from passframe.common.record import (
    PROCESSING,
    Angles,
    Declared,
    EyeColour,
    FeaturePoint,
    Gender,
    HairColour,
    Subject,
)
from passframe.common.records.contents import (
    Contents,
    RecordImage,
    check_image_count,
    code_of,
    timestamp,
)
from passframe.common.records.tlv import Node, element, integer, nested

_Name = TypeVar("_Name")

_FACE_BLOCK, _SEQUENCE = 0x65, 0x30
_IMAGE_2D = (0xA1, 0xA0, 0xA0)  # imageRepresentation, base, imageRepresentation2DBlock
_BASE_FIRST = (0xA0, 0xA0)  # of a landmark's kind, mpeg4FeaturePoint; of its coordinates, Cartesian 2D

_CODECS = {2: "jpeg", 3: "jpeg2000", 4: "jpeg2000-lossless"}
_KINDS = {0: "mrtd"}
_LOSSY = {1: False, 2: True, 3: True}  # no lossy steps, one, more
_COLOUR_SPACES = dict(enumerate(("unknown", "other", "rgb24", "rgb48", "yuv422", "grey8", "grey16")))
_GENDERS: dict[int, Gender] = {1: "other", 2: "male", 3: "female"}
_EYE_COLOURS: dict[int, EyeColour] = {
    0: "unknown", 1: "other", 2: "black", 3: "blue", 4: "brown", 5: "grey", 6: "green", 7: "hazel",
    8: "multi", 9: "pink",
}  # fmt: skip
_HAIR_COLOURS: dict[int, HairColour] = {
    0: "unknown", 1: "other", 2: "bald", 3: "black", 4: "blonde", 5: "brown", 6: "grey", 7: "white",
    8: "red", 9: "dyed",
}  # fmt: skip
_PROPERTIES = (
    "glasses", "moustache", "beard", "teeth_visible", "iris_hidden", "mouth_open", "left_eye_patch",
    "right_eye_patch", "dark_glasses", "biometric_absent", "head_covering",
)  # fmt: skip
_EXPRESSIONS = ("neutral", "smile", "raised_brows", "looking_away", "squinting", "frowning")
# The codes run through MPEG-4's groups 2 to 12, which have this many points each.
_GROUP_SIZES = (14, 14, 6, 4, 4, 1, 10, 15, 10, 6, 4)
_POINTS = dict(
    enumerate(f"{group}.{n + 1}" for group, size in enumerate(_GROUP_SIZES, 2) for n in range(size))
)


def read(content: bytes) -> Contents:
    return read_block(Node.root(content))


def read_block(node: Node) -> Contents:
    """`node` is the block, or one of the two wrappers that a DG2 puts around it."""
    block = node if node.tag == _FACE_BLOCK else node.at(_FACE_BLOCK) or node.at(0xA1, _FACE_BLOCK)
    if not block:
        raise ValueError("it holds no face image block")
    representations = block.at(0xA1).children
    check_image_count(len(representations))
    return Contents("iso39794", [_portrait(representation) for representation in representations])


def _portrait(representation: Node) -> RecordImage:
    image = representation.at(*_IMAGE_2D, 0x80)
    if not image:
        raise ValueError("it holds no 2D image")
    information, identity = representation.at(*_IMAGE_2D, 0xA1), representation.at(0xA8)
    yaw, pitch, roll = (identity.number(0xA6, axis, 0x80) for axis in (0xA0, 0xA1, 0xA2))
    scores = (block.number(0xA1, 0x80) for block in representation.at(0xA3).children)
    declared = Declared(
        codec=_CODECS.get(information.number(0xA0, 0x80) or 0),
        image_type=_name(information.at(0xA1), _KINDS),
        processing=_flags(information.at(0xA2), PROCESSING),
        lossy=_name(information.at(0xA3), _LOSSY),
        width=information.number(0xA7, 0x80),
        height=information.number(0xA7, 0x81),
        head_width=information.number(0xA8, 0x80),
        eye_distance=information.number(0xA8, 0x81),
        head_height=information.number(0xA8, 0x83),
        colour_space=_name(information.at(0xA9), _COLOUR_SPACES),
        captured=timestamp([representation.number(0xA2, tag) for tag in range(0x80, 0x87)]),
        quality=tuple(score for score in scores if score is not None),
        subject=Subject(
            gender=_name(identity.at(0xA0), _GENDERS),
            eye_colour=_name(identity.at(0xA1), _EYE_COLOURS),
            hair_colour=_name(identity.at(0xA2), _HAIR_COLOURS),
            height_cm=round((identity.number(0x83) or 0) / 10) or None,  # it is given in millimetres
        ),
        properties=_flags(identity.at(0xA4), _PROPERTIES),
        expression=_flags(identity.at(0xA5), _EXPRESSIONS),
        pose=Angles(yaw=yaw, pitch=pitch, roll=roll),
        points=tuple(filter(None, map(_point, representation.at(0xA9).children))),
    )
    return RecordImage(declared, image.value)


def _name(node: Node, names: Mapping[int, _Name]) -> _Name | None:
    """ICAO's profile puts a code in an extension block; the base standard may also give it bare."""
    code = node.number(0xA1, 0x80) if node.at(0xA1) else node.number(0x80)
    return None if code is None else names.get(code)


def _flags(node: Node, names: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for tag, name in enumerate(names, 0x80) if node.number(tag))


def _point(landmark: Node) -> FeaturePoint | None:
    code = _name(landmark.at(0xA0, *_BASE_FIRST), _POINTS)
    x, y = (landmark.number(0xA1, *_BASE_FIRST, axis) for axis in (0x80, 0x81))
    return None if code is None or x is None or y is None else FeaturePoint(code, x, y)


def write(declared: Declared, image: bytes) -> bytes:
    representation = element(
        _SEQUENCE,
        integer(0x80, 0),
        nested(_IMAGE_2D, element(0x80, image), element(0xA1, _information(declared))),
        element(0xA8, _identity(declared.subject, declared.pose)),
        element(0xA9, *map(_landmark, declared.points)),
    )
    version = element(0xA0, integer(0x80, 3), integer(0x81, 2019))
    return element(_FACE_BLOCK, version, element(0xA1, representation))


def _information(declared: Declared) -> bytes:
    done = (element(tag, b"\xff") for tag, step in enumerate(PROCESSING, 0x80) if step in declared.processing)
    measures = {0x80: declared.head_width, 0x81: declared.eye_distance, 0x83: declared.head_height}
    return (
        element(0xA0, integer(0x80, code_of(declared.codec, _CODECS)))
        + _coded(0xA1, "mrtd" if declared.image_type == "full_frontal" else None, _KINDS)
        + element(0xA2, *done)
        + element(0xA7, integer(0x80, declared.width), integer(0x81, declared.height))
        + element(0xA8, *(integer(tag, pixels) for tag, pixels in measures.items()))
        + _coded(0xA9, declared.colour_space, _COLOUR_SPACES)
    )


def _identity(subject: Subject, pose: Angles) -> bytes:
    angles = enumerate((pose.yaw, pose.pitch, pose.roll), 0xA0)
    return (
        _coded(0xA0, subject.gender, _GENDERS)
        + _coded(0xA1, subject.eye_colour, _EYE_COLOURS)
        + _coded(0xA2, subject.hair_colour, _HAIR_COLOURS)
        + integer(0x83, subject.height_cm and subject.height_cm * 10)
        + element(0xA6, *(element(axis, integer(0x80, degrees)) for axis, degrees in angles))
    )


def _landmark(point: FeaturePoint) -> bytes:
    kind = nested((0xA0, 0xA0), _coded(0xA0, point.code, _POINTS))
    place = nested((0xA1, *_BASE_FIRST), integer(0x80, point.x), integer(0x81, point.y))
    return element(_SEQUENCE, kind, place)


def _coded(tag: int, name: _Name | None, names: Mapping[int, _Name]) -> bytes:
    return nested((tag, 0xA1), integer(0x80, code_of(name, names)))
