"""The queue of cases: opening them for suspected duplicates, showing them, and carrying out decisions."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from passframe.common.caller import Role, current_caller
from passframe.common.errors import BadInputError, ConflictError
from passframe.services.matcher import audit, merging
from passframe.services.matcher.case_files import (
    CaseFile,
    decided_cases,
    different_people,
    open_case,
    read_case,
    read_cases,
)
from passframe.services.matcher.distance import cross_distances
from passframe.services.matcher.enrolling import EnrolmentPlan, Prepared, Run
from passframe.services.matcher.portrait import Portrait
from passframe.services.matcher.requests import EnrolOptions, IfEnrolled, Ruling
from passframe.services.matcher.results import Case, CaseState, Duplicate
from passframe.services.matcher.sample import Sample
from passframe.services.matcher.searcher import Searcher
from passframe.services.matcher.stores.errors import bad_page_token
from passframe.services.matcher.stores.store import Change, Record, Store

# A face under n ids makes n squared pairs. These are enough to link them all.
_CASES_TO_A_PHOTO = 10


def file_duplicates(store: Store, searched: int, by_photo: Sequence[Sequence[Duplicate]]) -> list[Duplicate]:
    """Open a case for each new pair. Returns the pairs that nobody has told apart, with their cases' ids."""
    people = list({person for pairs in by_photo for pair in pairs for person in pair.ids})
    apart = different_people(store, decided_cases(store, people)) if people else set()
    by_photo = [[pair for pair in pairs if frozenset(pair.ids) not in apart] for pairs in by_photo]
    found = [pair for pairs in by_photo for pair in pairs]
    if not store.writable:
        return found
    wanted = (pair for pairs in by_photo for pair in pairs[:_CASES_TO_A_PHOTO])
    farthest_first = sorted(wanted, key=lambda pair: -pair.distance)  # so that each pair keeps its nearest
    files = {pair.ids: open_case(store.pseudonyms, pair.ids, pair) for pair in farthest_first}

    def plan() -> Change:
        existing = read_cases(store, [each.case.case_id for each in files.values()])
        standing = {each.case.case_id for each in existing if not each.case.merged_into}
        enrolled = store.enrolled(people)  # a case must not bring back an id that was erased meanwhile
        new = [
            each for each in files.values() if each.case.case_id not in standing and each.people <= enrolled
        ]
        events = [audit.event("duplicates", searched=searched, pairs=len(found))]
        events += [audit.event("open_case", sorted(each.people), cases=[each.case.case_id]) for each in new]
        return Change(cases=[each.stored() for each in new], events=events)

    store.update(plan)
    return [
        replace(pair, case_id=files[pair.ids].case.case_id) if pair.ids in files else pair for pair in found
    ]


def case_page(store: Store, state: CaseState | None, token: str, size: int) -> tuple[list[Case], str]:
    """A token is the last case that was looked at, so deciding cases meanwhile skips none."""
    case_ids = store.case_ids(None if state is None else state is CaseState.OPEN)
    if token:
        if token not in (everything := store.case_ids()):
            raise bad_page_token()
        later = set(everything[everything.index(token) + 1 :])
        case_ids = [case_id for case_id in case_ids if case_id in later]
    cases: list[Case] = []
    done = 0
    while done < len(case_ids) and len(cases) < size:
        page = case_ids[done : done + size - len(cases)]
        cases += [each.case for each in read_cases(store, page) if state in (None, each.case.state)]
        done += len(page)
    return cases, case_ids[done - 1] if done < len(case_ids) else ""


def case_with_faces(searcher: Searcher, case_id: str) -> Case:
    """The two photos that lie nearest each other."""
    store = searcher.store
    file = read_case(store, case_id)
    firsts, seconds = _first_faces(searcher, file), _enrolled_faces(store, file, file.case.second_id)
    if firsts and seconds:
        apart = cross_distances(
            *(np.array([record.template for record in side]) for side in (firsts, seconds))
        )
        first, second = divmod(int(apart.argmin()), len(seconds))
        firsts, seconds = [firsts[first]], [seconds[second]]
    shown = [*firsts[:1], *seconds[:1]]
    store.log([audit.event("read", [each.id for each in shown], [each.digest for each in shown], [case_id])])
    jpegs = [Portrait.from_bytes(side[0].portrait).jpeg if side else b"" for side in (firsts, seconds)]
    return replace(file.case, first_jpeg=jpegs[0], second_jpeg=jpegs[1])


