"""/health on the metrics port."""

import asyncio
import urllib.error
import urllib.request

from passframe.common.serving.access import Access
from passframe.common.serving.server import Server
from passframe.common.serving.servicer import Servicer
from passframe.common.serving.workers import Workers
from passframe.common.workers.limits import Limits
from passframe.v1 import detector_pb2


class Idle(Servicer):
    descriptor = detector_pb2.DESCRIPTOR.services_by_name["DetectorService"]

    def register(self, server):
        pass

    async def start(self):
        pass


def status_of(address):
    try:
        with urllib.request.urlopen(f"http://{address}/health", timeout=30) as page:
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
