"""Findings and verdicts. These types are also the JSON, and the gRPC messages, field for field."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from msgspec import Struct

from passframe.common.detection import Frame, Source
from passframe.common.face import Face
from passframe.common.limit import Limit


class Outcome(StrEnum):
    """The answer for a measure, a check or a photo. A photo's is never `NOT_ASSESSED`."""

    PASS = "pass"
    REVIEW = "review"
    FAIL = "fail"
    NOT_ASSESSED = "not_assessed"


class Readiness(StrEnum):
    """What to do with a photo, whether it was judged as it is or as cropped."""

    AS_IS = "as_is"  # it passes as it is
    ONCE_CROPPED = "once_cropped"  # its crop passes
    REVIEW = "review"  # it or its crop may pass, and a person must decide
    RESEND = "resend"  # the same shot may pass in another file: turned upright, say, or scanned more finely
    RETAKE = "retake"


class Member(Struct, frozen=True):
    """One classifier's part in a fused finding."""

    name: str
    score: float  # 0 to 100, higher is better
    weight: float  # a finding's weights add up to 1


class Measure(Struct, frozen=True, omit_defaults=True):
    """One quantity that a check read, with the limit that it was held to."""

    name: str
    value: float | None  # as read; absent when not assessed
    unit: str
    limit: Limit | None  # absent where the profile sets none
    outcome: Outcome
    score: float | None = None  # 0 to 100, higher is better
    band: float = 0.0  # this near the limit, the outcome is a review
    uncertainty: float | None = None  # the standard error of `value`, where it is known
    estimate: float | None = None  # what was held to the limit, where that is not `value`
    advice_code: str = ""
    advice: str = ""


class Finding(Struct, frozen=True):
    """What one check found in one photo.

    `score`, `value`, `unit`, `limit` and the advice are those of the measure that decided the outcome.
    """

    check: str
    outcome: Outcome
    score: float | None = None  # 0 to 100, higher is better; absent when not assessed
    value: float | None = None
    unit: str = ""
    limit: Limit | None = None
    advice: str = ""  # what to change; empty on a pass, as are `advice_code`, `fault` and `remedy`
    required: bool = True  # false where the profile waives the check
    members: tuple[Member, ...] = ()
    measures: tuple[Measure, ...] = ()
    advice_code: str = ""  # stable, whatever the wording and the language
    fault: str = ""  # in a few words, such as "Mouth open"
    remedy: str = ""  # "retake", "resend", "crop" or "inspect"
    title: str = ""  # of the check, such as "Mouth"
    part: str = ""  # of the overlay

    def measure(self, name: str) -> Measure:
        """The measure of that name. Raises `KeyError` if it was not taken."""
        return {measure.name: measure for measure in self.measures}[name]


def verdict_of(findings: Iterable[Finding]) -> Outcome:
    outcomes = {finding.outcome for finding in findings if finding.required}
    if Outcome.FAIL in outcomes:
        return Outcome.FAIL
    return Outcome.PASS if outcomes == {Outcome.PASS} else Outcome.REVIEW


@dataclass(frozen=True, eq=False)
class Report:
    """The verdict on one photo, the findings behind it, and what produced it."""

    profile: str
    profile_version: int
    source: Source
    frame: Frame  # what was judged
    face: Face | None
    findings: tuple[Finding, ...]
    problem_checks: tuple[str, ...]  # the names of `problems`
    release: str  # of the analyzer
    photo_sha256: str  # of the submitted file, or of an array's bytes
    rules_sha256: str  # of every limit and waiver in force
    lang: str  # of the titles and the advice
    readiness: Readiness
    child_rules: bool  # the profile is a child's, which an adult could pass with a smile

    @property
    def marked_eyes(self) -> bool:
        """Whether the face was chosen by eyes that the caller marked."""
        return bool(self.face and self.face.marked)

    @property
    def verdict(self) -> Outcome:
        """`FAIL` if any finding fails, else `REVIEW` if any required one is not a pass, else `PASS`."""
        return verdict_of(self.findings)

    @property
    def problems(self) -> list[Finding]:
        """What to mend, in order: a retake before a crop, and a cause before its symptoms."""
        return [self.finding(check) for check in self.problem_checks]

    def finding(self, check: str) -> Finding:
        """The finding of that check. Raises `KeyError` for an unknown name."""
        return {finding.check: finding for finding in self.findings}[check]
