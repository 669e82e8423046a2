"""Errors to gRPC statuses and back, so that a remote call raises what a local one would."""

from collections.abc import Iterable
from typing import Any

import grpc
from google.protobuf import any_pb2
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status
from grpc import StatusCode

from passframe.common import errors
from passframe.common.errors import PassframeError

_CODES: dict[type[PassframeError], StatusCode] = {
    errors.BadInputError: StatusCode.INVALID_ARGUMENT,
    errors.NotFoundError: StatusCode.NOT_FOUND,
    errors.ConflictError: StatusCode.ALREADY_EXISTS,
    errors.SetupError: StatusCode.FAILED_PRECONDITION,
    errors.ExhaustedError: StatusCode.RESOURCE_EXHAUSTED,
    errors.UnavailableError: StatusCode.UNAVAILABLE,
    errors.DeadlineError: StatusCode.DEADLINE_EXCEEDED,
    errors.UnauthenticatedError: StatusCode.UNAUTHENTICATED,
    errors.ForbiddenError: StatusCode.PERMISSION_DENIED,
}
_KINDS = {code: kind for kind, code in _CODES.items()}
_KINDS[StatusCode.CANCELLED] = errors.UnavailableError  # as when a server stops in the middle of a call
_DETAILS = "grpc-status-details-bin"
_MAX_TEXT = 400  # characters: clients refuse trailers past 8 kB, and non-ASCII text grows in them


def code_of(error: PassframeError) -> StatusCode:
    return next((code for kind, code in _CODES.items() if isinstance(error, kind)), StatusCode.INTERNAL)


def to_status(error: PassframeError) -> tuple[StatusCode, str, tuple[tuple[str, str | bytes], ...]]:
    """The code, message and trailers to abort with."""
    code, cause = code_of(error), error.cause[:_MAX_TEXT]
    message = f"{error.reason}: {cause} {error.remedy}"
    detail = any_pb2.Any()
    detail.Pack(ErrorInfo(reason=error.reason, domain="passframe", metadata={"remedy": error.remedy}))
    status = Status(code=code.value[0], message=message, details=[detail])
    return code, message, (("passframe-reason", error.reason), (_DETAILS, status.SerializeToString()))


def from_status(failure: grpc.RpcError, address: str) -> PassframeError:
    code, message = failure.code(), failure.details() or ""
    kind = _KINDS.get(code, PassframeError)
    trailers: Iterable[Any] = failure.trailing_metadata() or ()
    for key, value in trailers:
        if key == _DETAILS:
            for detail in Status.FromString(value).details:
                if detail.Unpack(info := ErrorInfo()) and info.domain == "passframe":
                    remedy = info.metadata["remedy"]
                    return kind(
                        info.reason,
                        message.removeprefix(f"{info.reason}: ").removesuffix(f" {remedy}"),
                        remedy,
                    )
    # gRPC itself or a proxy answered.
    if code is StatusCode.DEADLINE_EXCEEDED:
        return kind("DEADLINE_EXCEEDED", f"The service at {address} did not answer in time.", "Try again.")
    cause = f"The call to {address} failed with {code.name}: {message}."
    return kind(
        "SERVICE_UNAVAILABLE", cause, "Check the address and TLS files, and that the service is running."
    )
