"""Exports and inspections to and from their messages, whose fields have the structs' own names."""

from typing import TypeVar, cast

import msgspec
from google.protobuf import json_format
from google.protobuf.message import Message

from passframe.common.detection import Photo
from passframe.common.export import ExportOptions, WrittenRecord, checked_subject
from passframe.common.profile import CHECK_NAMES, Profile
from passframe.common.record import Codec, InspectedImage, Inspection, RecordFormat
from passframe.common.serving import wire
from passframe.v1 import record_pb2 as pb

_Message = TypeVar("_Message", bound=Message)

_FORMATS: dict[str, pb.RecordFormat.ValueType] = {
    "iso19794": pb.RECORD_FORMAT_ISO19794,
    "iso19794-2011": pb.RECORD_FORMAT_ISO19794_2011,
    "dg2": pb.RECORD_FORMAT_DG2,
    "dg2-39794": pb.RECORD_FORMAT_DG2_39794,
    "dicom": pb.RECORD_FORMAT_DICOM,
    "cbeff": pb.RECORD_FORMAT_CBEFF,
}
_CODECS: dict[str | None, pb.RecordCodec.ValueType] = {
    None: pb.RECORD_CODEC_UNSPECIFIED,
    "jpeg": pb.RECORD_CODEC_JPEG,
    "jpeg2000": pb.RECORD_CODEC_JPEG2000,
    "jpeg2000-lossless": pb.RECORD_CODEC_JPEG2000_LOSSLESS,
    "uncompressed": pb.RECORD_CODEC_UNCOMPRESSED,
}
_FORMAT_NAMES = {number: name for name, number in _FORMATS.items()}
_CODEC_NAMES = {number: name for name, number in _CODECS.items()}


def export_request(photo: Photo, options: ExportOptions) -> pb.ExportRequest:
    return pb.ExportRequest(
        photo=wire.photo_to_proto(photo),
        format=_FORMATS[options.format],
        profile=wire.profile_to_proto(options.profile),
        codec=_CODECS[options.codec],
        max_bytes=options.max_bytes,
        subject=_filled(pb.Subject(), options.subject),
        pad=options.pad,
        engine=wire.engine_to_proto(options.engine),
        eyes=wire.eyes_to_proto(options.eyes),
    )


def export_options(request: pb.ExportRequest, profile: Profile) -> ExportOptions:
    """A number with no name goes on as text, for ExportOptions to refuse."""
    return ExportOptions(
        cast(RecordFormat, _FORMAT_NAMES.get(request.format, str(request.format))),
        profile,
        cast(Codec | None, _CODEC_NAMES.get(request.codec, str(request.codec))),
        wire.present(request.max_bytes, request.HasField("max_bytes")),
        checked_subject({field.name: value for field, value in request.subject.ListFields()}),
        request.pad,
        wire.engine_from_proto(request.engine),
        wire.marked_eyes_from_proto(request.eyes),
    )


def record_to_proto(record: WrittenRecord, profile: Profile) -> pb.ExportResponse:
    return pb.ExportResponse(
        record=record.content,
        image=_filled(pb.InspectedImage(), record.image),
        warnings=record.warnings,
        unchecked=[check for check in CHECK_NAMES if check not in profile.waived],
        detection=wire.detection_to_proto(record.detection),
    )


def record_from_proto(answer: pb.ExportResponse) -> WrittenRecord:
    return WrittenRecord(
        answer.record,
        msgspec.convert(_fields(answer.image), InspectedImage, strict=False),
        tuple(answer.warnings),
        wire.detection_from_proto(answer.detection),
    )


def inspection_to_proto(inspection: Inspection) -> pb.InspectResponse:
    return _filled(pb.InspectResponse(), inspection)


def inspection_from_proto(answer: pb.InspectResponse) -> Inspection:
    return msgspec.convert(_fields(answer), Inspection, strict=False)


def _filled(message: _Message, struct: msgspec.Struct) -> _Message:
    return json_format.Parse(msgspec.json.encode(struct), message)


def _fields(message: Message) -> dict[str, object]:
    """64-bit numbers come as text, so converting them cannot be strict."""
    return json_format.MessageToDict(message, preserving_proto_field_name=True)
