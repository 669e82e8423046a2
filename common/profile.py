"""A profile: one document's photo rules, and the crop that meets them."""

import hashlib
import json
from functools import cache
from operator import attrgetter
from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import Meta
from msgspec.structs import asdict, replace

from passframe.common.limit import Limit
from passframe.common.rules import DEFAULTS, Bounds, Rule, rule_of

CheckName: TypeAlias = str
CHECK_NAMES = tuple(DEFAULTS)

_LEAST_PERCENTAGE = 2  # no head is twice its frame, so a larger share was meant as a percentage
_Share = Annotated[float, Meta(ge=0.1, le=0.95)]
_Side = Annotated[int, Meta(ge=64, le=6000)]
_Degrees = Annotated[float, Meta(gt=0, le=45)]
_Format = Literal["JPEG", "JPEG2000", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "GIF", "PPM", "PDF"]


class _Table(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A misspelt key must be an error: ignoring it would leave a rule unenforced."""


class Geometry(_Table, frozen=True):
    """Shares of the frame, except `eye_distance`, which is in pixels."""

    eye_distance: Limit
    head_vertical_position: Limit  # the eye line, from the top
    head_horizontal_position: Limit  # the midpoint of the eyes, from the left
    head_width: Limit  # ear to ear
    head_height: Limit  # crown to chin


class PoseLimits(_Table, frozen=True):
    """Degrees either way."""

    yaw: _Degrees
    pitch: _Degrees
    roll: _Degrees


class FileRules(_Table, frozen=True):
    aspect: Limit  # width over height
    width: Limit = Limit()
    height: Limit = Limit()
    bytes: Limit = Limit()
    compression_ratio: Limit = Limit()  # three bytes for each pixel, over the file's size
    formats: tuple[_Format, ...] = ()
    uncropped: bool = False  # the office takes the photo as it was taken, and crops it itself


class CropRules(_Table, frozen=True):
    width: _Side
    height: _Side
    eye_line: _Share  # where to aim, from the top
    head_height: _Share | None = None  # what to aim for; absent, the token's eye distance sets the scale
    print_mm: tuple[Annotated[float, Meta(ge=10, le=100)], Annotated[float, Meta(ge=10, le=100)]] | None = (
        None
    )
    small_size: tuple[_Side, _Side] | None = None  # used when the full size would enlarge the photo
    pad: bool = False  # fill what the photo lacks with a flat colour, as the token format allows


class Profile(_Table, frozen=True):
    name: Annotated[str, Meta(min_length=1, max_length=64)]
    title: str
    version: Annotated[int, Meta(ge=0, le=2**31 - 1)]
    sourcing: str  # how well the limits are sourced
    geometry: Geometry
    pose: PoseLimits
    file: FileRules
    crop: CropRules
    background: Literal["light", "white"]
    glasses_allowed: bool
    head_top: Literal["crown", "hair"] = "crown"  # `head_height` ends at the skull, or at the hair's top
    ages: Limit = Limit()  # in whole years, where these are a child's rules
    adult: str = ""  # then the name of the same document's profile for adults
    waived: tuple[CheckName, ...] = ()
    limits: dict[CheckName, dict[str, Bounds]] = msgspec.field(default_factory=dict)  # by check and measure

    def __post_init__(self) -> None:
        if "single_face" in self.waived:
            raise ValueError("single_face cannot be waived")
        if unknown := [check for check in (*self.waived, *self.limits) if check not in DEFAULTS]:
            raise ValueError(f"there is no check {unknown[0]!r}; choose among {', '.join(DEFAULTS)}")
        for name, limit in asdict(self.geometry).items():
            if limit == Limit():
                raise ValueError(f"geometry.{name} needs a min or a max; list it under `waived` to drop it")
            if name != "eye_distance" and _LEAST_PERCENTAGE < limit.high <= 100:
                raise ValueError(f"geometry.{name} is a share of the frame: write 0.8 for 80 %")
        for check, defaults in DEFAULTS.items():
            for measure in (*self.limits.get(check, ()), *(name for name in defaults if defaults[name].key)):
                self._require_passable(check, measure)
        faces, band = self.rule("single_face", "faces")
        if faces.low <= band:
            raise ValueError("limits.single_face.faces must fail a photo with no face")

    @property
    def for_children(self) -> bool:
        return self.ages.max is not None

    def rule(self, check: CheckName, measure: str, *, landmarks: bool = True) -> Rule:
        """What this profile holds a measure to. `landmarks` is whether the face has them."""
        default = DEFAULTS[check][measure]
        return rule_of(
            default,
            default.white if self.background == "white" else None,
            None if landmarks else default.without_landmarks,
            _bounds(attrgetter(default.key)(self)) if default.key else None,
            self.limits.get(check, {}).get(measure),
        )

    @property
    def rules_sha256(self) -> str:
        """A hash of all that can change a verdict, the default limits included, and not of the name."""
        waived = tuple(sorted(set(self.waived)))
        rules = asdict(self) | {"name": "", "title": "", "version": 0, "sourcing": "", "waived": waived}
        text = json.dumps(rules, default=asdict, sort_keys=True)
        return hashlib.sha256(_default_limits() + text.encode()).hexdigest()

    def _require_passable(self, check: CheckName, measure: str) -> None:
        if measure not in DEFAULTS[check]:
            raise ValueError(f"{check} has no measure {measure!r}, only {', '.join(DEFAULTS[check])}")
        default = DEFAULTS[check][measure]
        name, (least, most) = default.key or f"limits.{check}.{measure}", default.range
        try:
            limits = [self.rule(check, measure, landmarks=landmarks).limit for landmarks in (True, False)]
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
        if any(limit.low > most or limit.high < least for limit in limits):
            raise ValueError(f"no photo could pass {name}, which runs from {least:g} to {most:g}")


def _bounds(limit: Limit | float) -> Bounds:
    """A single number is an angle either way."""
    return Bounds(min=limit.min, max=limit.max) if isinstance(limit, Limit) else Bounds(min=-limit, max=limit)


@cache
def _default_limits() -> bytes:
    """Without their prose, so that rewording a source leaves every hash as it was."""
    bare = {
        f"{check}.{measure}": replace(default, about="", source="")
        for check, defaults in DEFAULTS.items()
        for measure, default in defaults.items()
    }
    return msgspec.json.encode(bare, order="sorted")
