"""An exact search that keeps one byte per dimension in memory.

Each template x is rounded to int8 codes, which decode to x', and each probe q to int16 codes, which decode
to q'. By the triangle inequality |x - q| lies within |x - x'| + |q - q'| of |x' - q'|, which integers give
quickly. A row whose lower bound exceeds the upper bounds of K other people cannot be among the nearest K.
The few rows that are left are ranked from their float32 templates.

A distance over some dimensions is no more than the whole. So where a rotation can gather most of the variance
into the leading ones, those alone are read of every row, and the trailing ones only of the rows that pass.
"""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Integers: TypeAlias = NDArray[Any]

NOBODY = -1  # in place of a person's number
