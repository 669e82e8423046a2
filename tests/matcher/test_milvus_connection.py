"""Errors and TLS, against a stand-in that answers only Milvus's first two calls."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest

from passframe.common.errors import ExhaustedError, SetupError, UnavailableError
from passframe.services.matcher.stores import open_store
from tests import certificates
from tests.support import lacking

try:
    from pymilvus.grpc_gen import common_pb2, milvus_pb2, milvus_pb2_grpc
except ModuleNotFoundError:
    lacking("pymilvus")

NO_COLLECTION = 100


class StandIn(milvus_pb2_grpc.MilvusServiceServicer):
    def __init__(self, failure, at_once):
        self._failure, self._at_once = failure, at_once

    def Connect(self, request, context):
        if self._at_once:
            context.abort(self._failure, "no")
        return milvus_pb2.ConnectResponse()

    def DescribeCollection(self, request, context):
        if isinstance(self._failure, grpc.StatusCode):
            context.abort(self._failure, "no")
        return milvus_pb2.DescribeCollectionResponse(
            status=common_pb2.Status(code=self._failure, reason="no")
        )


@contextmanager
def stand_in(failure=NO_COLLECTION, at_once=False, tls=None, mutual=False):
    """Its URI."""
    server = grpc.server(ThreadPoolExecutor(1))
    milvus_pb2_grpc.add_MilvusServiceServicer_to_server(StandIn(failure, at_once), server)
    if tls:
        pair, authority = (tls.key.read_bytes(), tls.cert.read_bytes()), tls.ca.read_bytes()
        port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([pair], authority, mutual))
    else:
        port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield f"{'https' if tls else 'http'}://127.0.0.1:{port}/people"
    finally:
        server.stop(0)


@pytest.mark.parametrize(
    ("failure", "at_once", "kind", "reason"),
    [
        (grpc.StatusCode.UNAUTHENTICATED, True, SetupError, "STORE_DENIED"),
        (grpc.StatusCode.PERMISSION_DENIED, False, SetupError, "STORE_DENIED"),
        (1401, False, SetupError, "STORE_DENIED"),
        (1100, False, SetupError, "STORE_REFUSED"),
        (9, False, ExhaustedError, "STORE_FULL"),
        (2, False, UnavailableError, "STORE_UNAVAILABLE"),
        (grpc.StatusCode.DEADLINE_EXCEEDED, False, UnavailableError, "STORE_UNAVAILABLE"),
    ],
)
def test_only_an_error_that_may_pass_invites_a_retry(failure, at_once, kind, reason):
    with stand_in(failure, at_once) as uri, pytest.raises(kind) as caught:
        open_store(uri)

    assert caught.value.reason == reason


@pytest.mark.parametrize(
    ("mutual", "settings", "connects"),
    [(False, "ca", True), (True, "ca cert key", True), (False, "", False), (True, "ca", False)],
)
def test_a_private_authority_and_a_client_certificate_are_used(
    tmp_path, monkeypatch, mutual, settings, connects
):
    tls = certificates.issue(tmp_path)
    for name in settings.split():
        monkeypatch.setenv(f"PASSFRAME_MILVUS_{name.upper()}", str(getattr(tls, name)))

    with stand_in(tls=tls, mutual=mutual) as uri:
        if connects:
            assert open_store(uri) is None
        else:
            with pytest.raises(UnavailableError, match="TLS"):
                open_store(uri)


@pytest.mark.parametrize(
    ("secure", "settings", "message"),
    [(False, "ca", "do not go together"), (True, "ca cert", "do not go together"), (True, "ca", "no file")],
)
def test_tls_settings_that_cannot_work_are_refused(tmp_path, monkeypatch, secure, settings, message):
    for name in settings.split():
        monkeypatch.setenv(f"PASSFRAME_MILVUS_{name.upper()}", str(tmp_path / "missing.pem"))

    with (
        stand_in(tls=certificates.issue(tmp_path) if secure else None) as uri,
        pytest.raises(SetupError, match=message),
    ):
        open_store(uri)
