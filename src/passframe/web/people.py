"""The calls on the gallery: search, enrol, look up and delete."""

from collections.abc import Iterator

import msgspec
from starlette.responses import Response, StreamingResponse

from passframe.common.detection import DetectOptions
from passframe.common.errors import PassframeError
from passframe.services.matcher.requests import FaceInput
from passframe.web.answers import as_json, problem
from passframe.web.ask import Ask
from passframe.web.backends import Backends


def identify(backends: Backends, ask: Ask) -> Response:
    """A line of JSON for the preliminary result, then one for the final."""
    results = backends.gallery.identify_in_stages(_subject(backends, ask), ask.options.top)
    first = next(results)  # before the status is sent, so that a refusal gets its own

    def lines() -> Iterator[bytes]:
        yield _line(first)
        try:
            yield from map(_line, results)
        except PassframeError as error:
            yield _line(problem(error))

    # nginx would hold the first line back until the last.
    return StreamingResponse(lines(), media_type="application/x-ndjson", headers={"x-accel-buffering": "no"})


def enroll(backends: Backends, ask: Ask) -> Response:
    options = ask.options
    enrolment = backends.gallery.enroll(
        _subject(backends, ask),
        ask.id,
        if_enrolled=options.if_enrolled,
        unless_duplicate=options.unless_duplicate,
    )
    return as_json(enrolment)


def look_up(backends: Backends, ask: Ask) -> Response:
    return as_json(backends.gallery.get(ask.id))


def delete(backends: Backends, ask: Ask) -> Response:
    return as_json(backends.gallery.delete(ask.id))


def stats(backends: Backends, ask: Ask) -> Response:
    return as_json(backends.gallery.stats())


def _subject(backends: Backends, ask: Ask) -> FaceInput:
    """The matcher takes no marked eyes, but it takes a detection that was made from them."""
    if (eyes := ask.eyes) is None:
        return ask.photo
    return backends.detector.detect(ask.photo, DetectOptions(ask.options.engine, eyes, face_only=True))


def _line(content: object) -> bytes:
    return msgspec.json.encode(content) + b"\n"
