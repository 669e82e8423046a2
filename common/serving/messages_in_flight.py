"""One gRPC call's reading and writing, within the service's limits on bytes and on silence."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Any, Self

import grpc

from passframe.common.serving.admission import Ticket
from passframe.common.serving.read_gate import ReadGate
from passframe.common.serving.servicer import Context


class MessagesInFlight:
    """Iterates over the call's requests. Each one's bytes count until an answer has been sent for it."""

    def __init__(
        self, context: Context, parse: Callable[[bytes], Any], ticket: Ticket, gate: ReadGate
    ) -> None:
        self._context, self._parse, self._ticket, self._gate = context, parse, ticket, gate
        self._unanswered_sizes: deque[int] = deque()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Any:
        async with self._gate.reading(self._ticket):
            content = await self._context.read()
            if content is grpc.aio.EOF:
                raise StopAsyncIteration
            self._ticket.hold(len(content))
        self._unanswered_sizes.append(len(content))
        return self._parse(content)

    async def only_request(self) -> Any:
        async for request in self:
            return request
        raise asyncio.CancelledError  # the caller left before it had sent anything

    async def write(self, response: Any) -> None:
        async with self._ticket.waiting_on_caller():
            await self._context.write(response)
        if self._unanswered_sizes:
            self._ticket.held_bytes -= self._unanswered_sizes.popleft()
            self._gate.open_if_possible()
