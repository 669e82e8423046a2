"""One check's findings on good and bad photos."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from passframe.common.detection import DetectOptions, Photo
from passframe.common.profile import CheckName
from passframe.common.profiles import builtin_profile
from passframe.common.report import Finding, Report
from passframe.evaluation.det import equal_error_rate
from passframe.services.analyzer.core import analyze
from training.clean import DETECTOR, CleanPhoto, clean_photos
from training.faults.fault import Fault


@dataclass(frozen=True)
class Trial:
    check: CheckName
    data: str  # which photos and labels, in a few words
    faults: Literal["real", "synthesised"]
    good: list[Finding]
    bad: list[Finding]

    @property
    def scores(self) -> tuple[list[float], list[float]]:
        """As in the FICV benchmark, a photo that was not assessed scores 0."""
        return [f.score or 0 for f in self.good], [f.score or 0 for f in self.bad]

    @property
    def eer(self) -> float:
        return equal_error_rate(*self.scores)


def report_on(photo: Photo, profile: str = "icao", *, crop: bool = False) -> Report:
    rules = builtin_profile(profile)
    return analyze(DETECTOR.detect(photo, DetectOptions(crop_to=rules if crop else None)), rules)


@cache
def unseen_photos() -> list[CleanPhoto]:
    return list(clean_photos("development"))


@cache
def clean_reports() -> list[Report]:
    return [report_on(photo.sample.read(), crop=True) for photo in unseen_photos()]


@cache
def spoiled_reports(fault: Fault) -> list[Report]:
    return [
        report_on(fault.apply(photo.pixels, photo.detection, photo.sample.person), crop=True)
        for photo in unseen_photos()
    ]


def synthesised_trials(faults: Iterable[Fault]) -> Iterator[Trial]:
    """For each check: London's test people, clean against spoiled in the ways that were held out."""
    held_out = [fault for fault in faults if fault.held_out]
    for check in dict.fromkeys(fault.check for fault in held_out):
        ways = [fault for fault in held_out if fault.check == check]
        good = [report.finding(check) for report in clean_reports()]
        bad = [report.finding(check) for way in ways for report in spoiled_reports(way)]
        yield Trial(check, f"London; {', '.join(way.way for way in ways)}", "synthesised", good, bad)
