"""The page's routes, and what each API call goes through: access, upload, errors and the log line."""

import time
from dataclasses import replace
from pathlib import Path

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
from passframe.web import casework, people, photos
from passframe.web.answers import as_json, refusal
from passframe.web.ask import Ask, Options
from passframe.web.backends import Backends
from passframe.web.forms import is_form, read_form
from passframe.web.openapi import description
from passframe.web.operation import Operation, Photo, operations_in
from passframe.web.private import DESCRIPTIONS, PrivateInputs
from passframe.web.uploads import read_body
from passframe.web.words import language_of, words

_FILES = Path(__file__).parent / "data"
_THREADS = 32  # that wait for the services; Starlette has 40, and needs some for files and streams
_CALLER_LEFT = 499  # nginx's status for it; only the log sees this

_OPERATIONS = operations_in(photos, people, casework)


def build_app(backends: Backends, access: Access) -> Starlette:
    """The page's own files hold no data, so they need no token."""
    api = _Api(backends, access)
    described = description(_OPERATIONS, backends.profiles.names)
    return Starlette(
        routes=[
            *map(api.route, described["paths"]),
            Route("/openapi.json", lambda request: as_json(described)),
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

    def route(self, path: str) -> Route:
        """One for all of a path's methods, so that a 405 lists them all."""
        by_method = {operation.method: operation for operation in _OPERATIONS if operation.path == path}

        async def endpoint(request: Request) -> Response:
            operation = by_method["GET" if request.method == "HEAD" else request.method]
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

        return Route(path, endpoint, methods=list(by_method))

    async def _answer(self, operation: Operation, request: Request) -> Response:
        query = request.query_params.multi_items()
        fields: list[tuple[str, str]] = []
        options, content_type = Options.of(query), request.headers.get("content-type", "")
        has_form = operation.body is Photo and is_form(content_type)
        caller = self._identify(request)
        # The services check too, but only here can a stranger's upload go unread.
        caller.require(*([operation.role] if has_form else _roles_needed(operation, options)))
        set_caller(caller)
        with self._admission.admit(current_share(), str(request.client)) as ticket:
            body = await read_body(request, ticket)
            if has_form:
                body, fields = await run_in_threadpool(read_form, content_type, body)
                options = Options.of([*query, *(field for field in fields if field[0] not in DESCRIPTIONS)])
                caller.require(*_roles_needed(operation, options))
            lang = language_of(request, options.lang)
            private = PrivateInputs.of(request.headers.items(), fields)
            ask = Ask(body, options, private, sorted(caller.roles), self._backends.profiles, lang)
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


def _roles_needed(operation: Operation, options: Options) -> list[Role]:
    needed = [operation.role]
    if operation.role is Role.ENROLL:  # as the matcher has it: a duplicate check names others
        needed += [Role.SEARCH] * options.unless_duplicate
        needed += [Role.DELETE] * (options.if_enrolled == "replace")
        needed += [Role.OVERRULE] * options.overrule
    return needed
