"""The calls that touch no gallery: the page's settings, checks, crops and records."""

from functools import partial

from starlette.responses import Response

from passframe.common.caller import Role
from passframe.common.crop import CropOptions
from passframe.common.detection import DetectOptions
from passframe.common.export import ExportOptions, checked_subject
from passframe.common.photo import MAX_BYTES
from passframe.common.profiles import DEFAULT_PROFILE
from passframe.common.quality import Quality
from passframe.judged import best_framed, judged_crop, judged_export
from passframe.overlay import preview_url
from passframe.overlay_shapes import overlay_shapes
from passframe.report_json import report_json
from passframe.web.answers import FILE_HEADERS, as_file, as_json
from passframe.web.ask import Ask
from passframe.web.backends import Backends
from passframe.web.operation import Photo, operation
from passframe.web.schemas import Report, Setup

_PREVIEW_SIDE, _PREVIEW_QUALITY = 1000, 85  # a 12 MP JPEG then decodes at 1:4
_JPEG, _RECORD = "image/jpeg", "application/octet-stream"
_JUDGING = ("profile", "lang", "eyes", "engine")


@operation("GET", "/api/setup", Role.CHECK, Setup)
def setup(backends: Backends, ask: Ask) -> Response:
    """List the profiles, the size limit and the caller's roles."""
    profiles = [
        {
            "name": profile.name,
            "title": profile.title,
            "sourcing": profile.sourcing,
            "prints": profile.crop.print_mm is not None,
            "ages": profile.ages if profile.for_children else None,
            "adult": profile.adult or None,
        }
        for profile in map(ask.profiles.named, ask.profiles.names)
    ]
    return as_json(
        {"profiles": profiles, "default_profile": DEFAULT_PROFILE, "max_bytes": MAX_BYTES, "roles": ask.roles}
    )


@operation("POST", "/api/check", Role.CHECK, Report, options=(*_JUDGING, "crop", "preview"), body=Photo)
def check(backends: Backends, ask: Ask) -> Response:
    """Judge a photo against a profile."""
    profile = ask.profile
    if ask.options.crop == "auto":
        options = DetectOptions(ask.options.engine, ask.eyes)
        report = best_framed(backends.detector, backends.analyzer, ask.photo, options, profile, ask.lang)
    else:
        options = DetectOptions(ask.options.engine, ask.eyes, profile if ask.options.crop else None)
        report = backends.analyzer.check(ask.photo, profile, options, ask.lang)
    answer = {**report_json(report), "overlay": overlay_shapes(report, profile)}
    if ask.options.preview:
        answer["preview"] = backends.in_worker(
            partial(preview_url, ask.photo, _PREVIEW_SIDE, _PREVIEW_QUALITY)
        )
    return as_json(answer)


@operation("POST", "/api/quality", Role.CHECK, Quality, options=("eyes", "engine"), body=Photo)
def quality(backends: Backends, ask: Ask) -> Response:
    """Score a photo for face recognition, by the components of ISO/IEC 29794-5."""
    return as_json(backends.analyzer.quality(ask.photo, DetectOptions(ask.options.engine, ask.eyes)))


@operation(
    "POST",
    "/api/crop",
    Role.CHECK,
    media_type=_JPEG,
    options=(*_JUDGING, "sheet", "pad"),
    body=Photo,
    headers=FILE_HEADERS,
)
def crop(backends: Backends, ask: Ask) -> Response:
    """Crop a photo to a profile's size and head position."""
    asked = ask.options
    options = CropOptions(ask.profile, asked.engine, ask.eyes, pad=asked.pad, sheet=asked.sheet)
    made = judged_crop(backends.detector, backends.analyzer, ask.photo, options, ask.lang)
    return as_file(made, _JPEG)


@operation(
    "POST",
    "/api/export",
    Role.CHECK,
    media_type=_RECORD,
    options=(*_JUDGING, "format", "pad"),
    body=Photo,
    private=("id",),
    headers=FILE_HEADERS,
)
def export(backends: Backends, ask: Ask) -> Response:
    """Write a photo's crop as a chip record or DICOM. The id is DICOM's patient id; by default, a new one."""
    asked = ask.options
    subject = checked_subject({"id": ask.private.id} if asked.format == "dicom" and ask.private.id else {})
    options = ExportOptions(
        asked.format, ask.profile, subject=subject, pad=asked.pad, engine=asked.engine, eyes=ask.eyes
    )
    record = judged_export(backends.detector, backends.analyzer, ask.photo, options, ask.lang)
    return as_file(record, _RECORD)
