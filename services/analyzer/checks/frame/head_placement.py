"""The head's size and position in the frame: four checks of one shape."""

from passframe.common.framing import placement
from passframe.common.profile import Profile
from passframe.services.analyzer.advice import Advice, Remedy
from passframe.services.analyzer.blind_spots import landmarks
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.sitter import Sitter

_HIGH = Advice(
    "eyes_too_high",
    "Eyes too high",
    "Your eyes are too high in the frame. Leave more room above your head, or crop the bottom.",
    Remedy.CROP,
)
_LOW = Advice(
    "eyes_too_low",
    "Eyes too low",
    "Your eyes are too low in the frame. Crop the top, or lower the camera.",
    Remedy.CROP,
)
_LEFT = Advice(
    "face_too_far_left",
    "Off centre",
    "Your face is too far to the left of the photo. Centre it, or crop the photo.",
    Remedy.CROP,
)
_RIGHT = Advice(
    "face_too_far_right",
    "Off centre",
    "Your face is too far to the right of the photo. Centre it, or crop the photo.",
    Remedy.CROP,
)
_SMALL = Advice(
    "head_too_small",
    "Head too small",
    "Your head is too small in the frame. Crop the photo tighter, or move closer.",
    Remedy.CROP,
)
_LARGE = Advice(
    "head_too_large",
    "Head too large",
    "Your head is too large in the frame. Retake the photo from further back.",
)
_CUT_OFF = Advice(
    "head_cut_off",
    "Head cut off",
    "The frame cuts off the top of your head or your chin. Retake the photo from further back.",
)

# Without landmarks an average head stands in, which is up to 19 % out on London's fronts.
_SIZE_NEEDS = (landmarks,)


@check("Eye line", Part.EYE_LINE, {"eye_line": (_HIGH, _LOW)})
def head_vertical_position(sitter: Sitter, profile: Profile) -> Readings:
    return {"eye_line": placement(sitter.face, sitter.detection.frame, profile)["head_vertical_position"]}


@check("Centring", Part.CENTRE_LINE, {"centre": (_LEFT, _RIGHT)})
def head_horizontal_position(sitter: Sitter, profile: Profile) -> Readings:
    return {"centre": placement(sitter.face, sitter.detection.frame, profile)["head_horizontal_position"]}


@check("Head width", Part.EARS, {"width": (_SMALL, _LARGE)}, needs=_SIZE_NEEDS)
def head_width(sitter: Sitter, profile: Profile) -> Readings:
    return {"width": placement(sitter.face, sitter.detection.frame, profile)["head_width"]}


@check("Head height", Part.CROWN, {"height": (_SMALL, _LARGE), "overhang": _CUT_OFF}, needs=_SIZE_NEEDS)
def head_height(sitter: Sitter, profile: Profile) -> Readings:
    frame, head = sitter.detection.frame, sitter.face.head
    height = placement(sitter.face, frame, profile)["head_height"]
    # A head of the right size and eye line can still lose its chin or crown.
    rows = [(frame.transform.point(end).y + 0.5) / frame.height for end in (head.crown, head.chin)]
    overhang = max(-min(rows), max(rows) - 1)
    return {"height": height, "overhang": overhang} if overhang > 0 else {"height": height}
