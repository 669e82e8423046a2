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

    Args:
        photo: A path, a file's bytes or an RGB array.
        format: "dg2", "dg2-39794", "iso19794", "iso19794-2011", "cbeff" or "dicom".
        profile: A built-in profile's name, or the path of your own TOML file.
        codec: "jpeg", "jpeg2000", "jpeg2000-lossless" or, for DICOM, "uncompressed". The default is JPEG for
            DICOM, and otherwise JPEG 2000.
        max_bytes: The most that the whole record may take. For a DG2 the default is 18,000.
        subject: The personal fields, as a `Subject` or a mapping with its keys. None is inferred.
        pad: Fill what the photo lacks with grey, rather than refuse.
        eyes: As in `check`.
        engine: As in `check`.
        lang: As in `check`.
        model_dir: As in `check`.
        detector: The address of a running detector, or a `Remote`, to make the file.
        analyzer: The same for the analyzer, which judges the photo.

    Returns:
        The record, even if the photo fails its profile: look at `Export.verdict` before you use it.

    Raises:
        PassframeError: As in `crop`. Also if the picture cannot fit `max_bytes`.
    """
    rules, person = load_profile(profile), checked_subject(subject or {})
    options = ExportOptions(
        format, rules, codec, max_bytes, person, pad, engine_named(engine), marked_eyes(eyes)
    )
    services = wiring.detector_and_analyzer(detector, analyzer, model_dir)
    return judged_export(*services, read_photo(photo), options, known_language(lang))


def inspect(record: PhotoInput, *, detector: str | Remote | None = None) -> Inspection:
    """Read what a record declares, beside the image that it holds. It needs no model.

    Args:
        record: A path or a file's bytes.
        detector: The address of a running detector, or a `Remote`, to use instead of this process.

    Returns:
        The record's format, and for each image its claims and any that the image contradicts.

    Raises:
        PassframeError: The record is damaged, or of a kind that is not read.
    """
    return wiring.detector(detector, None).inspect(read_photo(record))
