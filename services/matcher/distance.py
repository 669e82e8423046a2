"""The one distance: verification, the re-rank and every store use it, so they agree to the last bit."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from passframe.common.arrays import Floats
from passframe.common.errors import BadInputError

# The scan's bound squares float32 values, which overflow near 1e19.
MAX_MAGNITUDE = 1e12
# Keeps the scan's int32 sums exact with 10 bits left for the probe.
MAX_DIMENSION = 16_384


@dataclass(order=True, slots=True)
class Neighbour:
    """A person, and their nearest photo. Sorts as results are ranked: by distance, and ties by id."""

    distance: float
    id: str
    digest: bytes = field(compare=False)
    template: Floats = field(compare=False, repr=False)


def distances(templates: Floats, probe: Floats) -> Floats:
    """Euclidean, from each row to `probe`. A row's answer does not depend on the other rows."""
    differences = np.subtract(templates, probe, dtype=np.float64)
    found: Floats = np.sqrt(np.square(differences, out=differences).sum(axis=-1))
    return found


def cross_distances(rows: Floats, columns: Floats) -> Floats:
    """From each row to each column. Quicker than `distances`, but rounded otherwise: never for a result."""
    squares = np.square(rows).sum(axis=1)[:, None] + np.square(columns).sum(axis=1) - 2 * rows @ columns.T
    found: Floats = np.sqrt(squares.clip(0))
    return found


def nearest_people(neighbours: Iterable[Neighbour], top: int) -> list[Neighbour]:
    """The `top` nearest people, each at the distance of their nearest photo."""
    best: dict[str, Neighbour] = {}
    for neighbour in sorted(neighbours):
        best.setdefault(neighbour.id, neighbour)
    return list(best.values())[:top]


def check_templates(templates: Floats, dimension: int) -> None:
    if templates.shape[-1] != dimension or dimension > MAX_DIMENSION:
        cause = f"A template has {templates.shape[-1]} values; this gallery's have {dimension}."
        raise BadInputError("BAD_TEMPLATE", cause, f"Use one encoder, of at most {MAX_DIMENSION:,} values.")
    if not (np.abs(templates) <= MAX_MAGNITUDE).all():
        cause = f"The encoder gave a value that is not a number, or is beyond {MAX_MAGNITUDE:g}."
        raise BadInputError("BAD_TEMPLATE", cause, "Check the model and the scaling in its descriptor.")
