"""The photos that the Subject checks learn from, each with whatever is known about it."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import cv2
import numpy as np
from numpy.random import Generator

from passframe.common.arrays import Pixels
from passframe.common.detection import Detection
from passframe.common.face import Eyes, Pose
from passframe.common.geometry import Point
from passframe.common.photo import decode
from passframe.services.analyzer.sitter import Sitter
from training.clean import DETECTOR
from training.datasets import Sample, Split, samples
from training.detections import cached, detection_of
from training.subject.cameras import other_camera
from training.subject.spoilers import SPOILERS
from training.subject.truth import DATASETS, Truth, mirrored, truth_of

CALIBRATION: tuple[Split, ...] = ("calibration", "development")  # no member trains on either
_STUDIO_COPIES = 4  # the few photos that are most like passport photos
_RARE_FAULTS = ("left_eye", "frown", "raised_brows")
_MARKING_ERROR = 0.025  # eye distances, each way: how far eyes found without landmarks lie from the truth


@dataclass(frozen=True, eq=False)
class Case:
    sample: Sample
    sitter: Sitter
    truth: Truth
    copy: int = 0  # odd copies are mirrored, and those from 1 on may come from another camera
    fault: str = ""  # the synthesised one, if any


def cases(*splits: Split) -> Iterator[Case]:
    """Each labelled photo, copies as other cameras would take it, and synthesised faults."""
    for dataset in DATASETS:
        for sample in samples(dataset, *splits):
            truth = truth_of(sample)
            for copy in range(_copies(sample, truth)):
                yield from _Copy(sample, copy).cases(mirrored(truth) if copy % 2 else truth)


def sitter_in(pixels: Pixels) -> Sitter | None:
    detection = DETECTOR.detect(pixels)
    return Sitter.of(detection) if detection.face else None


def without_landmarks(sitter: Sitter, rng: Generator) -> Sitter:
    """The sitter as the cascade engine, or a person who marks the eyes, would give them."""
    line = sitter.face.eyes
    moved = np.array([line.image_left, line.image_right]) + rng.normal(
        0, _MARKING_ERROR * line.distance, (2, 2)
    )
    marked = Eyes(*(Point(*point) for point in moved.tolist()))
    return replace(
        sitter, face=replace(sitter.face, eyes=marked, pose=Pose(None, None, marked.roll), landmarks=None)
    )


def _copies(sample: Sample, truth: Truth) -> int:
    if not truth:
        return 0
    if sample.dataset == "london":
        return _STUDIO_COPIES
    return 2 if sample.dataset == "pointing04" or any(truth.get(fault) for fault in _RARE_FAULTS) else 1


@dataclass(frozen=True)
class _Copy:
    """Nothing is decoded or detected unless the cache lacks it."""

    sample: Sample
    number: int

    def cases(self, truth: Truth) -> Iterator[Case]:
        if self._detection.face is None:
            return
        plain = (
            cached(self.sample, f"{self.number}/camera", self._retaken) if self._other else self._detection
        )
        if plain.face:
            yield Case(self.sample, Sitter.of(plain), truth, self.number)
        for name, spoiler in SPOILERS.items():
            share = spoiler.shares.get(self.sample.dataset, spoiler.share) if self.number == 0 else 0
            chosen = self.sample.dataset == "london" or self._rng(f"{name}?").random() < share
            if chosen and truth.items() >= spoiler.needs.items():
                detection, known = cached(self.sample, f"{self.number}/{name}", partial(self._spoiled, name))
                if detection.face:
                    yield Case(self.sample, Sitter.of(detection), known, self.number, name)

    @property
    def _other(self) -> bool:
        return self.number > 1

    @cached_property
    def _pixels(self) -> Pixels:
        pixels = decode(self.sample.read(), 675)[1].pixels
        return cv2.flip(pixels, 1) if self.number % 2 else pixels

    @cached_property
    def _detection(self) -> Detection:
        """Of `_pixels`."""
        if self.number == 0 and self.sample.dataset != "london":  # only London's are decoded smaller
            return detection_of(self.sample)
        return cached(self.sample, str(self.number % 2), lambda: _detect(self._pixels))

    def _retaken(self) -> Detection:
        return _detect(other_camera(self._pixels, self._detection.require_face().eyes, self._rng("camera")))

    def _spoiled(self, name: str) -> tuple[Detection, Truth]:
        face, rng = self._detection.require_face(), self._rng(name)
        pixels, truth = SPOILERS[name].spoil(self._pixels, face, rng)
        return _detect(other_camera(pixels, face.eyes, rng) if self._other else pixels), truth

    def _rng(self, purpose: str) -> Generator:
        return np.random.default_rng(
            zlib.crc32(f"{self.sample.labels['file']}/{self.number}/{purpose}".encode())
        )


def _detect(pixels: Pixels) -> Detection:
    return replace(DETECTOR.detect(pixels), scene=None)  # no Subject check reads it