def decide(searcher: Searcher, case_id: str, ruling: Ruling) -> Case:
    """The decision, what follows from it and its journal entries are one commit."""
    current_caller().require(Role.OVERRULE, *[Role.DELETE] * bool(ruling.merge_into))
    store, results = searcher.store, list[Case]()

    def plan() -> Change:
        file = read_case(store, case_id)
        if _is_repeat(file, ruling):
            results.append(file.case)
            return Change()
        decided = file.decided(ruling.state, ruling.note or file.case.note).changed(
            merged_into=ruling.merge_into
        )
        if file.held:
            change, decided = _finish_application(searcher, decided, _held_sample(searcher, file))
        else:
            change = _finish_duplicate(store, decided.case)
        people = file.case.first_id, file.case.second_id
        overruled = file.case.state.value if file.case.state not in (CaseState.OPEN, ruling.state) else None
        change.events.insert(
            0, audit.event("decide", people, cases=[case_id], state=ruling.state.value, was=overruled)
        )
        change.cases.append(decided.stored())
        results.append(decided.case)
        return change

    store.update(plan, searcher.encoder_id)
    return results[-1]


def _is_repeat(file: CaseFile, ruling: Ruling) -> bool:
    """Raises if the case can no longer be decided this way."""
    case = file.case
    if case.state is CaseState.OPEN:
        return False
    if case.state is ruling.state and ruling.merge_into in ("", case.merged_into):
        return True
    cause = f"{case.decided_by} has decided this case: {case.state.replace('_', ' ')}."
    if file.held or case.merged_into:
        raise ConflictError(
            "CASE_DECIDED", cause, "That was carried out. To undo it, delete or enrol photos."
        )
    if case.state is not ruling.state and not ruling.overrule:
        raise ConflictError("CASE_DECIDED", cause, "To change that decision, overrule it.")
    return False


def _finish_duplicate(store: Store, case: Case) -> Change:
    if not case.merged_into:
        return Change()
    if case.merged_into not in (case.first_id, case.second_id):
        raise BadInputError("BAD_MERGE", "The id to keep is not in this case.", "Name one of its two ids.")
    leaving = case.first_id if case.merged_into == case.second_id else case.second_id
    return merging.merged(store, leaving, case.merged_into)


def _finish_application(searcher: Searcher, decided: CaseFile, sample: Sample) -> tuple[Change, CaseFile]:
    """Store the held photo if the decision clears it. Another suspect sends it on to a new case."""
    case, held = decided.case, decided.held
    assert held
    is_own = case.first_id == case.second_id
    if case.merged_into not in ("", case.second_id):
        raise BadInputError("BAD_MERGE", "A held photo can only join the enrolled id.", "Name the second id.")
    if case.merged_into and not is_own:
        options = EnrolOptions(IfEnrolled.ADD, overrule=True, verdict=held.options.verdict)
    elif is_own == (case.state is CaseState.SAME_PERSON):
        options = replace(held.options, skip_deleted=False)
    else:
        return Change(), decided.changed(photo_status=None)
    person, status = case.merged_into or case.first_id, None
    planned = EnrolmentPlan(searcher, [person], Run())
    with suppress(ConflictError):  # the id has been taken meanwhile, and the decision stands all the same
        status = planned.admit(Prepared(person, held.digest, sample, options), [decided]).status
    return planned.change, decided.changed(photo_status=status)


def _held_sample(searcher: Searcher, file: CaseFile) -> Sample:
    assert file.held
    template = searcher.encoder.encode(Portrait.from_bytes(file.portrait))
    fingerprint = searcher.encoder.fingerprint
    return Sample(file.portrait, file.held.partition, template, fingerprint, file.held.warnings, None)


def _enrolled_faces(store: Store, file: CaseFile, person: str) -> list[Record]:
    """None for an id that was merged away, since it may have been given to someone else."""
    return store.records([person], portraits=True) if file.case.merged_into in ("", person) else []


def _first_faces(searcher: Searcher, file: CaseFile) -> list[Record]:
    case, held = file.case, file.held
    if held is None:
        return _enrolled_faces(searcher.store, file, case.first_id)
    if file.portrait:
        template = _held_sample(searcher, file).template
        return [Record(case.first_id, held.digest, 0, held.partition, template, file.portrait)]
    stored = searcher.store.records([case.merged_into or case.first_id], portraits=True)
    return [record for record in stored if record.digest == held.digest]
