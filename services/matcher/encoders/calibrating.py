"""Measures an encoder's distances on people that it was not trained on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from passframe.common.arrays import Floats
from passframe.common.errors import BadInputError
from passframe.services.matcher.calibration import Calibration
from passframe.services.matcher.distance import cross_distances
from passframe.services.matcher.encoders.encoder import Encoder
from passframe.services.matcher.encoders.fitting import People

MIN_PEOPLE = 10  # their 45 pairs give the curve its first two points


@dataclass(frozen=True, eq=False)
class Pairs:
    """The distance between every two photos of a collection."""

    same: Floats
    different: Floats

    @classmethod
    def of(cls, encoder: Encoder, people: People) -> Self:
        templates = np.array([encoder.encode(portrait) for photos in people for portrait in photos], float)
        person = np.repeat(np.arange(len(people)), [len(photos) for photos in people])
        found = cross_distances(templates, templates)
        return cls(found[np.triu(person[:, None] == person, 1)], found[person[:, None] < person])


def calibrate(encoder: Encoder, people: People) -> Calibration:
    try:
        return Calibration.fit([Pairs.of(encoder, people).different])
    except ValueError as error:
        cause = "The distances between these people are too few, or too alike, to calibrate on."
        raise BadInputError("TOO_FEW_PHOTOS", cause, "Use more photos, of different people.") from error
