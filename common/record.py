"""What a face record says about its image, in words that all the formats share. Loads no NumPy."""

from typing import Literal

import msgspec

RecordFormat = Literal["iso19794", "iso19794-2011", "dg2", "dg2-39794", "dicom", "cbeff"]
Codec = Literal["jpeg", "jpeg2000", "jpeg2000-lossless", "uncompressed"]
Gender = Literal["male", "female", "other", "unknown"]
EyeColour = Literal["black", "blue", "brown", "grey", "green", "hazel", "multi", "pink", "other", "unknown"]
HairColour = Literal["bald", "black", "blonde", "brown", "grey", "white", "red", "dyed", "other", "unknown"]

# MPEG-4 feature points. Left and right are the subject's own, so the left eye is on the image's right.
LEFT_EYE, RIGHT_EYE = "12.1", "12.2"
# In the order of 19794-5:2011's bits and of 39794-5's tags.
PROCESSING = (
    "rotated", "cropped", "down_sampled", "white_balance_adjusted", "multiply_compressed", "interpolated",
    "contrast_stretched", "pose_corrected", "multi_view", "age_progressed", "super_resolution", "normalised",
)  # fmt: skip


class _Fields(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A field that the record leaves unspecified keeps its default."""


class Subject(_Fields, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Personal fields. In an export they come from the caller alone, never from the photo."""

    gender: Gender | None = None
    eye_colour: EyeColour | None = None
    hair_colour: HairColour | None = None
    height_cm: int | None = None
    name: str | None = None  # DICOM's form: Family^Given
    id: str | None = None
    birth_date: str | None = None  # YYYY-MM-DD
    id_issuer: str | None = None  # who gave the id, such as a hospital
    # The DICOM study that the photo belongs to.
    study_date: str | None = None  # YYYY-MM-DD
    study_uid: str | None = None
    accession_number: str | None = None


class Angles(_Fields, frozen=True, kw_only=True):
    """Degrees, with ISO's signs. Pitch and roll run against those of `Pose`."""

    yaw: int | None = None  # positive: turned to the subject's left, the image's right
    pitch: int | None = None  # positive: looking down
    roll: int | None = None  # positive: towards the right shoulder, anticlockwise in the image


class FeaturePoint(_Fields, frozen=True):
    code: str  # MPEG-4's "major.minor"
    x: int
    y: int


class Declared(_Fields, frozen=True, kw_only=True):
    """A record's claims about one image. Real records get these wrong, so nothing is judged by them."""

    codec: str | None = None  # a `Codec`; or "png", "rle", "jpeg-lossless", "jpeg-ls" or "jpeg-ls-lossless"
    width: int | None = None
    height: int | None = None
    image_type: str | None = None  # "basic", "full_frontal", "token", "mrtd", or DICOM's SOP class
    colour_space: str | None = None
    subject: Subject = msgspec.field(default_factory=Subject)
    pose: Angles = msgspec.field(default_factory=Angles)
    points: tuple[FeaturePoint, ...] = ()
    eye_distance: int | None = None  # pixels, as are the next two
    head_width: int | None = None
    head_height: int | None = None
    properties: tuple[str, ...] = ()  # such as "glasses"
    expression: tuple[str, ...] = ()
    processing: tuple[str, ...] = ()  # from PROCESSING
    lossy: bool | None = None  # whether any step of the image's history was lossy
    captured: str | None = None  # ISO 8601, to the precision that the record gives
    quality: tuple[int, ...] = ()  # 0 to 100, one for each algorithm that gave a score


class Held(_Fields, frozen=True):
    """The image that is really there."""

    format: str  # as in `Source`: "JPEG", "JPEG2000", "PNG"; "RAW" for DICOM pixels that are no such file
    width: int
    height: int
    byte_count: int  # 0 for "RAW"


class InspectedImage(_Fields, frozen=True, omit_defaults=False):
    declared: Declared
    held: Held
    mismatches: tuple[str, ...] = ()  # each claim that the image contradicts, in words


class Inspection(_Fields, frozen=True):
    """What a file declares and holds.

    Attributes:
        format: A `RecordFormat`, "iso39794" for the bare block, or "image" for a plain photo.
        images: At least one. Every other command uses the first.
    """

    format: str
    images: tuple[InspectedImage, ...]
