"""ISO/IEC 19794-5 facial records: the 2005 edition of passports, and the 2011 edition that MOSIP uses."""

import io
import struct
from collections.abc import Sequence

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
    unsupported,
)

_VERSION_2005, _VERSION_2011 = b"010\0", b"030\0"
_HEADER = struct.Struct(">4s4sIH")  # "FAC", version, length of the record, number of faces
_LENGTH = struct.Struct(">I")
_POINT = struct.Struct(">BBHH2x")  # type, code, x, y
# Points, gender, eyes, hair, properties, expression, pose, (its uncertainty).
_FACE_2005 = struct.Struct(">HBBB3sH3s3x")
_IMAGE_2005 = struct.Struct(">BBHHB5x")  # type, codec, width, height, colour, (source, device, quality)
_HEADER_2011 = struct.Struct(">3x")  # no certification; no sequence in time
_CAPTURE_2011 = struct.Struct(">H5BH5xB")  # year to millisecond, (the device), number of quality blocks
_QUALITY_2011 = struct.Struct(">B4x")
_FACE_2011 = struct.Struct(">HBBBB3sH3s3x")  # as in 2005, with the height after the hair
# Type, codec, width, height, sampling level, processing, (cross reference), colour, length of the image.
_IMAGE_2011 = struct.Struct(">BBHHBHxBI")
_UNKNOWN_TIME = (0xFFFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFFFF)
_PADDING = b"\0\xff"  # what a chip fills its unused bytes with; no image file ends in either
_MPEG4_POINT = 1
_MAX_POINTS = 1024  # the standard names under 200
_SAMPLING_LEVELS = (180, 240, 300, 370, 480, 610, 750)  # each level's greatest head width, in pixels

_GENDERS: dict[int, Gender] = {1: "male", 2: "female", 0xFF: "unknown"}
_EYE_COLOURS: dict[int, EyeColour] = {
    1: "black", 2: "blue", 3: "brown", 4: "grey", 5: "green", 6: "multi", 7: "pink", 0xFF: "unknown",
}  # fmt: skip
_HAIR_COLOURS: dict[int, HairColour] = {
    1: "bald", 2: "black", 3: "blonde", 4: "brown", 5: "grey", 6: "white", 7: "red", 0xFF: "unknown",
}  # fmt: skip
_IMAGE_TYPES = dict(enumerate(("basic", "full_frontal", "token", "post_processed_frontal")))
_CODECS = dict(enumerate(("jpeg", "jpeg2000", "jpeg2000-lossless", "png")))  # 2005 has the first two
_COLOURS_2005 = dict(enumerate(("rgb24", "yuv422", "grey8", "other"), 1))
_COLOURS_2011 = dict(enumerate(("rgb24", "yuv422", "grey8", "rgb48", "grey16", "other"), 1))
# Masks, from bit 1 up: bit 0 only says that the others were filled in.
_PROPERTIES = (
    "glasses", "moustache", "beard", "teeth_visible", "iris_hidden", "mouth_open", "left_eye_patch",
    "right_eye_patch", "dark_glasses",
)  # fmt: skip
_PROPERTIES_2005 = (*_PROPERTIES, "medical_condition")
_PROPERTIES_2011 = (*_PROPERTIES, "head_covering", "medical_condition")
_EXPRESSIONS_2011 = ("neutral", "smile", "raised_brows", "looking_away", "squinting", "frowning")
_EXPRESSIONS_2005 = dict(enumerate(("neutral", "smile", "open_smile", *_EXPRESSIONS_2011[2:]), 1))


class _Cursor(io.BytesIO):
    def take(self, count: int) -> bytes:
        if count < 0 or len(data := self.read(count)) < count:
            raise ValueError("a length does not fit the bytes that follow it")
        return data

    def numbers(self, layout: struct.Struct) -> tuple[int, ...]:
        """Three-byte fields come as numbers too."""
        fields = layout.unpack(self.take(layout.size))
        return tuple(int.from_bytes(field) if isinstance(field, bytes) else field for field in fields)


def read(content: bytes) -> Contents:
    """Each face's own length is used: writers disagree on what the whole record's length counts."""
    record = _Cursor(content)
    _, version, _, count = _HEADER.unpack(record.take(_HEADER.size))
    if version not in (_VERSION_2005, _VERSION_2011):
        cause = f"The facial record has version {version[:3].decode('latin-1')!r}."
        raise unsupported(cause, "Send the 2005 edition ('010') or the 2011 edition ('030').")
    check_image_count(count)
    if version == _VERSION_2011:
        record.take(_HEADER_2011.size)
    faces = [_Cursor(record.take(record.numbers(_LENGTH)[0] - _LENGTH.size)) for _ in range(count)]
    # Some writers state a length that is a few bytes short, so the last face runs to the record's end.
    faces[-1] = _Cursor(faces[-1].getvalue() + record.read().rstrip(_PADDING))
    if version == _VERSION_2011:
        return Contents("iso19794-2011", [_read_2011(face) for face in faces])
    return Contents("iso19794", [_read_2005(face) for face in faces])


def _read_2005(face: _Cursor) -> RecordImage:
    count, gender, eyes, hair, properties, expression, pose = face.numbers(_FACE_2005)
    points = _read_points(face, count)
    kind, codec, width, height, colour = face.numbers(_IMAGE_2005)
    declared = Declared(
        codec=_CODECS.get(codec),
        width=width or None,
        height=height or None,
        image_type=_IMAGE_TYPES.get(kind),
        colour_space=_COLOURS_2005.get(colour),
        subject=_subject(gender, eyes, hair),
        pose=_angles(pose),
        points=points,
        properties=_flags(properties >> 1, _PROPERTIES_2005),
        expression=(_EXPRESSIONS_2005[expression],) if expression in _EXPRESSIONS_2005 else (),
    )
    return RecordImage(declared, face.read())


