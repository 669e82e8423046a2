"""What a check is: a description of itself, and a function that reads its measures. `judge` does the rest."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

from passframe.common.profile import Profile
from passframe.common.report import Outcome
from passframe.services.analyzer.advice import Advice
from passframe.services.analyzer.sitter import Sitter


class Part(StrEnum):
    """Where the overlay shows a check's outcome."""

    FRAME = "frame"
    EYE_LINE = "eye_line"
    CENTRE_LINE = "centre_line"
    CROWN = "crown"
    EARS = "ears"
    FACE = "face"
    POSE = "pose"
    EYES = "eyes"
    GAZE = "gaze"
    MOUTH = "mouth"


@dataclass(frozen=True)
class Reading:
    """A measure's value, where there is more to say than the number."""

    value: float = math.nan  # always as read; NaN where it could not be
    uncertainty: float | None = None  # the standard error of `value`; only reported
    band: float = 0.0  # widens the rule's review band for this reading
    estimate: float | None = None  # to hold to the limit in place of `value`, such as a posterior mean
    # The classifiers that were fused: what each alone would have held to the limit, and its weight.
    members: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    advice: Advice | None = None  # in place of the measure's usual advice
    worst: Outcome = Outcome.FAIL  # REVIEW where a person must decide; PASS where the limit does not apply


# By measure; one that does not apply is left out. Or the reason why nothing could be read.
Readings: TypeAlias = Mapping[str, float | Reading] | Advice
Read: TypeAlias = Callable[[Sitter, Profile], Readings]
Need: TypeAlias = Callable[[Sitter], Advice | None]  # answers why the photo does not show something


@dataclass(frozen=True)
class Check:
    """Its name is that of its function, and its limits are its lines in common/data/limits.toml."""

    read: Read
    title: str
    part: Part
    measures: Mapping[str, Advice | tuple[Advice, Advice]]  # a pair is for too low, and for too high
    needs: tuple[Need, ...]  # without any of these, a pass is withheld
    worst: Outcome
    causes: tuple[str, ...]  # the advice codes of faults that can set this check off; they are listed first

    @property
    def name(self) -> str:
        return self.read.__name__

    @property
    def group(self) -> str:
        """Its folder's name."""
        return self.read.__module__.split(".")[-2]


def check(
    title: str,
    part: Part,
    measures: Mapping[str, Advice | tuple[Advice, Advice]],
    *,
    needs: tuple[Need, ...] = (),
    worst: Outcome = Outcome.FAIL,
    causes: tuple[str, ...] = (),
) -> Callable[[Read], Check]:
    """Declare a check. Any module under `checks` may hold one."""
    return lambda read: Check(read, title, part, measures, needs, worst, causes)
