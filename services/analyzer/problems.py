"""The order in which a photo's problems are told."""

from collections.abc import Iterable

from msgspec.structs import replace

from passframe.common.report import Finding, Outcome
from passframe.services.analyzer.advice import Remedy
from passframe.services.analyzer.judge import severity
from passframe.services.analyzer.registry import CHECKS

_REMEDIES = [remedy.value for remedy in Remedy]


def ordered_problems(findings: Iterable[Finding]) -> tuple[str, ...]:
    """The required checks that did not pass.

    What needs a retake leads, since nothing else is then worth mending, and what was not assessed comes
    last. Within a remedy the worst leads, but every fault follows whatever may have caused it.
    """
    problems = [finding for finding in findings if finding.required and finding.outcome is not Outcome.PASS]
    problems.sort(key=_rank)
    told: list[str] = []
    met: set[str] = set()

    def tell(finding: Finding) -> None:
        met.add(finding.check)
        for other in problems:
            codes = {measure.advice_code for measure in other.measures}
            if other.check not in met and codes.intersection(CHECKS[finding.check].causes):
                tell(other)
        told.append(finding.check)

    for finding in problems:
        if finding.check not in met:
            tell(finding)
    return tuple(told)


def mended_by_cropping(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """For a photo whose crop passes: a fault at its edges, as on the wall, then needs no retake."""
    return tuple(
        replace(finding, remedy=Remedy.CROP.value) if finding.required and finding.remedy else finding
        for finding in findings
    )


def _rank(finding: Finding) -> tuple[bool, int, tuple[int, float]]:
    return finding.outcome is Outcome.NOT_ASSESSED, _REMEDIES.index(finding.remedy), severity(finding)
