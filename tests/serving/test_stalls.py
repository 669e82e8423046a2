"""A real server, with few file descriptors, under callers who stall or send too much."""

import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import grpc
import pytest

import passframe
from passframe import Remote
from passframe.v1.detector_pb2 import DetectRequest
from passframe.v1.detector_pb2_grpc import DetectorServiceStub
from passframe.v1.matcher_pb2 import BulkIdentifyRequest, IdentifyRequest
from passframe.v1.matcher_pb2_grpc import MatcherServiceStub
from tests.servers import Served, eventually
from tests.support import encoded, hopper
from tests.web.support import ask

PHOTO = encoded(hopper())
JUNK = bytes(20 * 10**6)
RUDE, POLITE = "rude-0123456789abcdef", "polite-0123456789abc"
AS_RUDE = (("authorization", f"Bearer {RUDE}"),)
FEW_FILES = ("sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", sys.executable, "-m", "passframe", "serve")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stalls")
    (folder / "tokens").write_text(f"{RUDE} search\n{POLITE} search\n")
    options = (
        "--workers=1",
        "--queue=1",
        "--grace=1",
        "--encoder=eigenface",
        "--tokens-file",
        folder / "tokens",
    )
    with Served(*options, "--gallery", folder / "gallery", program=FEW_FILES) as served:
        yield served


def connect(served, service):
    host, port = served.address[service].split(":")
    return socket.create_connection((host, int(port)), timeout=60)


def assert_others_are_answered(served):
    assert passframe.crop(PHOTO, "token", detector=Remote(served.address["detector"], POLITE)).content
    assert ask(served, "POST", "/api/check", PHOTO, {"authorization": f"Bearer {POLITE}"}).status == 200


def test_silent_connections_to_the_page_keep_nobody_out(served):
    with ExitStack() as silent:
        oldest, *_ = [silent.enter_context(connect(served, "web")) for _ in range(300)]

        assert_others_are_answered(served)
        with suppress(ConnectionResetError):
            assert oldest.recv(1) == b""


def test_endless_headers_are_cut_off(served):
    with connect(served, "web") as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nx: ")
        with pytest.raises(ConnectionError):
            connection.sendall(b"x" * 50 * 10**6)


def test_stalled_calls_keep_nobody_out(served):
    done = threading.Event()
    with grpc.insecure_channel(served.address["detector"]) as channel:
        detect = channel.stream_unary("/passframe.v1.DetectorService/Detect")
        calls = [detect.future(iter(done.wait, True), metadata=AS_RUDE) for _ in range(140)]
        eventually(lambda: sum(call.done() for call in calls) >= 12)
        time.sleep(0.3)

        assert_others_are_answered(served)
    done.set()


def test_refused_uploads_are_not_kept(served):
    with grpc.insecure_channel(served.address["detector"]) as channel:
        before = served.memory_mb()
        for _ in range(8):
            refused = DetectorServiceStub(channel).Detect.future(DetectRequest(photo=JUNK), metadata=AS_RUDE)
            assert refused.code() == grpc.StatusCode.INVALID_ARGUMENT
            assert ask(served, "POST", "/api/check", JUNK, dict(AS_RUDE)).status == 400

        assert served.memory_mb() - before < 120


def test_many_streams_of_large_photos_wait_their_turn_in_bounded_memory(served):
    request = BulkIdentifyRequest(identify=IdentifyRequest(photo=JUNK))
    before = peak = served.memory_mb()
    with grpc.insecure_channel(served.address["matcher"]) as channel, ThreadPoolExecutor(24) as threads:
        bulk = MatcherServiceStub(channel).BulkIdentify
        streams = [threads.submit(list, bulk(iter([request]), metadata=AS_RUDE)) for _ in range(24)]
        while not all(stream.done() for stream in streams):
            peak = max(peak, served.memory_mb())
            time.sleep(0.02)

    for stream in streams:
        if stream.exception():
            assert stream.exception().code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        else:
            assert len(stream.result()) == 1
    assert not all(stream.exception() for stream in streams)
    assert peak - before < 700
