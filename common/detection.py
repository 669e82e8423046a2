"""What a detector is asked, and its answer: everything that the analyzer and the matcher see."""

import hashlib
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol, TypeAlias

import numpy as np

from passframe.common.arrays import Floats, Pixels
from passframe.common.errors import BadInputError
from passframe.common.face import Eyes, Face
from passframe.common.geometry import Box, Point, Transform
from passframe.common.profile import Profile
from passframe.common.view import View

Photo: TypeAlias = bytes | Pixels  # an image file or a record that holds one, or an RGB array

# Raise it when a service of the release before would misread a Detection: other networks, tensors or views.
DETECTION_FORMAT = 1

_BORDER_ERROR = 0.008  # of a picture's width: its corners are found to 0.27 mm in 35
_PRINT_INCHES = (1.2, 2.1)  # the widths of passport prints, from 33 to 51 mm
_PRINT_BORDER_INCHES = 0.25  # a print's own border is at most 6 mm


class Engine(StrEnum):
    LANDMARKS = "landmarks"
    CASCADE = "cascade"


@dataclass(frozen=True)
class DetectOptions:
    engine: Engine = Engine.LANDMARKS
    eyes: Eyes | None = None  # marked by the caller, for when detection fails
    crop_to: Profile | None = None  # make `frame` the crop of this profile, not the whole photo
    face_only: bool = False  # skip the scene, lids and irises, which only crops and checks need


@dataclass(frozen=True)
class Frame:
    """The rectangle to be judged: the whole photo, or the crop that a profile would make of it."""

    width: int
    height: int
    transform: Transform = field(default_factory=Transform)  # from the photo to the frame's pixels
    is_crop: bool = False
    missing: float = 0.0  # share of the frame that lies outside the photo

    @property
    def box(self) -> Box:
        """Its extent in its own pixels."""
        return Box(-0.5, -0.5, self.width, self.height)

    @property
    def outline(self) -> Floats:
        """Its four corners in the photo."""
        return self.transform.inverse.points(self.box.corners)

    def contains(self, point: Point) -> bool:
        x, y = self.transform.point(point)
        return -0.5 <= x <= self.width - 0.5 and -0.5 <= y <= self.height - 0.5


@dataclass(frozen=True)
class Source:
    """Facts about the photo as it was submitted."""

    width: int
    height: int
    format: str  # "JPEG", "JPEG2000", "PNG", "HEIF" and so on; "RAW" for an array
    byte_count: int  # of the image file; 0 for an array
    quantisation: tuple[int, ...] = ()  # a JPEG's 64 luminance steps, row by row
    record: str = ""  # the format of the record that held the image, such as "dg2"
    dpi: float = 0.0  # as the file states it; 0 where it does not
    cut_out: bool = False  # much of it is transparent, as when a background was removed
    scanned_print: Frame | None = None  # where the print lies, if the photo is a scanned page

    @property
    def box(self) -> Box:
        return Box(-0.5, -0.5, self.width, self.height)

    @property
    def picture(self) -> Frame:
        """The part that is the photograph: the print on a scanned page, or else the whole."""
        return self.scanned_print or Frame(self.width, self.height)

    @property
    def has_border(self) -> bool:
        """Whether what lies around the picture is a border that a program drew, and not a scanner's page.

        Nobody lays a print on the glass exactly square and in the middle, and a page is wider than a border.
        """
        if self.scanned_print is None or self.format == "PDF":  # a PDF is a page, wherever its picture lies
            return False
        picture = Box.around(self.scanned_print.outline)
        slack = _BORDER_ERROR * picture.width
        is_square = max(picture.width, picture.height) - max(self.picture.width, self.picture.height) < slack
        is_centred = abs(picture.centre.x - self.box.centre.x) < slack
        margin = (self.width - picture.width) / 2
        is_print_sized = self.dpi and _PRINT_INCHES[0] < picture.width / self.dpi < _PRINT_INCHES[1]
        widest = _PRINT_BORDER_INCHES * self.dpi if is_print_sized else picture.width / 2
        return is_square and is_centred and slack < margin < widest


@dataclass(frozen=True, eq=False)
class Scene:
    """The head and shoulders with what is behind them: upright, small, and all inside the photo."""

    view: View
    person: Pixels | None  # same size as the view: 255 surely person, 0 surely background


@dataclass(frozen=True, eq=False)
class Detection:
    source: Source
    frame: Frame
    face: Face | None = None
    other_faces: tuple[Box, ...] = ()
    # The photo's own pixels around the head, neither turned nor enlarged. They are halved while that
    # leaves 80 px between the eyes, and start on a multiple of 8, so a JPEG's block grid stays in place.
    closeup: View | None = None
    scene: Scene | None = None
    photo_sha256: str = ""  # empty from an earlier release

    @property
    def rivals(self) -> list[Box]:
        """The other faces whose centres lie in the frame."""
        return [box for box in self.other_faces if self.frame.contains(box.centre)]

    def require_face(self) -> Face:
        if self.face is None:
            remedy = "Retake it with the face in full view. For a check or a crop, you can mark the eyes."
            raise BadInputError("NO_FACE", "No face was found in the photo.", remedy)
        return self.face


def photo_sha256(photo: Photo) -> str:
    """Of the file as it was submitted, or of an array's bytes, row by row."""
    return hashlib.sha256(photo if isinstance(photo, bytes) else np.ascontiguousarray(photo).data).hexdigest()


class FaceSource(Protocol):
    """A detector, in this process or across the network."""

    def detect(self, photo: Photo, options: DetectOptions = ...) -> Detection: ...
