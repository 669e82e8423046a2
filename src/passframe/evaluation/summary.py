"""Everything that `passframe evaluate` reports, from the trials."""

from collections.abc import Sequence
from dataclasses import dataclass

from passframe.evaluation.det import equal_error_rate
from passframe.evaluation.errors import Errors, errors_by_group, errors_of, scores_of
from passframe.evaluation.trial import Trial
from passframe.evaluation.tuning import Tuning, tuned


@dataclass(frozen=True)
class CheckSummary:
    check: str
    errors: Errors
    groups: dict[str, Errors]
    good_scores: list[float]
    bad_scores: list[float]
    tuning: Tuning

    @property
    def equal_error_rate(self) -> float | None:
        """None without both good photos and photos with the fault."""
        if not (self.good_scores and self.bad_scores):
            return None
        return equal_error_rate(self.good_scores, self.bad_scores)


@dataclass(frozen=True)
class Summary:
    verdict: Errors
    groups: dict[str, Errors]  # of the verdict
    checks: list[CheckSummary]
    false_hold_rate: float  # that each check was tuned to


def summarise(trials: Sequence[Trial], false_hold_rate: float) -> Summary:
    """The trials must all have been judged under one profile."""
    checks = [
        CheckSummary(
            check,
            errors_of(trials, check),
            errors_by_group(trials, check),
            *scores_of(trials, check),
            tuned(trials, check, false_hold_rate),
        )
        for check in (trials[0].findings if trials else ())
    ]
    return Summary(errors_of(trials), errors_by_group(trials), checks, false_hold_rate)
