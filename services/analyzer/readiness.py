"""Says whether a photo is fine as it is, fine once cropped or neither, whichever way it was judged."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from passframe.common.crop_plan import plan_crop
from passframe.common.profile import Profile
from passframe.common.report import Finding, Outcome, Readiness, verdict_of
from passframe.services.analyzer.advice import Remedy
from passframe.services.analyzer.check import Check
from passframe.services.analyzer.registry import CHECKS
from passframe.services.analyzer.sitter import Sitter

_FACE_GROUPS = ("subject", "coverings")  # they read the face alone, so no frame changes their findings
_BEST_FIRST = tuple(Readiness)


def readiness_of(
    sitter: Sitter, profile: Profile, findings: Sequence[Finding], find: Callable[[Check, Sitter], Finding]
) -> Readiness:
    """`findings` are those in the sitter's own frame. The other frame is judged only as far as is needed."""
    source, is_crop = sitter.detection.source, sitter.detection.frame.is_crop
    # A print may pass, but the page that it lies on is no passport photo.
    uncropped = Readiness.ONCE_CROPPED if source.scanned_print else Readiness.AS_IS
    passing = Readiness.ONCE_CROPPED if is_crop else uncropped
    other_passing = uncropped if is_crop else Readiness.ONCE_CROPPED
    own = _readiness(iter(findings), passing)
    if own is uncropped:
        return own
    frame = source.picture if is_crop else plan_crop(sitter.face, source, profile)
    reframed = Sitter.of(replace(sitter.detection, frame=frame))
    kept = (finding for finding in findings if CHECKS[finding.check].group in _FACE_GROUPS)
    afresh = (find(check, reframed) for check in CHECKS.values() if check.group not in _FACE_GROUPS)
    return min(own, _readiness(chain(kept, afresh), other_passing), key=_BEST_FIRST.index)


def _readiness(findings: Iterator[Finding], passing: Readiness) -> Readiness:
    seen = []
    for finding in findings:
        if finding.outcome is Outcome.FAIL and finding.remedy != Remedy.RESEND:
            return Readiness.RETAKE
        seen.append(finding)
    return {Outcome.PASS: passing, Outcome.REVIEW: Readiness.REVIEW}.get(verdict_of(seen), Readiness.RESEND)
