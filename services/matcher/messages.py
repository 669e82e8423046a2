"""The matcher's requests and results, to and from their messages, whose fields have the same names."""

from collections.abc import Mapping
from datetime import UTC
from enum import Enum
from typing import Any, TypeAlias, TypeVar

import msgspec
from google.protobuf.message import Message

from passframe.common.detection import Detection
from passframe.common.errors import (
    BadInputError,
    ConflictError,
    ExhaustedError,
    PassframeError,
    UnavailableError,
)
from passframe.common.serving import wire
from passframe.common.serving.status import code_of
from passframe.services.matcher.requests import Application, IfEnrolled, Search, check_id, if_enrolled_named
from passframe.services.matcher.results import Decision
from passframe.services.matcher.sample import Subject
from passframe.v1 import face_pb2
from passframe.v1 import matcher_pb2 as pb

T = TypeVar("T")
M = TypeVar("M", bound=Message)

_Descriptor: TypeAlias = Any  # of a message, field or enum: protobuf has two unrelated classes for each
Given = bytes | face_pb2.Detection | None

# What fails one request of a stream, but not the stream.
ITEM_ERRORS = (BadInputError, ConflictError, ExhaustedError, UnavailableError)

_TIMESTAMP = "google.protobuf.Timestamp"
_INLINE = "comparison"  # a result is a comparison, where its message has one
_RATES = ("false_alarm_rate", "review_rate")


def to_message(kind: type[M], result: object) -> M:
    return kind(**_written(kind.DESCRIPTOR, result))


def from_message(kind: type[T], message: Message) -> T:
    return msgspec.convert(_read(message), kind)


def enum_number(enum: _Descriptor, member: Enum | None) -> Any:
    """None is the unspecified value."""
    return enum.values_by_name[_prefix(enum) + member.name].number if member else 0


def enum_name(enum: _Descriptor, number: int) -> str | None:
    """In lower case, as Python's enums have it. None if it is unspecified; a number if it is unknown."""
    if not number:
        return None
    value = enum.values_by_number.get(number)
    return str(value.name).removeprefix(_prefix(enum)).lower() if value else str(number)


def given_in(request: Message, oneof: str = "input") -> Given:
    kind = request.WhichOneof(oneof)
    if kind == "id":
        raise BadInputError(
            "NO_INPUT", "A bulk search takes photos or detections.", "Use Identify for an id."
        )
    given: Given = getattr(request, kind) if kind else None
    return given


def subject_fields(subject: Subject, prefix: str = "") -> dict[str, Any]:
    if isinstance(subject, Detection):
        return {f"{prefix}detection": wire.detection_to_proto(subject)}
    return {f"{prefix}photo": wire.photo_to_proto(subject)}


def rate_fields(search: Search) -> dict[str, Any]:
    return {name: getattr(search, name) for name in _RATES}


def search_fields(search: Search) -> dict[str, Any]:
    among = pb.IdList(ids=search.among) if search.among else None
    return rate_fields(search) | {"top": search.top, "among": among}


def search_from_proto(request: Message) -> Search:
    """Whatever the request leaves out keeps its default."""
    given = {field.name: value for field, value in request.ListFields()}
    options = {name: given[name] for name in ("top", *_RATES) if name in given}
    return Search(**options, among=tuple(given["among"].ids) if "among" in given else None)


def application_to_proto(application: Application[Subject]) -> pb.EnrollRequest:
    check = application.unless_duplicate
    return pb.EnrollRequest(
        id=check_id(application.id),
        if_enrolled=enum_number(pb.IfEnrolled.DESCRIPTOR, application.if_enrolled),
        unless_duplicate=check is not None,
        **(rate_fields(check) if check else {}),
        **subject_fields(application.face),
    )


def application_from_proto(request: pb.EnrollRequest, one_of_several: bool = False) -> Application[Given]:
    choice = if_enrolled_named(enum_name(pb.IfEnrolled.DESCRIPTOR, request.if_enrolled) or IfEnrolled.REFUSE)
    check = search_from_proto(request) if request.unless_duplicate else None
    return Application(request.id, given_in(request), choice, check, one_of_several)


def failure_to_proto(error: PassframeError) -> pb.Failure:
    return pb.Failure(
        code=code_of(error).value[0], reason=error.reason, cause=error.cause, remedy=error.remedy
    )


def failure_from_proto(message: pb.Failure) -> PassframeError:
    text = message.reason, message.cause, message.remedy
    errors = (kind(*text) for kind in ITEM_ERRORS)
    return next((error for error in errors if code_of(error).value[0] == message.code), PassframeError(*text))


def _written(descriptor: _Descriptor, result: object) -> dict[str, Any]:
    fields = {}
    for field in descriptor.fields:
        value = result if field.name == _INLINE else getattr(result, field.name, None)
        if isinstance(value, tuple):
            fields[field.name] = [_written_value(field, item) for item in value]
        elif value is not None:
            fields[field.name] = _written_value(field, value)
    return fields


def _written_value(field: _Descriptor, value: Any) -> Any:
    if field.enum_type:
        return enum_number(field.enum_type, value)
    if not field.message_type or field.message_type.full_name == _TIMESTAMP or isinstance(value, Mapping):
        return value
    return _written(field.message_type, value)


def _read(message: Message) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.name == _INLINE:
            fields |= _read(value)
        elif isinstance(value, Mapping):
            fields[field.name] = dict(value)
        elif field.is_repeated:
            fields[field.name] = [_read_value(field, item) for item in value]
        elif not field.message_type or message.HasField(field.name):
            fields[field.name] = _read_value(field, value)
    if "first_id" in fields:
        fields["ids"] = fields["first_id"], fields["second_id"]
    return fields


def _read_value(field: _Descriptor, value: Any) -> Any:
    if field.enum_type is pb.Decision.DESCRIPTOR:  # a later release's decision is never read as no match
        name = enum_name(field.enum_type, value)
        return name if name in tuple(Decision) else Decision.REVIEW
    if field.enum_type:
        return enum_name(field.enum_type, value)
    if not field.message_type:
        return value
    return value.ToDatetime(UTC) if field.message_type.full_name == _TIMESTAMP else _read(value)


def _prefix(enum: _Descriptor) -> str:
    return str(enum.values_by_number[0].name).removesuffix("UNSPECIFIED")
