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
    """One quantity that a check read, with the limit that it was held to.

    Attributes:
        name: Such as "yaw". A profile sets its limit under this name.
        value: As it was read. None when it was not assessed.
        unit: Such as "deg", "px" or "ratio".
        limit: None where the profile sets none.
        outcome: For this measure alone.
        score: From 0 to 100; higher is better.
        band: This near the limit, the outcome is a review.
        uncertainty: The standard error of `value`, where it is known.
        estimate: What was held to the limit, where that is not `value`.
        advice_code: As in `Finding`.
        advice: As in `Finding`.
    """

    name: str
    value: float | None
    unit: str
    limit: Limit | None
    outcome: Outcome
    score: float | None = None
    band: float = 0.0
    uncertainty: float | None = None
    estimate: float | None = None
    advice_code: str = ""
    advice: str = ""


class Finding(Struct, frozen=True):
    """What one check found in one photo.

    The score, value, unit, limit and advice are those of the measure that decided the outcome.

    Attributes:
        check: A stable name, such as "eyes_open".
        outcome: What the check concluded.
        score: From 0 to 100; it passes from 75. None when it was not assessed.
        value: As it was read.
        unit: Of `value`.
        limit: What `value` was held to.
        advice: What to change. It is empty on a pass, as are `advice_code`, `fault` and `remedy`.
        required: False where the profile waives the check.
        members: The classifiers that were fused, if several were.
        measures: Every measure that was taken.
        advice_code: Stable, whatever the wording and the language.
        fault: In a few words, such as "Mouth open".
        remedy: "retake", "resend", "crop" or "inspect".
        title: Of the check, such as "Mouth".
        part: Where the overlay shows it.
    """

    check: str
    outcome: Outcome
    score: float | None = None
    value: float | None = None
    unit: str = ""
    limit: Limit | None = None
    advice: str = ""
    required: bool = True
    members: tuple[Member, ...] = ()
    measures: tuple[Measure, ...] = ()
    advice_code: str = ""
    fault: str = ""
    remedy: str = ""
    title: str = ""
    part: str = ""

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
    """The verdict on one photo, the findings behind it, and what produced it.

    Attributes:
        profile: Its name.
        profile_version: It rises when the limits change.
        source: Facts about the submitted photo.
        frame: What was judged: the photo or its crop.
        face: None if no face was found.
        findings: One for each check, in a fixed order.
        problem_checks: The names of `problems`.
        release: The analyzer's.
        photo_sha256: Of the submitted file, or of an array's bytes. An array travels to a service as a PNG
            file, and then gets that file's.
        rules_sha256: Of every limit and waiver in force.
        lang: Of the titles and the advice.
        readiness: What to do with the photo.
        child_rules: Whether the profile is a child's, which an adult could pass with a smile.
    """

    profile: str
    profile_version: int
    source: Source
    frame: Frame
    face: Face | None
    findings: tuple[Finding, ...]
    problem_checks: tuple[str, ...]
    release: str
    photo_sha256: str
    rules_sha256: str
    lang: str
    readiness: Readiness
    child_rules: bool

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
