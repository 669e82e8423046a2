"""The one path to a crop or a record: a detector writes the file, and an analyzer judges its detection."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from passframe.common.crop import Crop, CropOptions
from passframe.common.detection import Photo
from passframe.common.export import Export, ExportOptions
from passframe.common.report import Outcome, Report

if TYPE_CHECKING:
    from passframe.wiring import AnyAnalyzer, AnyDetector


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


def _objection(report: Report) -> Iterator[str]:
    """So that a caller who shows only the warnings cannot miss the verdict."""
    if failed := [finding.check for finding in report.problems if finding.outcome is Outcome.FAIL]:
        yield f"The photo fails the profile {report.profile}: {', '.join(failed)}."
    elif doubts := report.problem_checks:
        yield f"The photo needs a review for the profile {report.profile}: {', '.join(doubts)}."
