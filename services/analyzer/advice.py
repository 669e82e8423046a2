"""What to tell the person in the photo. Each check holds its own advice; here is what several share."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum


class Remedy(StrEnum):
    """What mends a fault. Problems are listed in this order."""

    RETAKE = "retake"
    RESEND = "resend"  # the same shot, in another file
    CROP = "crop"
    INSPECT = "inspect"  # nothing was measured, so a person must look


@dataclass(frozen=True)
class Advice:
    """`fault` and `text` are English, and the keys of the catalogues in common/data/locale."""

    code: str  # programs rely on it: never change one
    fault: str  # a few words for a heading
    text: str  # spoken to the person in the photo; {limit} stands for the measure's limit
    remedy: Remedy = Remedy.RETAKE
    values: Mapping[str, object] = field(default_factory=dict)  # for any other {name} in `text`

    def filled(self, **values: object) -> "Advice":
        return replace(self, values=values)


NEEDS_LANDMARKS = Advice(
    "needs_landmarks",
    "Not measured",
    "This could not be measured without facial landmarks. A person must look at your photo.",
    Remedy.INSPECT,
)
NOT_MEASURED = Advice(
    "not_measured",
    "Not measured",
    "This could not be measured. A person must look at your photo.",
    Remedy.INSPECT,
)
NO_FACE = Advice(
    "no_face", "No face", "No face was found. Retake the photo with your face in full view, or mark the eyes."
)
WAIVED = Advice("waived", "Waived", "This profile waives the rule.", Remedy.INSPECT)
