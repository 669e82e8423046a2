"""The bounds that a measure is held to."""

import math
from collections.abc import Callable

import msgspec


class Limit(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Inclusive bounds. Either may be absent."""

    min: float | None = None
    max: float | None = None

    def __post_init__(self) -> None:
        if not all(bound is None or math.isfinite(bound) for bound in (self.min, self.max)):
            raise ValueError("min and max must be finite")
        if self.low > self.high:
            raise ValueError(f"min {self.min} is above max {self.max}")

    @property
    def low(self) -> float:
        return -math.inf if self.min is None else self.min

    @property
    def high(self) -> float:
        return math.inf if self.max is None else self.max

    def margin(self, value: float) -> float:
        """How far inside the nearer bound `value` lies; negative outside."""
        return min(value - self.low, self.high - value)

    def nearer_max(self, value: float) -> bool:
        return self.high - value < value - self.low

    def worded(self, translate: Callable[[str], str] = str) -> str:
        if self.min is None:
            words = translate("at most {max}")
        elif self.max is None:
            words = translate("at least {min}")
        else:
            words = "{min}" if self.min == self.max else translate("{min} to {max}")
        return words.format(min=f"{self.low:.8g}", max=f"{self.high:.8g}")

    __str__ = worded
