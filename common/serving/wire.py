"""Shared types to and from their messages. Whatever is read is checked, as any caller may have made it."""

import io
import math
import re
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from PIL import Image

from passframe.common.arrays import Floats, Pixels
from passframe.common.detection import (
    DETECTION_FORMAT,
    Detection,
    DetectOptions,
    Engine,
    Frame,
    Photo,
    Scene,
    Source,
)
from passframe.common.errors import BadInputError
from passframe.common.face import ABSENT, EYE_FEATURES, FACE_FEATURES, Eyes, Face, Head, Landmarks, Pose
from passframe.common.geometry import Box, Point, Transform
from passframe.common.photo import check_byte_count, decode
from passframe.common.profile import Profile
from passframe.common.profiles import (
    DEFAULT_PROFILE,
    Profiles,
    builtin_profile,
    parse_profile,
    profile_names,
    profile_text,
)
from passframe.common.release import release
from passframe.common.view import View
from passframe.v1 import detector_pb2
from passframe.v1 import face_pb2 as pb

T = TypeVar("T")

_MAX_PROFILE_CHARACTERS = 64_000
_MAX_COORDINATE = 1e9
_MAX_VIEW_SIDE = 2048  # a turned closeup reaches about 1,200


def photo_to_proto(photo: Photo) -> bytes:
    """An array travels as a lossless file. A file that is too large is refused before it is sent."""
    if not isinstance(photo, bytes):
        file = io.BytesIO()
        Image.fromarray(decode(photo)[1].pixels).save(file, "PNG", compress_level=1)
        photo = file.getvalue()
    check_byte_count(len(photo))
    return photo


def profile_to_proto(profile: Profile) -> pb.ProfileChoice:
    if profile.name in profile_names() and builtin_profile(profile.name) == profile:
        return pb.ProfileChoice(name=profile.name)
    return pb.ProfileChoice(toml=profile_text(profile))


def profile_from_proto(choice: pb.ProfileChoice, profiles: Profiles) -> Profile:
    if len(choice.toml) > _MAX_PROFILE_CHARACTERS:
        raise BadInputError("BAD_PROFILE", "The profile is longer than the limit of 64 kB.", "Shorten it.")
    return parse_profile(choice.toml) if choice.toml else profiles.named(choice.name or DEFAULT_PROFILE)


def engine_to_proto(engine: Engine) -> pb.Engine.ValueType:
    return pb.ENGINE_CASCADE if engine is Engine.CASCADE else pb.ENGINE_LANDMARKS


def engine_from_proto(engine: pb.Engine.ValueType) -> Engine:
    if engine not in pb.Engine.values():
        raise BadInputError("UNKNOWN_ENGINE", f"There is no engine {engine}.", "Leave it unset.")
    return Engine.CASCADE if engine == pb.ENGINE_CASCADE else Engine.LANDMARKS


def eyes_to_proto(eyes: Eyes | None) -> pb.Eyes | None:
    return pb.Eyes(image_left=_point(eyes.image_left), image_right=_point(eyes.image_right)) if eyes else None


def marked_eyes_from_proto(eyes: pb.Eyes) -> Eyes | None:
    left, right = eyes.image_left, eyes.image_right
    marked = eyes.HasField("image_left"), eyes.HasField("image_right")
    if any(marked) and not all(marked):
        raise BadInputError("BAD_EYES", "Only one eye is marked.", "Mark both, or neither.")
    return Eyes.marked((left.x, left.y), (right.x, right.y)) if all(marked) else None


def detect_request(photo: Photo, options: DetectOptions) -> detector_pb2.DetectRequest:
    return detector_pb2.DetectRequest(
        photo=photo_to_proto(photo),
        engine=engine_to_proto(options.engine),
        eyes=eyes_to_proto(options.eyes),
        crop_to=profile_to_proto(options.crop_to) if options.crop_to else None,
        face_only=options.face_only,
    )


