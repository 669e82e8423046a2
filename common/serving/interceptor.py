"""What happens round every call: identity, access, shedding, errors, metrics and the log line."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from typing import Any, TypeAlias

import grpc
from google.protobuf.message import DecodeError
from grpc import StatusCode

from passframe.common import stages
from passframe.common.caller import Caller, set_caller
from passframe.common.errors import BadInputError, DeadlineError, PassframeError
from passframe.common.serving.access import Access, note_in
from passframe.common.serving.call import REQUEST_ID, Call, current_call
from passframe.common.serving.logs import log
from passframe.common.serving.metrics import CallMetrics
from passframe.common.serving.servicer import Context, Servicer
from passframe.common.serving.status import code_of, to_status
from passframe.common.serving.workers import overloaded

Handler: TypeAlias = "grpc.RpcMethodHandler[Any, Any]"

# The workers shed by their own queue. This wider bound also counts calls that are still uploading.
_CALLS_PER_QUEUE_PLACE = 4
UPLOAD_SECONDS = 120  # 50 MB at 4 Mbit/s


class Interceptor(grpc.aio.ServerInterceptor):
    """Health and reflection pass untouched, so probes need no token and are never shed."""

    def __init__(self, servicer: Servicer, access: Access, capacity: int) -> None:
        self._servicer, self._access = servicer, access
        self._room = _CALLS_PER_QUEUE_PLACE * capacity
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
        inner: Any = (
            handler.unary_unary or handler.unary_stream or handler.stream_unary or handler.stream_stream
        )

        # Every method is served as if its requests streamed, so a refused call's photo is never read.
        async def request_of(requests: AsyncIterator[Any], context: Context) -> Any:
            if handler.request_streaming:
                return requests
            try:
                async with asyncio.timeout(UPLOAD_SECONDS):
                    request = await context.read()
            except TimeoutError:
                cause = f"The request took over {UPLOAD_SECONDS} seconds to arrive."
                raise DeadlineError("UPLOAD_TOO_SLOW", cause, "Send a smaller photo.") from None
            if request is grpc.aio.EOF:
                raise asyncio.CancelledError  # the caller left before it had sent anything
            return request

        async def answer(requests: AsyncIterator[Any], context: Context) -> Any:
            async with self._serving(method, headers, context):
                return await inner(await request_of(requests, context), context)

        async def stream(requests: AsyncIterator[Any], context: Context) -> None:
            async with (
                self._serving(method, headers, context, long_lived=True),
                aclosing(inner(await request_of(requests, context), context)) as responses,
            ):
                async for response in responses:
                    await context.write(response)

        coding = handler.request_deserializer, handler.response_serializer
        if handler.response_streaming:
            return grpc.stream_stream_rpc_method_handler(stream, *coding)
        return grpc.stream_unary_rpc_method_handler(answer, *coding)

    @asynccontextmanager
    async def _serving(
        self, method: str, headers: Mapping[str, str], context: Context, long_lived: bool = False
    ) -> AsyncIterator[None]:
        start, code, reason = time.perf_counter(), StatusCode.OK, ""
        call = Call.of(headers, context.time_remaining())
        current_call.set(call)
        context.set_trailing_metadata(((REQUEST_ID, call.request_id),))
        try:
            set_caller(self._admit(method, headers, context))
            # A stream's reader may dawdle, so streams take no room here: the workers shed them.
            self._room -= not long_lived
            with self._metrics.in_flight.track_inprogress(), stages.recording() as seconds:
                try:
                    yield
                finally:
                    self._room += not long_lived
            self._metrics.time(method, time.perf_counter() - start, seconds)
        except asyncio.CancelledError:
            expired = call.deadline is not None and time.monotonic() >= call.deadline - 0.005
            code = StatusCode.DEADLINE_EXCEEDED if expired else StatusCode.CANCELLED
            raise
        except Exception as error:
            if context.done() or isinstance(error, grpc.aio.InternalError):  # a write after the caller left
                code = StatusCode.CANCELLED
                raise asyncio.CancelledError from None
            refusal = error if isinstance(error, PassframeError) else fault(error)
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

    def _admit(self, method: str, headers: Mapping[str, str], context: Context) -> Caller:
        caller = self._access.identify(headers, _proven_peer(headers, context))
        caller.require(*self._servicer.roles.get(method, ()))
        if self._room <= 0:
            raise overloaded()
        return caller


def _proven_peer(headers: Mapping[str, str], context: Context) -> str:
    if context.peer().startswith("unix:"):  # the private socket: this process's page vouches for its caller
        return note_in(headers)
    certified = context.auth_context()
    names = [*certified.get("x509_common_name", ()), *certified.get("x509_subject_alternative_name", ())]
    return f"certificate:{names[0].decode(errors='replace')}" if names else ""


def fault(error: Exception) -> PassframeError:
    if isinstance(error, DecodeError):
        return BadInputError("BAD_REQUEST", "The request is not this method's message.", "Check the protos.")
    log("fault", logging.ERROR, error)
    return PassframeError("INTERNAL", "The service failed on this call.", "Give its operator the request id.")
