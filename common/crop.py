"""A finished crop."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from passframe.common.detection import Detection, DetectOptions, Engine, Frame
from passframe.common.errors import BadInputError
from passframe.common.face import Eyes, Face
from passframe.common.output_files import write_whole
from passframe.common.profile import Profile
from passframe.common.report import Outcome, Report

CropFormat = Literal["JPEG", "PNG"]
FORMATS_BY_SUFFIX: dict[str, CropFormat] = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG"}


@dataclass(frozen=True)
class CropOptions:
    profile: Profile
    engine: Engine = Engine.LANDMARKS
    eyes: Eyes | None = None
    format: CropFormat = "JPEG"
    pad: bool = False  # fill what the photo lacks with a flat colour, rather than refuse
    sheet: bool = False  # give a 10×15 cm print sheet of copies, with cut marks

    @property
    def detect(self) -> DetectOptions:
        return DetectOptions(self.engine, self.eyes, crop_to=self.profile)


@dataclass(frozen=True, eq=False)
class WrittenCrop:
    """A detector's answer. Only an analyzer can judge the photo, from `detection`."""

    content: bytes = field(repr=False)
    width: int
    height: int
    dpi: int | None
    warnings: tuple[str, ...]  # any enlarging or padding, in words
    detection: Detection


@dataclass(frozen=True, eq=False)
class Crop:
    """A crop or a print sheet, and the verdict on the photo in it. It is made whatever the verdict.

    Attributes:
        content: The image file, with no camera metadata.
        format: "JPEG" or "PNG".
        width: In pixels.
        height: In pixels.
        dpi: What makes it print true. None where the profile has no print size.
        report: What `check` gives with `crop=True`.
        warnings: In words. Unless the verdict is a pass, the first names the checks.
    """

    content: bytes = field(repr=False)
    format: CropFormat
    width: int
    height: int
    dpi: int | None
    report: Report
    warnings: tuple[str, ...]

    @property
    def verdict(self) -> Outcome:
        """That of `report`."""
        return self.report.verdict

    @property
    def frame(self) -> Frame:
        """Where the crop lies in the submitted photo."""
        return self.report.frame

    @property
    def face(self) -> Face:
        """In the submitted photo's coordinates."""
        assert self.report.face  # there is no crop without one
        return self.report.face

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file whole, readable by its owner alone. The name must suit `format`."""
        if FORMATS_BY_SUFFIX.get(Path(path).suffix.lower(), self.format) != self.format:
            cause = f"The crop is {self.format}, which does not suit the name {Path(path).name}."
            raise BadInputError("BAD_FORMAT", cause, "Change the name, or ask `crop` for that `format`.")
        write_whole(path, self.content)