def detection_to_proto(detection: Detection) -> pb.Detection:
    face, scene = detection.face, detection.scene
    message = pb.Detection(
        source=source_to_proto(detection.source),
        frame=frame_to_proto(detection.frame),
        face=face_to_proto(face, with_landmarks=True) if face else None,
        other_faces=map(_box, detection.other_faces),
        closeup=_view(detection.closeup) if detection.closeup else None,
        scene=_view(scene.view) if scene else None,
        person=scene.person.tobytes() if scene and scene.person is not None else b"",
        release=release(),
        format=DETECTION_FORMAT,
        photo_sha256=detection.photo_sha256,
    )
    if face and face.landmarks:
        message.face.landmarks.face_features = face.landmarks.face_features.astype("<f4").tobytes()
        message.face.landmarks.eye_features = face.landmarks.eye_features.astype("<f4").tobytes()
    return message


def detection_from_proto(message: pb.Detection) -> Detection:
    _require_own_format(message)
    source, frame = source_from_proto(message.source), frame_from_proto(message.frame)
    if not message.HasField("face"):
        return Detection(source, frame, photo_sha256=message.photo_sha256)
    face, closeup, scene = face_from_proto(message.face), _read_view(message.closeup), None
    if message.HasField("scene"):
        view = _read_view(message.scene)
        scene = Scene(view, _read_pixels(message.person, view.pixels.shape[:2]) if message.person else None)
    for view in (closeup, scene.view) if scene else (closeup,):
        _require(1 <= face.eyes.distance * view.transform.scale <= _MAX_VIEW_SIDE, "eye distance")
    if face.landmarks and scene:  # only `face_only` leaves any out
        _require(all(part.size for part in vars(face.landmarks).values()), "number of landmarks")
    return Detection(
        source, frame, face, tuple(map(_read_box, message.other_faces)), closeup, scene, message.photo_sha256
    )


def _require_own_format(message: pb.Detection) -> None:
    if message.format != DETECTION_FORMAT:
        maker = f"release {message.release[:32]}" if message.release else "a release that does not say which"
        cause = f"The detection is from {maker}, and release {release()} would misread it."
        raise BadInputError(
            "DETECTION_MISMATCH", cause, "Run the same release of every service, and detect again."
        )
    _require(re.fullmatch("([0-9a-f]{64})?", message.photo_sha256) is not None, "SHA-256")


def source_to_proto(source: Source) -> pb.Source:
    fields = dict(vars(source))
    fields["scanned_print"] = frame_to_proto(source.scanned_print) if source.scanned_print else None
    return pb.Source(**fields)


def source_from_proto(source: pb.Source) -> Source:
    _require(source.width > 0 and source.height > 0 and len(source.quantisation) in (0, 64), "source")
    _finite(source.dpi)
    return Source(
        source.width,
        source.height,
        source.format,
        source.byte_count,
        tuple(source.quantisation),
        source.record,
        source.dpi,
        source.cut_out,
        frame_from_proto(source.scanned_print) if source.HasField("scanned_print") else None,
    )


def frame_to_proto(frame: Frame) -> pb.Frame:
    return pb.Frame(
        width=frame.width,
        height=frame.height,
        transform=_transform(frame.transform),
        is_crop=frame.is_crop,
        missing=frame.missing,
    )


def frame_from_proto(frame: pb.Frame) -> Frame:
    _require(frame.width > 0 and frame.height > 0 and 0 <= frame.missing <= 1, "frame")
    return Frame(frame.width, frame.height, _read_transform(frame.transform), frame.is_crop, frame.missing)


def face_to_proto(face: Face, *, with_landmarks: bool = False) -> pb.Face:
    """Without the networks' features, which only a Detection carries."""
    message = pb.Face(
        box=_box(face.box),
        eyes=eyes_to_proto(face.eyes),
        pose=pb.Pose(**vars(face.pose)),
        head=pb.Head(**{name: _point(point) for name, point in vars(face.head).items()}),
        confidence=face.confidence,
        marked=face.marked,
    )
    if with_landmarks and face.landmarks:
        message.landmarks.mesh.extend(face.landmarks.mesh.ravel().tolist())
        message.landmarks.lids.extend(face.landmarks.lids.ravel().tolist())
        message.landmarks.irises.extend(face.landmarks.irises.ravel().tolist())
    return message


