"""What goes wrong during the soak. Each runs until it is cancelled, and counts what came of it."""

import asyncio
import itertools
import random
from collections import Counter
from contextlib import suppress

import grpc
import psutil

from benchmarks.costly_files import COSTLY
from benchmarks.load import Caller
from benchmarks.servers import Served
from passframe.v1.matcher_pb2 import BulkIdentifyRequest, IdentifyRequest

_COSTLY_EVERY, _STALL_EVERY, _FLOOD_EVERY, _KILL_EVERY = 45, 150, 200, 170  # seconds; they drift apart
_STALLED_CALLS, _SILENT_CONNECTIONS, _HALF_UPLOADS, _FLOODING_STREAMS = 140, 1050, 8, 40
_LARGE = bytes(20 * 10**6)


class Troublemakers:
    def __init__(self, served: Served, token: str, deadline: float) -> None:
        self.counts: Counter[str] = Counter()
        self._served, self._token, self._deadline = served, token, deadline
        self._headers = (("authorization", f"Bearer {token}"),)

    async def run(self) -> None:
        await asyncio.gather(self._send_costly_files(), self._stall(), self._flood(), self._kill_workers())

    async def _send_costly_files(self) -> None:
        caller = Caller(self._served.address, [make() for make in COSTLY.values()], self._deadline)
        for method in itertools.cycle(("Detect", "Analyze", "Identify", "HTTP")):
            await asyncio.sleep(_COSTLY_EVERY)
            self.counts[f"costly file: {(await caller.call(method, self._token)).code}"] += 1

    async def _stall(self) -> None:
        """Calls that send nothing, connections that say nothing, and uploads that stop half way."""
        while True:
            async with grpc.aio.insecure_channel(self._served.address["detector"]) as channel:
                detect = channel.stream_unary("/passframe.v1.DetectorService/Detect")
                calls = [detect(metadata=self._headers) for _ in range(_STALLED_CALLS)]
                writers = [await self._connect() for _ in range(_SILENT_CONNECTIONS)]
                for _ in range(_HALF_UPLOADS):
                    writers.append(await self._start_upload())
                await asyncio.sleep(_STALL_EVERY)
                for call in calls:
                    self.counts[f"stalled call: {(await call.code()).name if call.done() else 'open'}"] += 1
            self.counts["stalled HTTP connection"] += len(writers)
            for writer in writers:
                writer.transport.abort()

    async def _connect(self) -> asyncio.StreamWriter:
        host, port = self._served.address["web"].split(":")
        return (await asyncio.open_connection(host, port))[1]

    async def _start_upload(self) -> asyncio.StreamWriter:
        writer = await self._connect()
        head = f"POST /api/check HTTP/1.1\r\nhost: localhost\r\ncontent-length: {2 * len(_LARGE)}\r\n"
        writer.write(f"{head}authorization: Bearer {self._token}\r\n\r\n".encode() + _LARGE)
        with suppress(ConnectionError):
            await writer.drain()
        return writer

    async def _flood(self) -> None:
        request = BulkIdentifyRequest(identify=IdentifyRequest(photo=_LARGE)).SerializeToString()

        async def stream(channel: grpc.aio.Channel) -> None:
            bulk = channel.stream_stream("/passframe.v1.MatcherService/BulkIdentify")
            call = bulk(iter([request]), metadata=self._headers, timeout=self._deadline)
            with suppress(grpc.aio.AioRpcError):
                async for _ in call:
                    pass
            self.counts[f"stream of 20 MB: {(await call.code()).name}"] += 1

        while True:
            await asyncio.sleep(_FLOOD_EVERY)
            async with grpc.aio.insecure_channel(self._served.address["matcher"]) as channel:
                await asyncio.gather(*(stream(channel) for _ in range(_FLOODING_STREAMS)))

    async def _kill_workers(self) -> None:
        draw = random.Random(0)
        while True:
            await asyncio.sleep(_KILL_EVERY)
            with suppress(psutil.Error, IndexError):
                draw.choice(self._served.workers()).kill()
                self.counts["worker killed"] += 1
