"""`export` and `inspect` for Python callers. Safe to call from several threads."""

from collections.abc import Mapping
from pathlib import Path

from passframe import wiring
from passframe.api import EyesInput, engine_named, marked_eyes
from passframe.common.detection import Engine
from passframe.common.export import Export, ExportOptions, checked_subject
from passframe.common.language import DEFAULT_LANGUAGE, known_language
from passframe.common.photo import PhotoInput, read_photo
from passframe.common.profile import Profile
from passframe.common.profiles import DEFAULT_PROFILE, load_profile
from passframe.common.record import Codec, Inspection, RecordFormat, Subject
from passframe.common.remote import Remote
from passframe.judged import judged_export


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
    lang: str = DEFAULT_LANGUAGE,
    model_dir: Path | None = None,
    detector: str | Remote | None = None,
    analyzer: str | Remote | None = None,
) -> Export:
    """Write a profile's crop of a photo as a chip record, a facial record or a DICOM object.

    `max_bytes` bounds the whole record. `subject` holds the personal fields; none is inferred.
    A photo that fails its profile is still written: look at `Export.verdict` before you use it.
    """
    rules, person = load_profile(profile), checked_subject(subject or {})
    options = ExportOptions(
        format, rules, codec, max_bytes, person, pad, engine_named(engine), marked_eyes(eyes)
    )
    services = wiring.detector_and_analyzer(detector, analyzer, model_dir)
    return judged_export(*services, read_photo(photo), options, known_language(lang))


def inspect(record: PhotoInput, *, detector: str | Remote | None = None) -> Inspection:
    """What a record (a path or its bytes) declares, beside the image that it holds. It needs no model."""
    return wiring.detector(detector, None).inspect(read_photo(record))
