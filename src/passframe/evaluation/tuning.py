"""The limits with which a check would hold no more than a chosen share of the good photos.

The good photos that the rate allows, the worst first, stay held. A bound then moves out just far enough to
pass the others, or moves in where that catches a miss and still passes them.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context

from passframe.common.limit import Limit
from passframe.common.report import Finding, Measure, Outcome
from passframe.evaluation.rates import Rate
from passframe.evaluation.trial import Trial

_ROUNDED_UP = Context(prec=4, rounding=ROUND_CEILING)
_SLACK = 1e-9  # keeps the outermost photo inside, whatever the judge's own arithmetic rounds
_UPPER, _LOWER = 1, -1  # a bound times its side is an upper bound, so both share the arithmetic


@dataclass(frozen=True)
class Tuning:
    limits: dict[str, Limit]  # by measure: only those that move
    false_holds: Rate  # with those limits, on the same photos
    misses: Rate
    meets_rate: bool  # false where too many holds rest on what no limit changes


def tuned(trials: Sequence[Trial], check: str, false_hold_rate: float) -> Tuning:
    good = [trial.findings[check] for trial in trials if not trial.faults]
    bad = [trial.findings[check] for trial in trials if trial.breaks(check)]
    allowed = math.floor(false_hold_rate * len(good) + _SLACK)
    passable = sorted(filter(_passable, good), key=lambda finding: finding.score or 0, reverse=True)
    kept = passable[: len(good) - allowed]
    missed = [finding for finding in bad if finding.outcome is Outcome.PASS]
    limits = dict(_moved_limits(kept, missed))
    false_holds = Rate.of(not _passes(finding, limits) for finding in good)
    misses = Rate.of(_passes(finding, limits) for finding in bad)
    return Tuning(limits, false_holds, misses, false_holds.count <= allowed)


def _moved_limits(kept: Sequence[Finding], missed: Sequence[Finding]) -> Iterator[tuple[str, Limit]]:
    limits = {measure.name: measure.limit for measure in _tunable(kept) if measure.limit}
    for name, limit in limits.items():
        good = [measure for measure in _tunable(kept) if measure.name == name]
        bad = [measure for measure in _tunable(missed) if measure.name == name]
        moved = Limit(_moved(limit.min, _LOWER, good, bad), _moved(limit.max, _UPPER, good, bad))
        if moved != limit:
            yield name, moved


def _moved(bound: float | None, side: int, good: list[Measure], missed: list[Measure]) -> float | None:
    if bound is None:
        return None
    needed = max(_reach(measure, side) for measure in good)
    if needed > side * bound:
        return side * _rounded_up(needed + _SLACK)
    beyond = [reach for measure in missed if (reach := _reach(measure, side)) > needed]
    if not beyond:
        return bound
    # Halfway, since the next good photo may well lie outside all of these.
    return side * min(_rounded_up((needed + min(beyond)) / 2), side * bound)


def _reach(measure: Measure, side: int) -> float:
    """The tightest bound that this measure passes, times the side."""
    return side * _held(measure) + measure.band


def _held(measure: Measure) -> float:
    held = measure.value if measure.estimate is None else measure.estimate
    assert held is not None  # only measures that were assessed are tunable
    return held


def _rounded_up(value: float) -> float:
    return float(_ROUNDED_UP.create_decimal(repr(value)))


def _tunable(findings: Iterable[Finding]) -> Iterator[Measure]:
    return (measure for finding in findings for measure in finding.measures if _is_tunable(measure))


def _is_tunable(measure: Measure) -> bool:
    """An exact rule, such as one face or a file's size, is not a matter of error rates."""
    return measure.limit is not None and measure.value is not None and measure.band > 0


def _passable(finding: Finding) -> bool:
    """Whether some limits would pass it."""
    fixed = [measure for measure in finding.measures if not _is_tunable(measure)]
    assessed = finding.outcome is not Outcome.NOT_ASSESSED
    return assessed and all(measure.outcome is Outcome.PASS for measure in fixed)


def _passes(finding: Finding, limits: dict[str, Limit]) -> bool:
    return _passable(finding) and all(
        limits[measure.name].margin(_held(measure)) >= measure.band
        if measure.name in limits
        else measure.outcome is Outcome.PASS
        for measure in _tunable([finding])
    )
