"""The one judge: it holds a check's readings to a profile's rules."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import astuple, replace

from passframe.common.language import Translate
from passframe.common.limit import Limit
from passframe.common.profile import Profile
from passframe.common.report import Finding, Measure, Member, Outcome
from passframe.common.rules import DEFAULTS
from passframe.services.analyzer.advice import NOT_MEASURED, Advice
from passframe.services.analyzer.check import Check, Reading, Readings
from passframe.services.analyzer.sitter import Sitter

# A value one band inside its limit scores PASS_SCORE; one band outside, FAIL_SCORE.
PASS_SCORE = 75.0
FAIL_SCORE = 25.0
_WORST_FIRST = (Outcome.FAIL, Outcome.REVIEW, Outcome.NOT_ASSESSED, Outcome.PASS)


class _Judged(NamedTuple):
    measure: Measure
    advice: Advice | None
    members: list[Member]


@dataclass(frozen=True)
class Judge:
    profile: Profile
    translate: Translate = str

    def finding(self, check: Check, sitter: Sitter) -> Finding:
        """Whatever the profile waives and the photo hides: `core.analyze` minds those."""
        return self.conclude(check, check.read(sitter, self.profile), sitter.face.landmarks is not None)

    def conclude(self, check: Check, readings: Readings, landmarks: bool = True) -> Finding:
        """The worst measure decides."""
        if isinstance(readings, Advice):
            return self.unassessed(check, readings)
        judged = [self._judged(check, name, reading, landmarks) for name, reading in readings.items()]
        decisive, advice, _ = min(judged, key=lambda one: severity(one.measure))
        return replace(
            self._described(check, decisive.outcome, advice, decisive.advice),
            score=decisive.score,
            value=decisive.value,
            unit=decisive.unit,
            limit=decisive.limit,
            members=_members(judged),
            measures=tuple(one.measure for one in judged),
        )

    def unassessed(self, check: Check, why: Advice, required: bool = True) -> Finding:
        finding = self._described(check, Outcome.NOT_ASSESSED, why, self._worded(why, Limit()))
        return replace(finding, required=required)

    def _described(self, check: Check, outcome: Outcome, advice: Advice | None, words: str) -> Finding:
        finding = Finding(check.name, outcome, title=self.translate(check.title), part=check.part.value)
        if advice is None:
            return finding
        fault = self.translate(advice.fault)
        return replace(
            finding, advice=words, advice_code=advice.code, fault=fault, remedy=advice.remedy.value
        )

    def _judged(self, check: Check, name: str, given: float | Reading, landmarks: bool) -> _Judged:
        reading = given if isinstance(given, Reading) else Reading(given)
        limit, band = self.profile.rule(check.name, name, landmarks=landmarks)
        band = max(band, float(reading.band))
        worst = max(check.worst, reading.worst, key=_WORST_FIRST.index)
        applies = worst is not Outcome.PASS and limit != Limit()
        unit = DEFAULTS[check.name][name].unit
        measure = Measure(name, None, unit, limit if applies else None, Outcome.NOT_ASSESSED)
        held = float(reading.value if reading.estimate is None else reading.estimate)
        if not math.isfinite(held):
            return self._advised(measure, reading.advice or NOT_MEASURED, limit, [])
        score = _softened(score_of(limit.margin(held), band), worst)
        measure = replace(
            measure,
            value=float(reading.value),
            outcome=outcome_of(score),
            score=score,
            band=band,
            uncertainty=None if reading.uncertainty is None else float(reading.uncertainty),
            estimate=None if reading.estimate is None else held,
        )
        members = [
            Member(member, score_of(limit.margin(float(value)), band), float(weight))
            for member, (value, weight) in reading.members.items()
        ]
        if measure.outcome is Outcome.PASS:
            return _Judged(measure, None, members)
        advice = reading.advice or check.measures[name]
        if isinstance(advice, tuple):
            advice = advice[limit.nearer_max(held)]
        return self._advised(measure, advice, limit, members)

    def _advised(self, measure: Measure, advice: Advice, limit: Limit, members: list[Member]) -> _Judged:
        advised = replace(measure, advice_code=advice.code, advice=self._worded(advice, limit))
        return _Judged(advised, advice, members)

    def _worded(self, advice: Advice, limit: Limit) -> str:
        values = defaultdict(lambda: "?", advice.values, limit=limit.worded(self.translate))
        return self.translate(advice.text).format_map(values)


def _members(judged: list[_Judged]) -> tuple[Member, ...]:
    """Where several measures were fused, they share the weight, and each names its own members."""
    fused = [one for one in judged if one.members]
    return tuple(
        Member(f"{measure.name}_{name}" if len(fused) > 1 else name, score, weight / len(fused))
        for measure, _, members in fused
        for name, score, weight in map(astuple, members)
    )


def score_of(margin: float, band: float) -> float:
    """Map a margin inside a limit to 0-100. With a band it never saturates, so scores can rank photos."""
    if band == 0 or math.isinf(margin):
        return 100.0 if margin >= 0 else 0.0
    return 50 + 50 * (margin / (band + abs(margin)))


def outcome_of(score: float) -> Outcome:
    if score >= PASS_SCORE:
        return Outcome.PASS
    return Outcome.REVIEW if score >= FAIL_SCORE else Outcome.FAIL


def severity(result: Finding | Measure) -> tuple[int, float]:
    """Sorts the worst first."""
    return _WORST_FIRST.index(result.outcome), result.score or 0.0


def _softened(score: float, worst: Outcome) -> float:
    """Squeezed into the range of the worst outcome allowed, so that it agrees with that and still ranks."""
    if worst is Outcome.PASS:
        return PASS_SCORE + score * (100 - PASS_SCORE) / 100
    if worst is Outcome.REVIEW and score < PASS_SCORE:
        return FAIL_SCORE + score * (PASS_SCORE - FAIL_SCORE) / PASS_SCORE
    return score
