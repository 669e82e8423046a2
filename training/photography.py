"""Good and spoiled photos for the light, background and image checks, to fit limits on and to measure with.

London's people sat in a studio. The other sets' people are moved before a plain wall by program.
"""

from collections.abc import Iterator

from passframe.common.arrays import Pixels
from passframe.common.detection import Detection, DetectOptions, Photo
from passframe.common.photo import decode
from passframe.common.profiles import builtin_profile
from passframe.services.analyzer.registry import checks_in
from training.clean import DETECTOR, CleanPhoto
from training.datasets import Sample, Split, samples
from training.detections import cached, detection_of
from training.faults import background, image, light
from training.faults.canvas import length, person_matte
from training.faults.fault import Fault
from training.faults.harmless import apply_harmless
from training.faults.studio import before_plain_wall
from training.photo_labels import free_of, judgements

FAULTS = light.FAULTS + background.FAULTS + image.FAULTS
CHECKS = checks_in("light", "background", "image")
PROFILE = builtin_profile("icao")

_WALL = 215  # London's level
_WALL_REACH = 0.25  # eye distances
_MAX_YAW, _MAX_PITCH = 12, 20  # degrees, as the detector reads them; only such photos were labelled


def frontal(dataset: str, *splits: Split) -> Iterator[Sample]:
    """Those that face the camera, and in which no mark or cover over the face was seen."""
    for sample in samples(dataset, *splits):
        if free_of(sample, "ink_or_crease", "face_covered") and (face := detection_of(sample).face):
            yaw, pitch = face.pose.yaw, face.pose.pitch
            if yaw is not None and pitch is not None and abs(yaw) < _MAX_YAW and abs(pitch) < _MAX_PITCH:
                yield sample


def well_lit(dataset: str, *splits: Split) -> list[Sample]:
    """Those whose light looked even, white and well exposed to a model."""
    return [sample for sample in samples(dataset, *splits) if judgements(sample).get("poor_light") is False]


def sharp(dataset: str, *splits: Split) -> list[Sample]:
    """Those of the well-lit ones that looked sharp to a model."""
    return [sample for sample in well_lit(dataset, *splits) if judgements(sample).get("sharpness") is False]


def in_studio(sample: Sample) -> CleanPhoto:
    def make() -> tuple[Pixels, Detection]:
        pixels, found = decode(sample.read())[1].pixels, detection_of(sample)
        moved = before_plain_wall(pixels, person_matte(pixels, found), _WALL, length(found, _WALL_REACH))
        return moved, DETECTOR.detect(moved)

    return CleanPhoto(sample, *cached(sample, "in studio", make))


def varied(photo: CleanPhoto, way: str) -> Detection:
    """After one of the `HARMLESS` changes."""
    return cached(photo.sample, way, lambda: _detect(apply_harmless(way, photo), photo.sample))


def spoiled(photo: CleanPhoto, fault: Fault) -> Detection:
    def make() -> Detection:
        return _detect(fault.apply(photo.pixels, photo.detection, photo.sample.person), photo.sample)

    return cached(photo.sample, f"{fault.check} {fault.way}", make)


def _detect(photo: Photo, sample: Sample) -> Detection:
    """Only London's photos have the margin for a crop."""
    return DETECTOR.detect(photo, DetectOptions(crop_to=PROFILE if sample.dataset == "london" else None))
