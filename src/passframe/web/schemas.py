"""The shapes of the JSON answers that have no type of their own, for the OpenAPI description."""

from typing import NotRequired, TypedDict

from passframe.common.caller import Role
from passframe.common.face import Pose
from passframe.common.geometry import Box
from passframe.common.limit import Limit
from passframe.common.report import Finding, Outcome, Readiness
from passframe.overlay_shapes import Shape


class Point(TypedDict):
    """Pixels of the upright photo, from its top left."""

    x: float
    y: float


class Image(TypedDict):
    """The submitted photo. `scanned_print` holds the print's four corners, if it is a scanned page."""

    width: int
    height: int
    format: str
    scanned_print: list[Point] | None


class CropFrame(TypedDict):
    """The crop that was judged: its own size, and its four corners in the photo."""

    width: int
    height: int
    corners: list[Point]


class Face(TypedDict):
    """`eyes` holds image_left and image_right. `head` holds crown, chin, left, right and top."""

    eyes: dict[str, Point]
    pose: Pose
    box: Box
    head: dict[str, Point]


class Report(TypedDict):
    """The verdict on one photo. `problems` names the checks to mend, in order. `preview` is a data URL."""

    verdict: Outcome
    readiness: Readiness
    child_rules: bool
    marked_eyes: bool
    profile: str
    profile_version: int
    image: Image
    crop: CropFrame | None
    face: Face | None
    problems: list[str]
    findings: list[Finding]
    lang: str
    release: str
    photo_sha256: str
    rules_sha256: str
    overlay: list[Shape]
    preview: NotRequired[str]


class ProfileSummary(TypedDict):
    """A child's profile has `ages`, in years, and names the same document's profile for an `adult`."""

    name: str
    title: str
    sourcing: str
    prints: bool
    ages: Limit | None
    adult: str | None


class Setup(TypedDict):
    """`roles` are the caller's."""

    profiles: list[ProfileSummary]
    default_profile: str
    max_bytes: int
    roles: list[Role]


class Error(TypedDict):
    """`reason` is stable, for programs. `message` is the `cause` and then a remedy, for people."""

    reason: str
    message: str
    cause: str


class Refusal(TypedDict):
    error: Error
