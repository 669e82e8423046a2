"""The labelled photo sets, split by person into training, calibration and test.

Nobody looks at a test photo's errors. London's own test people once steered changes to the checks, so they
are `development` people, and `london_test` holds the other sitters.
"""

import csv
import hashlib
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from passframe.common.arrays import Floats

Split = Literal["train", "calibration", "development", "test"]

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("PASSFRAME_SHARED", ROOT.parent / "shared"))
DATA = SHARED / "data"
LABELS = ROOT / "training" / "labels"
FAIRFACE_PEOPLE = LABELS / "fairface_people.csv"

# The small sets are dealt out in turn, so that each split gets its share of every group.
_DEALS: dict[str, tuple[Split, ...]] = {
    "london": ("development", "train", "calibration", "development", "train"),
    "london_test": ("test",),
    "pointing04": ("test", "train", "calibration", "test", "train"),
}


@dataclass(frozen=True, eq=False)
class Sample:
    dataset: str
    path: Path
    person: str
    split: Split
    labels: dict[str, str]  # the row of labels.csv

    @property
    def sex(self) -> str | None:
        """F or M, where the set's makers say."""
        label = self.labels.get("sex") or self.labels.get("gender")
        return label[0].upper() if label else None

    @property
    def child(self) -> bool:
        """Under ten, by FairFace's age bands."""
        return self.labels.get("age") in ("0-2", "3-9")

    def read(self) -> bytes:
        return self.path.read_bytes()

    def marked_points(self) -> Floats:
        """London's 189 points, marked by the set's makers. The first two are the pupils."""
        return np.loadtxt(DATA / self.dataset / self.labels["template"], skiprows=1, max_rows=189)


def samples(dataset: str, *splits: Split, **labels: str) -> list[Sample]:
    """The set's photos in the given splits (all, if none is named) that carry the given labels."""
    return [
        sample
        for sample in _all_samples(dataset)
        if (not splits or sample.split in splits) and labels.items() <= sample.labels.items()
    ]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@cache
def _all_samples(dataset: str) -> list[Sample]:
    rows = read_rows(DATA / dataset / "labels.csv")
    # GENKI names nobody: each photo counts as a person, but for the known duplicates.
    people = [row["subject"] or row["duplicate_of"] or row["file"] for row in rows]
    if dataset == "fairface":
        same = {row["subject"]: row["same_person_as"] for row in read_rows(FAIRFACE_PEOPLE)}
        people = [same.get(person, person) for person in people]
    if deal := _DEALS.get(dataset):
        groups = {(r.get("ethnicity"), r.get("gender"), p) for r, p in zip(rows, people, strict=True)}
        split = {person: deal[turn % len(deal)] for turn, (*_, person) in enumerate(sorted(groups))}
    else:
        split = {person: _hashed_split(person) for person in people}
    return [
        Sample(dataset, DATA / dataset / row["file"], person, split[person], row)
        for row, person in zip(rows, people, strict=True)
    ]


def _hashed_split(person: str) -> Split:
    """By name alone, so that a person in two LFW or two Congress sets has one split: 60, 15 and 25 %."""
    draw = int.from_bytes(hashlib.sha256(person.encode()).digest()[:4]) % 100
    return "train" if draw < 60 else "calibration" if draw < 75 else "test"
