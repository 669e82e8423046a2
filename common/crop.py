"""A finished crop."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from passframe.common.detection import DetectOptions, Engine, Frame
from passframe.common.errors import BadInputError
from passframe.common.face import Eyes, Face
from passframe.common.output_files import write_whole
from passframe.common.profile import Profile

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
class Crop:
    content: bytes = field(repr=False)  # the image file, with no camera metadata
    format: CropFormat
    width: int
    height: int
    dpi: int | None  # what makes it print true; absent where the profile has no print size
    frame: Frame  # where the crop lies in the submitted photo
    face: Face  # in the submitted photo's coordinates
    warnings: tuple[str, ...]  # any enlarging or padding, in words

    def save(self, path: str | os.PathLike[str]) -> None:
        if FORMATS_BY_SUFFIX.get(Path(path).suffix.lower(), self.format) != self.format:
            cause = f"The crop is {self.format}, which does not suit the name {Path(path).name}."
            raise BadInputError("BAD_FORMAT", cause, "Change the name, or ask `crop` for that `format`.")
        write_whole(path, self.content)
