"""Clean studio photos to synthesise faults on."""

from collections.abc import Iterator
from dataclasses import dataclass

from passframe.common.arrays import Pixels
from passframe.common.detection import Detection
from passframe.common.photo import decode
from passframe.services.detector.core import Detector
from training.datasets import Sample, Split, samples

DETECTOR = Detector()


@dataclass(frozen=True, eq=False)
class CleanPhoto:
    sample: Sample
    pixels: Pixels
    detection: Detection  # of `pixels`


def clean_photo(sample: Sample, side: int = 675) -> CleanPhoto:
    """In London's photos, a `side` of 675 gives about 107 px between the eyes; 1350 is the full size."""
    pixels = decode(sample.read(), side)[1].pixels
    return CleanPhoto(sample, pixels, DETECTOR.detect(pixels))


def clean_photos(*splits: Split, expression: str = "neutral", side: int = 675) -> Iterator[CleanPhoto]:
    """London's fronts."""
    for sample in samples("london", *splits, expression=expression, view="front"):
        yield clean_photo(sample, side)
