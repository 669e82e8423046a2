"""One way of spoiling a clean photo."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from passframe.common.arrays import Pixels
from passframe.common.detection import Detection, Photo
from passframe.common.profile import CheckName


@dataclass(frozen=True)
class Fault:
    check: CheckName  # the check that must name it
    way: str
    held_out: bool  # never used to train or calibrate, only to test
    # Given a clean photo and its detection, returns a copy with a clear fault, of random strength.
    spoil: Callable[[Pixels, Detection, np.random.Generator], Photo]

    def apply(self, pixels: Pixels, detection: Detection, seed: str) -> Photo:
        rng = np.random.default_rng(zlib.crc32(f"{self.check}/{self.way}/{seed}".encode()))
        return self.spoil(pixels, detection, rng)


def trained_on(faults: Iterable[Fault]) -> list[Fault]:
    """The only ones that training, limits and tests may use. A test of the others would steer the checks."""
    return [fault for fault in faults if not fault.held_out]
