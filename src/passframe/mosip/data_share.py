"""Fetches a person's biometrics from MOSIP's data share, with MOSIP's token.

The address comes from a queue message, so only the configured origins are ever dialled.
"""

import asyncio
import re
import ssl
from http import HTTPStatus
from typing import Any, TypeAlias

import httpx
import msgspec

from passframe.common.errors import SetupError, UnavailableError
from passframe.common.photo import MAX_BYTES
from passframe.mosip.messages import FailureReason, RequestError, timestamp
from passframe.mosip.settings import MosipSettings, bad_setting

_Origin: TypeAlias = tuple[str, str, int | None]  # no port where it is the scheme's own

_MAX_SHARED_BYTES = MAX_BYTES * 4 // 3  # the largest record, in base64
_MAX_REDIRECTS = 3
_PAUSES = (0.5, 2.0)  # seconds before each further try. Judgement: a pod's restart is usually hidden by then.
_TOKEN_REFUSALS = ("KER-ATH-401", "KER-ATH-403")
_TOKEN_COOKIE = re.compile(r"authorization\s*[=:]\s*([!-:<-~]+)", re.IGNORECASE)


class _Error(msgspec.Struct, rename="camel"):
    error_code: str = ""
    message: str | None = None


class _Envelope(msgspec.Struct):
    errors: list[_Error] | None = None


class _TokenRefusedError(Exception):
    pass


class _NoAnswerError(Exception):
    pass


