"""`export` and `inspect` for Python callers. Safe to call from several threads."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from passframe import wiring
from passframe.api import EyesInput, engine_named, marked_eyes
from passframe.common.detection import Engine, Photo
from passframe.common.export import Export, ExportOptions, WrittenRecord, checked_subject
from passframe.common.photo import PhotoInput, read_photo
from passframe.common.profile import Profile
from passframe.common.profiles import DEFAULT_PROFILE, load_profile
from passframe.common.record import Codec, Inspection, RecordFormat, Subject
from passframe.common.remote import Remote
from passframe.common.report import Outcome, Report


def export(
    photo: PhotoInput,
    format: RecordFormat,
    profile: str | Path | Profile = DEFAULT_PROFILE,
    *,
    codec: Codec | None = None,
    max_bytes: int | None = None,
    subject: Subject | Mapping[str, object] | None = None,
    pad: bool = False,
    eyes: EyesInput | None = None,
    engine: str = Engine.LANDMARKS,
    model_dir: Path | None = None,
    detector: str | Remote | None = None,
) -> Export:
    """Write a profile's crop of a photo as a chip record, a facial record or a DICOM object.

    `max_bytes` bounds the whole record. `subject` holds the personal fields; none is inferred.
    A photo that fails its profile is still written: look at `Export.verdict` before you use it.
    """
    from passframe.services.analyzer.core import analyze

    rules, person = load_profile(profile), checked_subject(subject or {})
    options = ExportOptions(
        format, rules, codec, max_bytes, person, pad, engine_named(engine), marked_eyes(eyes)
    )
    record = _written(read_photo(photo), options, detector, model_dir)
    report = analyze(record.detection, rules)
    return Export(record.content, format, record.image, report, (*_objection(report), *record.warnings))


def inspect(record: PhotoInput, *, detector: str | Remote | None = None) -> Inspection:
    """What a record (a path or its bytes) declares, beside the image that it holds. It needs no model."""
    if detector is None:
        from passframe.common.records import inspection

        return inspection.inspect(read_photo(record))
    from passframe.services.detector.client import RemoteDetector

    return RemoteDetector(Remote.of(detector)).inspect(read_photo(record))


def _written(
    photo: Photo, options: ExportOptions, detector: str | Remote | None, model_dir: Path | None
) -> WrittenRecord:
    if detector is None:
        from passframe.services.detector import exporter

        return exporter.export(wiring.local_detector(model_dir), photo, options)
    from passframe.services.detector.client import RemoteDetector

    return RemoteDetector(Remote.of(detector)).export(photo, options)


def _objection(report: Report) -> Iterator[str]:
    if failed := [finding.check for finding in report.problems if finding.outcome is Outcome.FAIL]:
        yield f"The photo fails the profile {report.profile}: {', '.join(failed)}."
    elif open_checks := [finding.check for finding in report.problems]:
        yield f"The photo needs a review for the profile {report.profile}: {', '.join(open_checks)}."
