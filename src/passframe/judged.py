"""The one path to a crop or a record: a detector writes the file, and an analyzer judges its detection."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from passframe.common.crop import Crop, CropOptions
from passframe.common.crop_plan import plan_crop
from passframe.common.detection import DetectOptions, Photo
from passframe.common.export import Export, ExportOptions
from passframe.common.profile import Profile
from passframe.common.report import Outcome, Readiness, Report

if TYPE_CHECKING:
    from passframe.wiring import AnyAnalyzer, AnyDetector

_BEST_FIRST = (Outcome.PASS, Outcome.REVIEW, Outcome.FAIL)


def judged_crop(
    detector: "AnyDetector", analyzer: "AnyAnalyzer", photo: Photo, options: CropOptions, lang: str
) -> Crop:
    written = detector.crop(photo, options)
    report = analyzer.analyze(written.detection, options.profile, lang)
    warnings = (*_objection(report), *written.warnings)
    return Crop(written.content, options.format, written.width, written.height, written.dpi, report, warnings)


def judged_export(
    detector: "AnyDetector", analyzer: "AnyAnalyzer", photo: Photo, options: ExportOptions, lang: str
) -> Export:
    written = detector.export(photo, options)
    report = analyzer.analyze(written.detection, options.profile, lang)
    warnings = (*_objection(report), *written.warnings)
    return Export(written.content, options.format, written.image, report, warnings)


def best_framed(
    detector: "AnyDetector",
    analyzer: "AnyAnalyzer",
    photo: Photo,
    options: DetectOptions,
    profile: Profile,
    lang: str,
) -> Report:
    """The report on the photo as it is where that is the better one, and else on its crop."""
    detection = detector.detect(photo, options)
    whole = analyzer.analyze(detection, profile, lang)
    if whole.readiness is Readiness.AS_IS or detection.face is None:
        return whole
    frame = plan_crop(detection.face, detection.source, profile)
    cropped = analyzer.analyze(replace(detection, frame=frame), profile, lang)
    return min(cropped, whole, key=lambda report: _BEST_FIRST.index(report.verdict))


def _objection(report: Report) -> Iterator[str]:
    """So that a caller who shows only the warnings cannot miss the verdict."""
    if failed := [finding.check for finding in report.problems if finding.outcome is Outcome.FAIL]:
        yield f"The photo fails the profile {report.profile}: {', '.join(failed)}."
    elif doubts := report.problem_checks:
        yield f"The photo needs a review for the profile {report.profile}: {', '.join(doubts)}."
