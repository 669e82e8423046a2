"""One labelled photo, and what the checks made of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from passframe.common.report import Finding, Outcome, Report


@dataclass(frozen=True)
class Trial:
    faults: frozenset[str]  # the checks that the photo should not pass; none for a good photo
    groups: tuple[str, ...]
    verdict: Outcome
    findings: Mapping[str, Finding]  # by check, without those that the profile waives

    @classmethod
    def of(cls, report: Report, faults: Iterable[str] = (), groups: Iterable[str] = ()) -> "Trial":
        """A fault that the profile waives is no fault."""
        findings = {finding.check: finding for finding in report.findings if finding.required}
        return cls(frozenset(faults).intersection(findings), tuple(groups), report.verdict, findings)

    def outcome(self, check: str | None) -> Outcome:
        """One check's outcome, or with None, the verdict."""
        return self.verdict if check is None else self.findings[check].outcome

    def breaks(self, check: str | None) -> bool:
        """Whether it is labelled with that check's fault, or with None, with any."""
        return bool(self.faults) if check is None else check in self.faults
