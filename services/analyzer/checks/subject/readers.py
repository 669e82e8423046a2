"""The kinds of member that an ensemble can hold. `training.subject.learning` fits each kind.

A member looks at a face and gets an array, or None where it cannot see. Its model turns a stack of such
arrays into readings, on any scale: the fusion rescales them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeAlias, TypeVar

import numpy as np

from passframe.common.arrays import Floats, Pixels
from passframe.common.boosting import Boosted, Pool
from passframe.services.analyzer.convolution import convolve

Seen = TypeVar("Seen")
Model: TypeAlias = Callable[[Floats], Floats]
Learned: TypeAlias = Mapping[str, Floats]


@dataclass(frozen=True)
class Reader(Generic[Seen]):
    """A measure with nothing to learn."""

    look: Callable[[Seen], Floats | float | None]

    def model(self, learned: Learned, prefix: str) -> Model:
        return np.asarray


@dataclass(frozen=True)
class Probe(Reader[Seen]):
    """A linear function of many features."""

    penalty: float  # on the weights, in training; chosen on the calibration people
    free: int = 0  # so many of the last features escape the penalty

    def model(self, learned: Learned, prefix: str) -> Model:
        weights = learned[f"{prefix}weights"]
        return lambda features: features @ weights[1:] + weights[0]


@dataclass(frozen=True)
class Boost(Reader[Seen]):
    """AdaBoost on a grey patch."""

    pool: Pool
    sign: int = 1  # for an angle: which direction it tells from frontal

    def model(self, learned: Learned, prefix: str) -> Model:
        return Boosted.from_arrays(learned, prefix).scores


@dataclass(frozen=True)
class Sided(Boost[Seen]):
    """Knows a turn to one side. The mirror image shows it a turn to the other."""

    def model(self, learned: Learned, prefix: str) -> Model:
        turned = super().model(learned, prefix)
        return lambda patches: turned(patches) - turned(patches[..., ::-1])


@dataclass(frozen=True)
class Folded(Sided[Seen]):
    """One classifier sees a turn in the mean of a patch and its mirror image, and a second says which way."""

    def model(self, learned: Learned, prefix: str) -> Model:
        side, turned = super().model(learned, prefix), Boosted.from_arrays(learned, f"{prefix}folded/")
        return lambda patches: np.sign(side(patches)) * np.logaddexp(0, turned.scores(folded(patches)))


@dataclass(frozen=True)
class Network(Reader[Seen]):
    """A small convolutional network on a patch of (height, width, channels). It answers in log odds."""

    strides: tuple[int, ...] = (2, 2, 1, 2, 2)

    def model(self, learned: Learned, prefix: str) -> Model:
        weights = {
            name.removeprefix(prefix): learned[name].astype(np.float32)
            for name in learned
            if name.startswith(prefix)
        }

        def log_odds(patches: Pixels) -> Floats:
            planes = standardised(patches)
            for layer, stride in enumerate(self.strides):
                planes = convolve(planes, weights[f"kernel{layer}"], weights[f"bias{layer}"], stride)
            answers: Floats = planes.reshape(len(patches), -1) @ weights["output"] + weights["output_bias"]
            return answers

        return log_odds


@dataclass(frozen=True)
class Eigen(Reader[Seen]):
    """How much of a patch the principal components of good patches leave unexplained."""

    def model(self, learned: Learned, prefix: str) -> Model:
        basis = learned[f"{prefix}basis"]
        return lambda patches: np.sqrt(np.abs(1 - np.square(unit_rows(patches) @ basis).sum(axis=1)))


def folded(patches: Pixels) -> Pixels:
    mean: Pixels = patches // 2 + patches[..., ::-1] // 2
    return mean


def standardised(patches: Floats) -> Floats:
    """Without most of each patch's skin tone and exposure. Colour stays: it tells teeth from lips."""
    rows = patches.reshape(len(patches), -1).astype(np.float32)
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= rows.std(axis=1, keepdims=True) + 5  # levels; keeps the noise of a flat patch small
    return rows.reshape(patches.shape)


def unit_rows(patches: Pixels) -> Floats:
    rows = patches.reshape(len(patches), -1).astype(np.float32)
    rows -= rows.mean(axis=1, keepdims=True)
    unit: Floats = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1)
    return unit
