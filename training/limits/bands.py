"""The one rule that turns readings of good and faulty photos into a limit and its review band."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from passframe.common.arrays import Floats

Fields: TypeAlias = dict[str, object]  # of a line in limits.toml
Side: TypeAlias = Literal["min", "max"]

# Of good photos, for one measure. Some sixty measures must together hold no more than a tenth.
HELD = 0.002
_MISSED = 0.01  # of faulty photos: where the faults are taken to begin
_TAIL = 20  # readings: the fewest from which a tail is estimated


def fit_limit(side: Side, good: ArrayLike, faulty: ArrayLike = (), *, held: float = HELD, of: str) -> Fields:
    """Review starts where `held` of the good photos are left, or halfway from there to the faults.

    Failure starts half as far again from the median good photo. `of` names the photos, for the source.
    """
    sign = 1 if side == "max" else -1
    good, faulty = sign * np.asarray(good, float), sign * np.asarray(faulty, float)
    review = edge = upper_tail(good, held)
    source = f"Review starts where {100 * held:g} % of {len(good):,} {of} would be held"
    if faulty.size and (faults := float(np.quantile(faulty, _MISSED))) > edge:
        review = (edge + faults) / 2
        source = f"Review starts halfway from {len(good):,} {of} to {len(faulty):,} faulty ones"
    band = (review - float(np.median(good))) / 4
    return {side: sign * (review + band), "band": band, "source": f"{source}."}


def upper_tail(readings: Floats, share: float) -> float:
    """The reading that `share` exceed. Where too few do to count, an exponential tail is fitted."""
    if share * len(readings) >= _TAIL:
        return float(np.quantile(readings, 1 - share))
    start, *tail = np.sort(readings)[-_TAIL - 1 :]
    scale = np.median(np.subtract(tail, start)) / np.log(2)  # by the median, since some labels are wrong
    return float(start + scale * np.log(_TAIL / len(readings) / share))
