"""The calls of officers and auditors: cases, decisions and the journal."""

from dataclasses import dataclass
from typing import Literal

import msgspec
from starlette.responses import Response

from passframe.common.caller import Role
from passframe.services.matcher.results import Case, JournalEntry
from passframe.web.answers import as_json
from passframe.web.ask import Ask
from passframe.web.backends import Backends
from passframe.web.operation import operation


@dataclass(frozen=True)
class Cases:
    cases: list[Case]
    next_page: str  # empty after the last


@dataclass(frozen=True)
class History:
    entries: list[JournalEntry]
    next_page: str


class Ruling(msgspec.Struct, forbid_unknown_fields=True):
    """An officer's decision. `merge_into` names the one of the case's ids that keeps both faces."""

    case_id: str
    state: Literal["same_person", "different_people"]
    note: str = ""
    merge_into: str = ""
    overrule: bool = False


@operation("GET", "/api/cases", Role.SEARCH, Cases, options=("state", "page_size"), private=("page",))
def list_cases(backends: Backends, ask: Ask) -> Response:
    """List the cases, a page at a time, without faces."""
    page = backends.gallery.case_page(ask.options.state, ask.private.page, ask.options.page_size)
    return as_json(Cases(*page))


@operation("GET", "/api/case", Role.SEARCH, Case, options=("case_id",))
def get_case(backends: Backends, ask: Ask) -> Response:
    """Give one case, with its two faces."""
    return as_json(backends.gallery.case(ask.options.case_id))


@operation("POST", "/api/decide", Role.OVERRULE, Case, body=Ruling)
def decide(backends: Backends, ask: Ask) -> Response:
    """Decide a case, and carry that out. It also needs the role `search`, and to merge, `delete`."""
    return as_json(backends.gallery.decide(**msgspec.structs.asdict(ask.json(Ruling))))


@operation("GET", "/api/history", Role.SEARCH, History, options=("page_size",), private=("id", "page"))
def history(backends: Backends, ask: Ask) -> Response:
    """List what the journal holds on an id, even a deleted one, oldest first."""
    page = backends.gallery.history_page(ask.private.id, ask.private.page, ask.options.page_size)
    return as_json(History(*page))
