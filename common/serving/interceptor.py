"""What happens round every call: identity, access, shedding, errors, metrics and the log line."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from typing import Any, TypeAlias

import grpc
from grpc import StatusCode

from passframe.common import stages
from passframe.common.caller import set_caller
from passframe.common.serving.access import Access, note_in
from passframe.common.serving.admission import Admission, Ticket
from passframe.common.serving.call import REQUEST_ID, Call, current_call, current_share
from passframe.common.serving.faults import refusal_for, release_frames
from passframe.common.serving.logs import log
from passframe.common.serving.messages_in_flight import MessagesInFlight
from passframe.common.serving.metrics import CallMetrics
from passframe.common.serving.read_gate import ReadGate
from passframe.common.serving.servicer import Context, Servicer
from passframe.common.serving.status import code_of, to_status

Handler: TypeAlias = "grpc.RpcMethodHandler[Any, Any]"


class Interceptor(grpc.aio.ServerInterceptor):
    """Health and reflection pass untouched, so probes need no token and are never shed."""

    def __init__(self, servicer: Servicer, access: Access, capacity: int) -> None:
        self._servicer, self._access = servicer, access
        self._admission = Admission(capacity)
        self.gate = ReadGate(self._admission)
        self._prefix = f"/{servicer.descriptor.full_name}/"
        self._metrics = CallMetrics(servicer.name, servicer.descriptor.methods_by_name, servicer.registry)

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable["Handler | None"]],
        details: grpc.HandlerCallDetails,
    ) -> "Handler | None":
        handler = await continuation(details)
        if handler is None or not details.method.startswith(self._prefix):
            return handler
        method = details.method.removeprefix(self._prefix)
        headers = {key: value for key, value in details.invocation_metadata if isinstance(value, str)}

        async def serve(_: AsyncIterator[Any], context: Context) -> None:
            async with self._serving(method, headers, context) as ticket:
                await self._exchange(handler, context, ticket)

        # Every method is served as a stream, which is the same on the wire. So a refused call's photo is
        # never read, and a caller who takes no answer is noticed.
        return grpc.stream_stream_rpc_method_handler(serve, None, handler.response_serializer)

    async def _exchange(self, handler: Any, context: Context, ticket: Ticket) -> None:
        method = handler.unary_unary or handler.unary_stream or handler.stream_unary or handler.stream_stream
        messages = MessagesInFlight(context, handler.request_deserializer, ticket, self.gate)
        answering = method(messages if handler.request_streaming else await messages.only_request(), context)
        if not handler.response_streaming:
            await messages.write(await answering)
            return
        async with aclosing(answering) as responses:
            async for response in responses:
                await messages.write(response)

    @asynccontextmanager
    async def _serving(
        self, method: str, headers: Mapping[str, str], context: Context
    ) -> AsyncIterator[Ticket]:
        start, code, reason = time.perf_counter(), StatusCode.OK, ""
        call = Call.of(headers, context.peer(), context.time_remaining())
        current_call.set(call)
        context.set_trailing_metadata(((REQUEST_ID, call.request_id),))
        try:
            caller = self._access.identify(headers, _proven_peer(headers, context))
            caller.require(*self._servicer.roles.get(method, ()))
            set_caller(caller)
            with (
                self._admission.admit(current_share(), call.peer) as ticket,
                self._metrics.in_flight.track_inprogress(),
                stages.recording() as seconds,
            ):
                yield ticket
            self._metrics.time(method, time.perf_counter() - start, seconds)
        except asyncio.CancelledError as cancelled:
            release_frames(cancelled)
            expired = call.deadline is not None and time.monotonic() >= call.deadline - 0.005
            code = StatusCode.DEADLINE_EXCEEDED if expired else StatusCode.CANCELLED
            raise
        except Exception as error:
            release_frames(error)
            if context.done() or isinstance(error, grpc.aio.InternalError):  # a write after the caller left
                code = StatusCode.CANCELLED
                raise asyncio.CancelledError from None
            refusal = refusal_for(error)
            code, reason = code_of(refusal), refusal.reason
            _, message, trailers = to_status(refusal)
            await context.abort(code, message, (*trailers, (REQUEST_ID, call.request_id)))
        finally:
            self._metrics.count(method, code.name, reason)
            milliseconds = round(1000 * (time.perf_counter() - start), 1)
            log(
                "call",
                service=self._servicer.name,
                method=method,
                code=code.name,
                reason=reason,
                ms=milliseconds,
            )


def _proven_peer(headers: Mapping[str, str], context: Context) -> str:
    if context.peer().startswith("unix:"):  # the private socket: this process's page vouches for its caller
        return note_in(headers)
    certified = context.auth_context()
    names = [*certified.get("x509_common_name", ()), *certified.get("x509_subject_alternative_name", ())]
    return f"certificate:{names[0].decode(errors='replace')}" if names else ""