def _read_2011(face: _Cursor) -> RecordImage:
    *time, count = face.numbers(_CAPTURE_2011)
    scores = [face.numbers(_QUALITY_2011)[0] for _ in range(count)]
    count, gender, eyes, hair, stature, properties, expression, pose = face.numbers(_FACE_2011)
    points = _read_points(face, count)
    kind, codec, width, height, _, processing, colour, length = face.numbers(_IMAGE_2011)
    declared = Declared(
        codec=_CODECS.get(codec),
        width=width or None,
        height=height or None,
        image_type=_IMAGE_TYPES.get(kind),
        colour_space=_COLOURS_2011.get(colour),
        subject=_subject(gender, eyes, hair, stature),
        pose=_angles(pose),
        points=points,
        properties=_flags(properties >> 1, _PROPERTIES_2011),
        expression=_flags(expression >> 1, _EXPRESSIONS_2011),
        processing=_flags(processing, PROCESSING),
        captured=timestamp(
            [None if n == unknown else n for n, unknown in zip(time, _UNKNOWN_TIME, strict=True)]
        ),
        quality=tuple(score for score in scores if score <= 100),  # 255 is a failure to assess
    )
    return RecordImage(declared, face.take(length))


def _subject(gender: int, eyes: int, hair: int, stature: int = 0) -> Subject:
    return Subject(
        gender=_GENDERS.get(gender),
        eye_colour=_EYE_COLOURS.get(eyes),
        hair_colour=_HAIR_COLOURS.get(hair),
        height_cm=stature or None,
    )


def _flags(mask: int, names: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for bit, name in enumerate(names) if mask >> bit & 1)


def _angles(pose: int) -> Angles:
    """0 is unspecified; 1 to 91 stand for 0 to 180 degrees, and 92 to 180 for -178 to -2."""
    yaw, pitch, roll = (
        2 * (code - (1 if code <= 91 else 181)) if 1 <= code <= 181 else None for code in pose.to_bytes(3)
    )
    return Angles(yaw=yaw, pitch=pitch, roll=roll)


def _read_points(face: _Cursor, count: int) -> tuple[FeaturePoint, ...]:
    if count > _MAX_POINTS:
        raise ValueError(f"it claims {count:,} feature points, and the limit is {_MAX_POINTS:,}")
    points = _POINT.iter_unpack(face.take(count * _POINT.size))
    return tuple(
        FeaturePoint(f"{code >> 4}.{code & 15}", x, y) for kind, code, x, y in points if kind == _MPEG4_POINT
    )


def write_2005(declared: Declared, image: bytes) -> bytes:
    kind, codec, width, height = _image_fields(declared)
    colour = code_of(declared.colour_space, _COLOURS_2005) or 0
    face = (
        _FACE_2005.pack(len(declared.points), *_subject_codes(declared.subject), b"", 0, _pose(declared.pose))
        + _points(declared.points)
        + _IMAGE_2005.pack(kind, min(codec, 1), width, height, colour)  # one code for all JPEG 2000
    )
    return _record(_VERSION_2005, b"", face + image)


def write_2011(declared: Declared, image: bytes) -> bytes:
    subject = (*_subject_codes(declared.subject), declared.subject.height_cm or 0)
    level = sum((declared.head_width or 0) > widest for widest in _SAMPLING_LEVELS)
    processing = sum(1 << PROCESSING.index(step) for step in declared.processing)
    colour = code_of(declared.colour_space, _COLOURS_2011) or 0
    face = (
        _CAPTURE_2011.pack(*_UNKNOWN_TIME, 0)
        + _FACE_2011.pack(len(declared.points), *subject, b"", 0, _pose(declared.pose))
        + _points(declared.points)
        + _IMAGE_2011.pack(*_image_fields(declared), level, processing, colour, len(image))
    )
    return _record(_VERSION_2011, _HEADER_2011.pack(), face + image)


def _record(version: bytes, header_end: bytes, face: bytes) -> bytes:
    rest = header_end + _LENGTH.pack(_LENGTH.size + len(face)) + face
    return _HEADER.pack(b"FAC\0", version, _HEADER.size + len(rest), 1) + rest


def _image_fields(declared: Declared) -> list[int]:
    codes = code_of(declared.image_type, _IMAGE_TYPES), code_of(declared.codec, _CODECS)
    return [field or 0 for field in (*codes, declared.width, declared.height)]


def _subject_codes(subject: Subject) -> tuple[int, int, int]:
    return (
        code_of(subject.gender, _GENDERS) or 0,
        code_of(subject.eye_colour, _EYE_COLOURS) or 0,
        code_of(subject.hair_colour, _HAIR_COLOURS) or 0,
    )


def _pose(pose: Angles) -> bytes:
    """Steps of two degrees. An odd angle goes away from zero, so that a turn is never understated."""
    halves = (a if a is None else (a + (a > 0)) // 2 for a in (pose.yaw, pose.pitch, pose.roll))
    return bytes(0 if half is None else half % 180 + 1 for half in halves)


def _points(points: Sequence[FeaturePoint]) -> bytes:
    packed = b""
    for point in points:
        major, minor = map(int, point.code.split("."))
        packed += _POINT.pack(_MPEG4_POINT, major << 4 | minor, point.x, point.y)
    return packed
