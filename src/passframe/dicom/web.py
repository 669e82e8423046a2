"""DICOMweb (PS3.18): STOW-RS stores, QIDO-RS searches, and WADO-RS retrieves."""

import contextlib
import time
import uuid
from dataclasses import replace
from email.message import Message
from http import HTTPStatus
from typing import Any, TypeAlias
from urllib.parse import quote, urlencode

import httpx
import msgspec

from passframe.common.errors import ForbiddenError, PassframeError, SetupError
from passframe.common.photo import MAX_BYTES
from passframe.common.serving.addresses import is_loopback
from passframe.dicom.archive import Archive, refused_file, tls_context, unreachable
from passframe.dicom.instance import Instance

Attributes: TypeAlias = dict[str, dict[str, Any]]  # DICOM's JSON model, by tag

_JSON = "application/dicom+json"
_FILES = 'multipart/related; type="application/dicom"'
_MAX_ANSWER_BYTES = MAX_BYTES + 2**16  # one photo, in its wrapping
_FAILED, _FAILURE_REASON = "00081198", "00081197"
_STORED, _WARNING_REASON = "00081199", "00081196"
_FILE_REFUSALS = (HTTPStatus.BAD_REQUEST, HTTPStatus.CONFLICT, HTTPStatus.UNSUPPORTED_MEDIA_TYPE, 413)


class DicomWeb:
    """It follows no redirect, which could carry a face or a password elsewhere."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        bearer = {"authorization": f"Bearer {archive.token.strip()}"} if archive.token else {}
        url = httpx.URL(archive.address)
        self._client = httpx.Client(
            base_url=url,
            auth=(archive.user, archive.password or "") if archive.user else None,
            headers={"accept-encoding": "identity", **bearer},
            verify=tls_context(archive) if archive.uses_tls else False,  # the system's CAs are slow to load
            timeout=archive.timeout,
            trust_env=not is_loopback(url.host),
        )

    def store(self, instance: Instance) -> Instance:
        boundary = uuid.uuid4().hex
        opening = f"--{boundary}\r\nContent-Type: application/dicom\r\n\r\n".encode()
        body = opening + instance.content + f"\r\n--{boundary}--\r\n".encode()
        headers = {"content-type": f"{_FILES}; boundary={boundary}", "accept": _JSON}
        response, answer = self._exchange("POST", "studies", headers, content=body)
        if response.status_code in _FILE_REFUSALS:
            raise refused_file(_status(response))
        self._require_success(response)
        receipt = self._decoded(answer, Attributes)
        if failed := first_value(receipt, _FAILED):
            raise refused_file(f"failure reason {first_value(failed, _FAILURE_REASON)}")
        stored = first_value(receipt, _STORED)
        if not stored:
            raise self._not_dicomweb("its answer does not list the file as stored")
        warning = first_value(stored, _WARNING_REASON)
        return replace(instance, warning=f"warning reason {warning}") if warning else instance

    def search_instances(self, query: dict[str, str]) -> tuple[list[Attributes], bool]:
        """A page of results, and whether the archive warns that it cut the page short."""
        path = f"instances?{urlencode(query, safe='*', quote_via=quote)}"
        response, answer = self._exchange("GET", path, {"accept": _JSON})
        self._require_success(response)
        page = self._decoded(answer, list[Attributes]) if answer else []
        return page, "warning" in response.headers

    def retrieve(self, study: str, series: str, instance: str) -> bytes:
        # Without the "*", an archive would convert the pixels, or fail to.
        headers = {"accept": f"{_FILES}; transfer-syntax=*"}
        response, answer = self._exchange(
            "GET", f"studies/{study}/series/{series}/instances/{instance}", headers
        )
        self._require_success(response)
        kind = Message()
        kind["content-type"] = response.headers.get("content-type", "")
        if kind.get_content_type() == "application/dicom":
            return answer
        parts = (b"\r\n" + answer).split(f"\r\n--{kind.get_boundary()}".encode())
        if len(parts) != 3:  # what comes before, the file, and the closing mark
            raise self._not_dicomweb("its answer does not hold exactly one file")
        return parts[1].partition(b"\r\n\r\n")[2]

    def close(self) -> None:
        self._client.close()

    def _exchange(
        self, method: str, path: str, headers: dict[str, str], **request: Any
    ) -> tuple[httpx.Response, bytes]:
        body = bytearray()
        deadline = time.monotonic() + self._archive.timeout
        try:
            with self._client.stream(method, path, headers=headers, **request) as response:
                for chunk in response.iter_raw():
                    body += chunk
                    if len(body) > _MAX_ANSWER_BYTES:
                        raise self._not_dicomweb(f"it sent more than {MAX_BYTES // 10**6} MB at once")
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("timed out")
        except httpx.HTTPError as error:
            raise unreachable(self._archive, str(error).rstrip(".") or type(error).__name__) from error
        return response, bytes(body)

    def _require_success(self, response: httpx.Response) -> None:
        if response.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            cause = f"The archive refused the request: {_status(response)}."
            raise ForbiddenError("ARCHIVE_REFUSED", cause, "Check the user and password, or the token.")
        if response.is_server_error:
            raise unreachable(self._archive, f"it answered {_status(response)}")
        if not response.is_success:
            raise self._not_dicomweb(f"it answered {_status(response)}")

    def _decoded(self, answer: bytes, kind: Any) -> Any:
        with contextlib.suppress(ValueError, RecursionError):
            return msgspec.json.decode(answer, type=kind)
        raise self._not_dicomweb("its answer is not DICOM's JSON")

    def _not_dicomweb(self, why: str) -> PassframeError:
        cause = f"The archive at {self._archive.address} did not answer as DICOMweb should: {why}."
        return SetupError("ARCHIVE_BAD_ANSWER", cause, "Check that the URL is its DICOMweb root.")


def first_value(attributes: Any, tag: str) -> Any:
    """None if the attribute is absent, empty or malformed."""
    with contextlib.suppress(LookupError, TypeError):
        return attributes[tag]["Value"][0]
    return None


def _status(response: httpx.Response) -> str:
    return f"HTTP {response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}".rstrip()
