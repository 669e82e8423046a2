"""What an export is asked, and the record that a detector answers with."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import get_args

import msgspec

from passframe.common.detection import Detection, Engine
from passframe.common.errors import BadInputError
from passframe.common.face import Eyes
from passframe.common.output_files import write_whole
from passframe.common.profile import Profile
from passframe.common.record import Codec, InspectedImage, RecordFormat, Subject
from passframe.common.report import Outcome, Report

_MAX_BUDGET = 2**32 - 1  # the records' own length fields hold no more
_MAX_HEIGHT_CM = 255  # one byte in 19794-5:2011


@dataclass(frozen=True)
class ExportOptions:
    format: RecordFormat
    profile: Profile
    codec: Codec | None = None  # absent: JPEG for DICOM, which every viewer shows, and JPEG 2000 otherwise
    max_bytes: int | None = None  # for the whole record; absent, a DG2 has a chip's usual room
    subject: Subject = field(default_factory=Subject)
    pad: bool = False
    engine: Engine = Engine.LANDMARKS
    eyes: Eyes | None = None

    def __post_init__(self) -> None:
        _require_among("format", self.format, get_args(RecordFormat))
        if self.codec is not None:
            _require_among("codec", self.codec, get_args(Codec))
        if self.codec == "uncompressed" and self.format != "dicom":
            cause = f"The format {self.format} is not written uncompressed."
            raise BadInputError(
                "UNKNOWN_CODEC", cause, "Choose jpeg2000-lossless, which loses nothing either."
            )
        budget = self.max_bytes
        if budget is not None and not (isinstance(budget, int) and 0 < budget <= _MAX_BUDGET):
            cause = f"The budget {budget!r} is not a whole number from 1 to {_MAX_BUDGET:,}."
            raise BadInputError("BAD_BUDGET", cause, "Give it in bytes, such as 15000.")


@dataclass(frozen=True, eq=False)
class WrittenRecord:
    """A detector's answer. Only an analyzer can judge the photo, from `detection`."""

    content: bytes = field(repr=False)
    image: InspectedImage  # as read back from `content`
    warnings: tuple[str, ...]  # any enlarging, padding, heavy compression or field left out, in words
    detection: Detection


@dataclass(frozen=True, eq=False)
class Export:
    """A record, and the verdict on the photo in it. It is written whatever the verdict.

    Attributes:
        content: The record's bytes.
        format: As it was asked for.
        image: What the record declares and holds.
        report: On the crop, before it was compressed.
        warnings: In words. Unless the verdict is a pass, the first names the checks.
    """

    content: bytes = field(repr=False)
    format: RecordFormat
    image: InspectedImage
    report: Report
    warnings: tuple[str, ...]

    @property
    def verdict(self) -> Outcome:
        """That of `report`."""
        return self.report.verdict

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the record whole, readable by its owner alone."""
        write_whole(path, self.content)


def checked_subject(subject: Subject | Mapping[str, object]) -> Subject:
    """A misspelt field or value is an error: ignoring it would leave it out of the record."""
    try:
        fields = msgspec.structs.asdict(subject) if isinstance(subject, Subject) else subject
        checked = msgspec.convert(fields, Subject)
        msgspec.json.encode(checked)  # a name typed in another encoding than the terminal's is no text
    except (msgspec.ValidationError, UnicodeError) as error:
        cause = f"The personal fields cannot be used: {str(error)[:200]}."
        raise BadInputError("BAD_SUBJECT", cause, "`passframe export --help` lists the values.") from error
    if checked.height_cm is not None and not 1 <= checked.height_cm <= _MAX_HEIGHT_CM:
        cause = f"The height is outside 1 to {_MAX_HEIGHT_CM} cm."
        raise BadInputError("BAD_SUBJECT", cause, "Give it in centimetres.")
    return checked


def _require_among(what: str, name: str, names: tuple[str, ...]) -> None:
    if name not in names:
        cause = f"There is no {what} {name!r}."
        raise BadInputError(f"UNKNOWN_{what.upper()}", cause, f"Choose one of {', '.join(names)}.")
