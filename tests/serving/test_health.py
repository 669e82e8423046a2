"""Health says whether calls would work, over gRPC and on the metrics port."""

import asyncio
import shutil
import urllib.error
import urllib.request
from contextlib import suppress
from functools import partial

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from passframe import Gallery
from passframe.common.errors import UnavailableError
from passframe.common.serving import server as server_module
from passframe.common.serving.access import Access
from passframe.common.serving.server import LIVENESS, Server
from passframe.common.serving.servicer import Servicer
from passframe.common.serving.workers import Workers
from passframe.common.workers.limits import Limits
from passframe.v1 import detector_pb2
from tests.models import FOLDER as MODELS
from tests.servers import Served, eventually
from tests.support import encoded, hopper
from tests.workers import jobs


class Idle(Servicer):
    descriptor = detector_pb2.DESCRIPTOR.services_by_name["DetectorService"]

    trouble = None

    async def check_ready(self):
        if self.trouble == "fails":
            raise UnavailableError("STORE_UNAVAILABLE", "Down.", "Wait.")
        while self.trouble == "hangs":
            await asyncio.sleep(0.01)

    def register(self, server):
        pass

    async def start(self):
        pass


def status_of(address, path="/health"):
    try:
        with urllib.request.urlopen(f"http://{address}{path}", timeout=30) as page:
            return page.status
    except urllib.error.HTTPError as refusal:
        return refusal.code


def test_health_is_200_only_between_starting_and_draining():
    async def statuses():
        server = Server(Idle(), Access(), (0, 0), Workers(object, 1, 0, Limits()))
        seen = [await asyncio.to_thread(status_of, server.metrics_address)]
        for step in (server.start, server.announce_stop):
            await step()
            seen.append(await asyncio.to_thread(status_of, server.metrics_address))
        await server.stop(0)
        return seen

    assert asyncio.run(statuses()) == [503, 200, 503]


def test_workers_that_cannot_start_are_reported_until_they_can(tmp_path):
    async def is_ready(workers):
        with suppress(UnavailableError):
            await workers.check_ready()
            return True
        return False

    async def scenario():
        workers = Workers(partial(jobs.die_if_exists, tmp_path / "fault"), 1, 0, Limits())
        await workers.warm(repr)
        (tmp_path / "fault").touch()
        with pytest.raises(UnavailableError):
            await workers.run(repr)
        async with asyncio.timeout(60):
            while await is_ready(workers):
                await asyncio.sleep(0.01)
            (tmp_path / "fault").unlink()
            while not await is_ready(workers):
                await asyncio.sleep(0.01)
        await workers.close()

    asyncio.run(scenario())


def test_a_service_whose_store_fails_or_hangs_is_alive_but_not_serving_until_it_recovers(monkeypatch):
    monkeypatch.setattr(server_module, "_READY_CHECK_SECONDS", 0.01)
    monkeypatch.setattr(server_module, "_READY_CHECK_PATIENCE_SECONDS", 0.1)

    def follow(servicer, server):
        stub = health_pb2_grpc.HealthStub(grpc.insecure_channel(server.address))

        def is_serving(name):
            status = stub.Check(health_pb2.HealthCheckRequest(service=name)).status
            return status == health_pb2.HealthCheckResponse.SERVING

        for trouble in ("fails", None, "hangs", None):
            servicer.trouble = trouble
            eventually(lambda: is_serving("") == (servicer.trouble is None))
            assert status_of(server.metrics_address) == (503 if trouble else 200)
            assert is_serving(LIVENESS)
            assert status_of(server.metrics_address, "/live") == 200

    async def scenario():
        servicer = Idle()
        server = Server(servicer, Access(), (0, 0), Workers(object, 1, 0, Limits()))
        await server.start()
        try:
            await asyncio.to_thread(follow, servicer, server)
        finally:
            await server.stop(0)

    asyncio.run(scenario())


def test_a_matcher_says_when_its_gallery_needs_a_model_that_it_lacks_or_was_restored(tmp_path):
    folder, models = tmp_path / "gallery", tmp_path / "models"
    shutil.copytree(MODELS, models, ignore=shutil.ignore_patterns("*resnet*"))
    Gallery(folder, encoder="eigenface").enroll(encoded(hopper()), "grace")
    with Served("matcher", "--workers=1", "--gallery", folder, "--model-dir", models) as served:

        def wait_for(status):
            eventually(lambda: status_of(served.metrics_address["matcher"]) == status, 120)

        Gallery(folder).reencode("resnet")
        wait_for(503)
        shutil.copytree(MODELS, models, dirs_exist_ok=True)
        wait_for(200)

        Gallery(folder).backup(tmp_path / "backup")
        folder.rename(tmp_path / "broken")
        Gallery(folder).restore(tmp_path / "backup")
        wait_for(503)

    assert [entry["reason"] for entry in served.logged("not_serving")] == [
        "MODELS_UNAVAILABLE",
        "GALLERY_MOVED",
    ]
