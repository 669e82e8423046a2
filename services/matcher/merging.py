"""Moves one id's photos and cases to another id."""

from passframe.common.errors import BadInputError, ConflictError
from passframe.services.matcher import audit
from passframe.services.matcher.case_files import (
    CaseFile,
    decided_cases,
    different_people,
    pair_case_id,
    read_cases,
)
from passframe.services.matcher.people import exact_records
from passframe.services.matcher.results import CaseState, Decision
from passframe.services.matcher.searcher import Searcher
from passframe.services.matcher.stores.store import Change, Store


def plan_merge(searcher: Searcher, person: str, into: str, overrule: bool) -> Change:
    """It closes the pair's case, if there is one."""
    store = searcher.store
    change = merged(store, person, into)
    files = read_cases(store, [pair_case_id(store.pseudonyms, person, into)])
    pair = next((each for each in files if not each.case.merged_into), None)
    if not (pair and pair.case.state is CaseState.SAME_PERSON):
        if (cause := _objection(searcher, person, into)) and not overrule:
            raise ConflictError("MERGE_HELD", cause, "Check both ids. If they are right, overrule.")
        if cause:
            change.events.insert(0, audit.event("overrule", [person, into], hold="merge"))
        pair = pair and pair.decided(CaseState.SAME_PERSON, pair.case.note)
    if pair:
        change.cases.append(pair.changed(merged_into=into).stored())
    return change


def merged(store: Store, person: str, into: str) -> Change:
    """Without any check of the faces."""
    if person == into:
        raise BadInputError("BAD_MERGE", "An id cannot be merged into itself.", "Name two ids.")
    records = exact_records(store, person, portraits=True)
    kept = {record.digest for record in exact_records(store, into)}
    digests = [record.digest for record in records]
    change = Change(
        remove_photos=[(person, digest) for digest in digests],
        add=[record._replace(id=into) for record in records if record.digest not in kept],
        events=[audit.event("merge", [person, into], digests)],
    )
    for old in read_cases(store, store.case_ids(people=[person]), portraits=True):
        if old.people != {person, into} or old.is_waiting:
            change.remove_cases.append(old.case.case_id)
            change.cases += [new.stored() for new in _moved(store, old, person, into)]
    return change


def _objection(searcher: Searcher, person: str, into: str) -> str:
    store = searcher.store
    if {person, into} in different_people(store, decided_cases(store, [person])):
        return "An officer has decided that these ids are different people's."
    kept = store.records([into])
    nearest = (searcher.nearest_of(record.template, kept) for record in store.records([person]))
    return "" if any(each.decision is Decision.MATCH for each in nearest) else "The ids' faces are unlike."


def _moved(store: Store, old: CaseFile, person: str, into: str) -> list[CaseFile]:
    """The case under its new id, unless a case that is as far along is there already."""
    first_id, second_id, merged_into = (
        into if each == person else each
        for each in (old.case.first_id, old.case.second_id, old.case.merged_into)
    )
    new = old.about(store.pseudonyms, first_id, second_id).changed(merged_into=merged_into)
    if new.is_waiting and first_id == into:  # nobody asked to replace the other id's photos
        new = new.adding()
    for there in read_cases(store, [new.case.case_id]):
        if there.case.state is not CaseState.OPEN or new.case.state is CaseState.OPEN:
            return []
    return [new]
