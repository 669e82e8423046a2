"""The calls on enrolled people: search, enrol, look up and delete."""

from collections.abc import Iterator
from dataclasses import dataclass

import msgspec
from starlette.responses import Response, StreamingResponse

from passframe.common.caller import Role
from passframe.common.detection import DetectOptions
from passframe.common.errors import PassframeError
from passframe.services.matcher.requests import FaceInput
from passframe.services.matcher.results import (
    Deletion,
    Enrolment,
    Identification,
    Person,
    Stats,
    Verification,
)
from passframe.web.answers import as_json, problem
from passframe.web.ask import Ask
from passframe.web.backends import Backends
from passframe.web.operation import Photo, operation

_LINES = "application/x-ndjson"
_COMPARING = ("eyes", "engine", "false_alarm_rate", "review_rate")
_ENROLLING = ("unless_duplicate", "if_enrolled", "overrule", "refer", "verdict", *_COMPARING)


@dataclass(frozen=True)
class People:
    ids: list[str]
    next_page: str  # empty after the last


@operation(
    "POST",
    "/api/identify",
    Role.SEARCH,
    Identification,
    media_type=_LINES,
    options=("top", *_COMPARING),
    body=Photo,
    private=("among",),
)
def identify(backends: Backends, ask: Ask) -> Response:
    """Find the nearest people: a line of JSON for the preliminary result, then one for the final."""
    face = _face(backends, ask)
    results = backends.gallery.identify_in_stages(
        face, ask.options.top, among=ask.private.among, **_rates(ask)
    )
    first = next(results)  # before the status is sent, so that a refusal gets its own

    def lines() -> Iterator[bytes]:
        yield _line(first)
        try:
            yield from map(_line, results)
        except PassframeError as error:
            yield _line(problem(error))

    # nginx would hold the first line back until the last.
    return StreamingResponse(lines(), media_type=_LINES, headers={"x-accel-buffering": "no"})


@operation("POST", "/api/verify", Role.SEARCH, Verification, options=_COMPARING, body=Photo, private=("id",))
def verify(backends: Backends, ask: Ask) -> Response:
    """Say whether a photo shows the person who is enrolled under an id."""
    return as_json(backends.gallery.verify(_face(backends, ask), ask.private.id, **_rates(ask)))


@operation(
    "POST",
    "/api/enroll",
    Role.ENROLL,
    Enrolment,
    options=_ENROLLING,
    body=Photo,
    private=("id",),
)
def enroll(backends: Backends, ask: Ask) -> Response:
    """Store a face under an id, unless it is held."""
    asked = ask.options
    enrolment = backends.gallery.enroll(
        _face(backends, ask),
        ask.private.id,
        if_enrolled=asked.if_enrolled,
        unless_duplicate=asked.unless_duplicate,
        false_alarm_rate=asked.false_alarm_rate,
        review_rate=asked.review_rate,
        overrule=asked.overrule,
        refer=asked.refer,
        verdict=asked.verdict,
    )
    return as_json(enrolment)


@operation("GET", "/api/people", Role.SEARCH, People, options=("page_size",), private=("page",))
def list_people(backends: Backends, ask: Ask) -> Response:
    """List the enrolled ids, a page at a time."""
    return as_json(People(*backends.gallery.page(ask.private.page, ask.options.page_size)))


@operation("GET", "/api/person", Role.SEARCH, Person, private=("id",))
def look_up(backends: Backends, ask: Ask) -> Response:
    """Give a person's stored faces."""
    return as_json(backends.gallery.get(ask.private.id))


@operation("DELETE", "/api/person", Role.DELETE, Deletion, private=("id",))
def delete(backends: Backends, ask: Ask) -> Response:
    """Remove a person, with all their photos."""
    return as_json(backends.gallery.delete(ask.private.id))


@operation("DELETE", "/api/photo", Role.DELETE, Person, options=("photo_id",), private=("id",))
def delete_photo(backends: Backends, ask: Ask) -> Response:
    """Remove one of a person's photos, but not their only one."""
    return as_json(backends.gallery.delete_photo(ask.private.id, ask.options.photo_id))


@operation("GET", "/api/gallery", Role.SEARCH, Stats)
def stats(backends: Backends, ask: Ask) -> Response:
    """Give the gallery's size and encoder."""
    return as_json(backends.gallery.stats())


def _face(backends: Backends, ask: Ask) -> FaceInput:
    """The matcher takes no marked eyes, but it takes a detection that was made from them."""
    if (eyes := ask.eyes) is None:
        return ask.photo
    return backends.detector.detect(ask.photo, DetectOptions(ask.options.engine, eyes, face_only=True))


def _rates(ask: Ask) -> dict[str, float]:
    return {"false_alarm_rate": ask.options.false_alarm_rate, "review_rate": ask.options.review_rate}


def _line(content: object) -> bytes:
    return msgspec.json.encode(content) + b"\n"
