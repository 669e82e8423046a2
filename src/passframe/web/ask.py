"""What an HTTP call asks: a body, options in its query or its form, and an id in a header."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta

from passframe.common.caller import Role
from passframe.common.detection import Engine
from passframe.common.errors import BadInputError
from passframe.common.face import Eyes
from passframe.common.language import LANGUAGES
from passframe.common.profile import Profile
from passframe.common.profiles import DEFAULT_PROFILE, Profiles
from passframe.common.record import RecordFormat
from passframe.services.matcher.requests import (
    DEFAULT_FALSE_ALARM_RATE,
    DEFAULT_REVIEW_RATE,
    MAX_PAGE_SIZE,
    MAX_TOP,
)
from passframe.services.matcher.results import CaseState
from passframe.web.private import PrivateInputs

T = TypeVar("T")

_LANG = Meta(
    description="The language of the advice. Without it, Accept-Language decides.",
    examples=list(LANGUAGES),
)
_CROP = Meta(description="Judge the profile's crop. `auto` judges the photo as it is where that does better.")
_EYES = Meta(description="Both eye centres, as X1,Y1,X2,Y2 in pixels.", examples=["151,240,263,241"])
_TOP = Meta(description="How many people to list.", extra_json_schema={"minimum": 1, "maximum": MAX_TOP})
_IF_ENROLLED = Meta(description="What to do if the id is taken. `replace` needs the role `delete`.")
_UNLESS_DUPLICATE = Meta(description="Hold a face that may be another person's. It needs the role `search`.")
_OVERRULE = Meta(description="Store the photo even if it would be held. It needs the role `overrule`.")
_REFER = Meta(description="If the photo is held, keep it in a case for an officer.")
_VERDICT = Meta(description="How the photo was judged, for the journal. It must name nobody.")
_FALSE_ALARMS = Meta(description="The share of strangers who may get `match`.", gt=0, lt=1)
_REVIEWS = Meta(description="The share of strangers who may get `match` or `review`.", gt=0, lt=1)
_PAGE_SIZE = Meta(description="How many to list.", ge=1, le=MAX_PAGE_SIZE)


class _Cropping(msgspec.Struct):
    """`crop` by itself, so that an error names it."""

    crop: bool


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Every call's options. A misspelt one is an error, or a photo might be held to the wrong rules."""

    profile: Annotated[str, Meta(description="The rules to apply.")] = DEFAULT_PROFILE
    lang: Annotated[str | None, _LANG] = None
    crop: Annotated[bool | Literal["auto"], _CROP] = False
    eyes: Annotated[str | None, _EYES] = None
    engine: Annotated[Engine, Meta(description="`cascade` measures less.")] = Engine.LANDMARKS
    preview: Annotated[bool, Meta(description="Add the photo as a small JPEG.")] = False
    pad: Annotated[bool, Meta(description="Fill what the photo lacks with grey.")] = False
    sheet: Annotated[bool, Meta(description="Give a 10×15 cm print sheet.")] = False
    format: Annotated[RecordFormat, Meta(description="The kind of record.")] = "dg2"
    top: Annotated[int, _TOP] = 5
    if_enrolled: Annotated[Literal["refuse", "add", "replace"], _IF_ENROLLED] = "refuse"
    unless_duplicate: Annotated[bool, _UNLESS_DUPLICATE] = True
    overrule: Annotated[bool, _OVERRULE] = False
    refer: Annotated[bool, _REFER] = False
    verdict: Annotated[str, _VERDICT] = ""
    false_alarm_rate: Annotated[float, _FALSE_ALARMS] = DEFAULT_FALSE_ALARM_RATE
    review_rate: Annotated[float, _REVIEWS] = DEFAULT_REVIEW_RATE
    photo_id: Annotated[str, Meta(description="One of the person's photos.")] = ""
    case_id: Annotated[str, Meta(description="From the list of cases.")] = ""
    state: Annotated[CaseState | None, Meta(description="List only the cases in this state.")] = None
    page_size: Annotated[int, _PAGE_SIZE] = 100

    @classmethod
    def of(cls, given: Iterable[tuple[str, str]]) -> "Options":
        query: dict[str, object] = {}
        try:
            for name, value in given:
                if name in query:
                    raise msgspec.ValidationError(f"`{name}` is given twice")
                if value.lower() == "null":  # a program's slip, which msgspec would take for "not given"
                    raise msgspec.ValidationError(f"`{name}` is null; leave it out instead")
                query[name] = value
            if query.get("crop", "auto") != "auto":  # text is not coerced where text is allowed
                query |= msgspec.to_builtins(msgspec.convert(query, _Cropping, strict=False))
            return msgspec.convert(query, cls, strict=False)
        except msgspec.ValidationError as error:
            cause = f"The options cannot be used: {str(error)[:200]}."
            remedy = f"They are {', '.join(cls.__struct_fields__)}."
            raise BadInputError("BAD_QUERY", cause, remedy) from None


@dataclass(frozen=True)
class Ask:
    photo: bytes  # the whole body, or a form's file
    options: Options
    private: PrivateInputs
    roles: Collection[Role]
    profiles: Profiles
    lang: str

    def json(self, kind: type[T]) -> T:
        """The body, for a call that takes JSON and no photo."""
        try:
            return msgspec.json.decode(self.photo, type=kind)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            cause = f"The body cannot be used: {str(error)[:200]}."
            raise BadInputError("BAD_BODY", cause, "Send the JSON that /openapi.json describes.") from None

    @property
    def profile(self) -> Profile:
        return self.profiles.named(self.options.profile)

    @property
    def eyes(self) -> Eyes | None:
        if self.options.eyes is None:
            return None
        try:
            x1, y1, x2, y2 = map(float, self.options.eyes.split(","))
        except ValueError:
            raise BadInputError("BAD_EYES", "The eyes are not four numbers.", "Give X1,Y1,X2,Y2.") from None
        return Eyes.marked((x1, y1), (x2, y2))
