"""What an HTTP call asks: a photo as its raw body, options in its query, and an id in a header."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

import msgspec
from starlette.requests import Request

from passframe.common.caller import Role
from passframe.common.detection import Engine
from passframe.common.errors import BadInputError
from passframe.common.face import Eyes
from passframe.common.profile import Profile
from passframe.common.profiles import DEFAULT_PROFILE, Profiles
from passframe.common.record import RecordFormat


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Every call's options. A misspelt one is an error, or a photo might be held to the wrong rules."""

    profile: str = DEFAULT_PROFILE
    lang: str | None = None
    crop: bool | Literal["auto"] = False
    eyes: str | None = None
    engine: Engine = Engine.LANDMARKS
    preview: bool = False
    pad: bool = False
    sheet: bool = False
    format: RecordFormat = "dg2"
    top: int = 5
    if_enrolled: Literal["refuse", "add", "replace"] = "refuse"
    unless_duplicate: bool = True

    @classmethod
    def of(cls, request: Request) -> "Options":
        query: dict[str, object] = dict(request.query_params)
        try:
            if query.get("crop", "auto") != "auto":  # text is not coerced where text is allowed
                query["crop"] = msgspec.convert(query["crop"], bool, strict=False)
            return msgspec.convert(query, cls, strict=False)
        except msgspec.ValidationError as error:
            cause = f"The query cannot be used: {str(error)[:200]}."
            remedy = f"The options are {', '.join(cls.__struct_fields__)}."
            raise BadInputError("BAD_QUERY", cause, remedy) from None


@dataclass(frozen=True)
class Ask:
    photo: bytes
    options: Options
    id_header: str
    roles: Collection[Role]
    profiles: Profiles
    lang: str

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

    @property
    def id(self) -> str:
        """In a header, because proxies log addresses."""
        try:
            return unquote(self.id_header.encode("latin-1"), errors="strict")
        except UnicodeError:
            raise BadInputError("BAD_ID", "The id is not text.", "Percent-encode its UTF-8.") from None
