"""Cases as a gallery stores them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

import msgspec

from passframe.common.caller import current_caller
from passframe.common.errors import NotFoundError
from passframe.services.matcher.requests import EnrolOptions, IfEnrolled
from passframe.services.matcher.results import Case, CaseKind, CaseState, Comparison, Status
from passframe.services.matcher.stores import store as stores
from passframe.services.matcher.stores.pseudonyms import CASE_ID, Pseudonyms
from passframe.services.matcher.stores.store import Store

_APPLICATION_RANK = -1.0  # before any distance: somebody is waiting for the answer


class HeldPhoto(msgspec.Struct, frozen=True):
    """With its portrait, all that is needed to finish the enrolment later."""

    digest: bytes
    partition: int
    warnings: tuple[str, ...]
    options: EnrolOptions


class CaseFile(msgspec.Struct, frozen=True):
    case: Case
    held: HeldPhoto | None = None  # of an application
    portrait: bytes = b""  # while the application waits; the store keeps it apart

    @property
    def people(self) -> frozenset[str]:
        return frozenset((self.case.first_id, self.case.second_id))

    @property
    def is_waiting(self) -> bool:
        """Whether it holds a photo that is yet to be decided on."""
        return self.held is not None and self.case.state is CaseState.OPEN

    def is_on(self, person: str, digest: bytes) -> bool:
        """Whether it is the application of this photo for this id."""
        return self.held is not None and (self.case.first_id, self.held.digest) == (person, digest)

    def about(self, pseudonyms: Pseudonyms, first_id: str, second_id: str) -> "CaseFile":
        """The same case about these ids, under the name by which it will be looked for."""
        if self.held:
            case_id = pseudonyms.case(first_id, second_id, self.held.digest.hex())
        else:
            first_id, second_id = sorted((first_id, second_id))
            case_id = pair_case_id(pseudonyms, first_id, second_id)
        return self.changed(case_id=case_id, first_id=first_id, second_id=second_id)

    def decided(self, state: CaseState, note: str) -> "CaseFile":
        """A held photo leaves the case."""
        decided = self.changed(state=state, note=note, decided_at=_now(), decided_by=str(current_caller()))
        return msgspec.structs.replace(decided, portrait=b"")

    def adding(self) -> "CaseFile":
        """The same application, but its photo would join the id's own, whatever was asked."""
        assert self.held
        options = replace(self.held.options, if_enrolled=IfEnrolled.ADD)
        held = msgspec.structs.replace(self.held, options=options)
        return msgspec.structs.replace(self.changed(replaces=False), held=held)

    def changed(self, **fields: object) -> "CaseFile":
        return msgspec.structs.replace(self, case=replace(self.case, **fields))  # type: ignore[arg-type]

    def stored(self) -> stores.Case:
        case = self.case
        rank = _APPLICATION_RANK if self.held else case.distance
        content = msgspec.json.encode(CaseFile(case, self.held))
        is_open = case.state is CaseState.OPEN
        return stores.Case(case.case_id, tuple(sorted(self.people)), is_open, rank, content, self.portrait)


def open_case(
    pseudonyms: Pseudonyms,
    ids: tuple[str, str],
    comparison: Comparison,
    held: HeldPhoto | None = None,
    portrait: bytes = b"",
) -> CaseFile:
    case = Case(
        comparison.distance,
        comparison.false_match_rate,
        comparison.extrapolated,
        comparison.decision,
        case_id="",
        kind=CaseKind.APPLICATION if held else CaseKind.DUPLICATE,
        first_id="",
        second_id="",
        opened_at=_now(),
        opened_by=str(current_caller()),
        photo_status=Status.HELD if held else None,
        replaces=held is not None and held.options.if_enrolled is IfEnrolled.REPLACE,
    )
    return CaseFile(case, held, portrait).about(pseudonyms, *ids)


def pair_case_id(pseudonyms: Pseudonyms, one: str, other: str) -> str:
    return pseudonyms.case(*sorted((one, other)))


def read_cases(store: Store, case_ids: Sequence[str], portraits: bool = False) -> list[CaseFile]:
    """Those that exist."""
    return [
        msgspec.structs.replace(msgspec.json.decode(kept.content, type=CaseFile), portrait=kept.portrait)
        for kept in store.cases(case_ids, portraits)
    ]


def read_case(store: Store, case_id: str) -> CaseFile:
    """With its held photo, if any."""
    if not (CASE_ID.fullmatch(case_id) and (found := read_cases(store, [case_id], portraits=True))):
        remedy = "List the cases again. Deleting or merging a person also removes or renames their cases."
        raise NotFoundError("CASE_NOT_FOUND", f"There is no case {case_id[:40]!r}.", remedy)
    return found[0]


def waiting_applications(store: Store, people: Sequence[str]) -> list[CaseFile]:
    return [each for each in read_cases(store, store.case_ids(is_open=True, people=people)) if each.held]


def decided_cases(store: Store, people: Sequence[str]) -> list[CaseFile]:
    return read_cases(store, store.case_ids(is_open=False, people=people))


def different_people(store: Store, decided: Iterable[CaseFile]) -> set[frozenset[str]]:
    """The pairs of enrolled ids that an officer has told apart."""
    return {
        each.people
        for each in decided
        if each.case.state is CaseState.DIFFERENT_PEOPLE and (not each.held or _was_stored(store, each))
    }


def _was_stored(store: Store, application: CaseFile) -> bool:
    """Otherwise the decision was about a photo that is not the id's."""
    own = store.records([application.case.first_id])
    return application.held is not None and any(record.digest == application.held.digest for record in own)


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)
