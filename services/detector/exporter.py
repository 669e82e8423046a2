"""Turns a photo into a record: the profile's crop, compressed to fit, with what was measured on it."""

from collections.abc import Callable, Iterator

from msgspec.structs import asdict, replace
from PIL import Image

from passframe.common import records
from passframe.common.arrays import Pixels
from passframe.common.crop import CropOptions
from passframe.common.detection import Detection, Frame, Photo, Source
from passframe.common.export import ExportOptions, WrittenRecord
from passframe.common.profile import Profile
from passframe.common.profiles import builtin_profile
from passframe.common.record import LEFT_EYE, RIGHT_EYE, Angles, Declared, FeaturePoint, Held, InspectedImage
from passframe.common.records.fitting import fitted_record
from passframe.common.stages import stage
from passframe.services.detector.cropper import crop_warnings

_CHIP_BYTES = 18_000  # chips usually give the face 15 to 20 kB
# The specimens' height, and ICAO's head in it, which leaves a margin over 90 px between the eyes.
_CHIP_ROWS, _CHIP_HEAD_ROWS = 531, 393
_HEAVIEST_RATIO = 64  # the national specimens reach 59:1
_LOSSY_SOURCES = ("JPEG", "HEIF", "AVIF")  # JPEG 2000 and WebP files may be either


def export(
    cut: Callable[[Photo, CropOptions], tuple[Detection, Pixels]], photo: Photo, options: ExportOptions
) -> WrittenRecord:
    budget = options.max_bytes or (_CHIP_BYTES if options.format.startswith("dg2") else None)
    # Of a record that is exported again, only the image and its history are kept: no personal field.
    earlier, _ = records.read(photo).images[0]
    crop = CropOptions(_sized_for(budget, options.profile), options.engine, options.eyes, pad=options.pad)
    detection, pixels = cut(photo, crop)
    was_lossy = earlier.lossy or earlier.codec == "jpeg2000" or _was_lossy(detection.source)
    with stage("encode"):
        declared = _declared(detection, options, was_lossy)
        content = fitted_record(options.format, declared, Image.fromarray(pixels), budget)
        stored, file = records.read(content).images[0]
    frame = detection.frame
    held = Held("RAW", frame.width, frame.height, 0)
    if isinstance(file, bytes):
        held = Held("JPEG" if declared.codec == "jpeg" else "JPEG2000", frame.width, frame.height, len(file))
    image = InspectedImage(stored, held)
    warnings = (*crop_warnings(detection, options.profile), *_losses(image, options))
    return WrittenRecord(content, image, warnings, detection)


def _was_lossy(source: Source) -> bool:
    return source.format in _LOSSY_SOURCES or bool(source.quantisation)  # a PDF may hold a JPEG


def _sized_for(budget: int | None, profile: Profile) -> Profile:
    """The profile with a smaller crop, where the budget is too tight for the full one."""
    rules = profile.crop
    if not (budget and rules.head_height and 3 * rules.width * rules.height > _HEAVIEST_RATIO * budget):
        return profile
    rows = min(max(round(_CHIP_HEAD_ROWS / rules.head_height), _CHIP_ROWS), rules.height)
    width, height = rules.small_size or (round(rules.width * rows / rules.height), rows)
    return replace(profile, crop=replace(rules, width=width, height=height, small_size=None))


def _declared(detection: Detection, options: ExportOptions, was_lossy: bool) -> Declared:
    """Positions, sizes and roll are those in the crop, since that is the image in the record."""
    face, frame = detection.require_face(), detection.frame
    scale, (yaw, pitch) = frame.transform.scale, (face.pose.yaw, face.pose.pitch)
    eyes = face.eyes.moved(frame.transform)
    codec = options.codec or ("jpeg" if options.format == "dicom" else "jpeg2000")
    compresses = codec in ("jpeg", "jpeg2000")
    steps = {
        "rotated": abs(eyes.roll - face.eyes.roll) > 0.01,
        "cropped": True,
        "down_sampled": scale < 1,
        "multiply_compressed": was_lossy and compresses,
        "interpolated": scale > 1,
    }
    # A token's eyes lie between two pixels. Ties go inward, to its usual columns 90 and 149.
    points = (
        FeaturePoint(LEFT_EYE, round(eyes.image_right.x - 1e-3), round(eyes.image_right.y)),
        FeaturePoint(RIGHT_EYE, round(eyes.image_left.x + 1e-3), round(eyes.image_left.y)),
    )
    return Declared(
        codec=codec,
        width=frame.width,
        height=frame.height,
        image_type=_image_type(frame, options.profile),
        colour_space="rgb24",
        subject=options.subject,
        pose=Angles(
            yaw=None if yaw is None else round(yaw),
            pitch=None if pitch is None else -round(pitch),
            roll=-round(eyes.roll),
        ),
        points=tuple(p for p in points if 0 <= p.x < frame.width and 0 <= p.y < frame.height),
        eye_distance=round(eyes.distance),
        head_width=round(face.head.width * scale),
        head_height=round(face.head.height * scale),
        processing=tuple(step for step, done in steps.items() if done),
        lossy=was_lossy or compresses or None,
    )


def _image_type(frame: Frame, profile: Profile) -> str:
    """A crop of another shape than ICAO's, such as the square US one, claims no more than "basic"."""
    if builtin_profile("icao").file.aspect.margin(frame.width / frame.height) < 0:
        return "basic"
    return "token" if profile.crop.head_height is None else "full_frontal"


def _losses(image: InspectedImage, options: ExportOptions) -> Iterator[str]:
    held, stored = image.held, asdict(image.declared.subject)
    if held.byte_count and (ratio := 3 * held.width * held.height / held.byte_count) > _HEAVIEST_RATIO:
        yield f"The image is compressed {ratio:.0f}:1, more than passport chips are. Raise the budget."
    if dropped := [name for name, value in asdict(options.subject).items() if value and not stored[name]]:
        yield f"The format {options.format} has no field or code for the given {', '.join(dropped)}."
    if stored["id"] and not (options.subject.id or "").strip():
        yield f"No patient id was given, so the photo is filed under a new patient, {stored['id']}."
