"""A service's /metrics, and its /health and /live for probes that hold no TLS certificate."""

import asyncio
from collections.abc import Callable

from prometheus_client import CollectorRegistry
from prometheus_client.exposition import choose_encoder
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send


def monitoring_app(
    registry: CollectorRegistry, is_serving: Callable[[], bool], has_started: Callable[[], bool]
) -> ASGIApp:
    """It runs on the service's own event loop, so a stuck loop fails the probe."""
    probes = {"/health": is_serving, "/live": has_started}
    collecting = asyncio.Lock()  # a gauge may wait for the store: scrapes must not pile up threads

    async def answer(request: Request) -> Response:
        if probe := probes.get(request.scope["path"]):
            return PlainTextResponse("SERVING\n") if probe() else PlainTextResponse("NOT_SERVING\n", 503)
        encode, media_type = choose_encoder(request.headers.get("accept", ""))
        async with collecting:
            return Response(await asyncio.to_thread(encode, registry), media_type=media_type)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        response = await answer(Request(scope))
        await response(scope, receive, send)

    return app
