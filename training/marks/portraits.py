"""Unmarked portraits as the network sees them: spectacles, wrinkles, beards and loose hair included."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from passframe.common.arrays import Floats, Mask, Pixels
from passframe.common.detection import Detection
from passframe.common.geometry import Point, Transform
from passframe.common.photo import decode
from passframe.common.view import View
from passframe.services.analyzer.checks.image.marks import CELL, EYE_MIDPOINT, SIZE, surface
from training.clean import clean_photos
from training.datasets import samples
from training.detections import detection_of
from training.faults.canvas import Rng, ramp
from training.faults.coverings import FAULTS
from training.faults.harmless import HARMLESS
from training.faults.studio import before_plain_wall
from training.photo_labels import free_of

WALL = 215  # every portrait's wall is at about this level, as London's is

_TAKES = {"fairface": 1, "generated": 3, "congress_pairs": 4}  # of each photo; whole heads count for more
_LONDON_TAKES = 8
_WORN = ("glasses", "heavy_frames", "hair_over_eyes", "head_covering")
_MAX_YAW = 25  # degrees


@dataclass(frozen=True, eq=False)
class Portrait:
    pixels: Pixels
    person: Pixels  # 255 on the person, 0 on the wall
    shown: Mask  # the cells that lie inside the photo
    hair: Floats  # its colour


def portraits(rng: Rng) -> Iterator[Portrait]:
    worn = [fault.spoil for fault in FAULTS if fault.check in _WORN and not fault.held_out]
    for expression in ("neutral", "smiling"):
        for photo in clean_photos("train", "development", expression=expression):
            changes = [*rng.choice(worn, 2), *[HARMLESS["loose hair"]] * 2]
            changed = [change(photo.pixels, photo.detection, rng) for change in changes]
            for pixels in [photo.pixels] * _LONDON_TAKES + changed:
                yield _take(decode(pixels)[1], photo.detection, rng, plain=True)
    for dataset, takes in _TAKES.items():
        for sample in samples(dataset, "train"):
            if not free_of(sample, "ink_or_crease", "face_covered"):
                continue
            detection = detection_of(sample)
            if detection.closeup and abs(detection.require_face().pose.yaw or 0) < _MAX_YAW:
                yield from (_take(detection.closeup, detection, rng, plain=False) for _ in range(takes))


def _take(view: View, detection: Detection, rng: Rng, plain: bool) -> Portrait:
    middle, scene = Point(*EYE_MIDPOINT), detection.scene
    assert scene is not None
    assert scene.person is not None
    moved = Point(*(middle + rng.normal(0, 1, 2)))
    jitter = Transform.placing(middle, moved, rng.uniform(0.93, 1.07), rng.normal(0, 2))
    transform = surface(view, detection.require_face().eyes).transform.then(jitter)
    pixels = view.warp(transform, SIZE).pixels
    person = View(scene.person, scene.view.transform).warp(transform, SIZE).pixels
    whole = View(np.ones(view.pixels.shape[:2], np.uint8), view.transform)
    shown = whole.warp(transform, SIZE, fill=0).pixels[CELL // 2 :: CELL, CELL // 2 :: CELL] > 0
    above_eyes = pixels[: int(middle.y) - 6, 24:-24].reshape(-1, 3)
    hair = np.quantile(above_eyes, 0.1, axis=0)
    if not plain:
        pixels = before_plain_wall(pixels, ramp(person - np.float32(128), 180), WALL, reach=CELL)
    return Portrait(np.ascontiguousarray(pixels), person, shown, hair)
