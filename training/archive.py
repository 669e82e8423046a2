"""Over 10,000 real faces as templates, and galleries of them in memory, to measure searches on."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from passframe.common.arrays import Floats
from passframe.common.errors import BadInputError
from passframe.services.matcher.distance import Neighbour
from passframe.services.matcher.encoders import Encoder
from passframe.services.matcher.sample import FACE_ONLY, take_sample
from passframe.services.matcher.stores.store import PARTITIONS, EncoderId, Record
from training.clean import DETECTOR
from training.datasets import ROOT, Sample, samples
from training.portraits import lfw_middle

CACHE = Path(os.environ.get("PASSFRAME_TEMPLATE_CACHE", ROOT / ".cache" / "templates"))
# Each set's family: within one, a name is a person. Their first photo, in this order, is enrolled.
_FAMILIES = {
    "fairface": "fairface",
    "congress_pairs": "congress",
    "us_congress": "congress",
    "lfw_pairs": "lfw",
    "lfw_mtfl": "lfw",
    "london": "london",
}
# Model-labelled, from the nearest pairs of supposed strangers. Any that remain count as errors.
_MISLABELLED = {
    # In the Congress sets too, under their ids there.
    *("Charles_Grassley", "Charles_Schumer", "Dianne_Feinstein", "Frank_Pallone", "Hillary_Clinton"),
    *("John_Cornyn", "Kay_Bailey_Hutchison", "Linda_Sanchez", "Mike_Johanns", "Nick_Rahall", "Tom_Harkin"),
    *("Richard_Shelby", "Tom_McClintock"),
    # In LFW under another name too, or with another name's very picture.
    *("Andrew_Caldecott", "Bison_Dele", "Dai_Chul_Chyung", "Glenn_Rivers", "Hassan_Wirajuda", "Raul_Ibanez"),
    *("Noer_Moeis", "Talisa_Bratt"),
    # The pair shows two people, a generation apart.
    "M001226",
}


@dataclass(frozen=True, eq=False)
class Face:
    sample: Sample
    person: str  # FairFace names nobody, so each of its photos has an id of its own, as in an old archive
    template: Floats
    warned: bool  # a search with it cannot answer no match

    @property
    def family(self) -> str:
        return _FAMILIES[self.sample.dataset]


@cache
def archive(encoder: Encoder) -> tuple[list[Face], list[Face]]:
    """Each person's first photo, and all their later ones."""
    firsts: dict[str, Face] = {}
    later: dict[tuple[str, str], Face] = {}
    for dataset in _FAMILIES:
        for face in _faces(encoder, dataset):
            if face.sample.person in _MISLABELLED or face.sample.labels.get("view", "front") != "front":
                continue
            first = firsts.setdefault(face.person, face)
            if first.sample.path.name != face.sample.path.name:  # the two LFW sets share photos
                later.setdefault((face.person, face.sample.path.name), face)
    return list(firsts.values()), list(later.values())


class MemoryGallery:
    """As much of a store as a search reads. Each photo is a person, and `left_out` may name the absent."""

    def __init__(self, ids: Sequence[str], templates: Floats) -> None:
        self._ids, self._templates = ids, templates
        self.learnt = {}  # what a searcher would keep
        self._squares = np.square(templates).sum(axis=1)
        self._rows = {person: row for row, person in enumerate(ids)}

    @classmethod
    def of(cls, faces: Sequence[Face]) -> "MemoryGallery":
        return cls([face.person for face in faces], np.array([face.template for face in faces]))

    def count_people(self) -> int:
        return len(self._ids)

    count_photos = count_people

    def sample(self, count: int) -> list[Record]:
        rows = range(0, len(self._ids), max(len(self._ids) // count, 1))
        return [Record(self._ids[row], b"", 0, 0, self._templates[row], b"") for row in rows]

    def nearest(
        self,
        encoder: EncoderId | None,
        probes: Floats,
        top: int,
        partitions: Sequence[int] = PARTITIONS,
        left_out: Sequence[str] = (),
    ) -> list[list[Neighbour]]:
        squares = self._squares - 2 * probes @ self._templates.T + np.square(probes).sum(axis=1)[:, None]
        apart = np.sqrt(squares.clip(0))
        for place, person in enumerate(left_out):
            if person in self._rows:
                apart[place, self._rows[person]] = np.inf
        return [self._nearest(row, top) for row in apart]

    def _nearest(self, apart: Floats, top: int) -> list[Neighbour]:
        rows = np.argpartition(apart, min(top, len(apart) - 1))[:top]
        found = (
            Neighbour(distance, self._ids[row], b"", self._templates[row])
            for distance, row in sorted(zip(apart[rows].tolist(), rows.tolist(), strict=True))
        )
        return [neighbour for neighbour in found if neighbour.distance < np.inf]


def _faces(encoder: Encoder, dataset: str) -> list[Face]:
    """Those that could be enrolled. `make train` empties the cache first."""
    path = CACHE / f"{dataset}-{encoder.fingerprint[:12]}.npz"
    if not path.exists():
        faces = list(filter(None, (_face(encoder, sample) for sample in samples(dataset))))
        CACHE.mkdir(parents=True, exist_ok=True)
        np.savez(
            path,
            files=[face.sample.labels["file"] for face in faces],
            templates=[face.template for face in faces],
            warned=[face.warned for face in faces],
        )
    by_file = {sample.labels["file"]: sample for sample in samples(dataset)}
    with np.load(path) as kept:
        found = [by_file[file] for file in kept["files"]]
        return list(map(Face, found, map(_person, found), kept["templates"], kept["warned"].tolist()))


def _person(sample: Sample) -> str:
    return f"{_FAMILIES[sample.dataset]}/{sample.labels['subject']}"


def _face(encoder: Encoder, sample: Sample) -> Face | None:
    detection = DETECTOR.detect(sample.read(), FACE_ONLY)
    if sample.dataset.startswith("lfw") and detection.other_faces:
        detection = DETECTOR.detect(lfw_middle(sample), FACE_ONLY)
    try:
        taken = take_sample(detection, None, encoder)
    except BadInputError:
        return None
    return None if taken.unfit else Face(sample, _person(sample), taken.template, bool(taken.warnings))