class DataShare:
    def __init__(self, settings: MosipSettings) -> None:
        self._settings = settings
        named = (settings.origins or "").replace(",", " ").split()
        if not named:
            raise bad_setting("origins", "is missing", "Name the data share, such as https://mosip.example.")
        self._origins = {_origin_of(_configured_url("origins", origin)) for origin in named}
        self._auth_url = _configured_url("auth-url", settings.auth_url) if settings.auth_url else None
        if bool(self._auth_url) != bool(settings.client_id and settings.secret_key):
            cause = "goes together with --mosip-client-id and --mosip-secret-key"
            raise bad_setting("auth-url", cause, "Give all three.")
        try:
            trusted = ssl.create_default_context(cafile=settings.ca)
        except OSError as error:
            raise bad_setting("ca", "cannot be read", "Give a PEM file of certificates.") from error
        self._client = httpx.AsyncClient(verify=trusted, trust_env=False, timeout=None)
        self._token = ""
        self._signing_in = asyncio.Lock()

    async def fetch(self, address: str) -> bytes:
        url = self._allowed(address)
        for pause in _PAUSES:
            try:
                return await self._fetch_signed_in(url)
            except _NoAnswerError:
                await asyncio.sleep(pause)
        try:
            return await self._fetch_signed_in(url)
        except _NoAnswerError as error:
            raise RequestError(FailureReason.FETCH_FAILED, "NO_ANSWER") from error

    async def close(self) -> None:
        await self._client.aclose()

    def _allowed(self, address: str, base: httpx.URL | None = None) -> httpx.URL:
        try:
            url = base.join(address) if base else httpx.URL(address)
            if _origin_of(url) in self._origins and not url.userinfo:
                return url
        except (httpx.InvalidURL, ValueError):
            pass
        raise RequestError(FailureReason.FETCH_FAILED, "ORIGIN_NOT_ALLOWED")

    async def _fetch_signed_in(self, url: httpx.URL) -> bytes:
        """The token is reused until it is refused."""
        refused = ""
        for _ in range(2):
            token = await self._token_other_than(refused)
            try:
                return await self._download(url, token)
            except _TokenRefusedError:
                refused = token
        raise RequestError(FailureReason.FETCH_FAILED, "TOKEN_REFUSED")

    async def _download(self, url: httpx.URL, token: str) -> bytes:
        headers = {"cookie": f"Authorization={token}"} if token else {}
        for _ in range(1 + _MAX_REDIRECTS):
            response, body = await self._exchange("GET", url, headers)
            if not response.has_redirect_location:
                return _content(response.status_code, body)
            url = self._allowed(response.headers["location"], url)
        raise RequestError(FailureReason.FETCH_FAILED, "TOO_MANY_REDIRECTS")

    async def _token_other_than(self, refused: str) -> str:
        """Requests that were refused together sign in once."""
        async with self._signing_in:
            if self._auth_url and self._token == refused:
                self._token = await self._sign_in(self._auth_url)
            return self._token

    async def _sign_in(self, url: httpx.URL) -> str:
        """A failure here is no fault of the request in hand, so that request waits."""
        settings = self._settings
        client = {"appId": settings.app_id, "clientId": settings.client_id, "secretKey": settings.secret_key}
        body = {"id": "passframe", "version": "1.0", "requesttime": timestamp(), "request": client}
        try:
            response, _ = await self._exchange("POST", url, {}, body)
        except (_NoAnswerError, RequestError) as error:
            cause = "MOSIP's authentication service does not answer."
            raise UnavailableError("MOSIP_AUTH_UNAVAILABLE", cause, "Check --mosip-auth-url.") from error
        for cookie in response.headers.get_list("set-cookie"):
            if found := _TOKEN_COOKIE.match(cookie):
                return found[1]
        remedy = "Check --mosip-app-id, --mosip-client-id and --mosip-secret-key."
        raise SetupError("MOSIP_AUTH_REFUSED", "MOSIP gave no token.", remedy)

    async def _exchange(
        self, method: str, url: httpx.URL, headers: dict[str, str], json: Any = None
    ) -> tuple[httpx.Response, bytes]:
        """One request, bounded in time and size. Nothing is inflated, and no stored cookie is added."""
        request = httpx.Request(method, url, headers=headers | {"accept-encoding": "identity"}, json=json)
        body = bytearray()
        try:
            async with asyncio.timeout(self._settings.fetch_timeout):
                response = await self._client.send(request, stream=True)
                try:
                    async for chunk in response.aiter_raw():
                        body += chunk
                        if len(body) > _MAX_SHARED_BYTES:
                            raise RequestError(FailureReason.FETCH_FAILED, "TOO_LARGE")
                finally:
                    await response.aclose()
        except TimeoutError as error:  # not tried again, since every later search waits for this insert
            raise RequestError(FailureReason.FETCH_FAILED, "TOO_SLOW") from error
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            raise _NoAnswerError from error
        if response.is_server_error:
            raise _NoAnswerError
        return response, bytes(body)


def _content(status: int, body: bytes) -> bytes:
    """MOSIP reports its failures in JSON, with the status 200."""
    errors = _errors_in(body)
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        raise _TokenRefusedError
    if any(error.error_code in _TOKEN_REFUSALS for error in errors):
        raise _TokenRefusedError
    # DAT-SER-006 stands for an unknown address too: only the message tells them apart.
    if any(error.error_code == "DAT-SER-006" and "expired" in (error.message or "") for error in errors):
        raise RequestError(FailureReason.URL_EXPIRED)
    if errors or status != HTTPStatus.OK:
        raise RequestError(FailureReason.FETCH_FAILED, "SHARE_REFUSED")
    return body


def _errors_in(body: bytes) -> list[_Error]:
    try:
        return msgspec.json.decode(body, type=_Envelope).errors or []
    except (ValueError, RecursionError):
        return []


def _configured_url(option: str, address: str) -> httpx.URL:
    try:
        url = httpx.URL(address)
        if url.scheme in ("http", "https") and url.host and not url.userinfo:
            return url
    except httpx.InvalidURL:
        pass
    raise bad_setting(
        option, "holds something that is no http or https address", "Write https://HOST[:PORT]."
    )


def _origin_of(url: httpx.URL) -> _Origin:
    return url.scheme, url.host, url.port
