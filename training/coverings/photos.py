"""Real photos, and what is known to cover the face in each.

A model's judgement comes first, then the set's own label. A photo with neither counts as clear, but only
of the coverings that were sought in its set.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from passframe.common.arrays import Floats, Pixels
from passframe.common.detection import Detection
from passframe.common.face import Landmarks
from passframe.common.profile import CheckName
from passframe.services.analyzer.checks.coverings.regions import NAMES, REGIONS, Region
from training.clean import DETECTOR
from training.datasets import Sample, Split, samples
from training.detections import detection_of
from training.faults.coverings import LOOKALIKES, TRAINING_WAYS
from training.faults.coverings.canvas import Canvas, Truth
from training.photo_labels import judgements

# By set, the coverings that were sought in it. FairFace's crops show no crown.
_SOUGHT: dict[str, tuple[CheckName, ...]] = {
    **dict.fromkeys(
        ("london", "us_congress", "fairface_200", "orl", "genki4k", "lfw_mtfl", "lfw_pairs"), NAMES
    ),
    **dict.fromkeys(("congress_pairs", "generated"), ("head_covering", "face_covered")),
    "fairface": ("face_covered",),
}
DATASETS = tuple(_SOUGHT)
# The sharp, frontal sets are small, but nearest to passport photos.
_FAVOUR = {
    "london": 12.0,
    "fairface_200": 4.0,
    "us_congress": 2.0,
    "orl": 0.7,
    "congress_pairs": 4.0,
    "generated": 4.0,
    "fairface": 1.5,
}
_MAX_YAW = 35  # degrees; a head turned further fails on pose, and shows half of what is judged here


@dataclass(frozen=True, eq=False)
class Seen:
    sample: Sample
    detection: Detection
    paint: Truth | None = None  # what was painted on the photo

    @property
    def landmarks(self) -> Landmarks:
        landmarks = self.detection.require_face().landmarks
        assert landmarks is not None
        return landmarks

    def cut(self, region: Region) -> Pixels:
        assert self.detection.closeup is not None
        return region.cut(self.detection.closeup, self.detection.require_face().eyes)

    @property
    def truth(self) -> Truth:
        return truth_of(self.sample) | (self.paint or {})

    def clear_in(self, region: Region) -> bool:
        """Surely clear there, and not known to be covered anywhere."""
        truth = self.truth
        return all(truth[check] is False for check in region.checks) and not any(truth.values())


def detected(dataset: str, *splits: Split) -> Iterator[Seen]:
    for sample in samples(dataset, *splits):
        detection = detection_of(sample)
        if detection.face and detection.closeup and abs(detection.face.pose.yaw or 0) <= _MAX_YAW:
            own = replace(detection.closeup, pixels=detection.closeup.pixels.copy())  # frees the photo
            yield Seen(sample, replace(detection, closeup=own, scene=None))


def painted(photos: Sequence[Seen], each: int, seed: int) -> Iterator[Seen]:
    """`each` faults for every check, and some lookalikes, detected again: paint moves the landmarks."""
    rng = np.random.default_rng(seed)
    for region in REGIONS:
        clear = [photo for photo in photos if photo.clear_in(region)]
        kinds = [*(TRAINING_WAYS[check] for check in region.checks), LOOKALIKES] * each
        draws = rng.choice(len(clear), len(kinds), p=favour(clear))
        for painters, photo in zip(kinds, (clear[draw] for draw in draws), strict=True):
            assert photo.detection.closeup is not None
            canvas = Canvas.over(photo.detection.closeup, photo.detection.require_face(), rng)
            canvas.pick(painters)(canvas)
            detection = DETECTOR.detect(canvas.pixels)
            if detection.face and detection.face.landmarks:
                yield Seen(photo.sample, detection, canvas.truth)


def known_in(region: Region, photos: Sequence[Seen]) -> list[Seen]:
    """Those of which anything is known that the region's network must answer."""
    return [photo for photo in photos if any(photo.truth[check] is not None for check in region.checks)]


def truth_table(photos: Sequence[Seen], names: Sequence[CheckName]) -> Floats:
    """(photos, names): 1, 0, or NaN where nobody can say."""
    return np.array([[truth[name] for name in names] for truth in (p.truth for p in photos)], np.float32)


def favour(photos: Sequence[Seen]) -> Floats:
    """The chance that each photo is drawn."""
    weights = np.array([_FAVOUR.get(photo.sample.dataset, 1.0) for photo in photos])
    return weights / weights.sum()


@cache
def truth_of(sample: Sample) -> Truth:
    unseen: Truth = {name: False if name in _SOUGHT[sample.dataset] else None for name in NAMES}
    judged = {name: found for name, found in judgements(sample).items() if name in NAMES}
    return unseen | published_truth(sample) | judged


def published_truth(sample: Sample) -> Truth:
    """What the set's own labels.csv says."""
    truth: dict[CheckName, bool | None] = {}
    if "glasses" in sample.labels:
        truth["glasses"] = sample.labels["glasses"] == "1"
    if eyewear := sample.labels.get("model_labelled_eyewear"):
        truth["glasses"] = None if eyewear == "unsure" else eyewear != "none"
        truth["dark_lenses"] = None if eyewear == "unsure" else eyewear == "sunglasses"
    if headwear := sample.labels.get("model_labelled_headwear"):
        truth["head_covering"] = {"hat": True, "none": False}.get(headwear)  # not hair accessories
    return truth
