"""The matcher's requests and results, to and from their messages, whose fields have the same names."""

from collections.abc import Mapping
from datetime import UTC
from enum import Enum
from typing import Any, TypeAlias, TypeVar

import msgspec
from google.protobuf.message import Message

from passframe.common.detection import Detection
from passframe.common.errors import BadInputError, PassframeError
from passframe.common.serving import wire
from passframe.common.serving.status import code_of
from passframe.services.matcher.requests import (
    ITEM_ERRORS,
    Application,
    EnrolOptions,
    FaceInput,
    IfEnrolled,
    Search,
    check_id,
    choice_named,
    if_enrolled_named,
)
from passframe.services.matcher.results import CaseState, Decision
from passframe.v1 import face_pb2
from passframe.v1 import matcher_pb2 as pb

T = TypeVar("T")
M = TypeVar("M", bound=Message)

_Descriptor: TypeAlias = Any  # of a message, field or enum: protobuf has two unrelated classes for each
Given = bytes | face_pb2.Detection | None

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


def face_fields(face: FaceInput, prefix: str = "") -> dict[str, Any]:
    if isinstance(face, Detection):
        return {f"{prefix}detection": wire.detection_to_proto(face)}
    return {f"{prefix}photo": wire.photo_to_proto(face)}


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


def application_to_proto(application: Application) -> pb.BulkEnrollRequest:
    options = application.options
    check = options.unless_duplicate
    enroll = pb.EnrollRequest(
        id=check_id(application.id),
        if_enrolled=enum_number(pb.IfEnrolled.DESCRIPTOR, options.if_enrolled),
        unless_duplicate=check is not None,
        overrule=options.overrule,
        refer=options.refer,
        verdict=options.verdict,
        **(rate_fields(check) if check else {}),
        **face_fields(application.face),
    )
    return pb.BulkEnrollRequest(
        enroll=enroll, one_of_several=options.one_of_several, skip_deleted=options.skip_deleted
    )


def options_from_proto(request: pb.EnrollRequest, bulk: pb.BulkEnrollRequest | None) -> EnrolOptions:
    choice = enum_name(pb.IfEnrolled.DESCRIPTOR, request.if_enrolled) or IfEnrolled.REFUSE
    return EnrolOptions(
        if_enrolled=if_enrolled_named(choice),
        unless_duplicate=search_from_proto(request) if request.unless_duplicate else None,
        overrule=request.overrule,
        refer=request.refer,
        verdict=request.verdict,
        one_of_several=bool(bulk and bulk.one_of_several),
        skip_deleted=bool(bulk and bulk.skip_deleted),
    )


def state_from_proto(number: int) -> CaseState | None:
    name = enum_name(pb.CaseState.DESCRIPTOR, number)
    return choice_named(CaseState, name, "BAD_CASE_STATE") if name else None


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
