"""Learns what each defect of a photo adds to the distance between two photos of one person."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from sklearn.linear_model import LinearRegression

from passframe.common.arrays import Floats, Pixels
from passframe.common.detection import Photo
from passframe.common.photo import decode
from passframe.common.profiles import builtin_profile
from passframe.services.analyzer.core import analyze
from passframe.services.analyzer.quality.assessment import components_of
from passframe.services.analyzer.quality.overall import WEIGHTS_FILE, defects
from passframe.services.matcher.encoders import load_encoder
from passframe.services.matcher.portrait import Portrait
from training.clean import DETECTOR
from training.datasets import Sample, Split, samples

SETS = ("congress_pairs", "lfw_pairs")
# The added distance that halves the score, in standard deviations of the mated distances. By choice: about
# one training photo in twenty then scores under 50.
_HALVING_COST = 1.5


@dataclass(frozen=True)
class Assessed:
    defects: dict[str, float]
    template: Floats


def assessed(photo: Photo) -> Assessed | None:
    """None unless the photo shows one face, so that the template is surely the named person's."""
    detection = DETECTOR.detect(photo)
    if detection.face is None or detection.other_faces:
        return None
    report = analyze(detection, builtin_profile("icao"))
    found = defects(components_of(detection, report), report)
    return Assessed(found, load_encoder("resnet").encode(Portrait.of(detection)))


def mated_samples(dataset: str, *splits: Split) -> Iterator[tuple[Sample, Sample]]:
    """The first two photos of each person who has as many."""
    photos = defaultdict(list)
    for sample in samples(dataset, *splits):
        photos[sample.person].append(sample)
    return ((own[0], own[1]) for own in photos.values() if len(own) > 1)


def _blurred(pixels: Pixels, strength: float) -> Pixels:
    return cv2.GaussianBlur(pixels, (0, 0), (0.004 + 0.016 * strength) * pixels.shape[1])


def _shrunk(pixels: Pixels, strength: float) -> Pixels:
    scale = (160 - 110 * strength) / pixels.shape[1]
    return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _darkened(pixels: Pixels, strength: float) -> Pixels:
    return cv2.convertScaleAbs(pixels, alpha=0.4 - 0.33 * strength)


def _burnt(pixels: Pixels, strength: float) -> Pixels:
    return cv2.convertScaleAbs(pixels, alpha=1.4 + 1.4 * strength)


def _compressed(pixels: Pixels, strength: float) -> Pixels:
    content = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, round(15 - 12 * strength)))[1]
    return cv2.imdecode(content, cv2.IMREAD_COLOR)


# The sets hold few such photos of their own.
_DEGRADATIONS: tuple[Callable[[Pixels, float], Pixels], ...] = (
    _blurred,
    _shrunk,
    _darkened,
    _burnt,
    _compressed,
)


def _pairs() -> Iterator[tuple[Assessed, Assessed]]:
    """Each training person's two photos as they are, and again with the second one degraded."""
    random = np.random.default_rng(0)
    for dataset in SETS:
        for first, second in mated_samples(dataset, "train"):
            pixels = decode(second.read(), 1000)[1].pixels
            degrade = _DEGRADATIONS[random.integers(len(_DEGRADATIONS))]
            probes = (pixels, degrade(pixels, random.random()))
            if reference := assessed(first.read()):
                yield from ((reference, probe) for probe in map(assessed, probes) if probe)


def main() -> None:
    pairs = list(_pairs())
    names = list(pairs[0][0].defects)
    summed = [[one.defects[name] + other.defects[name] for name in names] for one, other in pairs]
    distances = [np.linalg.norm(one.template - other.template) for one, other in pairs]
    # No defect may raise the score.
    costs = LinearRegression(positive=True).fit(summed, distances).coef_
    weights = (costs * np.log(2) / (_HALVING_COST * np.std(distances))).round(4).tolist()
    WEIGHTS_FILE.write_text(json.dumps(dict(zip(names, weights, strict=True)), indent=2) + "\n")
    print(f"{WEIGHTS_FILE.name}: from {len(pairs)} pairs")


if __name__ == "__main__":
    main()
