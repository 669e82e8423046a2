"""Reads a request's body into memory, never to disk, within the page's limits on bytes and on silence."""

from starlette.requests import Request

from passframe.common.photo import check_byte_count
from passframe.common.serving.admission import Ticket
from passframe.web.forms import is_form

_FORM_WRAPPING = 65_536  # bytes of headers and fields, which must not count against the photo


async def read_body(request: Request, ticket: Ticket) -> bytes:
    wrapping = _FORM_WRAPPING if is_form(request.headers.get("content-type", "")) else 0
    check_byte_count(int(request.headers.get("content-length", 0)) - wrapping)
    chunks = []
    async with ticket.waiting_on_caller():
        async for chunk in request.stream():
            chunks.append(chunk)
            ticket.hold(len(chunk))
            check_byte_count(ticket.held_bytes - wrapping)  # a chunked body states no length
    return b"".join(chunks)
