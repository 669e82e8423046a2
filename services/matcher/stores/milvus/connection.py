"""The connection to Milvus, and what its errors mean to a caller."""

import logging
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import grpc

from passframe.common.errors import (
    BadInputError,
    ExhaustedError,
    PassframeError,
    SetupError,
    UnavailableError,
)
from passframe.services.matcher.stores.errors import moved

try:
    from pymilvus import DataType, MilvusClient, MilvusException
except ModuleNotFoundError as error:
    _remedy = "Install passframe[milvus], or give a folder."
    raise SetupError("MILVUS_NOT_INSTALLED", "A gallery at a URI needs pymilvus.", _remedy) from error

__all__ = ["MAX_TEXT", "Connection", "DataType", "MilvusClient", "Row"]

Row = dict[str, Any]

MAX_TEXT = 65_535  # Milvus's limit on a field
WRITE_SECONDS = 20
_READ_SECONDS = 30
_LOAD_SECONDS = 600
_ROWS_AT_ONCE = 400  # written: of the largest fields, well under Milvus's 64 MiB for a request
# The most that a gRPC server allows by default. pymilvus pings every 10 s, and milvus-lite hangs up on that.
_KEEPALIVE = {"grpc.keepalive_time_ms": 300_000, "grpc.keepalive_permit_without_calls": False}
_PATH = re.compile(r"(?:/(?P<database>\w+)(?=/\w))?(?:/(?P<collection>[A-Za-z_]\w{0,199}))?/?", re.ASCII)
_TLS_SETTINGS = ("PASSFRAME_MILVUS_CA", "PASSFRAME_MILVUS_CERT", "PASSFRAME_MILVUS_KEY")

# Milvus's codes are those of its pkg/util/merr/errors.go.
_NO_COLLECTION, _NOT_LOADED = 100, 101
_DENIED = {grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.PERMISSION_DENIED, 1400, 1401, 1800}
_EXHAUSTED = {3, 7, 9}  # memory, disk, a quota
_PASSING = {
    *(grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED, grpc.StatusCode.CANCELLED),
    *(1, 2, 4, 8),  # not ready, unavailable, too many requests, a rate limit
    *(_NOT_LOADED, 103, 106, 201, 202),  # a collection that is loading or recovering
    *(10_000, 10_001),  # cancelled, timed out
    *range(400, 600),  # a replica or a channel
    *range(901, 906),  # a node
}

logging.getLogger("pymilvus").setLevel(logging.CRITICAL)  # its messages can quote a filter, and so an id


