"""Each measure's default limit and review band, from data/limits.toml, and how a profile changes them."""

import math
from functools import lru_cache
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from passframe.common.limit import Limit

LIMITS_FILE = Path(__file__).parent / "data" / "limits.toml"


class Bounds(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """Changes to a rule. What is absent stays as it was, and an infinite bound removes that bound."""

    min: float | None = None
    max: float | None = None
    band: Annotated[float, msgspec.Meta(ge=0, le=1e12)] | None = None


class Default(Bounds, frozen=True, kw_only=True):
    """A line of limits.toml, which explains the fields."""

    white: Bounds | None = None
    without_landmarks: Bounds | None = None
    key: str = ""
    unit: str
    range: tuple[float, float] = (-math.inf, math.inf)
    about: str
    source: str


class Rule(NamedTuple):
    """What one measure is held to."""

    limit: Limit
    band: float  # a value this near the limit goes to review; 0 for an exact measure

    def passes(self, value: float) -> bool:
        return self.limit.margin(value) >= self.band


def read_defaults(text: str) -> dict[str, dict[str, Default]]:
    """By check and measure, in the order of a report's findings."""
    return msgspec.toml.decode(text, type=dict[str, dict[str, Default]])


DEFAULTS = read_defaults(LIMITS_FILE.read_text(encoding="utf-8"))


@lru_cache(maxsize=1024)
def rule_of(*layers: Bounds | None) -> Rule:
    """The rule that results when each layer changes those before it."""
    low, high, band = -math.inf, math.inf, 0.0
    for layer in filter(None, layers):
        low = low if layer.min is None else layer.min
        high = high if layer.max is None else layer.max
        band = band if layer.band is None else layer.band
    limit = Limit(None if low == -math.inf else low, None if high == math.inf else high)
    # A narrow range must remain passable.
    return Rule(limit, min(band, (high - low) / 6) or band)


def default_rule(check: str, measure: str) -> Rule:
    """The rule as shipped. A check uses it to choose what to measure, which no profile should change."""
    return rule_of(DEFAULTS[check][measure])
