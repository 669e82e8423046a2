"""Searches of a gallery that holds one photo of each person, among distractors."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from passframe.common.arrays import Floats
from passframe.services.matcher.distance import cross_distances
from passframe.services.matcher.encoders import Encoder
from passframe.services.matcher.encoders.fitting import People
from passframe.services.matcher.portrait import Portrait


@cache
def template(encoder: Encoder, portrait: Portrait) -> Floats:
    return encoder.encode(portrait).astype(float)


@dataclass(frozen=True, eq=False)
class Searches:
    own: Floats  # for each probe, the distance to its person's enrolled photo
    others: Floats  # (probes, gallery size - 1): to everybody else

    @classmethod
    def run(
        cls,
        encoder: Encoder,
        people: People,
        distractors: People = (),
        changed: Callable[[Portrait], Portrait] = lambda probe: probe,
    ) -> Self:
        """Each of a person's photos is the enrolled one in turn, and the rest are the probes."""
        crowd = [template(encoder, photos[0]) for photos in distractors]
        probes = [np.array([template(encoder, changed(photo)) for photo in photos]) for photos in people]
        own, others = [], []
        for turn in range(max(map(len, people))):
            gallery = np.array([template(encoder, photos[turn % len(photos)]) for photos in people] + crowd)
            for person, templates in enumerate(probes):
                if turn < len(templates):
                    found = cross_distances(np.delete(templates, turn, axis=0), gallery)
                    own.append(found[:, person])
                    others.append(np.delete(found, person, axis=1))
        return cls(np.concatenate(own), np.concatenate(others))

    def found_within(self, rank: int) -> float:
        """A point of the cumulative match curve."""
        return float(((self.others <= self.own[:, None]).sum(axis=1) < rank).mean())
