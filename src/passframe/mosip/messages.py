"""The requests and answers of MOSIP's ABIS specification 0.9. Every number in them is a string."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

import msgspec

_PREFIX = "mosip.abis."
_VERSION = "1.1"
_MAX_BYTES = 10_000_000  # a list of about 170,000 ids
_MAX_ECHO = 128  # characters of `id` or `requestId`; MOSIP's are UUIDs
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?", re.ASCII)
_MAX_TARGET_FPIR = 150  # a rate of 1e-15


class Operation(StrEnum):
    INSERT = "insert"
    IDENTIFY = "identify"
    DELETE = "delete"
    PING = "ping"
    PENDING_JOBS = "pendingJobs"
    REFERENCE_COUNT = "referenceCount"


class FailureReason(StrEnum):
    INTERNAL = "1"
    UNEXPECTED = "3"
    BAD_STRUCTURE = "4"
    NO_REFERENCE_ID = "5"
    NO_REQUEST_ID = "6"
    FETCH_FAILED = "7"
    NO_URL = "8"
    NO_TIME = "9"
    ID_IN_USE = "10"
    NO_DATA = "11"
    ID_UNKNOWN = "12"
    BAD_VERSION = "13"
    BAD_OPERATION = "14"
    BAD_TIME = "15"
    BAD_CBEFF = "16"
    URL_EXPIRED = "17"
    POOR_QUALITY = "18"


class RequestError(Exception):
    """The request is answered with `reason`. `detail` is a fixed word for the log, never a caller's text."""

    def __init__(self, reason: FailureReason, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail or reason.name


@dataclass(frozen=True)
class Request:
    operation: Operation
    request_id: str
    reference_id: str  # empty if there is none, as is `url`
    url: str
    gallery: tuple[str, ...]  # the ids to search among; empty for everybody
    max_results: int | None
    false_alarm_rate: float | None


_COMMON_KEYS = {"id", "version", "requestId", "requesttime"}
# The specification writes `referenceURL`, and MOSIP's own code `referenceUrl` in an identify.
_URL_KEYS = {"referenceURL", "referenceUrl"}
_OWN_KEYS = {
    Operation.INSERT: {"referenceId", *_URL_KEYS},
    Operation.IDENTIFY: {"referenceId", "flags", "gallery", *_URL_KEYS},
    Operation.DELETE: {"referenceId"},
}
_OPERATIONS = {_PREFIX + operation: operation for operation in Operation}


class _Reference(msgspec.Struct, rename="camel"):
    reference_id: str | None = None


class _Gallery(msgspec.Struct, rename="camel"):
    reference_ids: list[_Reference | None] | None = None


def fields_of(body: bytes) -> dict[str, Any]:
    """Empty if the body is no JSON object."""
    try:
        return msgspec.json.decode(body, type=dict[str, Any]) if len(body) <= _MAX_BYTES else {}
    except (ValueError, RecursionError):
        return {}


def parse(fields: dict[str, Any]) -> Request:
    """A missing key is named before an unknown one: MOSIP's toolkit leaves a key out by misspelling it."""
    if not fields:
        raise RequestError(FailureReason.BAD_STRUCTURE)
    operation = _OPERATIONS.get(_text(fields, "id"))
    if operation is None:
        raise RequestError(FailureReason.BAD_OPERATION)
    _check_header(fields)
    reference_id = _text(fields, "referenceId")
    url = _text(fields, "referenceURL") or _text(fields, "referenceUrl")
    by_url = operation is Operation.IDENTIFY and url
    if operation in _OWN_KEYS and not (reference_id or by_url):
        raise RequestError(FailureReason.NO_REFERENCE_ID)
    if operation is Operation.INSERT and not url:
        raise RequestError(FailureReason.NO_URL)
    if fields.keys() - _COMMON_KEYS - _OWN_KEYS.get(operation, set()):
        raise RequestError(FailureReason.BAD_STRUCTURE, "UNKNOWN_KEY")
    try:
        gallery = _listed_ids(fields.get("gallery"))
        max_results, false_alarm_rate = _flags(fields.get("flags"))
    except ValueError as error:
        raise RequestError(FailureReason.BAD_STRUCTURE, "BAD_GALLERY_OR_FLAGS") from error
    return Request(operation, fields["requestId"], reference_id, url, gallery, max_results, false_alarm_rate)


def success(fields: dict[str, Any], result: dict[str, Any]) -> bytes:
    return _answer(fields, {"returnValue": "1", **result})


def failure(fields: dict[str, Any], reason: FailureReason) -> bytes:
    return _answer(fields, {"returnValue": "2", "failureReason": reason.value})


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _answer(fields: dict[str, Any], outcome: dict[str, Any]) -> bytes:
    echoed = {key: str(fields.get(key) or "")[:_MAX_ECHO] for key in ("id", "requestId")}
    return msgspec.json.encode({**echoed, "responsetime": timestamp(), **outcome})


def _check_header(fields: dict[str, Any]) -> None:
    request_id = _text(fields, "requestId")
    if not request_id:
        raise RequestError(FailureReason.NO_REQUEST_ID)
    if len(request_id) > _MAX_ECHO or not request_id.isprintable():
        raise RequestError(FailureReason.BAD_STRUCTURE, "BAD_REQUEST_ID")
    if fields.get("version") != _VERSION:
        raise RequestError(FailureReason.BAD_VERSION)
    time = fields.get("requesttime")
    if not time:
        raise RequestError(FailureReason.NO_TIME)
    if not _is_time(time):
        raise RequestError(FailureReason.BAD_TIME)


def _is_time(value: object) -> bool:
    try:
        return isinstance(value, str) and bool(_TIME.fullmatch(value) and datetime.fromisoformat(value))
    except ValueError:
        return False


def _text(fields: dict[str, Any], key: str) -> str:
    """Empty for a key that is absent, null or blank."""
    value = fields.get(key)
    if not isinstance(value, str | None):
        raise RequestError(FailureReason.BAD_STRUCTURE, "NOT_TEXT")
    return value if value and value.strip() else ""


def _listed_ids(value: object) -> tuple[str, ...]:
    """MOSIP lists null for a person of whom it holds no biometrics."""
    gallery = msgspec.convert(value or {}, _Gallery)
    ids = (reference.reference_id for reference in gallery.reference_ids or () if reference)
    return tuple(dict.fromkeys(filter(None, ids)))


def _flags(value: object) -> tuple[int | None, float | None]:
    """`maxResults`, and `targetFPIR` as a rate. Other flags are allowed, and mean nothing here."""
    flags = msgspec.convert(value or {}, dict[str, Any])
    most, target = (flags.get(key) for key in ("maxResults", "targetFPIR"))
    most = None if most in (None, "") else msgspec.convert(most, int, strict=False)
    target = None if target in (None, "") else msgspec.convert(target, float, strict=False)
    if (most is not None and most < 1) or (target is not None and not 1 <= target <= _MAX_TARGET_FPIR):
        raise ValueError("a flag is out of range")
    return most, None if target is None else 10 ** (-target / 10)
