"""Turns templates so that most of their variance lies in their first values (principal components)."""

from dataclasses import dataclass

import numpy as np

from passframe.common.arrays import Floats

# Of `resnet`'s 128 values, 56 then lead. With 48, three times as many rows need their other values read.
_LEADING_VARIANCE = 0.93
_STEP = 8
_WORTHWHILE = 0.6  # a longer lead saves too little: `eigenface`'s would be three quarters
_MAX_DIMENSION = 1024  # fitting takes a time that grows with its cube


@dataclass(frozen=True)
class Rotation:
    """It keeps distances, up to rounding. So how well it was fitted affects only the speed of a search."""

    centre: Floats
    axes: Floats  # one to a column
    leading: int

    @classmethod
    def fitted(cls, sample: Floats) -> "Rotation | None":
        """None if it would not pay."""
        if sample.shape[1] > _MAX_DIMENSION:
            return None
        centre = sample.mean(axis=0, dtype=np.float64)
        centred = sample - centre
        variances, axes = np.linalg.eigh(centred.T @ centred)
        totals = variances[::-1].cumsum()
        leading = _STEP * (int(totals.searchsorted(_LEADING_VARIANCE * totals[-1])) // _STEP + 1)
        if leading > _WORTHWHILE * sample.shape[1]:
            return None
        return cls(centre.astype(np.float32), np.ascontiguousarray(axes[:, ::-1], np.float32), leading)

    @property
    def rounding(self) -> float:
        """At most how far float32 puts a turned template from its true place, as a share of its length."""
        dimension = len(self.centre)
        return float((dimension + 2) * np.sqrt(dimension) * np.finfo(np.float32).eps)

    def turned(self, templates: Floats) -> Floats:
        turned: Floats = (templates - self.centre) @ self.axes
        return turned
