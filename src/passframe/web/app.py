"""The page's routes, and what each API call goes through: access, upload, errors and the log line."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from passframe.common.caller import ANONYMOUS, Caller, Role, set_caller
from passframe.common.serving.access import Access
from passframe.common.serving.admission import Admission
from passframe.common.serving.call import REQUEST_ID, Call, current_call, current_share
from passframe.common.serving.fair_queue import FairQueue
from passframe.common.serving.faults import refusal_for, release_frames
from passframe.common.serving.logs import log
from passframe.web import people, photos
from passframe.web.answers import refusal
from passframe.web.ask import Ask, Options
from passframe.web.backends import Backends
from passframe.web.uploads import read_body
from passframe.web.words import language_of, words

_FILES = Path(__file__).parent / "data"
_THREADS = 32  # that wait for the services; Starlette has 40, and needs some for files and streams
_CALLER_LEFT = 499  # nginx's status for it; only the log sees this


class _Operation(NamedTuple):
    method: str
    path: str
    role: Role
    answer: Callable[[Backends, Ask], Response]


_OPERATIONS = (
    _Operation("GET", "/api/setup", Role.CHECK, photos.setup),
    _Operation("POST", "/api/check", Role.CHECK, photos.check),
    _Operation("POST", "/api/crop", Role.CHECK, photos.crop),
    _Operation("POST", "/api/export", Role.CHECK, photos.export),
    _Operation("POST", "/api/identify", Role.SEARCH, people.identify),
    _Operation("POST", "/api/enroll", Role.ENROLL, people.enroll),
    _Operation("GET", "/api/person", Role.SEARCH, people.look_up),
    _Operation("DELETE", "/api/person", Role.DELETE, people.delete),
    _Operation("GET", "/api/gallery", Role.SEARCH, people.stats),
)


def build_app(backends: Backends, access: Access) -> Starlette:
    """The page's own files hold no data, so they need no token."""
    api = _Api(backends, access)
    return Starlette(
        routes=[
            *map(api.route, _OPERATIONS),
            Route("/api/words", words),
            Route("/", lambda request: FileResponse(_FILES / "page" / "index.html")),
            *(Mount(f"/{name}", StaticFiles(directory=_FILES / name)) for name in ("page", "shared")),
        ]
    )


class _Api:
    def __init__(self, backends: Backends, access: Access) -> None:
        self._backends, self._access = backends, access
        self._admission = Admission(backends.workers.capacity)
        self._threads = FairQueue(_THREADS, self._admission.max_calls)

    def route(self, operation: _Operation) -> Route:
        async def endpoint(request: Request) -> Response:
            start, reason = time.perf_counter(), ""
            call = Call.of(request.headers, str(request.client))
            current_call.set(call)  # takes the clerk's token and trace headers to the services
            try:
                response = await self._answer(operation, request)
            except ClientDisconnect:
                response = Response(status_code=_CALLER_LEFT)
            except Exception as error:
                refused = refusal_for(error)
                release_frames(error)
                response, reason = refusal(refused), refused.reason
            response.headers[REQUEST_ID] = call.request_id
            log(
                "call",
                service="web",
                method=f"{operation.method} {operation.path}",
                code=response.status_code,
                reason=reason,
                ms=round(1000 * (time.perf_counter() - start), 1),
            )
            return response

        return Route(operation.path, endpoint, methods=[operation.method])

    async def _answer(self, operation: _Operation, request: Request) -> Response:
        options = Options.of(request)
        lang = language_of(request)
        caller = self._identify(request)
        # The services check too, but only here can a stranger's upload go unread.
        caller.require(*_roles_needed(operation, options))
        set_caller(caller)
        with self._admission.admit(current_share()) as ticket:
            photo = await read_body(request, ticket)
            ask = Ask(
                photo,
                options,
                request.headers.get("passframe-id", ""),
                sorted(caller.roles),
                self._backends.profiles,
                lang,
            )
            turn = await self._threads.take(ticket.share)
            try:
                return await run_in_threadpool(operation.answer, self._backends, ask)
            finally:
                self._threads.give_back(turn)

    def _identify(self, request: Request) -> Caller:
        caller = self._access.identify(request.headers, request.state.connection.peer)
        if caller.is_anonymous and "authorization" in request.headers and self._backends.matcher_is_apart:
            return replace(ANONYMOUS, roles=frozenset(Role))  # the matcher may know the token, and decides
        return caller


def _roles_needed(operation: _Operation, options: Options) -> list[Role]:
    needed = [operation.role]
    if operation.role is Role.ENROLL:  # as the matcher has it: a duplicate check names others
        needed += [Role.SEARCH] * options.unless_duplicate + [Role.DELETE] * (
            options.if_enrolled == "replace"
        )
    return needed
