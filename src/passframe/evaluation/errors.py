"""How often a check, or the verdict, is wrong.

False holds are counted on the photos with no fault at all: a blurred photo may rightly set off other checks.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from passframe.common.report import Outcome
from passframe.evaluation.rates import Rate
from passframe.evaluation.trial import Trial


@dataclass(frozen=True)
class Errors:
    false_holds: Rate  # good photos that did not pass
    false_fails: Rate  # good photos that failed outright
    misses: Rate  # photos with the fault that passed


def errors_of(trials: Sequence[Trial], check: str | None = None) -> Errors:
    """Of one check, or with None, of the verdict."""
    good = [trial.outcome(check) for trial in trials if not trial.faults]
    bad = [trial.outcome(check) for trial in trials if trial.breaks(check)]
    return Errors(
        Rate.of(outcome is not Outcome.PASS for outcome in good),
        Rate.of(outcome is Outcome.FAIL for outcome in good),
        Rate.of(outcome is Outcome.PASS for outcome in bad),
    )


def errors_by_group(trials: Sequence[Trial], check: str | None = None) -> dict[str, Errors]:
    """In name order."""
    members = defaultdict(list)
    for trial in trials:
        for group in trial.groups:
            members[group].append(trial)
    return {group: errors_of(members[group], check) for group in sorted(members)}


def scores_of(trials: Sequence[Trial], check: str) -> tuple[list[float], list[float]]:
    """Those of the good photos, and of those with the fault. What was not assessed scores 0."""
    good = [trial.findings[check].score or 0 for trial in trials if not trial.faults]
    bad = [trial.findings[check].score or 0 for trial in trials if trial.breaks(check)]
    return good, bad
