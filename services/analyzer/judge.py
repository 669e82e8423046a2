"""The one judge: it holds a check's readings to a profile's rules."""

import math
from collections import defaultdict
from dataclasses import dataclass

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
        decisive, advice, _ = min(judged, key=lambda one: severity(one[0]))
        fused = {measure.name: members for measure, _, members in judged if members}
        members = tuple(
            Member(
                f"{name}_{member.name}" if len(fused) > 1 else member.name,
                member.score,
                member.weight / len(fused),
            )
            for name, own in fused.items()
            for member in own
        )
        return Finding(
            check.name,
            decisive.outcome,
            decisive.score,
            decisive.value,
            decisive.unit,
            decisive.limit,
            decisive.advice,
            members=members,
            measures=tuple(measure for measure, _, _ in judged),
            advice_code=decisive.advice_code,
            fault=self.translate(advice.fault) if advice else "",
            remedy=advice.remedy.value if advice else "",
            title=self.translate(check.title),
            part=check.part.value,
        )

    def unassessed(self, check: Check, why: Advice, required: bool = True) -> Finding:
        return Finding(
            check.name,
            Outcome.NOT_ASSESSED,
            advice=self._worded(why, Limit()),
            required=required,
            advice_code=why.code,
            fault=self.translate(why.fault),
            remedy=why.remedy.value,
            title=self.translate(check.title),
            part=check.part.value,
        )

    def _judged(
        self, check: Check, name: str, given: float | Reading, landmarks: bool
    ) -> tuple[Measure, Advice | None, list[Member]]:
        reading = given if isinstance(given, Reading) else Reading(given)
        limit, band = self.profile.rule(check.name, name, landmarks=landmarks)
        unit, band = DEFAULTS[check.name][name].unit, max(band, float(reading.band))
        worst = max(check.worst, reading.worst, key=_WORST_FIRST.index)
        shown = None if worst is Outcome.PASS or limit == Limit() else limit
        held = float(reading.value if reading.estimate is None else reading.estimate)
        if not math.isfinite(held):
            why = reading.advice or NOT_MEASURED
            words = self._worded(why, limit)
            return (
                Measure(name, None, unit, shown, Outcome.NOT_ASSESSED, advice_code=why.code, advice=words),
                why,
                [],
            )
        score = _softened(score_of(limit.margin(held), band), worst)
        outcome = outcome_of(score)
        advice = None if outcome is Outcome.PASS else reading.advice or check.measures[name]
        if isinstance(advice, tuple):
            advice = advice[limit.nearer_max(held)]
        measure = Measure(
            name,
            float(reading.value),
            unit,
            shown,
            outcome,
            score,
            band,
            reading.uncertainty,
            None if reading.estimate is None else held,
            advice.code if advice else "",
            self._worded(advice, limit) if advice else "",
        )
        members = [
            Member(member, score_of(limit.margin(float(value)), band), weight)
            for member, (value, weight) in reading.members.items()
        ]
        return measure, advice, members

    def _worded(self, advice: Advice, limit: Limit) -> str:
        values = defaultdict(lambda: "?", advice.values, limit=limit.worded(self.translate))
        return self.translate(advice.text).format_map(values)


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