class Connection:
    def __init__(self, uri: str) -> None:
        try:
            parts = urlsplit(uri)
        except ValueError:
            raise _bad_uri() from None
        path = _PATH.fullmatch(parts.path)
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc or not path:
            raise _bad_uri()
        self.gallery: str = path["collection"] or "passframe"
        self._server = f"{parts.scheme}://{parts.netloc}"
        try:
            self._client = MilvusClient(
                self._server,
                db_name=path["database"] or "",
                token=os.environ.get("PASSFRAME_MILVUS_TOKEN", ""),
                grpc_options=_KEEPALIVE,
                timeout=_READ_SECONDS,
                **_tls_options(parts.scheme),
            )
        except (MilvusException, grpc.RpcError) as error:
            raise self._meaning(error) from error

    def call(self, method: str, collection: str, *arguments: object, **options: object) -> Any:
        """A MilvusClient method. A collection that a restart left released is loaded again."""
        run, options = getattr(self._client, method), {"timeout": _READ_SECONDS} | options
        try:
            try:
                return run(collection, *arguments, **options)
            except MilvusException as error:
                if error.code != _NOT_LOADED:
                    raise
            self._client.load_collection(collection, timeout=_LOAD_SECONDS)
            return run(collection, *arguments, **options)
        except (MilvusException, grpc.RpcError) as error:
            raise self._meaning(error) from error

    def query(self, collection: str, condition: str, fields: list[str], **options: object) -> list[Row]:
        return list(self.call("query", collection, condition, fields, consistency_level="Strong", **options))

    def count(self, collection: str, condition: str) -> int:
        return int(self.query(collection, condition, ["count(*)"])[0]["count(*)"])

    def upsert(self, collection: str, rows: list[Row], **options: object) -> None:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            self.call(
                "upsert", collection, rows[start : start + _ROWS_AT_ONCE], timeout=WRITE_SECONDS, **options
            )

    def delete(self, collection: str, keys: list[str]) -> None:
        if keys:
            self.call("delete", collection, keys, timeout=WRITE_SECONDS)

    def create(self, collection: str, schema: Any, properties: dict[str, str]) -> None:
        """Unless another process has."""
        try:
            options = {"schema": schema, "properties": properties, "consistency_level": "Strong"}
            self.call("create_collection", collection, **options)
        except PassframeError:
            if not self.call("has_collection", collection):
                raise

    def load(self, collection: str, vector: str, scalar: str | None = None) -> None:
        """Index those fields, unless they are, and load the collection."""
        self._index(collection, vector, index_type="FLAT", metric_type="L2")  # the only exact one
        if scalar:
            self._index(collection, scalar, index_type="INVERTED")
        self.call("load_collection", collection, timeout=_LOAD_SECONDS)

    def _index(self, collection: str, field: str, **kind: str) -> None:
        if not self.call("list_indexes", collection, field):
            index = MilvusClient.prepare_index_params()
            index.add_index(field, **kind)
            try:
                self.call("create_index", collection, index, timeout=_LOAD_SECONDS)
            except PassframeError:
                if not self.call("list_indexes", collection, field):  # another process may have made it
                    raise

    def _meaning(self, error: BaseException) -> PassframeError:
        """Only what may pass by itself is `UnavailableError`, since callers retry that."""
        codes = _codes(error)
        cause = f"Milvus at {self._server} failed: {_message(error)}."
        if codes & _DENIED:
            remedy = "Check PASSFRAME_MILVUS_TOKEN, and that user's privileges on the gallery's collections."
            return SetupError("STORE_DENIED", cause, remedy)
        if _NO_COLLECTION in codes:
            return moved()
        if codes & _EXHAUSTED:
            return ExhaustedError("STORE_FULL", cause, "Give Milvus more room, or raise its quota.")
        if codes & _PASSING or getattr(error, "retriable", False):
            remedy = "Check that it is running, and its TLS settings; then try again."
            return UnavailableError("STORE_UNAVAILABLE", cause, remedy)
        return SetupError("STORE_REFUSED", cause, "Check the URI, and Milvus's own log.")


def _codes(error: BaseException | None) -> set[object]:
    """Of the error and its causes: pymilvus wraps a refused token as a failure to connect."""
    codes, seen = set[object](), set[int]()
    while error and id(error) not in seen:  # pymilvus makes some errors their own cause
        seen.add(id(error))
        code = getattr(error, "code", None)
        codes.add(code() if callable(code) else code)
        error = error.__cause__
    return codes


def _message(error: BaseException) -> str:
    return str(error.message if isinstance(error, MilvusException) else getattr(error, "details", str)())


def _tls_options(scheme: str) -> dict[str, str]:
    authority, certificate, key = paths = [os.environ.get(name, "") for name in _TLS_SETTINGS]
    if not any(paths):
        return {}
    remedy = "With an https URI, set {}, and for a client certificate also {} and {}.".format(*_TLS_SETTINGS)
    if scheme != "https" or not authority or bool(certificate) != bool(key):
        raise SetupError("BAD_MILVUS_TLS", "The TLS settings for Milvus do not go together.", remedy)
    for name, path in zip(_TLS_SETTINGS, paths, strict=True):
        if path and not (Path(path).is_file() and os.access(path, os.R_OK)):
            raise SetupError("BAD_MILVUS_TLS", f"{name} names no file that can be read.", remedy)
    if certificate:
        return {"ca_pem_path": authority, "client_pem_path": certificate, "client_key_path": key}
    return {"server_pem_path": authority}


def _bad_uri() -> BadInputError:
    remedy = "Give http(s)://HOST:PORT/[DATABASE/]COLLECTION; a token goes in PASSFRAME_MILVUS_TOKEN."
    return BadInputError("BAD_GALLERY", "The gallery is neither a folder nor a Milvus URI.", remedy)
