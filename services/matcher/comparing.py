"""Distances into decisions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from passframe.common.errors import BadInputError
from passframe.services.matcher.distance import distances
from passframe.services.matcher.encoders import Encoder, notice
from passframe.services.matcher.neighbourhood import MIN_PEOPLE, ImpostorFit
from passframe.services.matcher.requests import Search
from passframe.services.matcher.results import Comparison, Decision, Verification
from passframe.services.matcher.sample import Sample
from passframe.services.matcher.thresholds import Thresholds

T = TypeVar("T")
R = TypeVar("R")

# A very short distance must count, whatever the fit says: no neighbourhood is taken to raise the calibrated
# rate more than so many times. At 20, twice as many of a crowded group were held in small galleries.
_MOST_EXCESS = 200


@dataclass(frozen=True)
class DecisionRule:
    """Decides on the distances of one search: by its neighbourhood, or else by the encoder's calibration."""

    encoder: Encoder
    search: Search
    stretch: float  # the calibration's, for the face that is searched with
    comparisons: int = 1  # how many chances a stranger has to come near
    impostors: ImpostorFit | None = None
    thresholds: Thresholds | None = None  # they come with `impostors`
    sure: bool = True  # whether it may answer no match

    def alarms(self, distance: float) -> float | None:
        """The false alarms to expect in one such search, within this distance. None if nothing is known."""
        calibration = self.encoder.calibration
        pair_rate = calibration.false_match_rate(distance * self.stretch)
        if not (self.impostors and self.thresholds):
            return pair_rate * self.comparisons if calibration.distances else None
        people = self.impostors.people
        in_gallery = self.thresholds.alarms(self.impostors.score(distance), people)
        at_most = _MOST_EXCESS * pair_rate * max(self.comparisons, MIN_PEOPLE)
        return min(in_gallery * self.comparisons / people, at_most)

    def decide(self, distance: float) -> Decision:
        alarms = self.alarms(distance)
        if alarms is None:
            return Decision.REVIEW
        if alarms <= self.search.false_alarm_rate:
            return Decision.MATCH
        return Decision.REVIEW if alarms <= self.search.review_rate or not self.sure else Decision.NO_MATCH

    def compare(self, distance: float) -> Comparison:
        calibration = self.encoder.calibration
        rate = calibration.evidenced_rate(distance)
        return Comparison(distance, rate, calibration.extrapolated(distance), self.decide(distance))


def cautious(decision: Decision, doubtful: bool) -> Decision:
    """A poor photo, or half a gallery, clears nobody."""
    return Decision.REVIEW if doubtful and decision is Decision.NO_MATCH else decision


@contextmanager
def naming_photo(which: str) -> Iterator[None]:
    """Say in an error which of a verification's photos is at fault: "first" or "second"."""
    try:
        yield
    except BadInputError as error:
        raise BadInputError(error.reason, f"{which.title()} photo: {error.cause}", error.remedy) from error


def for_each_photo(work: Callable[[T], R], one: T, other: T) -> tuple[R, R]:
    with naming_photo("first"):
        first = work(one)
    with naming_photo("second"):
        return first, work(other)


def verify(encoder: Encoder, one: Sample, other: Sample, search: Search) -> Verification:
    """By the encoder's calibration alone."""
    stretch = encoder.calibration.stretch(one.template, other.template)
    return verify_by(DecisionRule(encoder, search, stretch), one, other)


def verify_by(rule: DecisionRule, one: Sample, other: Sample) -> Verification:
    comparison = rule.compare(float(distances(one.template[None], other.template)[0]))
    return verification(comparison, rule.encoder.name, tuple(dict.fromkeys(one.warnings + other.warnings)))


def verification(
    found: Comparison, encoder: str, warnings: tuple[str, ...], photo_id: str = ""
) -> Verification:
    decision = cautious(found.decision, bool(warnings))
    measures = found.distance, found.false_match_rate, found.extrapolated
    return Verification(*measures, decision, encoder, warnings, photo_id, notice(encoder) or "")
