"""Starting, stopping, overload and deadlines."""

import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest
from grpc import StatusCode
from grpc_health.v1 import health_pb2, health_pb2_grpc

from passframe.v1 import detector_pb2_grpc
from passframe.v1.analyzer_pb2 import AnalyzeRequest
from passframe.v1.analyzer_pb2_grpc import AnalyzerServiceStub
from passframe.v1.detector_pb2 import DetectRequest
from tests.servers import Served, eventually
from tests.support import encoded, hopper

REQUEST = DetectRequest(photo=encoded(hopper()))
Health = health_pb2.HealthCheckResponse


def detect_at(served):
    options = [("grpc.max_receive_message_length", -1)]
    return detector_pb2_grpc.DetectorServiceStub(
        grpc.insecure_channel(served.address["detector"], options)
    ).Detect


def health_of(served):
    stub = health_pb2_grpc.HealthStub(grpc.insecure_channel(served.address["detector"]))
    return stub.Check(health_pb2.HealthCheckRequest(), timeout=20).status


def in_flight(served):
    return served.metric("detector", "passframe_in_flight")


@contextmanager
def worker_paused(served):
    """Makes every call as slow as the test needs."""
    os.kill(worker := served.workers()[0].pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(worker, signal.SIGCONT)


@pytest.fixture(scope="module")
def small():
    with Served("detector", "--workers=1", "--queue=2") as served:
        yield served


def test_overload_is_shed_while_health_answers(small):
    detect = detect_at(small)
    with worker_paused(small):
        calls = [detect.future(REQUEST) for _ in range(20)]
        eventually(lambda: sum(call.done() for call in calls) == 17)
        assert health_of(small) == Health.SERVING

    codes = [call.code() for call in calls]
    assert (codes.count(StatusCode.OK), codes.count(StatusCode.RESOURCE_EXHAUSTED)) == (3, 17)


def test_an_abandoned_call_gives_up_its_place_in_the_queue(small):
    detect = detect_at(small)
    with worker_paused(small):
        running = detect.future(REQUEST)
        eventually(lambda: in_flight(small) == 1)
        cancelled, expired = detect.future(REQUEST), detect.future(REQUEST, timeout=1)
        eventually(lambda: in_flight(small) >= 2)
        cancelled.cancel()
        assert expired.code() == StatusCode.DEADLINE_EXCEEDED
        eventually(lambda: in_flight(small) == 1)
        later = [detect.future(REQUEST) for _ in range(2)]

    assert {call.code() for call in (running, *later)} == {StatusCode.OK}
    assert small.metric("detector", "passframe_requests_total", code="CANCELLED") >= 1


def test_a_killed_worker_fails_no_call_whether_it_was_idle_or_busy(small):
    detect = detect_at(small)
    small.workers()[0].kill()
    assert detect(REQUEST).detection.HasField("face")

    [worker] = small.workers()
    worker.suspend()
    call = detect.future(REQUEST)
    eventually(lambda: in_flight(small) == 1)
    worker.kill()
    assert call.result().detection.HasField("face")


def test_a_job_that_never_ends_does_not_outlast_the_grace():
    with Served("detector", "--workers=1", "--grace=0") as served:
        [worker] = served.workers()
        worker.suspend()
        call = detect_at(served).future(REQUEST)
        eventually(lambda: in_flight(served) == 1)
        served.process.terminate()

        assert served.wait() == 0
    assert call.code() != StatusCode.OK
    assert not worker.is_running()


def test_sigterm_finishes_the_calls_in_hand_and_exits_0():
    with Served("detector", "--workers=1", "--drain-delay=3") as served:
        with worker_paused(served):
            call = detect_at(served).future(REQUEST)
            eventually(lambda: in_flight(served) == 1)
            served.process.terminate()
            eventually(lambda: health_of(served) == Health.NOT_SERVING)
            time.sleep(3.2)

        assert call.result().detection.HasField("face")
        assert served.wait() == 0


@pytest.mark.parametrize("kind", ["grpc", "metrics"])
def test_a_port_in_use_is_an_error(kind):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        served = Served("detector", f"--detector-{kind}-port={taken.getsockname()[1]}")

        assert served.wait() == 2
    assert "PORT_IN_USE" in served.lines[-1]


def test_a_detector_without_models_never_reports_ready(tmp_path):
    served = Served("detector", "--model-dir", tmp_path, env=os.environ | {"PIP_NO_INDEX": "1"})

    assert served.wait() == 2
    assert "MODELS_UNAVAILABLE" in served.lines[-1]
    assert not served.logged("serving")


def test_deadline_trace_headers_and_cancellation_reach_the_detector():
    seen = {}

    class Stalling(detector_pb2_grpc.DetectorServiceServicer):
        def Detect(self, request, context):
            seen.update(context.invocation_metadata(), seconds=context.time_remaining())
            seen["ended"] = eventually(lambda: not context.is_active())
            context.abort(StatusCode.ABORTED, "")

        Crop = Export = Inspect = Detect

    mock = grpc.server(ThreadPoolExecutor(1))
    detector_pb2_grpc.add_DetectorServiceServicer_to_server(Stalling(), mock)
    port = mock.add_insecure_port("127.0.0.1:0")
    mock.start()
    trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
    with Served("analyzer", "--workers=1", f"--detector=127.0.0.1:{port}") as served:
        stub = AnalyzerServiceStub(grpc.insecure_channel(served.address["analyzer"]))
        call = stub.Analyze.future(AnalyzeRequest(photo=b"x"), timeout=500, metadata=[("traceparent", trace)])
        eventually(lambda: seen)
        call.cancel()
        eventually(lambda: "ended" in seen)
    mock.stop(0)

    assert seen["traceparent"] == trace
    assert 400 < seen["seconds"] < 510