def face_from_proto(face: pb.Face) -> Face:
    pose, head = face.pose, face.head
    _finite(pose.yaw, pose.pitch, pose.roll, face.confidence)
    return Face(
        _read_box(face.box),
        Eyes(_read_point(face.eyes.image_left), _read_point(face.eyes.image_right)),
        Pose(present(pose.yaw, pose.HasField("yaw")), present(pose.pitch, pose.HasField("pitch")), pose.roll),
        Head(*map(_read_point, (head.crown, head.chin, head.left, head.right, head.top))),
        face.confidence,
        _read_landmarks(face.landmarks) if face.HasField("landmarks") else None,
        face.marked,
    )


def present(value: T, is_set: bool) -> T | None:
    return value if is_set else None


def _read_landmarks(marks: pb.Landmarks) -> Landmarks:
    def optional(values: Sequence[float] | Floats, shape: tuple[int, ...]) -> Floats:
        return _read_floats(values, shape) if len(values) else ABSENT

    def features(content: bytes, shape: tuple[int, ...]) -> Floats:
        _require(len(content) % 4 == 0, "features")
        return optional(np.frombuffer(content, "<f4"), shape)

    landmarks = Landmarks(
        _read_floats(marks.mesh, (468, 3)),
        features(marks.face_features, (FACE_FEATURES,)),
        optional(marks.lids, (2, 16, 2)),
        optional(marks.irises, (2, 5, 2)),
        features(marks.eye_features, (2, EYE_FEATURES)),
    )
    _require(landmarks.mesh_eyes.distance > 0.1, "mesh")
    return landmarks


def _read_floats(values: Sequence[float] | Floats, shape: tuple[int, ...]) -> Floats:
    _require(len(values) == math.prod(shape), "number of landmarks")
    floats = np.array(values, np.float32).reshape(shape)
    _finite(float(abs(floats).max()))
    return floats


def _view(view: View) -> pb.View:
    width, height = view.size
    return pb.View(
        width=width, height=height, rgb=view.pixels.tobytes(), transform=_transform(view.transform)
    )


def _read_view(view: pb.View) -> View:
    return View(_read_pixels(view.rgb, (view.height, view.width, 3)), _read_transform(view.transform))


def _read_pixels(content: bytes, shape: tuple[int, ...]) -> Pixels:
    _require(0 < len(content) == math.prod(shape) and max(shape) <= _MAX_VIEW_SIDE, "number of pixels")
    return np.frombuffer(content, np.uint8).reshape(shape)


def _transform(transform: Transform) -> pb.Transform:
    gain, shift = transform.gain, transform.shift
    return pb.Transform(a=gain.real, b=gain.imag, dx=shift.real, dy=shift.imag)


def _read_transform(message: pb.Transform) -> Transform:
    a, b, dx, dy = _finite(message.a, message.b, message.dx, message.dy)
    _require(1e-4 < math.hypot(a, b) < 1e4, "scale")
    return Transform(complex(a, b), complex(dx, dy))


def _point(point: Point) -> pb.Point:
    return pb.Point(x=point.x, y=point.y)


def _read_point(point: pb.Point) -> Point:
    return Point(*_finite(point.x, point.y))


def _box(box: Box) -> pb.Box:
    return pb.Box(**vars(box))


def _read_box(box: pb.Box) -> Box:
    return Box(*_finite(box.left, box.top, box.width, box.height))


def _finite(*values: float) -> tuple[float, ...]:
    _require(all(abs(value) < _MAX_COORDINATE for value in values), "coordinate")  # NaN fails this too
    return values


def _require(holds: bool, what: str) -> None:
    if not holds:
        remedy = "Send the answer of a detector of this release, unchanged, or send the photo."
        raise BadInputError("BAD_DETECTION", f"The detection has an impossible {what}.", remedy)
