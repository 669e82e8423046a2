"""What an HTTP call asks: a photo as its raw body, options in its query, and an id in a header."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

import msgspec
from starlette.requests import Request

from passframe.common.caller import Role
from passframe.common.detection import Engine
from passframe.common.errors import BadInputError, DeadlineError
from passframe.common.face import Eyes
from passframe.common.photo import MAX_BYTES, check_byte_count
from passframe.common.profile import Profile
from passframe.common.profiles import DEFAULT_PROFILE, Profiles
from passframe.common.record import RecordFormat
from passframe.common.serving.interceptor import UPLOAD_SECONDS
from passframe.common.serving.workers import overloaded

_ROOM = 5 * MAX_BYTES  # for all uploads at once: some eighty phone photos


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Every call's options. A misspelt one is an error, or a photo might be held to the wrong rules."""

    profile: str = DEFAULT_PROFILE
    lang: str | None = None
    crop: bool = False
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
        try:
            return msgspec.convert(dict(request.query_params), cls, strict=False)
        except msgspec.ValidationError as error:
            cause = f"The query cannot be used: {str(error)[:200]}."
            raise BadInputError("BAD_QUERY", cause, "See docs/page.md for the options.") from None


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


class Uploads:
    """Reads bodies into memory, never to disk, and bounds how much is held at once."""

    def __init__(self) -> None:
        self._room = _ROOM

    @asynccontextmanager
    async def holding(self, request: Request) -> AsyncIterator[bytes]:
        check_byte_count(int(request.headers.get("content-length", 0)))
        chunks, size = [], 0
        try:
            try:
                async with asyncio.timeout(UPLOAD_SECONDS):
                    async for chunk in request.stream():
                        chunks.append(chunk)
                        size += len(chunk)
                        self._room -= len(chunk)
                        check_byte_count(size)  # a chunked body states no length
                        if self._room < 0:
                            raise overloaded()
            except TimeoutError:
                cause = f"The photo took over {UPLOAD_SECONDS} seconds to arrive."
                raise DeadlineError("UPLOAD_TOO_SLOW", cause, "Send a smaller one.") from None
            body = b"".join(chunks)
            chunks.clear()
            yield body
        finally:
            self._room += size
